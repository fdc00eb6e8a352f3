"""Resume a thread so that each answer reaches only the question that its reviewer saw.

LangGraph gives a task its resume values by position, and runs the task from its start for each new
one. Here the question is compared at the moment that `interrupt()` asks for its value.
"""

import copy
import hashlib
import threading
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.errors import GraphInterrupt
from pydantic import BaseModel

from helpers.approvals.answers import may_approve
from helpers.approvals.records import Decision
from helpers.graphs import internals
from helpers.graphs.internals import CONTROL_WRITES, ERROR, RESUME, ResumeValues
from helpers.graphs.running import Graph, call
from helpers.graphs.running_tasks import RunningTasks
from helpers.graphs.stopping import stoppable
from helpers.graphs.thread_status import StoredTask, ThreadStatus, namespace_of, stored_tasks
from helpers.language import N_, _

Writes = Sequence[tuple[str, Any]]
REORDERED = N_(
    "The calls in {task} came in another order or with other arguments on a resume, so this run "
    "cannot continue safely. Start every @task or subgraph in a fixed order, or use one Send for "
    "each. Check what has already run, then make the request again."
)


class TasksReordered(RuntimeError):
    """A replay called its `@task`s or subgraphs in another order, so a result would be misplaced."""


def fingerprint(value: Any) -> str:
    """A hash that is the same in any process, whatever the order of dicts and sets.

    A key whose value is None counts as absent, so an optional field can be added to a question.
    """
    if isinstance(value, BaseMessage):  # its id may be new in each replay
        value = dict(value) | {"id": None}
    if isinstance(value, Mapping | BaseModel):
        value = sorted(fingerprint(item) for item in dict(value).items() if item[1] is not None)
    elif isinstance(value, set | frozenset):
        value = sorted(map(fingerprint, value))
    elif isinstance(value, list | tuple):
        value = list(map(fingerprint, value))
    return hashlib.sha256(ascii(value).encode()).hexdigest()


class Delivery:
    """One resumed run. `due` holds the ids to answer now, and `decisions` all those that stand.

    `task_calls` has the fingerprint of each `@task` call by task id, and is brought up to date.
    """

    def __init__(
        self,
        graph: Graph,
        status: ThreadStatus,
        decisions: dict[str, Decision],
        due: set[str],
        task_calls: dict[str, str],
    ) -> None:
        self._graph, self._status, self._decisions, self._due = graph, status, decisions, due
        self.task_calls = dict(task_calls)
        self._to_replay: dict[str, tuple[str, StoredTask]] = {}
        self._siblings = status.inputs_of_sibling_runs()
        self._calling, self.reordered = threading.Lock(), ""
        self._running = RunningTasks()
        self.delivered: set[str] = set()

    def run(self, config: RunnableConfig, options: dict[str, Any]) -> Any:
        saver: Any = copy.copy(self._graph.checkpointer)
        saver.__class__, saver.delivery = _delivering(saver.__class__), self
        config = internals.merge_configs(
            config,
            internals.listening(self._graph, self._on_task, {"tasks"}),
            internals.NO_CACHE if self._status.may_cache_an_answer() else None,
            {"callbacks": [self._running]},
        )
        graph = self._graph.copy({"checkpointer": saver})
        try:
            with stoppable():
                result = call(graph, "invoke", None, config, **options)
        except Exception:  # an Interrupt does not wait
            self._running.wait_for_resumed_graphs()
            raise
        self._running.wait_for_resumed_graphs()
        self._require_order()
        return result

    def loaded(self, saved: CheckpointTuple | None) -> CheckpointTuple | None:
        """The checkpoint, with each waiting task's resume values left to `_choose`."""
        if saved:
            self._require_running_caller()
            self._require_own_input(namespace_of(saved.config), self._running.note_resumed_graph())
        if not saved or not saved.pending_writes:
            return saved
        writes = [write for write in saved.pending_writes if write[1] != RESUME]
        for task in stored_tasks(saved):
            if task.status.pending_interrupts:
                writes.append((task.id, RESUME, ResumeValues(partial(self._choose, task))))
            elif task.status.finished and (earlier := self.task_calls.get(task.id)):
                self._to_replay[task.id] = (earlier, task)
        return saved._replace(pending_writes=writes)

    def _choose(self, task: StoredTask, ids: list[str], question: Any) -> Any:
        self._require_running_caller()
        *before, key = ids
        decision, is_asked_now = self._decisions.get(key), task.has_interrupt(key)
        is_new = any(map(task.has_interrupt, before))
        if is_new or self.reordered or (is_asked_now and key not in self._due):
            return None
        # An earlier question that has no decision was answered by a plain Command(resume=...).
        stored = task.resume_values[len(before)] if len(before) < len(task.resume_values) else None
        answer = decision.answer if decision else stored
        if answer is None:
            return None
        if not is_asked_now and may_approve(answer):
            raise GraphInterrupt(task.status.interrupts)  # the approved code must not run again
        if decision and decision.question not in (None, self._fingerprint(question)):
            return None
        self.delivered.add(key)
        return answer

    def _fingerprint(self, question: Any) -> str:
        """Of the question as it would be stored, which is how the reviewer saw it."""
        serde = self._graph.checkpointer.serde  # type: ignore[union-attr]
        return fingerprint([serde.loads_typed(serde.dumps_typed(question)), self._status.edits])

    def _on_task(self, event: tuple[Any, str, dict[str, Any]]) -> None:
        """LangGraph finds a finished `@task`'s result by the order of the calls alone."""
        started = event[2]
        if not isinstance(started.get("input"), tuple):  # a `@task` has (args, kwargs)
            return
        if self._running.current_task() == "raised":  # the next resume runs that task again,
            raise GraphInterrupt(())  # and this call's result might not have been stored
        key, now = started["id"], fingerprint([started["name"], started["input"]])
        with self._calling:
            earlier, task = self._to_replay.get(key, (now, None))
            if task and now == earlier:
                del self._to_replay[key]
            elif (task and task.status.interrupts) or any(
                now == other for other, _task in self._to_replay.values()
            ):
                self.reordered = self.reordered or started["name"]
            self._require_order()
            self.task_calls[key] = earlier

    def _require_running_caller(self) -> None:
        """Code that an ended task left running could take an answer after it was withdrawn."""
        if self._running.current_task() != "running":
            raise GraphInterrupt(())

    def _require_own_input(self, namespace: str, given: Any) -> None:
        """LangGraph also finds a subgraph's checkpoints by the order of the calls alone."""
        for inputs in (inputs for inputs in self._siblings if namespace in inputs):
            now = fingerprint(given)
            if now != fingerprint(inputs[namespace]) and now in map(fingerprint, inputs.values()):
                self.reordered = self.reordered or namespace.partition(":")[0]
            self._require_order()

    def _require_order(self) -> None:
        """Raise again each time, because `gather` and thread pools keep only one exception."""
        if self.reordered:
            error = TasksReordered(_(REORDERED).format(task=self.reordered))
            internals.mark_invalid_resume(error)  # any other error would cancel approved work
            raise error


def _without_failed_output(writes: Writes) -> Writes:
    """A node whose router raised has output, so LangGraph would call it done and never route."""
    has_failed = any(name == ERROR for name, _value in writes)
    return [write for write in writes if write[0] in CONTROL_WRITES] if has_failed else writes


@cache
def _delivering(kind: Any) -> Any:
    """A subclass of a saver's class, which loads checkpoints through its attribute `delivery`."""

    def get_tuple(self: Any, config: Any) -> Any:
        return self.delivery.loaded(kind.get_tuple(self, config))

    async def aget_tuple(self: Any, config: Any) -> Any:
        return self.delivery.loaded(await kind.aget_tuple(self, config))

    def put_writes(self: Any, config: Any, writes: Any, task_id: str, task_path: str = "") -> Any:
        return kind.put_writes(self, config, _without_failed_output(writes), task_id, task_path)

    def aput_writes(self: Any, config: Any, writes: Any, task_id: str, task_path: str = "") -> Any:
        return kind.aput_writes(self, config, _without_failed_output(writes), task_id, task_path)

    has_sync_methods = kind.get_tuple is not BaseCheckpointSaver.get_tuple
    methods = [aget_tuple, aput_writes, *([get_tuple, put_writes] if has_sync_methods else [])]
    return type(kind.__name__, (kind,), {method.__name__: method for method in methods})
