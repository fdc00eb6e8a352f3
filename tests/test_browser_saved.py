"""What a reader sees with no kernel: a saved notebook after a restart, and the exported site."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from helpers.course.export import export
from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")

CHAT = """
from langchain.agents import create_agent
from helpers import Chat, scripted_model
Chat(create_agent(scripted_model(["Hello.", "Goodbye."]))).send("Hi")
"""
PLAIN = """
import ipywidgets as widgets
display(widgets.HBox([widgets.Button(description="Pay"), widgets.Text("note")]), widgets.Output())
"""
PLAIN_LAB = (sys.executable, "-m", "jupyterlab")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def font_size(locator):
    return float(locator.evaluate("element => getComputedStyle(element).fontSize")[:-2])


def test_stills_stand_in_after_plain_jupyterlab_restarts(browser, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    notebook = new_notebook(cells=[new_code_cell(CHAT), new_code_cell(PLAIN)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "saved.ipynb")
    with course_start(tmp_path, command=PLAIN_LAB) as server:
        tab = Tab(browser, server, "saved.ipynb")
        tab.run_all()
        tab.page.get_by_label("Type a message").press_sequentially("Bye\n")
        stills = tab.page.locator(".course-still")
        expect(stills.first).to_contain_text("Goodbye.")
        expect(tab.button("HBox", "Pay")).to_be_visible()
        expect(stills.filter(visible=True)).to_have_count(0)
        parts = [tab.button("HBox", "Pay"), tab.page.locator(".course-log b").first]
        before = [font_size(part) for part in parts]
        tab.command("application:toggle-presentation-mode")
        assert all(font_size(part) > size for part, size in zip(parts, before, strict=True))
        tab.command("docmanager:save")
        tab.page.close()
    for record in tmp_path.glob("runtime/jpserver-*"):
        record.unlink()
    with course_start(tmp_path, command=PLAIN_LAB) as server:
        for is_trusted in (True, False):
            if not is_trusted:  # as when the file comes from another person
                text = (tmp_path / "saved.ipynb").read_text("utf-8")
                (tmp_path / "saved.ipynb").write_text(text.replace("Hi", "Hey"), "utf-8")
            tab = Tab(browser, server, "saved.ipynb")
            expect(tab.page.get_by_text("Loading widget")).to_have_count(0)
            expect(tab.page.get_by_text("model not found")).to_have_count(3 if is_trusted else 0)
            seen = tab.page.locator(".jp-Notebook").inner_text()
            assert "not found" not in seen and "HBox(children" not in seen
            assert "Goodbye." in tab.output("Chat(").inner_text()
            assert "Pay" in tab.output("HBox").inner_text()
            tab.page.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return export(tmp_path_factory.mktemp("site")).parent


@pytest.fixture
def phone(browser):
    return browser.new_page(viewport={"width": 390, "height": 844}, offline=True)


def test_each_page_fits_a_phone_and_its_navigation_can_be_tapped(site, phone):
    sides = "all => all.flatMap(each => [each.offsetWidth, each.offsetHeight])"
    for path in site.rglob("*.html"):
        phone.goto(path.as_uri())
        phone.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 390, path
        assert min(phone.eval_on_selector_all("nav a, .help > summary", sides)) >= 44, path


def test_hints_fold_open_on_the_site(site, phone):
    phone.goto(next(site.glob("ko/01_*")).as_uri())
    hint = phone.locator(".help").first
    expect(hint.locator("p")).to_be_hidden()
    hint.locator("summary").click()
    expect(hint.locator("p")).to_be_visible()


def test_the_run_viewer_steps_on_the_site(site, phone):
    phone.goto(next(site.glob("en/01_*")).as_uri())
    viewer = phone.locator("form.run").first
    before = viewer.inner_text()
    viewer.locator("label", has_text="START").click()
    assert viewer.inner_text() != before
    expect(viewer.locator("section").filter(visible=True)).to_have_count(1)


def test_the_explorers_slider_moves_on_the_site(site, phone):
    phone.goto(next(site.glob("en/04_*")).as_uri())
    explorer = phone.locator(".output", has=phone.get_by_role("slider")).first
    before = explorer.inner_text()
    explorer.get_by_role("slider").press("End")
    assert explorer.inner_text() != before
