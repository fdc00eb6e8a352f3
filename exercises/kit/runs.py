"""Running a learner's graph, agent, node or tool."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self
from uuid import uuid4

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Interrupt
from pydantic import ValidationError

from helpers.graphs.value_text import as_text
from helpers.language import _

from .answers import require_text
from .approvals import ApprovalRequest, Decision, approval_requests, resume_value
from .attempt import ATTEMPT, NeedsAsync
from .event_loop import run_async
from .messages import of_type, require_paired_calls, tool_call
from .requirements import fail
from .silent_mistakes import MistakeWatcher
from .structure import require_no_findings

MOST_STEPS = 60  # more than any task needs, and few enough to end an endless loop at once
_ONLY_ASYNC = re.compile(
    "No synchronous function provided|does not support sync invocation|Synchronous implementation of"
)


@dataclass
class Login:
    """The authenticated user, as the lessons pass it in `context=`."""

    customer: str


def new_thread(**configurable: Any) -> Any:
    """The config of a thread that nothing has used."""
    configurable = {"thread_id": f"check-{uuid4()}", **configurable}
    return {"recursion_limit": MOST_STEPS, "configurable": configurable}


def graph_of(schema: Any = MessagesState, /, **nodes: Any) -> Any:
    """A builder whose nodes run one after another."""
    builder, previous = StateGraph(schema), START
    for name, node in nodes.items():
        builder.add_node(name, node, input_schema=schema).add_edge(previous, name)
        previous = name
    return builder


class Run:
    """One thread of a graph, sync or async. The attributes describe the latest `send`."""

    is_async = False

    def __init__(self, graph: Any, input: Any = ..., context: Any = None, **configurable: Any):
        self.graph, self.context, self.config = graph, context, new_thread(**configurable)
        self.state: Any = {}
        self._sent: list[tuple[str, str]] = []  # the latest input and its resume values, as rows
        self._forget_events()
        if input is not ...:
            self.send(input)

    def _forget_events(self) -> None:
        self.steps: list[list[str]] = []  # the names of the nodes of each super-step
        self.updates: list[Any] = []  # what the nodes returned
        self.interrupts: list[Interrupt] = []
        self.interrupted_nodes: set[str] = set()
        self.interrupted = self.hit = self._is_step_starting = False

    @property
    def nodes(self) -> list[str]:
        return [name for step in self.steps for name in step]

    @property
    def payloads(self) -> list[Any]:
        return [interrupt.value for interrupt in self.interrupts]

    @property
    def messages(self) -> list[Any]:
        return self.state.get("messages", [])

    @property
    def requests(self) -> list[ApprovalRequest]:
        return [request for each in self.interrupts for request in approval_requests(each)]

    def send(self, input: Any) -> Self:
        if input is not None:  # `None` continues with the earlier input
            self._sent = [(_("Given"), as_text(input))]
        return self._run(input)

    def _run(self, input: Any) -> Self:
        ATTEMPT.get().latest_input = self._sent
        self._forget_events()
        ATTEMPT.get().unfinished_steps = self.steps
        config = {**self.config, "callbacks": [MistakeWatcher(self.graph, input)]}
        options = {"context": self.context, "stream_mode": ["tasks", "updates", "values"]}

        async def stream() -> None:
            async for event in self.graph.astream(input, config, **options):
                self._note(*event)

        if self.is_async or ATTEMPT.get().is_async:
            run_async(stream())
        else:
            try:
                for event in self.graph.stream(input, config, **options):
                    self._note(*event)
            except (TypeError, NotImplementedError) as error:
                if _ONLY_ASYNC.search(str(error)):
                    raise NeedsAsync from None
                raise
        ATTEMPT.get().unfinished_steps = []
        return self

    def say(self, text: str = "?") -> Self:
        self._sent = []
        return self._run({"messages": [HumanMessage(text)]})

    def resume(self, value: Any) -> Self:
        self._sent = [*self._sent, (_("Resume value"), as_text(value))]
        return self._run(Command(resume=value))

    def resume_or_refuse(self, value: Any) -> Self:
        """Resume. If a `response_schema` rejects a value such as "no", resume with `False`."""
        try:
            return self.resume(value)
        except ValidationError:
            return self.resume(False)

    def resume_with_decisions(self, decide: Callable[[ApprovalRequest], Decision]) -> Self:
        """Answer every request of `HumanInTheLoopMiddleware` that is waiting."""
        values = {each.id: resume_value(each, decide) for each in self.interrupts}
        return self._run(Command(resume=values))

    def restart(self, rebuilt: Any) -> Self:
        """Go on with a newly built graph, which has only the checkpoints of the old one."""
        self.graph = rebuilt.copy({"checkpointer": self.graph.checkpointer})
        return self

    def require_key(self, key: str) -> Any:
        """The value that the state has for `key`."""
        if key not in self.state:
            message = _(
                "The state has no value for `{key}`. A node must return it in an update, and "
                "that node's state class must declare it."
            )
            fail(message, key=key)
        return self.state[key]

    def require_results(self) -> list[ToolMessage]:
        """The result of each tool call since the last user message, in the order of the calls."""
        require_paired_calls(self.messages)
        start = max(n for n, message in enumerate(self.messages) if message.type == "human")
        turn = self.messages[start:]
        results = {result.tool_call_id: result for result in of_type("tool", turn)}
        require_text(*results.values())
        return [results[call["id"]] for said in of_type("ai", turn) for call in said.tool_calls]

    def require_interrupted(self, *facts: object) -> Self:
        """The run must be waiting, and the payloads of its interrupts must hold each of `facts`."""
        if not self.interrupted:
            require_no_findings(self.graph, "swallowed-pause", "cached-pause")
            fail(_("The run did not interrupt. It must stop here and wait for a person."))
        if not all(str(fact) in str(self.payloads) for fact in facts):
            message = _("The reviewer must be shown what they are approving: {facts}.")
            fail(message, facts=", ".join(map(str, facts)), yours=self.payloads)
        return self

    def _note(self, mode: str, data: Any) -> None:
        is_start = mode == "tasks" and "input" in data
        if is_start:
            earlier = self.steps.pop() if self._is_step_starting else []
            self.steps.append(sorted([*earlier, data["name"]]))
        elif mode == "tasks" and data["interrupts"]:
            self.interrupted_nodes.add(data["name"])
        elif mode == "updates" and "__interrupt__" in data:
            self.interrupted = True
            self.interrupts += data["__interrupt__"]
        elif mode == "updates":
            self.hit |= data.get("__metadata__", {}).get("cached", False)
            self.updates += [value or {} for node, value in data.items() if node != "__metadata__"]
        elif mode == "values" and not (isinstance(data, dict) and "__interrupt__" in data):
            self.state = data
        self._is_step_starting = is_start


class AsyncRun(Run):
    """A `Run` that always awaits the graph, so that its waits take simulated time."""

    is_async = True


def call_tool(
    tool: BaseTool,
    args: dict[str, Any],
    customer: str = "",
    *,
    id: str = "call",
    store: Any = None,
) -> ToolMessage:
    """The result of one call, made for `customer`. A `ToolException` gives an error result."""
    graph = graph_of(tools=ToolNode([tool], handle_tool_errors=ToolException)).compile(store=store)
    request = AIMessage("", tool_calls=[tool_call(id, tool.name, **args)])
    context = Login(customer) if customer else None  # a plain `ToolRuntime` warns of any context
    return Run(graph, {"messages": [request]}, context).messages[-1]
