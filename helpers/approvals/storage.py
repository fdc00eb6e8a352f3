"""Transactions, locks and formats: what SQLite and PostgreSQL share. SQL is written once for both."""

import hashlib
import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, Self
from weakref import WeakValueDictionary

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
