"""A thread's pauses as LangGraph stores them, in subgraphs too, and how to carry them on."""

import asyncio
import copy
import inspect
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.graph import END
from langgraph.types import Command, Interrupt, PregelTask, StateSnapshot

from helpers.graphs.internals import (
    CONFIG_KEY_CHECKPOINTER,
    CONTROL_WRITES,
    ERROR,
    PUSH,
    RESUME,
    TASKS,
    coerce_context,
    read_task_statuses,
)
from helpers.graphs.running import Graph, is_async, wait_for
from helpers.graphs.sharing import NodeFacts, tool_calls_in
from helpers.language import N_, _

BREAKPOINT = "breakpoint:"  # starts the id of a static breakpoint, to which LangGraph gives none
_SHARED = N_(
    "The node {node} runs several tool calls in one task, so an answer could reach the wrong call "
    "and a tool could run twice. Give each call a Send of its own, as create_agent does."
)
_CONCURRENT = N_(
    "The node {node} pauses inside work that it runs side by side, so an answer could reach the "
    "wrong part. Give each part a Send or a @task of its own, or pause in a separate node."
)
_CACHED = N_(
    "The node {node} is cached, so this answer would be served to other threads too. "
    "Take its cache_policy away."
)
_ONE_HISTORY = N_(
    "Parallel runs of {node} share one subgraph history, so an answer could reach the wrong run. "
    "Compile the subgraph without checkpointer=True."
)
_ROUTER_FAILED = N_(
    "The router after {node} failed, and LangGraph would skip it and end the run. "
    "Run that step again: graph.invoke(None, graph.get_state(config).config)."
)


class Failure(NamedTuple):
    """The tasks that asked a question and then raised."""

    error: str
    saved: CheckpointTuple
    task_ids: list[str]


class Pauses:
    """Reads and resumes a graph from sync code. An async graph runs on `loop`, or on a new one."""

    def __init__(self, graph: Graph) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self._compiled, self._is_async, self._facts = graph, is_async(graph), cache(NodeFacts)

    def state(self, config: RunnableConfig) -> StateSnapshot:
        """The latest state. Its `interrupts` include a static breakpoint, and none long answered."""
        state: StateSnapshot = self._call(self._graph(), "get_state", config)
        pauses = list(state.interrupts)
        if any(task.error for task in state.tasks):  # a parent still lists what its subgraph asked
            pauses = [pause for pause in pauses if self._askers(config, pause.id)]
        if stops := [s for g, s in self._levels(self._compiled, state) if self._is_stopped(g, s)]:
            key = "+".join(stop.config["configurable"]["checkpoint_id"] for stop in stops)
            inmost = [s for s in stops if not any(_is_inside(other, s) for other in stops)]
            request = {"next": [name for stop in inmost for name in stop.next]}
            values = inmost[0].values if len(inmost) == 1 else [stop.values for stop in inmost]
            schema = {"type": "boolean"}
            pauses.insert(
                0, Interrupt(request | {"state": values}, BREAKPOINT + key, response_schema=schema)
            )
        return state._replace(interrupts=tuple(pauses))

    def ambiguity(self, state: StateSnapshot, pause_id: str) -> str | None:
        """Why an answer to this pause might reach something else, with the cure."""
        for graph, level in self._levels(self._compiled, state):
            for task in level.tasks:
                if any(pause.id == pause_id for pause in task.interrupts) and (
                    why := self._ambiguity(graph, level, task)
                ):
                    return _(why).format(node=task.name)
        return None

    def lost_route(self, state: StateSnapshot) -> str | None:
        """Why carrying on would go wrong, after a router failed in a run that was not ours."""
        branches = getattr(getattr(self._compiled, "builder", None), "branches", {})
        lost = (t for t in state.tasks if t.error and t.result is not None and branches.get(t.name))
        return next((_(_ROUTER_FAILED).format(node=task.name) for task in lost), None)

    def failures(self, state: StateSnapshot) -> dict[str, Failure]:
        """By pause id, where the very node that asked has failed since."""
        if not any(task.error for task in state.tasks):
            return {}
        askers = {pause.id: self._askers(state.config, pause.id) for pause in state.interrupts}
        return {key: found for key, found in askers.items() if found and found.error}

    def check(self, options: dict[str, Any]) -> None:
        """Raise now what `invoke` would raise only after a decision had been recorded."""
        coerce_context(self._compiled.context_schema, options.get("context"))

    def resume(
        self,
        state: StateSnapshot,
        config: RunnableConfig,
        answers: dict[str, Any],
        options: dict[str, Any],
    ) -> Any:
        """Run on with these answers by pause id, and with no other answer that a node failed on."""
        graph = self._graph()
        if any(key.startswith(BREAKPOINT) and not passed for key, passed in answers.items()):
            self._call(graph, "update_state", config, None, as_node=END)
            return self._call(graph, "invoke", None, config, **options)
        for key, failure in self.failures(state).items():
            for task_id in failure.task_ids:
                # LangGraph keeps the answer that a node failed on, and prefers it to a new one.
                # If it never got that far, it asks an earlier question, whose answer is on record.
                stored = {(t, name): v for t, name, v in failure.saved.pending_writes or ()}
                writes = [(RESUME, stored.get((task_id, RESUME), [])[:-1])]
                writes += [(ERROR, None)] if key in answers else []
                self._call(graph.checkpointer, "put_writes", failure.saved.config, writes, task_id)
        answers = {key: answer for key, answer in answers.items() if not key.startswith(BREAKPOINT)}
        saver: Any = copy.copy(graph.checkpointer)
        saver.__class__ = _forgetting_failed_output(saver.__class__)
        command: Command[Any] | None = Command(resume=answers) if answers else None
        return self._call(graph.copy({"checkpointer": saver}), "invoke", command, config, **options)

    def _ambiguity(self, graph: Graph, state: StateSnapshot, task: PregelTask) -> str | None:
        facts = self._facts(graph, task.name)
        if facts.may_run_tools:
            given = state.values
            if task.path[0] == PUSH:
                saved = self._call(self._graph().checkpointer, "get_tuple", state.config)
                given = saved.checkpoint["channel_values"][TASKS][task.path[1]].arg
            calls = tool_calls_in(given)
            if calls > 1 or (calls == 0 and facts.runs_tools and task.path[0] != PUSH):
                return _SHARED
        if facts.is_concurrent:
            return _CONCURRENT
        if facts.is_cached and self._compiled.cache is not None:
            return _CACHED
        twins = [other for other in state.tasks if other.name == task.name]
        has_history = any(inner.checkpointer is True for inner in facts.inner)
        return _ONE_HISTORY if len(twins) > 1 and has_history else None

    def _levels(self, graph: Graph, state: StateSnapshot) -> Iterator[tuple[Graph, StateSnapshot]]:
        """This state, and that of each graph under way inside it, even in a tool."""
        yield graph, state
        for task in state.tasks:
            place = f"{_namespace(state.config)}|{task.name}:{task.id}".removeprefix("|")
            for inner in self._facts(graph, task.name).inner if task.result is None else ():
                for call in count():
                    address = {
                        "thread_id": state.config["configurable"]["thread_id"],
                        "checkpoint_ns": f"{place}|{call}" if call else place,
                        CONFIG_KEY_CHECKPOINTER: self._graph().checkpointer,
                    }
                    below = self._call(inner, "get_state", {"configurable": address})
                    if below.created_at is None:
                        break
                    yield from self._levels(inner, below)

    def _is_stopped(self, graph: Graph, state: StateSnapshot) -> bool:
        """Whether the step is yet to start, and `interrupt_before` or `interrupt_after` says so."""
        if not state.next or any(
            t.interrupts or t.error or t.result is not None for t in state.tasks
        ):
            return False
        if _is_among(state.next, graph.interrupt_before_nodes):
            return True
        while graph.interrupt_after_nodes and state.parent_config:
            was_a_step = (state.metadata or {}).get("source") == "loop"  # not an update_state
            lent = {CONFIG_KEY_CHECKPOINTER: self._graph().checkpointer}
            address = {"configurable": state.parent_config["configurable"] | lent}
            state = self._call(graph, "get_state", address)
            if was_a_step:
                return _is_among([task.name for task in state.tasks], graph.interrupt_after_nodes)
        return False

    def _askers(self, config: RunnableConfig, pause_id: str) -> Failure | None:
        """The inmost tasks that asked this, unless they have finished. `error` may be empty."""
        thread = {"configurable": {"thread_id": config["configurable"]["thread_id"]}}
        history = self._call(self._graph().checkpointer, "list", thread)
        newest = {_namespace(saved.config): saved for saved in reversed(history)}
        for saved in sorted(history, key=lambda saved: -len(_namespace(saved.config))):
            tasks = read_task_statuses(saved.pending_writes or ()).items()
            if askers := {k: t for k, t in tasks if any(p.id == pause_id for p in t.interrupts)}:
                is_past = saved is not newest[_namespace(saved.config)]
                if is_past or any(task.finished for task in askers.values()):
                    return None
                errors = [task.error for task in askers.values()]
                return Failure(str(errors[0]) if all(errors) else "", saved, list(askers))
        return None

    def _graph(self) -> Graph:
        return self._compiled

    def _call(self, owner: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        """Call a graph's or a saver's method, or its async twin. An iterator comes back as a list."""
        if not self._is_async:
            result = getattr(owner, method)(*args, **kwargs)
            return list(result) if inspect.isgenerator(result) else result
        work = _awaited(getattr(owner, f"a{method}")(*args, **kwargs))
        return (
            asyncio.run_coroutine_threadsafe(work, self.loop).result()
            if self.loop
            else wait_for(work)
        )


async def _awaited(result: Any) -> Any:
    return [item async for item in result] if isinstance(result, AsyncIterator) else await result


def _namespace(config: RunnableConfig) -> str:
    return str(config["configurable"].get("checkpoint_ns", ""))


def _is_inside(state: StateSnapshot, outer: StateSnapshot) -> bool:
    parents = (state.metadata or {}).get("parents", {})
    return outer.config["configurable"]["checkpoint_id"] in parents.values()


def _is_among(names: Sequence[str], stops: Sequence[str]) -> bool:
    return any(name in stops or "*" in stops for name in names if not name.startswith("__"))


@cache
def _forgetting_failed_output(kind: Any) -> Any:
    """A node whose router raised has output, so LangGraph takes it for done and never routes."""

    def kept(writes: Sequence[tuple[str, Any]]) -> Sequence[tuple[str, Any]]:
        has_failed = any(name == ERROR for name, _value in writes)
        return [write for write in writes if write[0] in CONTROL_WRITES] if has_failed else writes

    def put_writes(self: Any, config: Any, writes: Any, task_id: str, task_path: str = "") -> Any:
        return kind.put_writes(self, config, kept(writes), task_id, task_path)

    async def aput_writes(
        self: Any, config: Any, writes: Any, task_id: str, task_path: str = ""
    ) -> Any:
        return await kind.aput_writes(self, config, kept(writes), task_id, task_path)

    return type(kind.__name__, (kind,), {"put_writes": put_writes, "aput_writes": aput_writes})
