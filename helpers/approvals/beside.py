"""Finding where a checkpointer keeps its pauses, so that decisions can be kept there too."""

import threading
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from helpers.approvals.database import Database, DatabaseError, _connect_postgres, connect
from helpers.graphs.running import wait_for
from helpers.language import _

_OPENING = threading.Lock()


def beside(checkpointer: Any) -> Database:
    """The place for decisions that lasts as long as this checkpointer's pauses do."""
    with _OPENING:
        if not hasattr(checkpointer, "course_database"):
            checkpointer.course_database = _open_beside(checkpointer)
        return checkpointer.course_database


def _open_beside(checkpointer: Any) -> Database:
    connection: Any = getattr(checkpointer, "conn", None)
    if isinstance(checkpointer, InMemorySaver):
        return connect(":memory:")
    if isinstance(checkpointer, SqliteSaver):
        with checkpointer.lock:
            return connect(connection.execute("PRAGMA database_list").fetchone()[2] or ":memory:")
    if hasattr(connection, "execute_fetchall"):  # aiosqlite

        async def file() -> str:
            return (await connection.execute_fetchall("PRAGMA database_list"))[0][2]

        return connect(wait_for(file()) or ":memory:")
    if hasattr(connection, "info"):  # one psycopg connection
        from psycopg.conninfo import make_conninfo

        details = make_conninfo(connection.info.dsn, password=connection.info.password)
        return _connect_postgres(details, JsonPlusSerializer())
    message = _("Pass db=, a SQLite path or PostgreSQL URL, to say where decisions are kept.")
    raise DatabaseError(message)
