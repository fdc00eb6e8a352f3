"""Know how each task of a run has ended, and wait for the subgraphs that it left running.

`asyncio.gather` raises the first interrupt at once, which ends the task. Its other coroutines keep
running, but LangGraph no longer waits for them, and may not store what they do.
"""

import asyncio
import time
from contextvars import ContextVar
from typing import Any, Literal
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import ensure_config

from helpers.graphs.event_loop import wait_for
from helpers.graphs.stopping import CLEANUP_SECONDS, POLL_SECONDS

TaskState = Literal["running", "returned", "raised"]
_TASK = "langgraph_checkpoint_ns"  # the metadata key that names the task around a callback
# A graph loads its checkpoint just after it starts, so this is then that graph's run and input.
_LATEST_START: ContextVar[tuple[UUID | None, Any]] = ContextVar("start", default=(None, None))


class RunningTasks(BaseCallbackHandler):
    run_inline = True  # in the caller's own context, and before LangGraph stops waiting

    def __init__(self) -> None:
        self._callers: dict[str, UUID | None] = {}  # by task, the run that started it
        self._states: dict[str, TaskState] = {}
        self._open: dict[UUID, str | None] = {}  # each run under way, and the task that it is
        self._resumed: list[UUID | None] = []

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **details: Any) -> None:
        _LATEST_START.set((run_id, inputs))
        task, caller = (details["metadata"] or {}).get(_TASK), details["parent_run_id"]
        self._open[run_id] = None
        if task and self._callers.setdefault(task, caller) == caller:  # the task, or its retry
            self._open[run_id], self._states[task] = task, "running"

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **details: Any) -> None:
        if task := self._open.pop(run_id, None):
            self._states[task] = "returned"

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        if task := self._open.pop(run_id, None):
            self._states[task] = "raised"

    def current_task(self) -> TaskState:
        """The state of the task whose code calls this."""
        return self._states.get(ensure_config()["metadata"].get(_TASK, ""), "running")

    def note_resumed_graph(self) -> Any:
        """Call this as a graph loads its checkpoint. Returns that graph's input."""
        run_id, inputs = _LATEST_START.get()
        self._resumed.append(run_id)
        return inputs

    def wait_for_resumed_graphs(self) -> None:
        """Until they have ended, or no task runs any more, as in a stream that nobody reads."""
        last_busy = time.monotonic()
        while any(run_id in self._open for run_id in self._resumed):
            if any(self._open.copy().values()):
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > CLEANUP_SECONDS:
                return
            wait_for(asyncio.sleep(POLL_SECONDS))
