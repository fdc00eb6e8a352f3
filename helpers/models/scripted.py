"""A chat model that plays back a script."""

import threading
from copy import deepcopy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from pydantic import BaseModel, Field

from helpers.language import _
from helpers.models.in_process import InProcessModel, Schema, tool_call

_TURN = threading.Lock()  # parallel nodes share a model


class ScriptEnded(LookupError):
    """The model was called once more than its script allows. `RetryPolicy` does not retry it."""


def _call(part: Any, tools: list[Schema]) -> ToolCall:
    match deepcopy(part):
        case (str(name), dict(args)):
            return tool_call(name, args)
        case {"name": str(name), "args": dict(args), **rest}:
            call = tool_call(name, args)
            call["id"] = str(rest.get("id") or call["id"])
            return call
        case BaseModel():
            name = part.model_json_schema().get("title", type(part).__name__)
            return tool_call(name, part.model_dump(mode="json", by_alias=True))
        case dict(fields) if tools:  # create_agent lists its response_format last
            return tool_call(tools[-1]["name"], fields)
    message = _(
        "scripted_model cannot use {part} as a reply. Pass a text, a call such as "
        '("tool_name", {{"argument": 1}}), a list of calls, or an exception.'
    )
    raise TypeError(message.format(part=repr(part)))


class ScriptedModel(InProcessModel):
    """Gives each of `replies` in turn, and keeps what it was shown."""

    model_name: str = "scripted model"
    cache: bool = False  # a global LLM cache would skip lines of the script
    replies: list[Any]
    prompts: list[list[BaseMessage]] = Field(default_factory=list)
    offered: list[list[Schema]] = Field(default_factory=list)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _reply(self, messages: list[BaseMessage], tools: list[Schema], forced: bool) -> AIMessage:
        with _TURN:
            turn = len(self.prompts)
            self.prompts.append([message.model_copy() for message in messages])
            self.offered.append(tools)
        if turn >= len(self.replies):
            ended = _(
                "No reply is left: this is call {call} to the model, and scripted_model has "
                "replies for {count}. Add a reply, or find the call that you did not expect."
            )
            raise ScriptEnded(ended.format(call=turn + 1, count=len(self.replies)))
        reply = self.replies[turn]
        if callable(reply):
            reply = reply() if isinstance(reply, type) else reply(messages)
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, AIMessage):
            return reply.model_copy(deep=True)
        parts = reply if isinstance(reply, list) else [reply]
        text = " ".join(part for part in parts if isinstance(part, str))
        calls = [_call(part, tools) for part in parts if not isinstance(part, str)]
        return AIMessage(text, tool_calls=calls)
