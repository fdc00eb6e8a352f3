"""`course progress`, the instructor's view."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import check, progress, solution
from helpers.course.command import main
from helpers.course.lessons import lessons
from helpers.course.progress_log import LOG, SOLVED_V1, record

FIRST, SECOND, THIRD = list(lessons()[1].starters)[:3]


@pytest.fixture
def learner(tmp_path, monkeypatch):
    def work_in(folder, *events):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setenv("COURSE_HOME", "")
        for event in events:
            record(*event.split())

    return work_in


@pytest.fixture
def report(tmp_path, capsys):
    def run(pattern, *options):
        capsys.readouterr()
        return main(["progress", str(tmp_path / pattern), *options]), "".join(capsys.readouterr())

    return run


def test_it_names_the_exercise_that_learners_are_failing_now(learner, report):
    learner("a/my-lessons", f"{THIRD} solved", f"{FIRST} failed", f"{FIRST} failed")
    learner("b/unpacked/course/my-lessons", f"{SECOND} failed", f"{FIRST} failed")
    learner("c/ko", f"{SECOND} failed", f"{THIRD} solution", f"{THIRD} solved")
    learner("d", f"{FIRST} failed", f"{FIRST} solved")
    code, output = report("*", "--only", f"{FIRST},{SECOND}", f"0{THIRD}")
    assert code == 0 and output.startswith(
        f"""Learner  Solved  Working on  1
a        1/3     {FIRST}         x○●
b        0/3     {FIRST}         xx○
c        1/3     {FIRST}         ○x◐
d        1/3     {SECOND}         ●○○
"""
    )
    assert f"most with {FIRST}. 2 of 4 learners" in output
    assert f"{FIRST}: failed checks 4, learners left unsolved 2, solution opened 0" in output
    assert "1/" in report("c/ko")[1]
    assert len(report("", "--csv")[1].splitlines()) == 5  # one folder that holds the whole class


def test_format_1_counts_and_blames_no_exercise(learner, report, tmp_path):
    (marks := tmp_path / "a" / ".course" / SOLVED_V1).mkdir(parents=True)
    for name in (SECOND, FIRST, ".DS_Store"):
        (marks / name).touch()
    learner("a", "0.1 solved")
    assert "Solved: 3 of" in progress().heading
    output = report("a")[1]
    assert " 3/" in output and "Nobody is failing" in output


def test_checks_and_solutions_are_recorded_without_code_and_can_be_handed_in(
    learner, report, tmp_path
):
    for name in ("Kim/../A", "김"):
        learner(f"home/{len(name)}/ko")
        check("0.1", lambda state: {"answer": "my secret"})
        check("0.1", ...)
        solution("0.1")
        with (tmp_path / f"home/{len(name)}/.course" / LOG).open("a") as log:
            log.write('\n{"time": 1, "exer')  # a power cut
        check("0.1", lambda state: {})
        progress(hand_in=name)
    assert len(report("home/*", "--csv")[1].splitlines()) == 3  # a file and its folder count once
    (tmp_path / "in").mkdir()
    for file in list(tmp_path.glob("home/*/ko/*.jsonl")):
        assert "secret" not in file.read_text()
        file.rename(tmp_path / "in" / file.name)
    rows = list(csv.DictReader(io.StringIO(report("in/*", "--csv")[1].removeprefix("\ufeff"))))
    found = [(row["learner"], row["failed 0.1"], row["solution 0.1"]) for row in rows]
    assert found == [("Kim-A", "2", "1"), ("김", "2", "1")]


def test_a_broken_env_file_is_named_and_check_still_answers(learner, monkeypatch, capsys):
    learner("a")
    monkeypatch.delenv("COURSE_HOME")
    Path(".env").write_text("COURSE_MODEL: x")
    assert check("0.1", lambda state: {"answer": state["answer"] + " (Support desk)"}).passed
    assert "could not be saved. Line 1" in capsys.readouterr().out


def test_names_stay_text_in_a_spreadsheet(learner, report):
    risky, plain = ["=1+1", "+1", "-2", "@a", "007", "TRUE", "Mar-1"], ["야간", "a,b", "mark"]
    for name in risky + plain:
        learner(name, f"{FIRST} solved")
    rows = list(csv.DictReader(io.StringIO(report("*", "--csv")[1].removeprefix("\ufeff"))))
    assert {row["learner"] for row in rows} == {*plain, *(f"'{name}" for name in risky)}
    assert {(r[f"exercise {FIRST}"], r[f"exercise {SECOND}"]) for r in rows} == {("1", "0")}


def test_mistakes_are_named_and_nothing_is_written(report, tmp_path):
    assert report("") == (1, f"course: {tmp_path} has no record of progress.\n")
    assert "typo" in report("typo")[1]
    assert report("", "--only", "99") == (2, "course: No lesson or exercise is numbered '99'.\n")
    assert list(tmp_path.iterdir()) == []


def test_a_pipe_gets_utf8_whatever_the_code_page(learner, tmp_path):
    learner("야간", "0.1 solved")
    command = [sys.executable, "-m", "helpers", "progress", tmp_path / "야간"]
    output = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "야간" in output.decode()
