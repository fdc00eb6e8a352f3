"""Messages as HTML: who spoke, the tools that were called, and what they returned."""

import re
from typing import Any

import mistune
from langchain_core.messages import BaseMessage, ToolMessage
from markupsafe import Markup

from helpers.graphs.value_text import call_text, shortened
from helpers.language import N_, _
from helpers.views.markup import badge, code, html, join

LONGEST_MARKDOWN = 20_000  # characters; a streamed reply is rendered again many times a second
_SPEAKERS = {
    "human": N_("user"),
    "ai": N_("assistant"),
    "system": N_("system"),
    "tool": N_("tool"),
    "summary": N_("summary"),
}
_ATTACHMENTS = {"image", "audio", "video", "file", "text-plain"}  # LangChain's kinds of block


class _SafeRenderer(mistune.HTMLRenderer):
    """A reply may repeat an attacker's text, and loading an image would send its address out."""

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[image] {text}"

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if not re.match("https?://|mailto:", url, re.IGNORECASE):
            return text
        template = '<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">{1}</a>'
        return str(html(template, Markup(url).unescape(), Markup(text)))


_render = mistune.create_markdown(renderer=_SafeRenderer(), hard_wrap=True, plugins=["table"])


def markdown(text: str) -> Markup:
    """Markdown as HTML, with no raw HTML, no images and only web and mail links."""
    rendered = str(_render(text)).strip().replace("<br />\n", "<br>")
    if line := re.fullmatch("(?:<p>([^\n]*)</p>)?", rendered):  # it stays next to the speaker
        return Markup(line[1] or "")
    return html('<div style="white-space:normal">{}</div>', Markup(rendered))


def message_html(
    message: BaseMessage, mark: str = "", whole: bool = True, as_markdown: bool = False
) -> Markup:
    """One message or streamed chunk, with `mark` after the speaker. Unless `whole`, it is cut.

    `as_markdown` applies only to the assistant's words.
    """
    kind = message.type.removesuffix("MessageChunk").lower()
    if message.additional_kwargs.get("lc_source") == "summarization":
        kind = "summary"
    speaker = _(_SPEAKERS[kind]) if kind in _SPEAKERS else getattr(message, "role", kind)
    name = " " + code(message.name) if message.name else ""
    text = str(message.text) if whole else shortened(message.text)
    blocks = () if isinstance(message.content, str) else message.content_blocks
    text += "".join(f" [{block['type']}]" for block in blocks if block["type"] in _ATTACHMENTS)
    is_markdown = as_markdown and kind == "ai" and len(text) <= LONGEST_MARKDOWN
    body = markdown(text) if is_markdown else html("{}", text)
    if isinstance(message, ToolMessage):
        name += badge(_("failed"), "bad") if message.status == "error" else ""
        body = code(text)
    calls = [_call(call) for call in getattr(message, "tool_calls", ())]
    for call in getattr(message, "invalid_tool_calls", ()):
        calls.append(_call(call, badge(_("invalid"), "bad")))
    style = "margin:.4em 0;white-space:pre-wrap;overflow-wrap:anywhere"
    template = '<div style="{}"><b>{}</b>{}{} {}{}</div>'
    return html(template, style, speaker, name, mark, body, join(calls))


def _call(call: Any, mark: str = "") -> Markup:
    return html("<div>{}{} {}</div>", _("calls"), mark, code(call_text(call["name"], call["args"])))
