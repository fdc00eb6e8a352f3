"""What a check passes to an answer in place of a real model, cache or database."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from langgraph.cache.memory import InMemoryCache

from helpers import scripted_model

MOST_MODEL_CALLS = 100  # more than any check makes


def queued_model(queue: list[Any]) -> Any:
    """A `scripted_model` that takes each reply from the front of `queue`, which can be refilled."""
    return scripted_model([lambda _prompt: queue.pop(0)] * MOST_MODEL_CALLS)


def offered_tools(model: Any) -> dict[str, list[str]]:
    """Each tool that the model was offered in its latest call, with the names of its arguments."""
    tools = model.offered[-1]
    return {tool["name"]: sorted(tool["parameters"].get("properties", ())) for tool in tools}


class WatchedCache(InMemoryCache[Any]):
    """Notes the time to live of each entry."""

    def __init__(self) -> None:
        super().__init__()
        self.ttls: list[int | None] = []

    def set(self, keys: Any) -> None:
        self.ttls += [ttl for _value, ttl in keys.values()]
        super().set(keys)


@dataclass
class Race:
    """Just before the first write through `db`, a rival runs `rivals_write` on the same database."""

    db: sqlite3.Connection
    rival: sqlite3.Connection
    rivals_write: str
    has_rival_written: bool = False  # which a lock of the answer's rightly prevents
    writes: list[str] = field(default_factory=list)  # as SQLite ran them, with each `?` filled in

    def before(self, statement: str) -> None:
        if re.search(r"(?i)\b(insert|update|replace)\b", statement):
            self.writes.append(statement)
            if self.rivals_write and len(self.writes) == 1:
                with suppress(sqlite3.OperationalError):
                    self.rival.execute(self.rivals_write)
                    self.has_rival_written = True


@contextmanager
def database_race(set_up: str, rivals_write: str = "") -> Iterator[Race]:
    """A `Race` on a new database, which the script `set_up` has filled."""
    with TemporaryDirectory() as folder:
        connect = partial(sqlite3.connect, f"{folder}/db", timeout=0, isolation_level=None)
        with closing(connect()) as db, closing(connect()) as rival:
            rival.executescript(f"PRAGMA synchronous = OFF; {set_up}")
            db.execute("PRAGMA synchronous = OFF")  # nothing has to survive a power cut
            race = Race(db, rival, rivals_write)
            db.set_trace_callback(race.before)
            yield race
