"""Know which tasks of a run have ended, and wait for the subgraphs that they left running.

`asyncio.gather` raises the first interrupt at once, which ends the task. Its other coroutines keep
running, but LangGraph no longer waits for them, and may not store what they do.
"""

import asyncio
import time
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import ensure_config

from helpers.graphs.event_loop import wait_for
from helpers.graphs.stopping import CLEANUP_SECONDS, POLL_SECONDS

_TASK = "langgraph_checkpoint_ns"  # the metadata key that names the task around a callback


class RunningTasks(BaseCallbackHandler):
    run_inline = True  # so a task's end is known before LangGraph stops waiting

    def __init__(self) -> None:
        self._callers: dict[str | None, UUID | None] = {}  # by task, the run that started it
        self._open: dict[UUID, str | None] = {}  # each run under way, and the task that it is

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **details: Any) -> None:
        task, caller = (details["metadata"] or {}).get(_TASK), details["parent_run_id"]
        is_the_task = self._callers.setdefault(task, caller) == caller  # or a retry of it
        self._open[run_id] = task if is_the_task else None

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **details: Any) -> None:
        self._open.pop(run_id, None)

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        self._open.pop(run_id, None)

    def has_current_task_ended(self) -> bool:
        """Whether the code that calls this was left running by a task that has ended."""
        task = ensure_config()["metadata"].get(_TASK)
        return bool(task) and task in self._callers and task not in self._open.copy().values()

    def wait(self) -> None:
        """Until every run has ended. One that starts no task, such as an unread stream, is left."""
        last_busy = time.monotonic()
        while self._open and time.monotonic() - last_busy < CLEANUP_SECONDS:
            wait_for(asyncio.sleep(POLL_SECONDS))
            if any(self._open.copy().values()):
                last_busy = time.monotonic()
