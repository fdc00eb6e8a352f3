"""A conversation with any graph that has `messages`, one turn at a time."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any
from uuid import uuid4

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.utils import convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.channels import EphemeralValue, LastValue
from langgraph.types import StateSnapshot

from helpers.graphs.internals import listening, merge_configs
from helpers.graphs.running import Graph, call, invoke_stoppably, require_compiled
from helpers.graphs.thread_status import BREAKPOINT, at_latest_checkpoint
from helpers.language import N_, _

_OPTIONS = {"context", "durability", "control", "debug", "print_mode"}  # the others change the turn
_UNKNOWN = N_("The run stopped before this call returned. It may or may not have acted.")
_REJECTED = N_("A reviewer rejected this call, so it did not run.")
_INVALID = N_("The arguments of this call could not be read, so it did not run.")


class ChatError(ValueError):
    """The chat cannot do what it was asked to."""


class Conversation:
    """The state is the thread's. Without a checkpointer it is kept here, from turn to turn."""

    def __init__(
        self,
        graph: Graph,
        config: RunnableConfig,
        opening: Mapping[str, Any],
        options: dict[str, Any],
    ) -> None:
        require_compiled(graph)
        if "messages" not in graph.channels:
            raise TypeError(_("A chat needs a graph whose state has the key `messages`."))
        thread_id = config.get("configurable", {}).get("thread_id", str(uuid4()))
        self.config = at_latest_checkpoint(config, thread_id)
        self.graph, self.options, self._opening = graph, options, opening
        self._appends = not isinstance(graph.channels["messages"], LastValue | EphemeralValue)
        self.values: dict[str, Any] = {}
        self.snapshot: StateSnapshot | None = None
        self.is_interrupted = False
        self.subgraph_messages: list[BaseMessage] = []  # of a subgraph that waits

    @property
    def messages(self) -> list[BaseMessage]:
        return convert_to_messages(self.values.get("messages", ()))

    def require_usable(self) -> None:
        """LangGraph would ignore these mistakes, and the turn would seem to work."""
        if unusable := ", ".join(f"{name}=" for name in sorted(self.options.keys() - _OPTIONS)):
            message = _(
                "Chat cannot use {options}. Check the spelling. Give breakpoints to compile(), "
                "and other keys of the state as state={{...}}."
            )
            raise ChatError(message.format(options=unusable))
        if builder := getattr(self.graph, "builder", None):
            accepted = builder.schemas[builder.input_schema]
            if dropped := ", ".join(sorted({"messages", *self._opening} - accepted.keys())):
                message = _(
                    "The graph's input schema has no key {keys}, so it would drop that input."
                )
                raise ChatError(message.format(keys=dropped))

    def catch_up(self, snapshot: StateSnapshot) -> None:
        """Take over the stored state, which a card or another process may have changed."""
        self.snapshot, self.values = snapshot, snapshot.values
        self.is_interrupted, self.subgraph_messages = bool(snapshot.interrupts), []
        if self.is_interrupted and any(task.state for task in snapshot.tasks):
            whole = call(self.graph, "get_state", self.config, subgraphs=True)
            self.subgraph_messages = list(_said_inside(whole, set(map(identity, self.messages))))

    def say(self, text: str, on_step: Callable[[], None], rejected: Collection[str]) -> None:
        """Run one turn. `rejected` holds the ids of the interrupts that a reviewer rejected."""

        def on_event(event: tuple[tuple[str, ...], str, Any]) -> None:
            namespace, mode, data = event
            if not namespace and mode == "values":
                self.values = data
                on_step()
            elif not namespace and "__interrupt__" in data:
                self.is_interrupted = True

        turn = self._input([*self._missing_results(rejected), HumanMessage(text)])
        config = merge_configs(self.config, listening(self.graph, on_event, {"values", "updates"}))
        self.is_interrupted = False
        invoke_stoppably(self.graph, turn, config, **self.options)

    def _input(self, new: list[BaseMessage]) -> dict[str, Any]:
        state = {} if self.values else dict(self._opening)
        if not self.snapshot:
            state |= {key: value for key, value in self.values.items() if key != "__interrupt__"}
        elif not self._appends:
            state |= {"messages": self.values["messages"]} if "messages" in self.values else {}
        elif self.snapshot.tasks:
            # New input drops what the finished tasks of a failed step wrote, so send that again.
            saved = call(self.graph, "get_state", self.snapshot.config).values.get("messages", [])
            new = [*self.values.get("messages", [])[len(saved) :], *new]
        return state | {"messages": [*state.get("messages", ()), *new]}

    def _missing_results(self, rejected: Collection[str]) -> Iterator[ToolMessage]:
        """Providers refuse a history in which a tool call has no result."""
        answered = set()
        for stored in reversed(self.values.get("messages", [])):
            (last,) = convert_to_messages([stored])
            if isinstance(last, ToolMessage):
                answered.add(last.tool_call_id)
                continue
            invalid = getattr(last, "invalid_tool_calls", [])
            for tool_call in (*getattr(last, "tool_calls", ()), *invalid):
                if (call_id := tool_call["id"]) and call_id not in answered:
                    why = _INVALID if tool_call in invalid else self._why_no_result(rejected)
                    name = tool_call["name"]
                    yield ToolMessage(_(why), tool_call_id=call_id, name=name, status="error")
            return

    def _why_no_result(self, rejected: Collection[str]) -> str:
        """A call was rejected if the last turn ended, with no error, after a rejection."""
        state = None if not self.snapshot or self.snapshot.tasks else self.snapshot
        while rejected and state and state.parent_config:
            state = call(self.graph, "get_state", state.parent_config)
            if len(state.values.get("messages", ())) < len(self.values["messages"]):
                break  # the call had not been made yet
            asked = [interrupt.id for task in state.tasks for interrupt in task.interrupts]
            asked.append(BREAKPOINT + state.config["configurable"]["checkpoint_id"])
            if any(key in rejected for key in asked):
                return _REJECTED
        return _UNKNOWN


def identity(message: BaseMessage) -> object:
    """What tells a message from the others. A reviewer's edit keeps the id."""
    return message.id or (message.type, message.text)


def _said_inside(snapshot: StateSnapshot, known: set[object]) -> Iterator[BaseMessage]:
    """A subgraph's messages reach its parent's state only when the subgraph ends."""
    for inner in (task.state for task in snapshot.tasks if isinstance(task.state, StateSnapshot)):
        values = inner.values if isinstance(inner.values, dict) else {}
        messages = convert_to_messages(values.get("messages", ()))
        # In a history of its own, the "user" is the agent that called it.
        is_shared = not known.isdisjoint(map(identity, messages))
        new = (message for message in messages if identity(message) not in known)
        yield from (message for message in new if is_shared or message.type in ("ai", "tool"))
        yield from _said_inside(inner, known | set(map(identity, messages)))
