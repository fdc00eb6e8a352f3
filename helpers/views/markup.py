"""HTML pieces that every view shares. Colours follow JupyterLab's theme."""

import re
from collections.abc import Iterable
from typing import Literal

from markupsafe import Markup

FOLD_AT = 160  # characters: about two lines
REVIEWED_FOLD_AT = 600  # a reviewer should see a whole email or ticket without a click
Tone = Literal["good", "bad", "warn", "quiet"]
COLOURS: dict[Tone, str] = {
    "good": "var(--jp-success-color1, #2e7d32)",
    "bad": "var(--jp-error-color1, #c62828)",
    "warn": "var(--jp-warn-color1, #ef6c00)",
    "quiet": "var(--jp-border-color1, #9e9e9e)",
}


def html(template: str, *values: object) -> Markup:
    """Fill in a template. Values are escaped unless they are `Markup` already."""
    return Markup(template).format(*values)


def join(parts: Iterable[str]) -> Markup:
    return Markup("").join(parts)


def without_math(body: object) -> Markup:
    """Keep MathJax from typesetting what lies between two dollar amounts."""
    return html('<div class="tex2jax_ignore mathjax_ignore">{}</div>', body)


def note(body: object, tone: Tone = "quiet") -> Markup:
    """A block with a coloured edge."""
    style = f"border-left:4px solid {COLOURS[tone]};padding:6px 12px;line-height:1.5"
    return without_math(html('<div role="status" style="{}">{}</div>', style, body))


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> Markup:
    def row(tag: str, cells: Iterable[object]) -> Markup:
        style = "text-align:left;vertical-align:top;padding:3px 10px;overflow-wrap:break-word"
        cell = Markup('<{0} style="{1}">{2}</{0}>')
        return html("<tr>{}</tr>", join(cell.format(tag, style, value) for value in cells))

    template = (
        '<table style="table-layout:auto;margin:0;font-size:1em;line-height:1.4">{}{}</table>'
    )
    head = row("th", header) if header else ""
    return without_math(html(template, head, join(row("td", cells) for cells in rows)))


def code(text: str, fold_at: int = FOLD_AT) -> Markup:
    """Text in a fixed-width font. A long one folds."""
    sample = Markup('<samp style="white-space:pre-wrap;overflow-wrap:anywhere">{}</samp>')
    if len(text) <= fold_at:
        return sample.format(text)
    start = sample.format(" ".join(text[: fold_at // 2].split()) + " …")
    return html("<details><summary>{}</summary>{}</details>", start, sample.format(text))


def prose(text: str) -> Markup:
    """Text in which what stands between backticks is shown as code."""
    parts = enumerate(re.split(r"`([^`]+)`", text))
    return join(html("<code>{}</code>", part) if n % 2 else part for n, part in parts)


def badge(text: str, tone: Tone) -> Markup:
    style = f"border:2px solid {COLOURS[tone]};border-radius:9px;padding:0 7px;white-space:nowrap"
    return html(' <span style="{}">{}</span>', style, text)


def control(text: object, is_button: bool = False) -> Markup:
    """A picture of a button or a field."""
    style = "display:inline-block;margin:2px 0;padding:2px 12px;border:1px solid #999;"
    style += "border-radius:4px;font-weight:bold" if is_button else "min-width:10em"
    return html('<span style="{}">{}</span>', style, "\u00a0" if text in (None, "") else text)
