"""Transactions, locks and formats, on SQLite or PostgreSQL. SQL elsewhere is written once for both."""

import hashlib
import itertools
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from helpers.language import _

Sql = Callable[..., list[tuple[Any, ...]]]
POLL_SECONDS = 0.004


class DatabaseError(RuntimeError):
    """The database cannot be used. The message never holds a password."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Database:
    """Our tables, beside a checkpointer's and on its connection."""

    serial: str  # the type of a self-numbering primary key
    begin: str
    errors: tuple[type[Exception], ...]  # the driver's

    def __init__(self, checkpointer: Any) -> None:
        self.checkpointer = checkpointer
        self._thread_locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._naming, self._held = threading.Lock(), set[str]()

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def _open_with(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        """Execute the first statement of a piece of work."""
        return self._execute(statement, *values)

    def _process_lock(self, name: str, wait: bool) -> AbstractContextManager[bool]:
        raise NotImplementedError

    def append_only(self, table: str, key: str = "n") -> list[str]:
        """Statements that keep the rows of `table` unchanged. `n` and `key` are unique in it."""
        raise NotImplementedError

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Raise the driver's errors as `DatabaseError`."""
        try:
            yield
        except self.errors as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise DatabaseError(_("The database failed: {cause}.").format(cause=cause)) from None

    def run(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        with self.failures(), self.checkpointer.lock:
            return self._open_with(statement, *values)

    @contextmanager
    def transaction(self) -> Iterator[Sql]:
        with self.failures(), self.checkpointer.lock:
            try:
                self._open_with(self.begin)
                yield self._execute
                self._execute("COMMIT")
            except BaseException:
                with suppress(*self.errors):  # the failure may have ended the transaction
                    self._execute("ROLLBACK")
                raise

    @contextmanager
    def lock(self, thread_id: str | None, wait: bool = True) -> Iterator[bool]:
        """Exclude every other thread and process from a LangGraph thread, or from set-up (None).

        Without `wait` it yields False if another holds the lock. A lock ends with its holder.
        """
        name = hashlib.sha256(ascii(thread_id).encode()).hexdigest()[:32]
        with self._naming:
            thread_lock = self._thread_locks.setdefault(name, threading.RLock())
        with ExitStack() as stack:
            if is_ours := thread_lock.acquire(wait):
                stack.callback(thread_lock.release)
                if name not in self._held:  # else this very thread holds it already
                    is_ours = stack.enter_context(self._process_lock(name, wait))
                    if is_ours:
                        stack.callback(self._held.discard, name)
                        self._held.add(name)
            yield is_ours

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
        self.checkpointer.conn.close()


class Sqlite(Database):
    serial = "INTEGER PRIMARY KEY"
    begin = "BEGIN IMMEDIATE"  # waits for the write lock, where a plain BEGIN would fail later
    errors = (sqlite3.Error,)

    def __init__(self, checkpointer: SqliteSaver, file: str) -> None:
        super().__init__(checkpointer)
        self._file = file and os.path.realpath(file)

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        return self.checkpointer.conn.execute(statement, values).fetchall()

    @contextmanager
    def _process_lock(self, name: str, wait: bool) -> Iterator[bool]:
        if not self._file:
            yield True
            return
        path = Path(f"{self._file}-locks", name)
        lock = FileLock(path, blocking=wait, poll_interval=POLL_SECONDS)
        try:
            with suppress(Timeout):
                lock.acquire()
        except OSError as error:
            raise DatabaseError(_("The database failed: {cause}.").format(cause=error)) from None
        try:
            yield lock.is_locked
        finally:
            if lock.is_locked:
                # Removed while held, so no files pile up: FileLock's waiters then open it anew.
                with suppress(OSError):  # Windows refuses, and removes it on release
                    path.unlink()
                lock.release()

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
            f"CREATE TRIGGER IF NOT EXISTS {table}_on_{action} BEFORE {action} ON {table} "
            f"BEGIN {check}; END"
            for action, check in checks.items()
        ]


def is_url(location: str | Path) -> bool:
    return "://" in str(location)


def connect(location: str | Path) -> Database:
    """Open a SQLite file or a PostgreSQL URL, with a checkpointer that loads only plain data."""
    strict = JsonPlusSerializer(allowed_msgpack_modules=None)
    if is_url(location):
        database = _connect_postgres(str(location).strip(), strict)
        with database.failures(), database.lock(None):
            database.checkpointer.setup()
        return database
    try:
        path = Path(location).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, check_same_thread=False, timeout=120)
        file = "" if location == ":memory:" else str(path)
        database = Sqlite(SqliteSaver(connection, serde=strict), file)
        with database.lock(None):
            database.checkpointer.setup()
    except (sqlite3.Error, OSError) as error:
        message = _("Cannot open {path} as a SQLite database: {error}")
        raise DatabaseError(message.format(path=location, error=error)) from error
    return database


def _connect_postgres(url: str, serde: JsonPlusSerializer) -> Database:
    try:
        from helpers.approvals.postgres import Postgres
    except ImportError as error:
        message = _(
            'PostgreSQL needs the extra: run pip install -e ".[servers]" in the course folder.'
        )
        raise DatabaseError(message) from error
    return Postgres(url, serde)
