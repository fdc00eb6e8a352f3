"""The PostgreSQL and Redis servers of lesson 08."""

import uuid
from importlib.util import find_spec
from typing import TYPE_CHECKING

from helpers.approvals.storage import DatabaseError
from helpers.language import _
from helpers.settings import setting

if TYPE_CHECKING:
    from redis import Redis

_REDIS_SECONDS = 5  # a local server answers at once, or is not running


class ServersMissing(RuntimeError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would only hide the advice."""
        return [str(self)]


def fresh_schema(url: str) -> str:
    """A URL for a new, empty schema, so that learners who share a server never meet."""
    from helpers.approvals.postgres import connect_psycopg

    schema = f"course_{uuid.uuid4().hex}"
    with connect_psycopg(url) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"


def redis_client(url: str) -> "Redis":
    """A client whose server has just answered. `RedisCache` treats a stopped server as a miss."""
    import redis

    try:
        client = redis.Redis.from_url(
            url, socket_connect_timeout=_REDIS_SECONDS, socket_timeout=_REDIS_SECONDS
        )
        client.ping()
    except (redis.RedisError, ValueError) as error:
        raise _no_answer("Redis", error) from None
    return client


def _no_answer(server: str, error: Exception) -> ServersMissing:
    message = _("{server} did not answer. Start it as lesson 08 shows, and check .env. {error}")
    return ServersMissing(message.format(server=server, error=error))


def practice_servers() -> tuple[str, str]:
    """The URLs of an empty PostgreSQL schema and of Redis. Both servers have answered."""
    postgres_url, redis_url = setting("COURSE_POSTGRES_URL"), setting("COURSE_REDIS_URL")
    if not (postgres_url and redis_url and find_spec("redis") and find_spec("psycopg")):
        raise ServersMissing(
            _(
                "This lesson needs PostgreSQL and Redis. Follow the three steps above: install the "
                "extra, start both servers, and put COURSE_POSTGRES_URL and COURSE_REDIS_URL in .env."
            )
        )
    import psycopg

    redis_client(redis_url).close()
    try:
        return fresh_schema(postgres_url), redis_url
    except (DatabaseError, psycopg.Error) as error:
        raise _no_answer("PostgreSQL", error) from None
