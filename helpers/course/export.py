"""`course export`: both editions as HTML pages that need no network."""

import re
from pathlib import Path

import nbformat
from markupsafe import Markup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from helpers.course.lessons import notebooks
from helpers.language import LANGUAGES, _
from helpers.views.markup import html, join

_MARK = '<meta name="generator" content="langgraph-course">'
_LANGUAGE_NAMES = {"en": "English", "ko": "한국어"}
_STYLE = """
body { font: 16px/1.6 system-ui, sans-serif; max-width: 56em; margin: auto; padding: 1em; color: #1b1f24 }
nav { display: flex; flex-wrap: wrap; gap: 1em; padding: .7em 0; border-block: 1px solid #ddd }
pre { overflow-x: auto; margin: 0; padding: .7em; font-size: 14px } img, svg { max-width: 100% }
.highlight { background: #f5f6f8; margin: .7em 0 } .anchor-link, .prompt { display: none }
.output_subarea { font-size: 14px; margin: .5em 0 } .output_subarea pre { white-space: pre-wrap }
table { border-collapse: collapse } td, th { border-bottom: 1px solid #ddd; padding: 3px 10px; text-align: left }
"""


def export(folder: Path) -> Path:
    """Write the site, and return its first page."""
    exporter = HTMLExporter(template_name="basic")  # the other templates load scripts from the web
    pages, contents = {}, []
    for code in LANGUAGES:
        lessons = {
            f"{path.stem}.html": nbformat.read(path, as_version=4) for path in notebooks(code)
        }
        titles = {
            name: book.cells[0].source.split("\n")[0].lstrip("# ") for name, book in lessons.items()
        }
        items = join(html("<li>{}</li>", _link(f"{code}/{name}", titles[name])) for name in titles)
        contents.append(html("<h2>{}</h2><ul>{}</ul>", _LANGUAGE_NAMES[code], items))
        for name, notebook in lessons.items():
            links = [_link("../index.html", "☰")]
            links += [html('<a href="{}" title="{}">{}</a>', n, titles[n], n[:2]) for n in titles]
            links += [_link(f"../{c}/{name}", _LANGUAGE_NAMES[c]) for c in LANGUAGES if c != code]
            body = re.sub(
                r'(href="\w+)\.ipynb', r"\1.html", exporter.from_notebook_node(notebook)[0]
            )
            page = html("<nav>{0}</nav>{1}<nav>{0}</nav>", join(links), Markup(body))
            pages[folder / code / name] = _page(code, titles[name], page)
    index = folder / "index.html"
    pages[index] = _page("en", "LangGraph", html("<h1>LangGraph, hands on</h1>{}", join(contents)))
    for path in pages:
        if path.exists() and _MARK.encode() not in path.read_bytes():
            message = _("{path} is not from an earlier export, so it stays. Choose another folder.")
            raise FileExistsError(message.format(path=path))
    for path, page in pages.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    return index


def _link(target: str, text: str) -> Markup:
    return html('<a href="{}">{}</a>', target, text)


def _page(code: str, title: str, body: Markup) -> Markup:
    style = Markup(HtmlFormatter().get_style_defs(".highlight") + _STYLE)
    template = (
        '<!doctype html><html lang="{}"><meta charset="utf-8">{}'
        '<meta name="viewport" content="width=device-width"><title>{}</title><style>{}</style>{}</html>'
    )
    return html(template, code, Markup(_MARK), title, style, body)
