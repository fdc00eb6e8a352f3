"""Know how each task of a run has ended, and wait for the subgraphs that it left running.

`asyncio.gather` raises the first interrupt at once, which ends the task. Its other coroutines keep
running, but LangGraph no longer waits for them, and may not store what they do.
"""

import asyncio
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import ensure_config

from helpers.graphs.event_loop import wait_for
from helpers.graphs.stopping import CLEANUP_SECONDS, POLL_SECONDS

RunState = Literal["running", "returned", "raised"]
# A graph loads its checkpoint just after it starts, so this is then that graph's run and input.
_LATEST_START: ContextVar[tuple[UUID | None, Any]] = ContextVar("start", default=(None, None))


@dataclass(eq=False)
class _Run:
    parent: UUID | None
    started_by: str | None  # the task whose code started it
    state: RunState = "running"


class RunningTasks(BaseCallbackHandler):
    run_inline = True  # in the caller's own context, and before LangGraph stops waiting

    def __init__(self) -> None:
        self._runs: dict[UUID | None, _Run] = {}
        self._resumed: list[_Run] = []

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **details: Any) -> None:
        _LATEST_START.set((run_id, inputs))
        self._runs[run_id] = _Run(details["parent_run_id"], _current_namespace())

    def on_tool_start(self, *args: Any, run_id: UUID, **details: Any) -> None:
        self._runs[run_id] = _Run(details["parent_run_id"], _current_namespace(), "returned")

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **details: Any) -> None:
        self._end(run_id, "returned")

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        self._end(run_id, "raised")

    def current_task(self) -> RunState:
        """The state of the task whose code calls this: the nearest run that it did not start."""
        run_id = getattr(ensure_config()["callbacks"], "parent_run_id", None)
        task = _current_namespace()
        return next(
            (run.state for run in self._around(run_id) if run.started_by != task), "running"
        )

    def note_resumed_graph(self) -> Any:
        """Call this as a graph loads its checkpoint. Returns that graph's input."""
        run_id, inputs = _LATEST_START.get()
        self._resumed += [self._runs[run_id]] if run_id in self._runs else []
        return inputs

    def wait_for_resumed_graphs(self) -> None:
        """Until they have ended, or nothing runs in them, as in a stream that nobody reads."""
        last_busy = time.monotonic()
        while graphs := [graph for graph in self._resumed if graph.state == "running"]:
            running = (run for run in self._runs.copy().values() if run.state == "running")
            if any(outer in graphs for run in running for outer in self._around(run.parent)):
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > CLEANUP_SECONDS:
                return
            wait_for(asyncio.sleep(POLL_SECONDS))

    def _end(self, run_id: UUID, state: RunState) -> None:
        if run := self._runs.get(run_id):
            run.state = state

    def _around(self, run_id: UUID | None) -> Iterator[_Run]:
        """This run and its parents, from the inside out."""
        while run := self._runs.get(run_id):
            yield run
            run_id = run.parent


def _current_namespace() -> str | None:
    """From the config. A callback's own metadata may name a `@task` that started alongside."""
    return ensure_config()["metadata"].get("langgraph_checkpoint_ns")
