"""Values written down as text at once, so that a later change to them cannot rewrite the past."""

import re
from typing import Any

from langchain_core.messages import BaseMessage, RemoveMessage

# Each step's state is saved with the notebook, so it must stay small.
LONGEST_VALUE = 5_000  # characters
LONGEST_LIST = 100  # items


def as_text(value: object) -> str:
    """Like `repr`, but short, the same in every run, and sure not to raise."""
    try:
        return shortened(_text(value))
    except RecursionError:  # it contains itself
        return f"<{type(value).__name__}>"


def message_of(error: BaseException) -> str:
    """Like `str`, but sure not to raise."""
    try:
        return str(error)
    except Exception as failure:
        return f"<str() raised {type(failure).__name__}>"


def error_text(error: BaseException) -> str:
    """The error's class and message, and those of the errors that a group holds."""
    inside = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    own = f"{type(error).__name__}: {message_of(error)}".removesuffix(": ")
    return "\n".join([own, *map(error_text, inside)])


def call_text(name: str | None, arguments: object) -> str:
    """A tool call as it would be written in Python. Arguments that were not parsed stay text."""
    if isinstance(arguments, dict):
        arguments = ", ".join(f"{key}={as_text(value)}" for key, value in arguments.items())
    return f"{name}({arguments})"


def shortened(text: str, longest: int = LONGEST_VALUE) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]} … [{len(text) - longest:,}] … {text[-longest // 2 :]}"


def _text(value: Any) -> str:
    kind, half = type(value), LONGEST_LIST // 2
    if kind in (str, int, float, bool) or value is None:
        return repr(value)
    if kind is list and len(value) > LONGEST_LIST:
        gap = f"… [{len(value) - LONGEST_LIST:,}] …"
        return f"{_text(value[:half])[:-1]}, {gap}, {_text(value[-half:])[1:]}"
    if kind is list:
        return f"[{', '.join(map(_text, value))}]"
    if kind is dict:
        return "{" + ", ".join(f"{key!r}: {_text(item)}" for key, item in value.items()) + "}"
    if kind is set and value:
        return "{" + ", ".join(sorted(map(_text, value))) + "}"
    if isinstance(value, RemoveMessage):
        return "RemoveMessage(…)"
    if isinstance(value, BaseMessage):  # without ids and metadata, which bury the content
        calls = [call_text(c["name"], c["args"]) for c in getattr(value, "tool_calls", ())]
        return repr(" ".join(filter(None, [f"{value.type}:", value.text, *calls])))
    try:
        return re.sub(r" at 0x[0-9a-fA-F]+(?=>)", "", repr(value))
    except Exception as error:
        return f"<{kind.__name__}: repr() raised {type(error).__name__}>"
