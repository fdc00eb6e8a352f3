"""A model that needs no key. It follows `FAKE_RULES`, and repeats what the tools return."""

import re
from itertools import takewhile
from typing import Any, Self
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.outputs import ChatGeneration, ChatResult

from assistant import domain


def tool_call_for(request: str) -> ToolCall | None:
    request = " ".join(request.split()).removesuffix(".")
    for _example, pattern, tool in domain.FAKE_RULES:
        if match := re.fullmatch(f"(?:please )?(?:{pattern})", request, re.IGNORECASE):
            return ToolCall(name=tool, args=match.groupdict(), id=str(uuid4()))
    return None


def reply_to(messages: list[BaseMessage]) -> AIMessage:
    if results := list(takewhile(lambda message: message.type == "tool", reversed(messages))):
        return AIMessage("\n".join(result.text or "No result." for result in reversed(results)))
    calls = [tool_call_for(request) for request in messages[-1].text.split(";")]
    if all(calls):
        return AIMessage("", tool_calls=calls)
    examples = "\n".join(example for example, _pattern, _tool in domain.FAKE_RULES)
    return AIMessage(f"I am a fake model, and I did not understand. Try one of these:\n{examples}")


class FakeModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "fake"

    def bind_tools(self, tools: Any, **options: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=reply_to(messages))])
