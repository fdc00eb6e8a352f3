"""Where a thread has stopped and why, read from its checkpoints, in subgraphs too."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.constants import START
from langgraph.prebuilt import ToolNode
from langgraph.types import Interrupt, StateSnapshot

from helpers.graphs.internals import (
    NULL_TASK_ID,
    RESUME,
    TaskStatus,
    interrupt_id,
    read_task_statuses,
)
from helpers.graphs.running import Graph, call

BREAKPOINT = "breakpoint:"  # starts the id of a static breakpoint, to which LangGraph gives none


class StoredTask(NamedTuple):
    id: str
    namespace: str
    status: TaskStatus
    resume_values: list[Any]

    def has_interrupt(self, key: str) -> bool:
        """Whether it was interrupted with this id, by itself or by a task inside it."""
        return any(asked.id == key for asked in self.status.interrupts)


def stored_tasks(saved: CheckpointTuple) -> list[StoredTask]:
    writes, namespace = saved.pending_writes or [], namespace_of(saved.config)
    values = {task: value for task, channel, value in writes if channel == RESUME}
    statuses = read_task_statuses(writes).items()
    return [StoredTask(task, namespace, status, values.get(task, [])) for task, status in statuses]


class ThreadStatus:
    """One look at a thread. Make a new one after the thread has run."""

    def __init__(self, graph: Graph, config: RunnableConfig) -> None:
        self._graph = graph
        self.snapshot: StateSnapshot = call(graph, "get_state", config)

    @cached_property
    def interrupts(self) -> list[Interrupt]:
        """The snapshot's, less those that a parent still lists after its subgraph has moved on."""
        by_id = {asked.id: asked for asked in self.snapshot.interrupts}  # a `@task`'s come twice
        return [asked for key, asked in by_id.items() if self.askers(key)]

    @cached_property
    def edits(self) -> list[Any]:
        """What `Command(update=...)` has written since this super-step began."""
        writes = (self._saved.pending_writes or []) if self.snapshot.interrupts else []
        return [write for write in writes if write[0] == NULL_TASK_ID and write[1] != RESUME]

    def tasks_waiting_for(self, key: str) -> list[StoredTask]:
        """The task that raised this interrupt and the tasks around it. None if it has finished."""
        tasks = [task for task in self._current_tasks if task.has_interrupt(key)]
        has_moved_on = any(task.has_interrupt(key) for task in self._past_tasks)
        return [] if has_moved_on or any(task.status.finished for task in tasks) else tasks

    def askers(self, key: str) -> list[StoredTask]:
        """Of those tasks, the ones in the innermost graph."""
        tasks = self.tasks_waiting_for(key)
        depth = max((len(task.namespace) for task in tasks), default=0)
        return [task for task in tasks if len(task.namespace) == depth]

    @cached_property
    def stop(self) -> Interrupt:
        """The question of whether to run on from here. It is asked only at a breakpoint."""
        stops = self._breakpoints or [state for _graph, state in self._levels if state.next]
        key = "+".join(stop.config["configurable"]["checkpoint_id"] for stop in stops)
        inmost = [s for s in stops if not any(_is_inside(other, s) for other in stops)]
        values = inmost[0].values if len(inmost) == 1 else [stop.values for stop in inmost]
        request = {"next": [name for stop in inmost for name in stop.next], "state": values}
        return Interrupt(request, BREAKPOINT + key, response_schema={"type": "boolean"})

    def is_at_breakpoint(self) -> bool:
        """Whether `interrupt_before` or `interrupt_after`, as given to `compile`, stopped it."""
        return bool(self._breakpoints)

    def has_unexplained_stop(self, waiting: Collection[str], *, errors_count: bool) -> bool:
        """Whether a task is due, and neither a `waiting` interrupt nor an error says why.

        A killed process leaves this. So does a breakpoint that was given only to `invoke`, or that
        lies in a graph which LangGraph cannot see from outside.
        """
        return any(
            task.name in state.next
            and task.result is None
            and not any(asked.id in waiting for asked in task.interrupts)
            and not (task.error and errors_count)
            for _graph, state in self._levels
            for task in state.tasks
        )

    def node_with_lost_route(self) -> str | None:
        """A node whose router failed in a plain resume. LangGraph would skip the router."""
        branches = getattr(getattr(self._graph, "builder", None), "branches", {})
        failed = (t.name for t in self.snapshot.tasks if t.error and t.result is not None)
        return next((name for name in failed if branches.get(name)), None)

    def node_of(self, key: str) -> str:
        """The node that waits for this interrupt, after the nodes that it is nested in."""
        return " > ".join(dict.fromkeys(name for *_level, name in self._nodes_waiting_for(key)))

    def shares_a_tool_node(self, key: str) -> bool:
        """Whether the task is a `ToolNode` behind a plain edge, with several calls to run."""
        for graph, state, name in self._nodes_waiting_for(key):
            node = graph.nodes[name]
            is_sent = any(isinstance(t.path[1], int) for t in state.tasks if t.name == name)
            if isinstance(node.bound, ToolNode) and not is_sent:
                lists = (value for value in state.values.values() if isinstance(value, list))
                turns = ([m for m in items if isinstance(m, AIMessage)] for items in lists)
                return any(len(turn[-1].tool_calls) > 1 for turn in turns if turn)
        return False

    def shares_a_subgraph(self, key: str) -> bool:
        """Whether parallel subgraph runs have one history, or differ only in their order."""
        waiting = {task.namespace for task in self._current_tasks if task.status.pending_interrupts}
        callers = [_caller(namespace) for namespace in waiting]
        return len(set(callers)) < len(callers) or any(
            graph.nodes[name].subgraphs[0].checkpointer is True and state.next.count(name) > 1
            for graph, state, name in self._nodes_waiting_for(key)
            if graph.nodes[name].subgraphs
        )

    def inputs_of_sibling_runs(self) -> list[dict[str, Any]]:
        """For each task that ran several subgraphs, the input of each by its namespace."""
        by_caller: dict[str, dict[str, Any]] = {}
        for namespace, history in self._checkpoints.items():
            first = history[-1].checkpoint["channel_values"].get(START)
            by_caller.setdefault(_caller(namespace), {})[namespace] = first
        return [inputs for inputs in by_caller.values() if len(inputs) > 1]

    def may_cache_an_answer(self) -> bool:
        """Whether a waiting task is cached, or lies too deep to tell."""
        nodes = [self._graph.nodes[task.name] for task in self.snapshot.tasks if task.interrupts]
        is_cached = self._graph.cache_policy or any(node.cache_policy for node in nodes)
        return bool(is_cached) or self._has_inner_interrupts

    def _nodes_waiting_for(self, key: str) -> Iterator[tuple[Any, StateSnapshot, str]]:
        for graph, state in self._levels:
            for task in state.tasks:
                if any(asked.id == key for asked in task.interrupts):
                    yield graph, state, task.name

    @cached_property
    def _levels(self) -> list[tuple[Any, StateSnapshot]]:
        """This state, and that of each subgraph under way that LangGraph can see."""
        levels: list[tuple[Any, StateSnapshot]] = [(self._graph, self.snapshot)]
        for graph, state in levels:
            for task in state.tasks:
                inner = graph.nodes[task.name].subgraphs
                if task.state and task.result is None and inner[0].checkpointer is not False:
                    levels.append((inner[0], call(self._graph, "get_state", task.state)))
        return levels

    @cached_property
    def _breakpoints(self) -> list[StateSnapshot]:
        return [state for graph, state in self._levels if self._is_stopped(graph, state)]

    def _is_stopped(self, graph: Graph, state: StateSnapshot) -> bool:
        has_begun = any(t.interrupts or t.error or t.result is not None for t in state.tasks)
        if has_begun or not state.next:
            return False
        if _is_among(state.next, graph.interrupt_before_nodes):
            return True
        while graph.interrupt_after_nodes and state.parent_config:
            was_a_step = (state.metadata or {}).get("source") == "loop"  # not an update_state
            state = call(self._graph, "get_state", state.parent_config)
            if was_a_step:
                return _is_among([task.name for task in state.tasks], graph.interrupt_after_nodes)
        return False

    @cached_property
    def _saved(self) -> CheckpointTuple:
        saved: CheckpointTuple = call(self._graph.checkpointer, "get_tuple", self.snapshot.config)
        return saved

    @cached_property
    def _has_inner_interrupts(self) -> bool:
        """Whether a subgraph or a `@task` asked, and not a node of this graph itself."""
        answered = {task.id: len(task.resume_values) for task in stored_tasks(self._saved)}
        own = {
            interrupt_id(f"{task.name}:{task.id}", index)
            for task in self.snapshot.tasks
            for index in range(answered.get(task.id, 0) + 1)
        }
        return any(asked.id not in own for asked in self.snapshot.interrupts)

    @cached_property
    def _checkpoints(self) -> dict[str, list[CheckpointTuple]]:
        """By namespace and newest first, the checkpoints of this super-step and its subgraphs."""
        found, parents = {"": [self._saved]}, [self._saved] if self._has_inner_interrupts else []
        thread = {"configurable": {"thread_id": self._saved.config["configurable"]["thread_id"]}}
        for parent in parents:
            place = {namespace_of(parent.config): parent.checkpoint["id"]}
            wanted = {"parents": parent.metadata.get("parents", {}) | place}
            children: dict[str, list[CheckpointTuple]] = {}
            for saved in call(self._graph.checkpointer, "list", thread, filter=wanted):
                children.setdefault(namespace_of(saved.config), []).append(saved)
            parents += [history[0] for name, history in children.items() if name not in found]
            found = children | found
        return found

    @cached_property
    def _current_tasks(self) -> list[StoredTask]:
        return [t for history in self._checkpoints.values() for t in stored_tasks(history[0])]

    @cached_property
    def _past_tasks(self) -> list[StoredTask]:
        past = (saved for history in self._checkpoints.values() for saved in history[1:])
        return [task for saved in past for task in stored_tasks(saved)]


def namespace_of(config: RunnableConfig) -> str:
    return str(config["configurable"].get("checkpoint_ns", ""))


def at_latest_checkpoint(config: RunnableConfig, thread_id: str) -> RunnableConfig:
    """Without a pinned checkpoint, from which every run would fork the thread again."""
    given = config.get("configurable", {})
    kept = {key: value for key, value in given.items() if not key.startswith("checkpoint_")}
    return {**config, "configurable": {**kept, "thread_id": thread_id}}


def _caller(namespace: str) -> str:
    """Without the number that LangGraph adds for a task's second and later subgraph runs."""
    return re.sub(r"\|\d+$", "", namespace)


def _is_inside(state: StateSnapshot, outer: StateSnapshot) -> bool:
    parents = (state.metadata or {}).get("parents", {})
    return outer.config["configurable"]["checkpoint_id"] in parents.values()


def _is_among(names: Sequence[str], stops: Sequence[str]) -> bool:
    return any(name in stops or "*" in stops for name in names if not name.startswith("__"))
