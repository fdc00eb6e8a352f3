"""The only module that uses LangGraph's private names, or a saver's lock and connection.

tests/test_contracts_*.py state what each one must do, so after an upgrade a test names the change.
"""

import asyncio
import copy
import sys
from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._config import merge_configs
from langgraph._internal._constants import (
    CONFIG_KEY_CACHE,
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_STREAM,
    ERROR,
    NULL_TASK_ID,
    RESUME,
)
from langgraph.config import get_config
from langgraph.errors import GraphInterrupt
from langgraph.errors import _mark_invalid_resume as mark_invalid_resume
from langgraph.pregel import Pregel
from langgraph.pregel._task_status import CONTROL_WRITES, TaskStatus, read_task_statuses
from langgraph.pregel.main import _coerce_context as coerce_context
from langgraph.pregel.protocol import StreamProtocol
from langgraph.runtime import Runtime
from langgraph.types import Interrupt, StreamMode, interrupt
from langgraph.types import _interrupt_id as interrupt_id

__all__ = [
    "CONTROL_WRITES",
    "ERROR",
    "NULL_TASK_ID",
    "RESUME",
    "TaskStatus",
    "coerce_context",
    "interrupt_id",
    "mark_invalid_resume",
    "merge_configs",
    "read_task_statuses",
]

NO_CACHE: RunnableConfig = {"configurable": {CONFIG_KEY_CACHE: None}}  # in subgraphs too


class ResumeValues(list[Any]):
    """Takes the place of a task's stored resume values, to choose each one when it is asked for.

    `interrupt()` has no hook, but it first tests whether this list is empty. `choose` then gets the
    ids of the task's interrupts up to this one, and the value. It returns None to give no answer.
    The list starts empty, so nothing is delivered if LangGraph ever stops making that test.
    """

    def __init__(self, choose: Callable[[list[str], Any], Any]) -> None:
        self._choose = choose

    def __bool__(self) -> bool:
        caller = sys._getframe(1)
        if caller.f_code is not interrupt.__code__:
            return len(self) > 0
        asked = caller.f_locals
        index, adapter = asked["idx"], asked["adapter"]
        ids = [interrupt_id(asked["conf"]["checkpoint_ns"], n) for n in range(index + 1)]
        if index <= len(self) and (answer := self._choose(ids, asked["value"])) is not None:
            self[index : index + 1] = [answer]
            return True
        schema = adapter.json_schema() if adapter else asked["response_schema"]
        raise GraphInterrupt([Interrupt(asked["value"], ids[-1], response_schema=schema)])


def listening(
    graph: Pregel[Any, Any, Any, Any], on_event: Callable[[Any], None], modes: set[StreamMode]
) -> RunnableConfig:
    """Config that gives `on_event` each (namespace, mode, data) as it happens, at any depth."""
    stream = StreamProtocol(on_event, modes)
    runtime = Runtime(store=graph.store, stream_writer=_write_custom)
    return {"configurable": {CONFIG_KEY_STREAM: stream, CONFIG_KEY_RUNTIME: runtime}}


def _write_custom(chunk: Any) -> None:
    """A run that is not streamed has no reader for custom events, unless its config names one."""
    if on_custom_event := get_config()["configurable"].get("on_custom_event"):
        on_custom_event(chunk)


def lock_of(saver: Any) -> Any:
    """The lock that a SQLite or PostgreSQL saver holds while it uses its connection."""
    return saver.lock


def connection_of(saver: Any) -> Any:
    """A SQLite or PostgreSQL saver's connection. Other savers give None."""
    return getattr(saver, "conn", None)


def with_new_lock(saver: Any) -> Any:
    """A copy of an async saver for another event loop: its lock belongs to the first one."""
    saver = copy.copy(saver)
    saver.lock = asyncio.Lock()
    return saver
