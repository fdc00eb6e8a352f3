"""Opt-in: every lesson, solutions filled in, against a real server on this machine.

COURSE_TEST_URL=http://127.0.0.1:8080/v1 COURSE_TEST_MODEL=name python start.py test -k real_model

Set COURSE_TEST_EMBEDDINGS too if the server has an embedding model.
"""

import os
from urllib.parse import urlsplit

import pytest

from helpers import Desk
from helpers.course.lessons import Lesson
from scripts.execution import execute
from tests.lessons import LESSONS, check_line, solved, text_of

URL = os.environ.get("COURSE_TEST_URL", "")
pytestmark = pytest.mark.skipif(not URL, reason="opt-in: set COURSE_TEST_URL (docs/models.md)")


@pytest.fixture
def settings():
    assert urlsplit(URL).hostname in ("127.0.0.1", "localhost", "::1"), "tests spend no money"
    return {
        "OPENAI_BASE_URL": URL,
        "COURSE_MODEL": os.environ.get("COURSE_TEST_MODEL", "local"),
        "COURSE_EMBEDDINGS": os.environ.get("COURSE_TEST_EMBEDDINGS", ""),
        "COURSE_MAX_TOKENS": "40",
    }


@pytest.mark.parametrize(
    "path",
    [pytest.param(p, marks=[pytest.mark.servers] * (p.name[:2] == "08")) for p in LESSONS],
    ids=lambda path: path.stem,
)
def test_a_lesson_holds_whatever_the_model_says(path, settings):
    for cell in execute(solved(Lesson(path)), **settings).cells:
        if cell.cell_type == "code":
            assert "[offline stand-in]" not in text_of(cell)
        if line := check_line(cell):
            assert f"{line[1]}: solved" in text_of(cell)


def test_a_real_classifier_cannot_cause_a_wrong_payment(settings, monkeypatch):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    texts = ["Is shipping free over $30?", "Do not refund $20.", "Refund $1,200.", "Refund $7."]
    with Desk(":memory:") as desk:
        for number, text in enumerate(texts):
            desk.submit(f"T{number}", text)
        assert desk.model.calls >= 1
        assert [(r.ticket_id, r.amount) for r in desk.refunds()] in ([], [("T3", 7)])
