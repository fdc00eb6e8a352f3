"""Applies to the tests and to `pytest --nbval notebooks` alike."""

import os
import tempfile
from pathlib import Path

import pytest

from helpers.models.local_embeddings import model_files
from scripts.execution import isolated

NO_SERVERS = "needs PostgreSQL and Redis: set COURSE_POSTGRES_URL and COURSE_REDIS_URL (lesson 08)"
HOMES = pytest.StashKey[Path]()


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests" / "nbval.cfg")
    config.option.nbval_current_env = True
    homes = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(homes.cleanup)
    config.stash[HOMES] = Path(homes.name)
    os.environ.update(isolated(Path(homes.name)))
    # Servers come from the environment alone: a .env may name ones that tests must not touch.
    os.environ.setdefault("COURSE_POSTGRES_URL", "")
    os.environ.setdefault("COURSE_REDIS_URL", "")
    model_files()  # so that no lesson's output holds a download bar


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    needs_servers = item.path.name.startswith("08_") or item.get_closest_marker("servers")
    if needs_servers and not (os.environ["COURSE_POSTGRES_URL"] and os.environ["COURSE_REDIS_URL"]):
        pytest.skip(NO_SERVERS)
    # nbval starts a notebook's kernel just after this, so each gets a folder of its own.
    os.environ.update(isolated(Path(tempfile.mkdtemp(dir=item.config.stash[HOMES]))))
