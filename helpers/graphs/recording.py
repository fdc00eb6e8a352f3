"""One run of a graph, written down step by step.

The stream says which nodes ran and what they wrote. Only callbacks see each try of a node, the
`Command` that it returned, and how it ended after a neighbour's error.
"""

import threading
from asyncio import CancelledError
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand
from langgraph.graph import END
from langgraph.pregel import Pregel
from langgraph.types import Command, Send, StateSnapshot

from helpers.graphs.internals import listening, merge_configs
from helpers.graphs.running import call, invoke_stoppably
from helpers.graphs.state_changes import MessageRows, StateReader
from helpers.graphs.value_text import as_text, error_text, shortened

Badge = Literal["cached", "miss", "paused", "again", "kept", "handoff", "task", "handler", "error"]
Namespace = tuple[str, ...]


@dataclass
class NodeRun:
    path: tuple[str, ...]  # the enclosing subgraphs, then the node
    badges: list[Badge] = field(default_factory=list)
    outcome: str | None = None  # its update, its interrupt's value or its error; None until it ends
    goto: Counter[str] = field(default_factory=Counter)
    retried: list[str] = field(default_factory=list)  # the error of each try but the last
    agent: str | None = None  # the agent that it is part of; "" if that has no name
    inner: list[Namespace] = field(default_factory=list)  # the graphs that ran inside it


@dataclass
class Step:
    """The nodes that ran in parallel, and the state they left. No nodes: the run's start."""

    runs: dict[str, NodeRun]
    state: dict[str, str | MessageRows]
    changed: set[str] = field(default_factory=set)
    ended: int = 0  # how many of the nodes have
    replays: list[dict[str, Any]] = field(default_factory=list)


class _Tries(BaseCallbackHandler):
    """What each try of each task returned or raised, by the task's id."""

    run_inline = True

    def __init__(self) -> None:
        self.ends: dict[str, dict[UUID, Any]] = defaultdict(dict)
        self.calls: set[str] = set()  # of `@task` functions
        self._tasks: dict[UUID | None, str] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        metadata, tags = about.get("metadata") or {}, about.get("tags") or ()
        task = self._tasks[run_id] = metadata.get("langgraph_checkpoint_ns", "").rpartition(":")[2]
        is_call = metadata.get("langgraph_path", [None])[-1] is True
        if is_call and self._tasks.get(about.get("parent_run_id")) != task:
            self.calls.add(task)
        elif not any(tag.startswith("graph:step:") for tag in tags):
            return  # only a part of a task
        self.ends[task][run_id] = CancelledError()  # until it ends in some other way

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_about: Any) -> None:
        if run_id in (ends := self.ends.get(self._tasks.pop(run_id, ""), {})):
            ends[run_id] = outputs

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_about: Any) -> None:
        self.on_chain_end(error, run_id=run_id)


class Recording:
    def __init__(self, graph: Pregel, input: Any, config: RunnableConfig | None, **options: Any):
        self.values: Any = None  # the state that the run ended with
        self.error: Exception | None = None
        self.is_resumed = input is None or isinstance(input, Command)
        self._steps: dict[Namespace, list[Step]] = defaultdict(list)
        self._readers: dict[Namespace, StateReader] = defaultdict(StateReader)
        self._runs: dict[str | Namespace, NodeRun] = {}  # by task id, and the latest by path
        self._earlier: dict[str, Badge] = {}
        self._errors: dict[str, BaseException] = {}
        self._tries, self._lock = _Tries(), threading.Lock()
        with suppress(Exception):  # there is no thread, or the run will show what is wrong with it
            snapshot = call(graph, "get_state", config, subgraphs=self.is_resumed)
            self._note_earlier(snapshot)
            if self.is_resumed and "kept" in self._earlier.values():
                # The latest state includes what finished nodes wrote. A resume starts without that.
                snapshot = call(graph, "get_state", merge_configs(config, snapshot.config))
            self._readers[()].read(snapshot.values)
        listener = listening(graph, self._on_event, {"tasks", "updates", "values"})
        try:
            config = merge_configs(config, {"callbacks": [self._tries]}, listener)
            invoke_stoppably(graph, input, config, **options)
        except Exception as error:
            self.error = error
        self._cached = set(_cached_nodes(graph, ()))
        self.steps = list(self._in_order(()))

    def _note_earlier(self, snapshot: StateSnapshot) -> None:
        for task in snapshot.tasks:
            if task.interrupts or task.error:
                self._earlier[task.id] = "again"
            elif task.result is not None:
                self._earlier[task.id] = "kept"
            if isinstance(task.state, StateSnapshot):
                self._note_earlier(task.state)

    def _on_event(self, event: tuple[Namespace, str, Any]) -> None:
        with self._lock:
            self._note(*event)

    def _note(self, namespace: Namespace, mode: str, data: Any) -> None:
        steps, reader = self._steps[namespace], self._readers[namespace]
        if not steps:
            steps.append(Step({}, reader.state))
        step = steps[-1]
        if mode == "values":
            self.values = self.values if namespace else data
            step.changed |= reader.read(data)
            step.state = reader.state
        elif mode == "tasks" and "input" in data:
            self._on_start(namespace, data)
        elif mode == "tasks":
            self._on_result(namespace, data)
        elif mode == "updates" and data.get("__metadata__", {}).get("cached"):
            step.ended += 1
            step.replays.append({name: as_text(update or {}) for name, update in data.items()})
        elif mode == "updates" and data.get("__interrupt__") == ():  # interrupt_before or _after
            steps.append(Step({"": NodeRun((), ["paused"], "")}, reader.state, ended=1))

    def _on_start(self, namespace: Namespace, task: dict[str, Any]) -> None:
        steps, metadata = self._steps[namespace], task.get("metadata", {})
        outside = tuple(part.partition(":")[0] for part in namespace if not part.isdigit())
        run = NodeRun((*outside, task["name"]))
        if task["name"].startswith("__error_handler__"):
            run.badges.append("handler")
        elif steps[-1].ended >= len(steps[-1].runs):
            steps.append(Step({}, steps[-1].state))
        if task["id"] in self._earlier:
            run.badges.append(self._earlier[task["id"]])
        if namespace:
            # With `checkpointer=True`, a subgraph's namespace has no task ids.
            owner_id = next(p for p in reversed(namespace) if not p.isdigit()).partition(":")[2]
            owner = self._runs.get(owner_id) or self._runs.get(outside)
            if owner and namespace not in owner.inner:
                owner.inner.append(namespace)
            if metadata.get("ls_integration") == "langchain_create_agent":
                run.agent = metadata.get("lc_agent_name", "")
        steps[-1].runs[task["id"]] = self._runs[task["id"]] = self._runs[run.path] = run

    def _on_result(self, namespace: Namespace, task: dict[str, Any]) -> None:
        if task["id"] not in self._runs:  # the start of an error handler is not announced
            self._on_start(namespace, task)
        self._steps[namespace][-1].ended += 1
        if task["error"]:  # of a time-out, callbacks see only that the node was cancelled
            self._errors[task["id"]] = task["error"]
        elif not task["interrupts"]:
            result = task["result"]  # a value that belongs to no key comes wrapped
            for wrapper in result.keys() & {"__return__", "__root__", END}:
                result = result[wrapper]
            self._runs[task["id"]].outcome = as_text(result)

    def _in_order(self, namespace: Namespace) -> Iterator[Step]:
        """A node's inner steps come just before its own, however parallel branches interleaved."""
        for step in self._steps[namespace][1 if namespace else 0 :]:
            for id, run in step.runs.items():
                self._complete(run, id, step)
                for inner in run.inner:
                    yield from self._in_order(inner)
            yield step

    def _complete(self, run: NodeRun, id: str, step: Step) -> None:
        if id not in self._tries.ends:  # a cache hit, or it had finished before the interrupt
            if run.path and (replay := next((r for r in step.replays if run.path[-1] in r), None)):
                step.replays.remove(replay)
                run.outcome = replay[run.path[-1]]
                run.badges = ["kept"] if "kept" in run.badges else ["cached"]
            return
        if run.path in self._cached:
            run.badges.append("miss")
        if id in self._tries.calls:
            run.badges.append("task")
        *earlier, last = self._tries.ends[id].values()
        run.retried = [shortened(error_text(e)) for e in earlier if isinstance(e, BaseException)]
        _note_end(run, self._errors.get(id, last))


def _note_end(run: NodeRun, end: Any) -> None:
    if isinstance(end, ParentCommand):
        run.badges.append("handoff")
        end = end.args[0]
    if isinstance(end, GraphInterrupt):
        run.badges.append("paused")
        run.outcome = ", ".join(as_text(asked.value) for asked in end.args[0])
    elif isinstance(end, Exception) and not isinstance(end, GraphBubbleUp):
        run.badges.append("error")
        run.outcome = shortened(error_text(end))
    elif not isinstance(end, BaseException):  # else it was cancelled
        for command in end if isinstance(end, list | tuple) else [end]:
            if isinstance(command, Command):
                targets = command.goto if isinstance(command.goto, list | tuple) else [command.goto]
                run.goto.update(to.node if isinstance(to, Send) else str(to) for to in targets)
        if run.outcome is None:
            run.outcome = as_text((end.update if isinstance(end, Command) else end) or {})


def _cached_nodes(graph: Pregel, path: Namespace) -> Iterator[Namespace]:
    for name, node in graph.nodes.items():
        if graph.cache is not None and (node.cache_policy or graph.cache_policy):
            yield (*path, name)
        for inner in node.subgraphs:
            if isinstance(inner, Pregel):
                yield from _cached_nodes(inner, (*path, name))
