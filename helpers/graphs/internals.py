"""The only module that uses LangGraph's private names, or a saver's lock and connection.

tests/test_contracts_*.py state what each one must do, so after an upgrade a test names the change.
"""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph._internal._config import merge_configs
from langgraph._internal._constants import (
    CONFIG_KEY_CHECKPOINTER,
    CONFIG_KEY_RUNTIME,
    CONFIG_KEY_STREAM,
    ERROR,
    PUSH,
    RESUME,
    TASKS,
)
from langgraph.pregel import Pregel
from langgraph.pregel._task_status import CONTROL_WRITES, read_task_statuses
from langgraph.pregel.main import _coerce_context as coerce_context
from langgraph.pregel.protocol import StreamProtocol
from langgraph.runtime import Runtime
from langgraph.types import StreamMode

__all__ = [
    "CONFIG_KEY_CHECKPOINTER",
    "CONTROL_WRITES",
    "ERROR",
    "PUSH",
    "RESUME",
    "TASKS",
    "coerce_context",
    "merge_configs",
    "read_task_statuses",
]


def listening(
    graph: Pregel[Any, Any, Any, Any], on_event: Callable[[Any], None], modes: set[StreamMode]
) -> RunnableConfig:
    """Config that gives `on_event` each (namespace, mode, data) as it happens, at any depth."""
    stream, runtime = StreamProtocol(on_event, modes), Runtime(store=graph.store)
    return {"configurable": {CONFIG_KEY_STREAM: stream, CONFIG_KEY_RUNTIME: runtime}}


def lock_of(saver: Any) -> Any:
    """The lock that a SQLite or PostgreSQL saver holds while it uses its connection."""
    return saver.lock


def connection_of(saver: Any) -> Any:
    """A SQLite or PostgreSQL saver's connection. Other savers give None."""
    return getattr(saver, "conn", None)
