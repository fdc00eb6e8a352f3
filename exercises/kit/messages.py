"""Making and reading the messages of a conversation."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage

from helpers.language import _

from .requirements import fail

UNREADABLE_ARGUMENTS = '{"item":'


def tool_call(id: str, name: str, /, **args: Any) -> ToolCall:
    return ToolCall(name=name, args=args, id=id, type="tool_call")


def calling(*ids: str, unreadable: Sequence[str] = ()) -> AIMessage:
    """A model's message with a call for each id. Those in `unreadable` have broken arguments."""
    good = [tool_call(id, "count_stock", item=_("mug")) for id in ids]
    bad = [{"name": "count_stock", "args": UNREADABLE_ARGUMENTS, "id": id} for id in unreadable]
    return AIMessage("", tool_calls=good, invalid_tool_calls=bad)


def result_for(id: str) -> ToolMessage:
    return ToolMessage("!", tool_call_id=id)


def of_type(type: str, messages: Sequence[BaseMessage]) -> list[Any]:
    return [message for message in messages if message.type == type]


def texts(messages: Sequence[BaseMessage]) -> list[str]:
    return [str(message.text) for message in messages]


def outline(messages: Sequence[BaseMessage]) -> list[str]:
    """Each message in brief: its type, and its text or the ids of the calls that it is about."""

    def brief(message: Any) -> str:
        if message.type == "tool":
            return message.tool_call_id
        calls = [_("call {id}").format(**call) for call in getattr(message, "tool_calls", ())]
        for call in getattr(message, "invalid_tool_calls", ()):
            calls.append(_("unreadable call {id}").format(**call))
        return " + ".join(calls) or message.text

    return [f"{message.type}: {brief(message)}" for message in messages]


def unpaired_ids(messages: Sequence[BaseMessage]) -> list[str]:
    """The ids of the calls that no result follows, and of the results that follow no call."""
    unpaired, waiting = list[str](), list[str]()
    for message in messages:
        if not isinstance(message, ToolMessage):
            unpaired += waiting
            waiting = [call["id"] for call in getattr(message, "tool_calls", ())]
        elif message.tool_call_id in waiting:
            waiting.remove(message.tool_call_id)
        else:
            unpaired.append(message.tool_call_id)
    return unpaired + waiting


def require_paired_calls(messages: Sequence[BaseMessage]) -> None:
    if unpaired_ids(messages):
        fail(
            _(
                "Each tool call must be followed by exactly one result, or a real model refuses the history."
            )
        )
