"""A conversation with any graph that has `messages`, one turn at a time."""

import threading
from collections.abc import Callable, Mapping
from typing import Any
from uuid import UUID, uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.utils import convert_to_messages
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig
from langgraph.channels import EphemeralValue, LastValue
from langgraph.constants import TAG_NOSTREAM
from langgraph.pregel import Pregel
from langgraph.types import StateSnapshot

from helpers.graphs.pauses import ThreadStatus
from helpers.graphs.running import Graph, stream
from helpers.language import _


class Conversation:
    """The state is the thread's. Without a checkpointer it is kept here, from turn to turn."""

    def __init__(
        self, graph: Graph, config: RunnableConfig | None, opening: Mapping[str, Any]
    ) -> None:
        if not isinstance(graph, Pregel):
            raise TypeError(_("This is the builder. Call .compile() on it to get the graph."))
        if "messages" not in graph.channels:
            raise TypeError(_("A chat needs a graph whose state has the key `messages`."))
        # A pinned checkpoint would fork the thread anew at every turn.
        given = (config or {}).get("configurable", {})
        kept = {key: value for key, value in given.items() if not key.startswith("checkpoint_")}
        self.config: Any = {**(config or {}), "configurable": {"thread_id": str(uuid4()), **kept}}
        self.graph, self._opening = graph, opening
        self._appends = not isinstance(graph.channels["messages"], LastValue | EphemeralValue)
        self.values: dict[str, Any] = {}
        self.snapshot: StateSnapshot | None = None
        self.is_paused = False

    @property
    def messages(self) -> list[BaseMessage]:
        return convert_to_messages(self.values.get("messages", ()))

    def read(self) -> None:
        """Catch up with the thread, which a card or another process may have moved."""
        if self.graph.checkpointer:
            status = ThreadStatus(self.graph, self.config)
            self.snapshot, self.values = status.snapshot, status.snapshot.values
            self.is_paused = bool(status.interrupts) or status.is_at_breakpoint()

    def say(self, text: str, on_step: Callable[[], None], **options: Any) -> None:
        """Run one turn. Call `read` first."""

        def on_event(event: tuple[str, Any]) -> None:
            mode, data = event
            if mode == "values":
                self.values = data
                on_step()
            elif "__interrupt__" in data:
                self.is_paused = True

        turn, self.is_paused = self._input(text), False
        options["stream_mode"] = ["values", "updates"]
        stream(self.graph, on_event, turn, self.config, **options)

    def _input(self, text: str) -> dict[str, Any]:
        new = [*_missing_results(self.values.get("messages", [])), HumanMessage(text)]
        state = {} if self.values else dict(self._opening)
        if not self.snapshot:
            state |= {key: value for key, value in self.values.items() if key != "__interrupt__"}
        elif not self._appends:
            state |= {"messages": self.values["messages"]} if "messages" in self.values else {}
        elif self.snapshot.tasks:
            # New input drops what the finished tasks of a failed step wrote, so send that again.
            committed = ThreadStatus(self.graph, self.snapshot.config).snapshot.values
            committed = committed.get("messages", [])
            new = [*self.values.get("messages", [])[len(committed) :], *new]
        return state | {"messages": [*state.get("messages", ()), *new]}


def _missing_results(messages: list[Any]) -> list[ToolMessage]:
    """Providers refuse a history in which a tool call has no result, as an error leaves it."""
    answered = set()
    for (message,) in (convert_to_messages([item]) for item in reversed(messages)):
        if not isinstance(message, ToolMessage):
            text = _("The run stopped before this call returned. It may or may not have acted.")
            return [
                ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")
                for call in getattr(message, "tool_calls", ())
                if call["id"] not in answered
            ]
        answered.add(message.tool_call_id)
    return []


class Drafts(BaseCallbackHandler):
    """What models and tools are saying, at any depth, before the graph's state holds it.

    A callback and not a stream mode, so that it also hears a run which a card resumes.
    """

    run_inline = True
    ignore_chain = True

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change, self._lock = on_change, threading.RLock()
        self._said: dict[UUID, list[str] | BaseMessage] = {}

    def messages(self) -> list[BaseMessage]:
        with self._lock:
            said = filter(None, self._said.values())
            return [AIMessage("".join(s)) if isinstance(s, list) else s for s in said]

    def clear(self) -> None:
        with self._lock:
            self._said.clear()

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
