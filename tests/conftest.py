import os

import pytest

from helpers import Desk
from helpers.course.servers import fresh_schema


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.servers)])
def db(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "내 desk.sqlite")
        return
    from helpers.approvals.postgres import connect_psycopg

    url = fresh_schema(os.environ["COURSE_POSTGRES_URL"])
    yield url
    with connect_psycopg(url) as connection:
        connection.execute(f"DROP SCHEMA {url.rpartition('%3D')[2]} CASCADE")


@pytest.fixture
def desk(db):
    with Desk(db) as opened:
        yield opened
