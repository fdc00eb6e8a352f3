"""The PostgreSQL and Redis servers of lesson 08."""

import uuid
from importlib.util import find_spec

from helpers.approvals.database import DatabaseError, connect_psycopg
from helpers.language import _
from helpers.settings import setting


class ServersMissing(RuntimeError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would only hide the advice."""
        return [str(self)]


def fresh_schema(url: str) -> str:
    """A URL for a new, empty schema, so that learners who share a server never meet."""
    schema = f"course_{uuid.uuid4().hex}"
    with connect_psycopg(url) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"


def practice_servers() -> tuple[str, str]:
    """The URLs of an empty PostgreSQL schema and of Redis. Both servers have answered."""
    postgres_url, redis_url = setting("COURSE_POSTGRES_URL"), setting("COURSE_REDIS_URL")
    if not (postgres_url and redis_url and find_spec("redis")):
        raise ServersMissing(
            _(
                "This lesson needs PostgreSQL and Redis. Follow the three steps above: install the "
                "extra, start both servers, and put COURSE_POSTGRES_URL and COURSE_REDIS_URL in .env."
            )
        )
    import redis

    try:
        with redis.Redis.from_url(redis_url, socket_connect_timeout=5) as client:
            client.ping()
        return fresh_schema(postgres_url), redis_url
    except (redis.RedisError, DatabaseError, ValueError) as error:
        message = _("A server did not answer. Start it as shown above. {error}")
        raise ServersMissing(message.format(error=error)) from None
