"""Applies to the tests and to `pytest --nbval notebooks` alike."""

import os
import signal
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from helpers.course.lessons import Lesson
from helpers.models.local_embeddings import model_files
from scripts.execution import isolated

HOMES = pytest.StashKey[Path]()
lesson_needs = cache(lambda path: Lesson(path).needs)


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
    # A shell's background job ignores SIGINT, and the tests of Interrupt would wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    model_files()  # so that no lesson's output holds a download bar


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    is_lesson = item.path.suffix == ".ipynb"
    needs = lesson_needs(item.path) if is_lesson else [mark.name for mark in item.iter_markers()]
    has_servers = os.environ["COURSE_POSTGRES_URL"] and os.environ["COURSE_REDIS_URL"]
    if "servers" in needs and not has_servers:
        pytest.skip("needs PostgreSQL and Redis: set COURSE_POSTGRES_URL and COURSE_REDIS_URL")
    if "ship" in needs and not find_spec("langgraph_api"):
        pytest.skip("needs an extra: python start.py add ship")
    # nbval starts a notebook's kernel just after this, so each gets a folder of its own.
    os.environ.update(isolated(Path(tempfile.mkdtemp(dir=item.config.stash[HOMES]))))
