import json
import subprocess
import sys

import pytest

from helpers.course.command import main
from tests.lessons import LESSONS


@pytest.fixture
def course(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), "".join(capsys.readouterr())

    return run


def test_copy_never_overwrites(course, tmp_path):
    folder = tmp_path / "내 lessons"
    assert course("copy", folder)[0] == 0
    mine, lost = folder / LESSONS[1].name, folder / LESSONS[2].name
    mine.write_text("my work")
    lost.unlink()
    assert "1 lessons copied" in course("copy", folder)[1]
    course("copy", folder, "--lang", "ko")
    assert mine.read_text() == "my work"
    assert lost.read_bytes() == LESSONS[2].read_bytes()
    assert "COURSE_LANGUAGE=ko" in (folder / "ko" / mine.name).read_text("utf-8")


def test_a_tickets_life_and_the_exit_codes(course, db):
    def desk(*arguments):
        code, output = course("desk", *arguments, "--db", db, "--json")
        return code, json.loads(output)

    assert desk("submit", "T", "Please refund $120.50.")[1]["amount"] == "120.50"
    assert [row["ticket_id"] for row in desk("pending")[1]] == ["T"]
    assert desk("submit", "T", "Other text")[0] == 2
    assert desk("approve", "typo")[0] == desk("audit", "typo")[0] == 4
    assert desk("approve", "T", "--reviewer", "day")[1]["status"] == "refunded"
    code, error = desk("reject", "T")
    assert (code, error["error"]) == (3, "AlreadyDecided")
    assert desk("audit", "T")[1][-1]["action"] == "refunded"
    assert desk("recover") == (0, [])


def test_a_mistyped_path_makes_no_empty_desk(course, tmp_path):
    code, output = course("desk", "--db", tmp_path / "typo.sqlite", "pending")
    assert (code, list(tmp_path.iterdir())) == (1, [])
    assert "no desk at" in output


def test_a_desk_that_nobody_named_is_announced_once(course):
    assert "new desk at" in course("desk", "submit", "A", "Refund $5.")[1]
    assert "new desk at" not in course("desk", "submit", "B", "Refund $5.")[1]


def test_a_ticket_cannot_forge_a_line_or_steer_the_terminal(course):
    course("desk", "submit", "T", "Please refund $60.\nT2  waiting\x1b[2J")
    assert (
        course("desk", "pending")[1]
        == "T  waiting  $60.00  Please refund $60.\\nT2  waiting\\x1b[2J  (it is $50.00 or more)\n"
    )


def test_help_imports_nothing_heavy():
    code = "import sys, helpers.course.command; assert not {'langgraph', 'pydantic', 'dotenv'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
