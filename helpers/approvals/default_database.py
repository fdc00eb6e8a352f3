"""Finding where a checkpointer stores its checkpoints, so that decisions can be kept there too."""

import sys
import threading
import weakref
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from helpers.approvals.database import connect, connect_postgres
from helpers.approvals.storage import Database, DatabaseError
from helpers.graphs.event_loop import wait_for
from helpers.graphs.internals import connection_of, lock_of
from helpers.language import _

_FILE = "SELECT file FROM pragma_database_list WHERE name = 'main'"
_OPENING = threading.Lock()
_OPENED: weakref.WeakKeyDictionary[BaseCheckpointSaver[Any], Database] = weakref.WeakKeyDictionary()


class UnknownSaver(DatabaseError):
    """Where this kind of saver stores its checkpoints is not known."""


def database_of(saver: BaseCheckpointSaver[Any]) -> Database:
    """The place for decisions that lasts as long as this saver's checkpoints do."""
    with _OPENING:
        if saver not in _OPENED:
            _OPENED[saver] = _open(saver)
            weakref.finalize(saver, _OPENED[saver].close)
        return _OPENED[saver]


def _open(saver: BaseCheckpointSaver[Any]) -> Database:
    conn = connection_of(saver)
    if isinstance(saver, InMemorySaver):
        return connect(":memory:")
    if isinstance(saver, SqliteSaver):
        with lock_of(saver):
            return connect(conn.execute(_FILE).fetchone()[0] or ":memory:")
    if isinstance(saver, AsyncSqliteSaver):
        ((file,),) = wait_for(conn.execute_fetchall(_FILE))
        return connect(file or ":memory:")
    psycopg = sys.modules.get("psycopg")  # an extra, which a PostgreSQL saver has loaded already
    if psycopg and isinstance(conn, psycopg.BaseConnection):
        details = psycopg.conninfo.make_conninfo(conn.info.dsn, password=conn.info.password)
        return connect_postgres(details, JsonPlusSerializer())
    message = _("Pass db=, a SQLite path or PostgreSQL URL, to say where decisions are kept.")
    raise UnknownSaver(message)
