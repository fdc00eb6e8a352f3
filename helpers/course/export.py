"""`course export`: both editions, and the pages that they link to, as a site that needs no network."""

import json
import mimetypes
import os
import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import mistune
from bs4 import BeautifulSoup, SoupStrainer, Tag
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from helpers.course.exercises import exercises_in, solution_code
from helpers.course.lessons import Lesson, lessons
from helpers.course.site_search import search_files
from helpers.language import LANGUAGES, N_, _, translations
from helpers.shipped import NOTEBOOKS
from helpers.views.markup import prose

ROOT = NOTEBOOKS.parent.resolve()
_MARK = '<meta name="generator" content="langgraph-course">'
_LANGUAGE_NAMES = {"en": "English", "ko": "한국어"}
_PUBLISHED = {".md", ".py", ".yml", ".toml", ".txt", ".json", ".cfg", ".example"}  # never `.env`
_WORDS = {
    "course": N_("LangGraph, hands on"),
    "contents": N_("Contents"),
    "hint": N_("Hint"),
    "solution": N_("Solution"),
    "run": N_(
        "These pages show a saved run. To run the code and press the buttons, get the course and "
        "run `python start.py` in its folder. It needs no API key."
    ),
    "get": N_("Get the course"),
    "live": N_("Run this lesson"),
    "first": N_("Run the first lesson in your browser"),
    "sections": N_("Sections of this page"),
    "search": N_("Search"),
    "nothing": N_("Nothing was found."),
}
_REFERENCE_PAGES = ("glossary", "cheat-sheet", "troubleshooting", "models")


def export(folder: Path, live: bool = False) -> Path:
    """Write the site, and return its first page. With `live`, the lessons also run in it."""
    pages = {folder / name: page for name, page in _Site(live).pages().items()}
    for path in pages:
        if path.exists() and _MARK.encode() not in path.read_bytes():
            message = _(
                "{path} is not from an earlier export, so it was not overwritten. Choose another "
                "folder."
            )
            raise FileExistsError(message.format(path=path))
    if live:
        from browser.build import add_live

        add_live(folder)
    for path, page in pages.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    return folder / "index.html"


class _Site:
    def __init__(self, live: bool) -> None:
        self._editions = {code: lessons(code) for code in LANGUAGES}
        self._names = {
            lesson.path.resolve(): f"{code}/{lesson.path.stem}.html"
            for code, edition in self._editions.items()
            for lesson in edition
        }
        self._linked: list[Path] = []
        self._templates = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("site")), autoescape=True
        )
        self._templates.filters |= {
            "prose": prose,
            "markdown": self._markdown,
            "python": _python,
            "sections": _sections,
        }
        self._templates.globals |= {
            "mark": Markup(_MARK),
            "live": live,
            "editions": self._editions,
            "teaches": lambda lesson, code: _translated(lesson.teaches, code, lesson.path.stem),
            "notebook_name": lambda lesson: lesson.path.relative_to(NOTEBOOKS).as_posix(),
            "reference_pages": self._reference_pages,
            "languages": {code: _LANGUAGE_NAMES[code] for code in LANGUAGES},
            "words": {
                code: {key: _translated(text, code) for key, text in _WORDS.items()}
                for code in LANGUAGES
            },
            "light": HtmlFormatter(style="default").get_token_style_defs(".highlight"),
            "dark": HtmlFormatter(style="github-dark").get_token_style_defs(".highlight"),
            "repository": os.environ.get("COURSE_REPOSITORY_URL"),
        }

    def pages(self) -> dict[str, str]:
        pages = {"index.html": self._page("index.html", "en")}
        for code, edition in self._editions.items():
            for lesson in edition:
                cells = json.loads(lesson.path.read_bytes())["cells"]
                helps = [_hints_and_solutions(lesson, cell, code) for cell in cells]
                details = {"lesson": lesson, "cells": zip(cells, helps, strict=True)}
                source = lesson.path.resolve()
                pages[self._names[source]] = self._page("lesson.html", code, source, **details)
        for source in self._linked:  # which grows, as these pages link to more
            text = source.read_text("utf-8")
            code = next((code for code in LANGUAGES if f".{code}" in source.suffixes), "en")
            pages[self._names[source]] = self._page("document.html", code, source, text=text)
        for code in LANGUAGES:
            self._names[source := ROOT / code / "search"] = f"{code}/search.html"
            own = {name: page for name, page in pages.items() if f'<html lang="{code}">' in page}
            own.pop("index.html", None)
            files = search_files(own)
            pages[self._names[source]] = self._page("search.html", code, source, files=files)
        return pages

    def _reference_pages(self, code: str) -> Iterator[tuple[str, str | None]]:
        """The title and address of each, in the language `code` if it has been translated."""
        for name in _REFERENCE_PAGES:
            versions = (ROOT / "docs" / f"{name}{suffix}.md" for suffix in (f".{code}", ""))
            if path := next(filter(Path.exists, versions), None):
                title = path.read_text("utf-8").partition("\n")[0].lstrip("# ")
                yield title, self._address(path, is_picture=False)

    def _page(self, template: str, code: str, source: Path | None = None, **details: Any) -> str:
        self._source = source or ROOT / "index"
        self._top = "../" * self._names.get(self._source, "").count("/")
        page = self._templates.get_template(template)
        return page.render(code=code, top=self._top, name=self._source.name, **details)

    def _markdown(self, text: str) -> Markup:
        """Markdown of the page in hand, with its pictures inside and its links kept in the site."""
        soup = BeautifulSoup(str(mistune.html(text)), "html.parser")
        for block in soup.select("pre:has(> .language-python)"):
            block.replace_with(BeautifulSoup(_python(block.get_text()), "html.parser"))
        for heading in soup.select("h1, h2, h3, h4"):
            heading["id"] = _slug(heading.get_text())
        for tag in soup.select("a[href], img[src]"):
            key = "href" if tag.name == "a" else "src"
            url = urlsplit(str(tag[key]))
            if url.scheme or url.netloc:
                continue
            target = (self._source.parent / unquote(url.path or self._source.name)).resolve()
            if address := self._address(target, is_picture=key == "src"):
                tag[key] = address + (f"#{_slug(url.fragment)}" if url.fragment else "")
            else:  # such as a page of docs/, in a package installed without it
                tag["data-absent"] = tag.attrs.pop(key)
        return Markup(soup)

    def _address(self, target: Path, is_picture: bool) -> str | None:
        if not (target.is_file() and target.is_relative_to(ROOT)):
            return None
        if is_picture:
            kind = mimetypes.guess_type(target)[0]
            return f"data:{kind};base64,{b64encode(target.read_bytes()).decode()}"
        if target not in self._names and target.suffix in _PUBLISHED:
            path = target.relative_to(ROOT).as_posix().removesuffix(".md")
            self._names[target] = re.sub(r"(^|/)\.", r"\1", path) + ".html"  # hosts hide dotfiles
            self._linked.append(target)
        return self._top + self._names[target] if target in self._names else None


def _hints_and_solutions(lesson: Lesson, cell: dict[str, Any], code: str) -> list[dict[str, Any]]:
    """The hints and solution of each exercise in a cell."""
    ids = [id for id, starter in lesson.starters.items() if starter == "".join(cell["source"])]
    return [
        {
            "id": exercise.id,
            "hints": [_translated(hint, code, lesson.path.stem) for hint in exercise.hints],
            "why": _translated(exercise.why, code, lesson.path.stem),
            "code": solution_code(lesson, exercise.id, code),
        }
        for exercise in (exercises_in(lesson.folder)[id] for id in ids)
    ]


def _sections(content: str) -> list[Tag]:
    headings = BeautifulSoup(content, "html.parser", parse_only=SoupStrainer(["h2", "h3"]))
    return headings.select("[id]")


def _python(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter()))


def _translated(text: str, code: str, catalogue: str = "helpers") -> str:
    return translations(code, catalogue).get(text) or translations(code, "helpers").get(text, text)


def _slug(heading: str) -> str:
    """One form for GitHub's anchors and Jupyter's."""
    return re.sub(r"[\s-]+", "-", re.sub(r"[^\w\s-]", "", unquote(heading).lower()))
