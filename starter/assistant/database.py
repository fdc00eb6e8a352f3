"""SQLite by default, or PostgreSQL: SQL statements, checkpoints and a lock for each thread."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from sqlalchemy import URL, Row, make_url, text
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

POOL_SIZE = 8  # a worker has three pools, and PostgreSQL allows 100 connections by default


async def sql(connection: AsyncConnection, statement: str, **values: Any) -> list[Row[Any]]:
    """Run one statement, and return its rows. Write `:name` in it for each value."""
    result = await connection.execute(text(statement), values)
    return list(result) if result.returns_rows else []


class Database:
    def __init__(self, folder: Path = Path("data"), url: str | None = None) -> None:
        """Use the PostgreSQL database at `url`. If that is empty, use SQLite files in `folder`."""
        self.folder = folder
        self.url = os.getenv("ASSISTANT_POSTGRES_URL", "") if url is None else url
        if self.url:
            address = make_url(self.url).set(drivername="postgresql+psycopg")
        else:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            address = URL.create("sqlite+aiosqlite", database=str(folder / "app.sqlite"))
        pool = {"pool_size": POOL_SIZE, "max_overflow": 0, "pool_pre_ping": True}
        self.engine = create_async_engine(address, **pool)
        # A run holds its lock while it runs SQL. With one pool, locks could take every connection.
        self.lock_engine = create_async_engine(address, **pool)

    async def run(self, statement: str, **values: Any) -> list[Row[Any]]:
        """Run one statement in a transaction of its own."""
        async with self.engine.begin() as connection:
            return await sql(connection, statement, **values)

    async def aclose(self) -> None:
        await self.engine.dispose()
        await self.lock_engine.dispose()

    @asynccontextmanager
    async def checkpointer(self) -> AsyncIterator[BaseCheckpointSaver[str]]:
        if not self.url:
            path = str(self.folder / "checkpoints.sqlite")
            async with AsyncSqliteSaver.from_conn_string(path) as sqlite_saver:
                yield sqlite_saver
            return
        from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
        from psycopg.rows import dict_row
        from psycopg_pool import AsyncConnectionPool as Pool

        options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
        pool: Pool[Any] = Pool(
            self.url, max_size=POOL_SIZE, kwargs=options, check=Pool.check_connection, open=False
        )
        async with pool:  # the checkpointer works only while the pool is open
            saver = AsyncPostgresSaver(pool)
            await saver.setup()
            yield saver

    @asynccontextmanager
    async def try_lock(self, name: str) -> AsyncIterator[bool]:
        """Yield whether we got the lock. It is released even if this process is killed."""
        if self.url:
            async with self.lock_engine.begin() as connection:
                statement = "SELECT pg_try_advisory_xact_lock(hashtextextended(:name, 0))"
                yield (await sql(connection, statement, name=name))[0][0]
            return
        lock = FileLock(self.folder / "locks" / sha256(name.encode()).hexdigest())
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()
