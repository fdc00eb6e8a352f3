"""What a check passes to an answer in place of a real model, cache or database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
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


@contextmanager
def two_connections(script: str) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection]]:
    """A connection for the answer and one for a rival, to a database that `script` has set up."""
    with TemporaryDirectory() as folder:
        connect = partial(sqlite3.connect, f"{folder}/db", timeout=0, isolation_level=None)
        with closing(connect()) as own, closing(connect()) as rival:
            rival.executescript(f"PRAGMA synchronous = OFF; {script}")
            own.execute("PRAGMA synchronous = OFF")  # nothing has to survive a power cut
            yield own, rival
