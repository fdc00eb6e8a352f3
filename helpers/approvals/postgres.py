"""PostgreSQL: advisory locks, and a connection that outlives a restart of the server."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.base import SerializerProtocol

from helpers.approvals.storage import Database, DatabaseError, first_line
from helpers.graphs.internals import lock_of
from helpers.language import _

Connection = psycopg.Connection[Any]
# Each end gives up on a silent peer after a minute. The server then frees that worker's locks.
_KEEPALIVE = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_UNANSWERED_MS = 60_000
_CONNECT_SECONDS = 10  # without a limit, a wrong address would hang for minutes
_KEY = "hashtextextended(concat(current_schema(), ?::text), 0)"  # each schema has its own locks


def connect_psycopg(url: str) -> Connection:
    options: dict[str, Any] = {**_KEEPALIVE, "tcp_user_timeout": _UNANSWERED_MS}
    try:
        connection = psycopg.connect(
            url, autocommit=True, connect_timeout=_CONNECT_SECONDS, **options
        )
        for name, value in options.items():
            connection.execute(f"SET tcp_{name.removeprefix('tcp_')} = {value}")
        return connection
    except psycopg.OperationalError as error:
        message = _("Cannot connect to PostgreSQL: {error}.")
        raise DatabaseError(message.format(error=first_line(error))) from None
    except psycopg.Error:  # its text quotes the URL, password and all
        raise DatabaseError(_("The URL must look like postgresql://user@host/database.")) from None


class _Saver(PostgresSaver):
    """Work under a lock keeps the connection that holds the lock, and so fails if that is lost."""

    def __init__(self, url: str, serde: SerializerProtocol) -> None:
        self.pinned: ContextVar[Connection | None] = ContextVar("pinned", default=None)
        super().__init__(connect_psycopg(url), serde=serde)

    @property
    def conn(self) -> Connection:
        return self.pinned.get() or self.newest

    @conn.setter
    def conn(self, connection: Connection) -> None:
        self.newest = connection


class Postgres(Database):
    serial = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    begin = "BEGIN"
    errors = (psycopg.Error,)

    def __init__(self, url: str, serde: SerializerProtocol) -> None:
        super().__init__(_Saver(url, serde))
        self._url = url

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(statement.replace("?", "%s"), values)
        return cursor.fetchall() if cursor.description else []

    def _open_with(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        try:
            return self._execute(statement, *values)
        except psycopg.Error:
            if self.checkpointer.pinned.get() or not self.connection.broken:
                raise
        self.checkpointer.newest = connect_psycopg(self._url)
        return self._execute(statement, *values)

    @contextmanager
    def _process_lock(self, name: str) -> Iterator[bool]:
        with self.failures(), lock_of(self.checkpointer):
            ((is_ours,),) = self._open_with(f"SELECT pg_try_advisory_lock({_KEY})", name)
            holder = self.connection
        if not is_ours:
            yield False
            return
        token = self.checkpointer.pinned.set(holder)
        try:
            yield True
        finally:
            with suppress(DatabaseError):  # a lost connection holds no lock
                self.run(f"SELECT pg_advisory_unlock({_KEY})", name)
            self.checkpointer.pinned.reset(token)

    def append_only(self, table: str, key: str = "n") -> list[str]:
        return [
            "CREATE OR REPLACE FUNCTION course_refuse() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RAISE EXCEPTION ''append-only''; END'",
            f"DROP TRIGGER IF EXISTS {table}_append_only ON {table}",
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION course_refuse()",
        ]
