"""`course progress`, the instructor's view."""

import csv
import io
import os
import subprocess
import sys

import pytest

from helpers.course.command import main
from helpers.course.exercises import SOLVED
from helpers.course.lessons import lessons

FIRST, SECOND, THIRD = list(lessons()[1].starters)[:3]


@pytest.fixture
def room(tmp_path, capsys):
    def show(solved, *options, inside=""):
        for name, ids in solved.items():
            marks = tmp_path / name / inside / ".course" / SOLVED
            marks.mkdir(parents=True)
            for id in ids:
                (marks / id).touch()
        code = main(["progress", str(tmp_path / "*" / inside), *options])
        return code, "".join(capsys.readouterr())

    return show


def test_it_names_the_exercise_that_most_are_at(room):
    solved = {"a": [FIRST], "b": [FIRST, ".DS_Store"], "c": [], "d": [FIRST, THIRD]}
    only = ["--only", f"{FIRST},{SECOND}", f"0{THIRD}"]
    assert room(solved, *only, inside="my-lessons") == (
        0,
        f"""Learner  Solved  Working on  1
a        1/3     {SECOND}         ●○○
b        1/3     {SECOND}         ●○○
c        0/3     {FIRST}         ○○○
d        2/3     {SECOND}         ●○●

Holding up the room: {SECOND}, with 3 of 4 learners at it.
""",
    )


def test_a_skipped_exercise_does_not_hold_up_those_who_went_on(room):
    assert f"room: {THIRD}, with 2 of 2" in room({"a": [SECOND], "b": [SECOND]}, "--only", "1")[1]


def test_folder_names_stay_text_in_a_spreadsheet(room):
    risky, plain = (
        ["=1+1", "+1", "-2", "@a", "007", "1-2", "TRUE", "Mar-1"],
        ["야간", "a,b", "mark"],
    )
    output = room(dict.fromkeys(risky + plain, [FIRST]), "--csv")[1]
    rows = list(csv.DictReader(io.StringIO(output.removeprefix("\ufeff"))))
    assert {row["learner"] for row in rows} == {*plain, *(f"'{name}" for name in risky)}
    assert {(r[f"exercise {FIRST}"], r[f"exercise {SECOND}"]) for r in rows} == {("1", "0")}


def test_mistakes_are_named_and_nothing_is_written(room, tmp_path, capsys):
    assert main(["progress", str(tmp_path), str(tmp_path / "typo")]) == 1
    assert "typo" in capsys.readouterr().err
    assert room({}, "--only", "99") == (2, "course: No lesson or exercise is numbered '99'.\n")
    assert list(tmp_path.iterdir()) == []


def test_a_pipe_gets_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "야간").mkdir()
    command = [sys.executable, "-m", "helpers", "progress", tmp_path / "야간"]
    output = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "야간" in output.decode()
