"""The words and progress events of a turn that is still running."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import LLMResult
from langgraph.constants import TAG_NOSTREAM

PROGRESS_LINES = 5  # the newest custom events that are kept


class Drafts(BaseCallbackHandler):
    """What models and tools are saying, at any depth, before the graph's state holds it.

    A callback and not a stream mode, so that it also hears a run which a card resumes.
    """

    run_inline = True
    ignore_chain = True

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change, self._lock = on_change, threading.RLock()
        self._said: dict[UUID, list[str] | BaseMessage] = {}
        self.progress: deque[object] = deque(maxlen=PROGRESS_LINES)

    def messages(self) -> list[BaseMessage]:
        with self._lock:
            said = filter(None, self._said.values())
            return [AIMessage("".join(s)) if isinstance(s, list) else s for s in said]

    def clear(self) -> None:
        with self._lock:
            self._said.clear()

    def on_progress(self, event: object) -> None:
        """Takes what a node or a tool gave to its stream writer."""
        self.progress.append(event)
        self._on_change()

    def on_tool_start(self, *_details: Any, **_more: Any) -> None:
        self._on_change()

    def on_chat_model_start(self, *_: Any, run_id: UUID, **details: Any) -> None:
        if TAG_NOSTREAM not in (details.get("tags") or ()):
            with self._lock:
                self._said[run_id] = []

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **details: Any) -> None:
        if isinstance(tokens := self._said.get(run_id), list):
            chunk = details.get("chunk")
            tokens.append(chunk.text if chunk else token)
            self._on_change()

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **details: Any) -> None:
        if run_id in self._said:
            self._put(run_id, getattr(response.generations[0][0], "message", []))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        self._put(run_id, [])

    def on_tool_end(self, output: Any, *, run_id: UUID, **details: Any) -> None:
        if isinstance(output, ToolMessage):
            self._put(run_id, output)

    def _put(self, run_id: UUID, said: list[str] | BaseMessage) -> None:
        with self._lock:
            self._said[run_id] = said
        self._on_change()

    # A model streams, even under `invoke`, when a handler has these two methods.
    def tap_output_iter(self, run_id: UUID, output: Any) -> Any:
        return output

    tap_output_aiter = tap_output_iter
