"""Transactions, locks and formats: what SQLite and PostgreSQL share. SQL is written once for both."""

import asyncio
import hashlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from helpers.graphs.event_loop import wait_for
from helpers.graphs.internals import connection_of, lock_of
from helpers.language import _

Sql = Callable[..., list[tuple[Any, ...]]]
LOCK_RETRY_SECONDS = 0.004  # about the time that one decision takes


@dataclass(eq=False)
class _Holder:
    os_thread: int


_HELD: ContextVar[tuple[_Holder, ...]] = ContextVar("held_locks", default=())


class DatabaseError(RuntimeError):
    """The database cannot be used. The message never holds a password."""


def first_line(error: Exception) -> str:
    """A driver's later lines only give hints and quote the statement."""
    return str(error).strip().partition("\n")[0].rstrip(".")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def to_the_second(at: str) -> str:
    """A time that `now` gave, as it is shown."""
    return f"{datetime.fromisoformat(at):%Y-%m-%d %H:%M:%S}"


class Database:
    """Our tables, next to a checkpointer's and on its connection."""

    serial: str  # the type of a self-numbering primary key
    begin: str
    errors: tuple[type[Exception], ...]  # the driver's

    def __init__(self, checkpointer: Any) -> None:
        self.checkpointer = checkpointer
        self._holders: dict[str, _Holder] = {}

    @property
    def connection(self) -> Any:
        return connection_of(self.checkpointer)

    def _execute(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def _open_with(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        """Execute the first statement of a piece of work."""
        return self._execute(statement, *values)

    def _process_lock(self, name: str) -> AbstractContextManager[bool]:
        """Try once to exclude other processes. It yields whether that worked."""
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
            message = _("The database failed: {cause}.")
            raise DatabaseError(message.format(cause=first_line(error))) from None

    def run(self, statement: str, *values: Any) -> list[tuple[Any, ...]]:
        with self.failures(), lock_of(self.checkpointer):
            return self._open_with(statement, *values)

    @contextmanager
    def transaction(self) -> Iterator[Sql]:
        with self.failures(), lock_of(self.checkpointer):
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
        name = hashlib.sha256(ascii(thread_id).encode()).hexdigest()[:32]  # a short file name
        holder = _Holder(threading.get_ident())
        if self._holders.get(name) in _HELD.get():  # the code that called us holds it already
            yield True
            return
        while True:
            with ExitStack() as stack:
                if (first := self._holders.setdefault(name, holder)) is holder:
                    stack.callback(self._holders.pop, name)
                    if stack.enter_context(self._process_lock(name)):
                        stack.callback(_HELD.reset, _HELD.set((*_HELD.get(), holder)))
                        yield True
                        return
                elif wait and first.os_thread == holder.os_thread:  # it cannot end while we wait
                    raise DatabaseError(_("This thread is still running. Try again when it ends."))
            if not wait:
                yield False
                return
            _sleep()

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
        self.connection.close()


def _sleep() -> None:
    """The lock's holder may need this thread's event loop in order to finish, so keep it running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        time.sleep(LOCK_RETRY_SECONDS)
    else:
        wait_for(asyncio.sleep(LOCK_RETRY_SECONDS))
