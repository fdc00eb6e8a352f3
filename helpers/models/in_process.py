"""What the stand-in and the scripted model share: tool binding, streaming and token counts."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolCall
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from helpers.models.usage import CountingModel

Schema = dict[str, Any]  # JSON Schema; for a tool: its name, description and parameters


def tool_call(name: str, args: dict[str, Any]) -> ToolCall:
    """A call whose id no other turn, thread or process has."""
    return ToolCall(name=name, args=args, id=f"call_{uuid4().hex[:24]}", type="tool_call")


def _words(message: BaseMessage) -> int:
    calls = getattr(message, "tool_calls", [])
    return len(message.text.split()) + sum(len(f"{c['name']} {c['args']}".split()) for c in calls)


class InProcessModel(CountingModel):
    """A chat model that needs no server. A word counts as a token."""

    @abstractmethod
    def _reply(self, messages: list[BaseMessage], tools: list[Schema], forced: bool) -> AIMessage:
        """The next message. If `forced`, it must call one of `tools`."""

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: Any = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        schemas = [convert_to_openai_tool(tool) for tool in tools]
        return self.bind(tools=schemas, tool_choice=tool_choice, **kwargs)

    def _message(self, messages: list[BaseMessage], options: dict[str, Any]) -> AIMessage:
        tools = [tool["function"] for tool in options.get("tools", [])]
        choice = options.get("tool_choice") or "auto"
        if isinstance(choice, dict):
            choice = choice["function"]["name"]
        if choice not in ("auto", "any", "required", True):
            tools = [tool for tool in tools if tool["name"] == choice]
            if not tools and choice != "none":
                raise ValueError(f"tool_choice={choice!r} names no tool that is bound.")
        message = self._reply(messages, tools, forced=bool(tools) and choice != "auto")
        read, written = sum(map(_words, messages)), _words(message)
        usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        return message.model_copy(update={"usage_metadata": message.usage_metadata or usage})

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._message(messages, kwargs))])

    def _stream(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        message = self._message(messages, kwargs)
        for word in re.findall(r"\S+\s*|\s+", message.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        calls = [
            tool_call_chunk(name=c["name"], args=json.dumps(c["args"]), id=c["id"], index=index)
            for index, c in enumerate(message.tool_calls)
        ]
        last = AIMessageChunk(
            content="",
            tool_call_chunks=calls,
            usage_metadata=message.usage_metadata,
            response_metadata=message.response_metadata,
            chunk_position="last",
        )
        yield ChatGenerationChunk(message=last)
