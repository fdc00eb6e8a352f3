"""Opening a database, and what is particular to SQLite."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from helpers.approvals.storage import Database, DatabaseError
from helpers.language import _

_CONNECTION_KEY = re.compile(
    r"(^|[\s;])(host|hostaddr|port|dbname|user|password|passfile|service|sslmode)\s*=", re.I
)
_BUSY_SECONDS = 120  # SQLite has one writer, so many workers can form a long queue


class Sqlite(Database):
    serial = "INTEGER PRIMARY KEY"
    begin = "BEGIN IMMEDIATE"  # waits for the write lock, where a plain BEGIN would fail later
    errors = (sqlite3.Error,)

    def __init__(self, checkpointer: SqliteSaver, file: str) -> None:
        super().__init__(checkpointer)
        self._file = file and os.path.realpath(file)

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        return self.connection.execute(statement, values).fetchall()

    @contextmanager
    def _process_lock(self, name: str) -> Iterator[bool]:
        if not self._file:
            yield True
            return
        path = Path(f"{self._file}-locks", name)
        lock = FileLock(path, blocking=False)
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
    """Whether it names a server: by a URL, or in PostgreSQL's form `host=... dbname=...`."""
    return "://" in str(location) or bool(_CONNECTION_KEY.search(str(location)))


def connect(location: str | Path) -> Database:
    """Open a SQLite file or a PostgreSQL URL, with a checkpointer that loads only plain data."""
    strict = JsonPlusSerializer(allowed_msgpack_modules=None)
    if is_url(location):
        database = connect_postgres(str(location).strip(), strict)
        with database.failures(), database.lock(None):
            database.checkpointer.setup()
        return database
    try:
        path = Path(location).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, check_same_thread=False, timeout=_BUSY_SECONDS)
        file = "" if location == ":memory:" else str(path)
        database = Sqlite(SqliteSaver(connection, serde=strict), file)
        with database.lock(None):
            database.checkpointer.setup()
    except (sqlite3.Error, OSError) as error:
        message = _("Cannot open {path} as a SQLite database: {error}")
        raise DatabaseError(message.format(path=location, error=error)) from error
    return database


def connect_postgres(url: str, serde: JsonPlusSerializer) -> Database:
    try:
        from helpers.approvals.postgres import Postgres
    except ImportError as error:
        message = _(
            "PostgreSQL needs an extra. In the course folder, run: python start.py add servers"
        )
        raise DatabaseError(message) from error
    return Postgres(url, serde)
