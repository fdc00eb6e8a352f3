"""`course export`: both editions and the docs, as a site that needs no network."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import mistune
from bs4 import BeautifulSoup, SoupStrainer, Tag
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from helpers.course.exercises import exercises_in, solution_code
from helpers.course.lessons import lessons, subfolder
from helpers.course.site_search import data_url, search_files
from helpers.language import LANGUAGES, _, translations
from helpers.shipped import DOCS, docs_page
from helpers.views.markup import prose

_MARK = '<meta name="generator" content="langgraph-course">'
_LANGUAGE_NAMES = {"en": "English", "ko": "한국어"}


def export(folder: Path, live: bool = False) -> Path:
    """Write the site, and return its first page. With `live`, the lessons also run in it."""
    pages = {folder / name: page for name, page in _pages(live).items()}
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
    print(first := folder / "index.html")
    return first


def _pages(live: bool) -> dict[str, str]:
    """Each page, by its name in the site. All but the contents page are one folder down."""
    editions = {code: lessons(code) for code in LANGUAGES}
    names = {path: f"docs/{path.stem}.html" for path in sorted(DOCS.glob("*.md"))}
    for code, edition in editions.items():
        names |= {lesson.path: f"{code}/{lesson.path.stem}.html" for lesson in edition}
    templates = _templates(names)
    templates.globals |= {"live": live, "editions": editions}

    def render(template: str, code: str, top: str = "../", **details: object) -> str:
        return templates.get_template(template).render(code=code, top=top, **details)

    site = {"index.html": render("index.html", "en", top="", names=names)}
    for code, edition in editions.items():
        pages = {}
        for lesson in edition:
            pages[names[lesson.path]] = render("lesson.html", code, lesson=lesson)
        for path in DOCS.glob("*.md"):
            if path.suffixes[:-1] == ([] if code == "en" else [f".{code}"]):
                pages[names[path]] = render("document.html", code, path=path)
        site |= pages
        site[f"{code}/search.html"] = render("search.html", code, files=search_files(pages))
    return site


def _templates(names: dict[Path, str]) -> Environment:
    folder = Path(__file__).with_name("site")
    templates = Environment(loader=FileSystemLoader(folder), autoescape=True)
    templates.filters |= {
        "markdown": lambda text, source: _markdown(text, source, names),
        "prose": prose,
        "python": _python,
        "sections": _sections,
    }
    templates.globals |= {
        "_": _translated,
        "mark": Markup(_MARK),
        "languages": _LANGUAGE_NAMES,
        "repository": os.environ.get("COURSE_REPOSITORY_URL"),
        "colours": lambda style: HtmlFormatter(style=style).get_token_style_defs(".highlight"),
        "docs_page": docs_page,
        "exercises_in": exercises_in,
        "solution_code": solution_code,
        "subfolder": subfolder,
    }
    return templates


def _markdown(text: str, source: Path, names: dict[Path, str]) -> Markup:
    """Markdown from the file `source`, with its pictures inside and its links kept in the site."""
    soup = BeautifulSoup(str(mistune.html(text)), "html.parser")
    for block in soup.select("pre:has(> .language-python)"):
        block.replace_with(BeautifulSoup(_python(block.get_text()), "html.parser"))
    for heading in soup.select("h1, h2, h3, h4"):
        heading["id"] = _slug(heading.get_text())
    for picture in soup.select("img:not([src*='//'])"):
        picture["src"] = data_url(source.parent / unquote(str(picture["src"])))
    for link in soup.select("a[href]"):
        path, _hash, anchor = unquote(str(link["href"])).partition("#")
        if name := names.get(Path(os.path.normpath(source.parent / (path or source.name)))):
            link["href"] = f"../{name}#{_slug(anchor)}".removesuffix("#")
    return Markup(soup)


def _sections(content: str) -> list[Tag]:
    headings = BeautifulSoup(content, "html.parser", parse_only=SoupStrainer(["h2", "h3"]))
    return headings.select("[id]")


def _python(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), HtmlFormatter()))


def _translated(text: str, code: str, catalogue: str = "helpers") -> str:
    return translations(code, catalogue).get(text) or translations(code, "helpers").get(text, text)


def _slug(heading: str) -> str:
    """One form for GitHub's anchors and Jupyter's."""
    return re.sub(r"[\s-]+", "-", re.sub(r"[^\w\s-]", "", heading.lower()))
