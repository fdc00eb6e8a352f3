"""All that differs between SQLite and PostgreSQL. The SQL elsewhere is written once, for both."""

import itertools
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol, Self

from filelock import FileLock
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from helpers.language import _

Sql = Callable[..., list[tuple[Any, ...]]]
_LOCKS = 256  # names share this many locks, so lock files do not pile up
_POLL_SECONDS = 0.004


class DatabaseError(RuntimeError):
    """The database cannot be used. The message never holds a password."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Bookkeeper(Protocol):
    """Keeps records of its own in a database, and so must hear of each decision taken there."""

    def claimed(self, sql: Sql, thread_id: str, answer: Any, /) -> None:
        """Runs in the decision's own transaction, so no crash can part the two."""

    def resumed(self, values: dict[str, Any]) -> None: ...


class Database:
    """Our tables, beside a checkpointer's and on its connection."""

    serial: str  # the type of a self-numbering primary key
    begin: str
    bookkeeper: Bookkeeper | None = None

    def __init__(self, checkpointer: Any, connection: Any) -> None:
        self.checkpointer, self._connection = checkpointer, connection
        self._thread_locks = [threading.RLock() for _slot in range(_LOCKS + 1)]
        self._held: set[int] = set()
        checkpointer.course_database = self  # for `beside`

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def _process_lock(self, slot: int) -> AbstractContextManager[Any]:
        raise NotImplementedError

    def append_only(self, table: str, key: str = "n") -> list[str]:
        """Statements that keep the rows of `table` unchanged. `n` and `key` are unique in it."""
        raise NotImplementedError

    def run(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        with self.checkpointer.lock:
            return self._execute(statement, *values)

    @contextmanager
    def transaction(self) -> Iterator[Sql]:
        with self.checkpointer.lock:
            try:
                self._execute(self.begin)
                yield self._execute
                self._connection.commit()
            except BaseException:
                self._connection.rollback()
                raise

    @contextmanager
    def lock(self, thread_id: str | None) -> Iterator[None]:
        """Exclude every other thread and process from a LangGraph thread, or from set-up (None).

        The system frees the lock when its holder dies, so there is no time-out to guess.
        """
        slot = _LOCKS if thread_id is None else zlib.crc32(thread_id.encode()) % _LOCKS
        with self._thread_locks[slot], ExitStack() as stack:
            if slot not in self._held:  # else this very thread holds it already
                stack.enter_context(self._process_lock(slot))
                stack.callback(self._held.discard, slot)
                self._held.add(slot)
            yield

    def prepare(self, part: str, upgrades: Sequence[Sequence[str]]) -> Self:
        """Bring a part's tables to its newest format, in one transaction.

        `upgrades[n]` holds the statements that turn format n into n + 1, and 0 is no tables at all.
        """
        with self.lock(None), self.transaction() as sql:
            sql(
                "CREATE TABLE IF NOT EXISTS course_formats (part TEXT PRIMARY KEY, version INTEGER)"
            )
            ((found,),) = sql("SELECT version FROM course_formats WHERE part = ?", part) or [(0,)]
            if found > len(upgrades):
                message = _(
                    "The {part} tables have format version {found}; this release reads {known}."
                )
                raise DatabaseError(message.format(part=part, found=found, known=len(upgrades)))
            if found < len(upgrades):
                for statement in itertools.chain(*upgrades[found:]):
                    sql(statement)
                sql("DELETE FROM course_formats WHERE part = ?", part)
                sql("INSERT INTO course_formats VALUES (?, ?)", part, len(upgrades))
        return self

    def close(self) -> None:
        self._connection.close()


class Sqlite(Database):
    serial = "INTEGER PRIMARY KEY"
    begin = "BEGIN IMMEDIATE"  # waits for the write lock, where a plain BEGIN would fail later

    def __init__(self, checkpointer: Any, connection: Any, file: str) -> None:
        super().__init__(checkpointer, connection)
        self._file = file and os.path.realpath(file)

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        return self._connection.execute(statement, values).fetchall()

    def _process_lock(self, slot: int) -> AbstractContextManager[Any]:
        if not self._file:
            return nullcontext()
        return FileLock(Path(f"{self._file}-locks", str(slot)), poll_interval=_POLL_SECONDS)

    def append_only(self, table: str, key: str = "n") -> list[str]:
        refuse = "SELECT RAISE(ABORT, 'append-only')"
        checks = {
            "update": refuse,
            "delete": refuse,
            # REPLACE deletes a row without firing the delete trigger.
            "insert": f"{refuse} FROM {table} WHERE n = NEW.n; "
            f"SELECT RAISE(IGNORE) FROM {table} WHERE {key} = NEW.{key}",
        }
        return [
            f"CREATE TRIGGER {table}_on_{action} BEFORE {action} ON {table} BEGIN {check}; END"
            for action, check in checks.items()
        ]


class Postgres(Database):
    serial = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    begin = "BEGIN"

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        from psycopg.rows import tuple_row

        with self._connection.cursor(row_factory=tuple_row) as cursor:
            cursor.execute(statement.replace("?", "%s"), values)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def _process_lock(self, slot: int) -> Iterator[None]:
        key = zlib.crc32(b"langgraph-course") + slot
        # Polled, because a blocking wait would hold up this process's other threads.
        while not self.run("SELECT pg_try_advisory_lock(?)", key)[0][0]:
            time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            self.run("SELECT pg_advisory_unlock(?)", key)

    def append_only(self, table: str, key: str = "n") -> list[str]:
        return [
            "CREATE OR REPLACE FUNCTION course_refuse() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RAISE EXCEPTION ''append-only''; END'",
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION course_refuse()",
        ]


def is_url(location: str | Path) -> bool:
    return "://" in str(location)


def connect(location: str | Path) -> Database:
    """Open a SQLite file or a PostgreSQL URL, with a checkpointer that loads only plain data."""
    strict = JsonPlusSerializer(allowed_msgpack_modules=None)
    if is_url(location):
        database = _connect_postgres(str(location).strip(), strict)
        with database.lock(None):
            database.checkpointer.setup()
        return database
    try:
        path = Path(location).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, check_same_thread=False, timeout=120)
        file = "" if location == ":memory:" else str(path)
        database = Sqlite(SqliteSaver(connection, serde=strict), connection, file)
        with database.lock(None):
            database.checkpointer.setup()
    except (sqlite3.Error, OSError) as error:
        message = _("Cannot open {path} as a SQLite database: {error}")
        raise DatabaseError(message.format(path=location, error=error)) from error
    return database


def connect_psycopg(url: str) -> Any:
    try:
        import psycopg
    except ImportError as error:
        message = _(
            'PostgreSQL needs the extra: run pip install -e ".[servers]" in the course folder.'
        )
        raise DatabaseError(message) from error
    try:
        return psycopg.connect(url, autocommit=True, connect_timeout=10)
    except psycopg.OperationalError as error:
        raise DatabaseError(
            _("Cannot connect to PostgreSQL: {error}").format(error=error)
        ) from None
    except psycopg.Error:  # its text quotes the URL, password and all
        raise DatabaseError(_("The URL must look like postgresql://user@host/database.")) from None


def _connect_postgres(url: str, serde: JsonPlusSerializer) -> Database:
    connection = connect_psycopg(url)
    from langgraph.checkpoint.postgres import PostgresSaver

    return Postgres(PostgresSaver(connection, serde=serde), connection)
