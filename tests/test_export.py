"""`course export`, and the link check that the Pages workflow runs."""

import json
import re
from urllib.parse import unquote, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

from helpers.course import export as exporting
from helpers.course.command import main
from helpers.course.exercises import solution_code
from helpers.course.lessons import Lesson, lessons
from helpers.language import LANGUAGES
from tests.lab import CHROMIUM, chromium

EVERY = [(code, lesson) for code in LANGUAGES for lesson in lessons(code)]


def read(folder):
    return {
        path.relative_to(folder).as_posix(): BeautifulSoup(path.read_text("utf-8"), "html.parser")
        for path in folder.rglob("*.html")
    }


def dangling(site):
    """Each link that leads to no page or no heading."""
    for name, page in site.items():
        for link in page.select("a[href]:not([href^=http], [href^=mailto])"):
            url = urlsplit(urljoin(f"file:///{name}", link["href"]))
            target = site.get(unquote(url.path)[1:])
            if not target or (url.fragment and not target.find(id=unquote(url.fragment))):
                yield name, link["href"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["export", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def site(folder):
    return read(folder)


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_on_a_phone_and_from_disk_a_topic_can_be_found_and_its_pictures_read(folder):
    from playwright.sync_api import expect

    topics = [("en", "ToolNode", "11_"), ("en", "time travel", "12_"), ("ko", "체크포인터", "06_")]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 740})
        for code, topic, lesson in topics:
            page.goto((folder / "index.html").as_uri())
            page.locator(f"#{code} input").fill(topic)
            page.keyboard.press("Enter")
            page.locator(f"main a[href*='{code}/{lesson}'][href*='#']").first.click()
            expect(page.locator(".sections a").first).to_be_attached()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            assert page.locator("main img").first.bounding_box()["width"] > 400
        page.goto((folder / "en/search.html").as_uri() + "?q=없는말")
        expect(page.locator("main")).to_contain_text("No results for 없는말")


def test_the_contents_say_what_each_lesson_teaches_and_link_the_reference_pages(site):
    assert all(one.teaches.replace("`", "") in site["index.html"].text for one in lessons())
    linked = {link["href"] for link in site["index.html"].select("a")}
    assert {"docs/glossary.html", "docs/glossary.ko.html", "docs/cheat-sheet.html"} <= linked


def test_no_link_dangles(site):
    assert list(dangling(site)) == []


def test_it_needs_no_network(site):
    for name, page in site.items():
        assert not page.select("link, [src]:not([src^='data:'])"), name
        assert not any(re.search(r"url\(.?http|@import", s.text) for s in page.select("style"))


def test_each_lesson_is_marked_and_has_its_pictures_hints_and_solutions(site):
    for code, lesson in EVERY:
        name = f"{code}/{lesson.path.stem}.html"
        page = site[name]
        assert [a["href"] for a in page.select("[aria-current]")] == [f"{lesson.path.stem}.html"]
        assert "python start.py" in page.aside.text
        assert len(page.select("main img")) >= lesson.path.read_text("utf-8").count("](images/")
        folds = page.select("details.help:not([open])")
        assert [fold.pre.text.strip() for fold in folds if fold.pre] == [
            solution_code(lesson, id, code).strip() for id in lesson.starters
        ], name
        assert len(folds) >= 2 * len(lesson.starters)
        assert code != "ko" or all(re.search("[가-힣]", f.find_all("p")[-1].text) for f in folds)


def test_graphs_are_drawn_and_no_widget_is_raw(site):
    assert site["ko/05_start_and_end.html"].select(".output svg")
    raw = re.compile(r"(HBox|VBox|Button|Output)\(|<[A-Z]\w+>$")
    outputs = ((name, pre.text) for name in site for pre in site[name].select(".output > pre"))
    assert [(name, text) for name, text in outputs if raw.match(text)] == []


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course of one lesson, with good and bad links."""
    root = tmp_path / "course"
    links = (
        "[a](../docs/a.md#one-two) [b](../docs/a.md#no) [c](../gone.md) [d](../.env) [e](../x.md)"
    )
    output = {"output_type": "stream", "text": ["<b>$1 and $2</b>"]}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# 00 · One\n", links]},
        {"cell_type": "code", "metadata": {}, "source": ["1 < 2"], "outputs": [output]},
    ]
    files = {
        "notebooks/00_one.ipynb": json.dumps(
            {"cells": cells, "metadata": {"course": {"teaches": "one"}}}
        ),
        "docs/a.md": "## One, `two`\n[back](../notebooks/00_one.ipynb)",
        ".env": "KEY=secret",
        "x.md": "secret",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(exporting, "DOCS", root / "docs")
    monkeypatch.setattr(exporting, "docs_page", lambda name, code: root / "docs/a.md")
    only = [Lesson(root / "notebooks/00_one.ipynb")]
    monkeypatch.setattr(exporting, "LANGUAGES", ["en"])
    monkeypatch.setattr(exporting, "lessons", lambda code: only)
    return tmp_path / "site"


def test_the_check_finds_bad_links_and_private_files_stay_out(course):
    site = read(exporting.export(course).parent)
    found = {link for _name, link in dangling(site)}
    assert found == {"../docs/a.html#no", "../gone.md", "../.env", "../x.md"}
    assert not any("secret" in str(page) for page in site.values())
    assert site["en/00_one.html"].select_one(".output").text == "<b>$1 and $2</b>"


def test_it_replaces_its_own_pages_and_no_others(course):
    assert main(["export", str(course)]) == main(["export", str(course)]) == 0
    (course / "index.html").write_text("mine")
    assert main(["export", str(course)]) == 1
    assert (course / "index.html").read_text() == "mine"
