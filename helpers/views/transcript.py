"""Messages as HTML: who spoke, the tools that were called, and what they returned."""

from collections.abc import Iterable

from langchain_core.messages import BaseMessage, ToolMessage
from markupsafe import Markup

from helpers.graphs.snapshots import as_text, shortened
from helpers.language import N_, _
from helpers.views.markup import badge, html, join, without_math

FOLD_AT = 160
_SPEAKERS = {"human": N_("user"), "ai": N_("assistant"), "system": N_("system"), "tool": N_("tool")}


def transcript(messages: Iterable[BaseMessage]) -> Markup:
    """A conversation. It holds no ids, so the same words give the same HTML."""
    return without_math(join(message_html(message) for message in messages))


def message_html(message: BaseMessage, mark: str = "", whole: bool = True) -> Markup:
    """One message or streamed chunk, with `mark` after the speaker. Unless `whole`, it is cut."""
    kind = message.type.removesuffix("MessageChunk").lower()
    speaker = _(_SPEAKERS[kind]) if kind in _SPEAKERS else getattr(message, "role", kind)
    name = html(" <code>{}</code>", message.name) if message.name else ""
    text = str(message.text) if whole else shortened(message.text)
    blocks = [b.get("type") for b in message.content if isinstance(b, dict)]
    text += "".join(f" [{block}]" for block in blocks if block not in ("text", "tool_use"))
    body = html("{}", text)
    if isinstance(message, ToolMessage):
        name += badge(_("failed"), "bad") if message.status == "error" else ""
        body = folded(text)
    calls = [_call(call["name"], call["args"]) for call in getattr(message, "tool_calls", ())]
    for call in getattr(message, "invalid_tool_calls", ()):
        calls.append(_call(call["name"], call["args"], badge(_("invalid"), "bad")))
    style = "margin:.4em 0;white-space:pre-wrap;overflow-wrap:anywhere"
    template = '<div style="{}"><b>{}</b>{}{} {}{}</div>'
    return html(template, style, speaker, name, mark, body, join(calls))


def folded(text: str) -> Markup:
    """Text as code. A long one shows its start, and folds open."""
    if len(text) <= FOLD_AT:
        return html("<code>{}</code>", text)
    template = "<details><summary><code>{} …</code></summary><code>{}</code></details>"
    return html(template, " ".join(text[: FOLD_AT // 2].split()), text)


def _call(name: str | None, arguments: object, mark: str = "") -> Markup:
    if isinstance(arguments, dict):
        arguments = ", ".join(f"{key}={as_text(value)}" for key, value in arguments.items())
    return html("<div>{}{} {}</div>", _("calls"), mark, folded(f"{name}({arguments})"))
