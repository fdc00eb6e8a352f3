"""Every exercise, answered in its own notebook on a real kernel."""

import time

import pytest
from nbformat.v4 import new_code_cell

from helpers import check, hint, progress, solution
from helpers.exercises import all_exercises, supervising
from scripts.execution import execute
from tests.answers import ALSO_RIGHT, RIGHT, WRONG
from tests.lessons import LESSONS, check_line, read, solved, text_of

WITH_EXERCISES = [path for path in LESSONS if any(map(check_line, read(path).cells))]


def edited(source, edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def test_every_exercise_is_in_a_lesson_and_has_test_answers():
    ids = [line[1] for path in LESSONS for line in map(check_line, read(path).cells) if line]
    assert ids == list(all_exercises()) == list(RIGHT) == list(WRONG)
    assert len(ids) >= 30
    assert all(len(mistakes) >= 2 for mistakes in WRONG.values())


@pytest.mark.parametrize("path", WITH_EXERCISES, ids=lambda path: path.stem)
def test_starters_mistakes_and_solutions(path):
    notebook, cells, expected = solved(path), [], []
    for starter, cell in zip(read(path).cells, notebook.cells, strict=True):
        if line := check_line(starter):
            id, code = line[1], all_exercises()[line[1]].solution
            attempts = [(starter.source, [f"{id}: not started"])]
            attempts += [
                (f"{edited(code, edits)}\n{line[0]}", [f"{id}: not yet", diagnosis])
                for diagnosis, edits in WRONG[id].items()
            ]
            attempts += [
                (f"{edited(code, answers[id])}\n{line[0]}", [f"{id}: solved"])
                for answers in (RIGHT, ALSO_RIGHT)
                if id in answers
            ]
            for source, phrases in attempts:
                cells.append(new_code_cell(source))
                expected.append((cells[-1], phrases))
            expected.append((cell, [f"{id}: solved"]))
        cells.append(cell)
    notebook.cells = cells
    execute(notebook)
    misjudged = [
        (p, text_of(cell)) for cell, phrases in expected for p in phrases if p not in text_of(cell)
    ]
    assert misjudged == []


INSERT = "INSERT OR IGNORE INTO decisions VALUES (?, ?)"
WINNER = "SELECT reviewer FROM decisions WHERE interrupt_id = ?"


def claim_by_cursor(db, *row):
    return db.cursor().execute(INSERT, row).rowcount == 1


def claim_then_look(db, key, reviewer):
    db.executemany(INSERT, [(key, reviewer)])
    return db.execute(WINNER, [key]).fetchone() == (reviewer,)


def look_then_claim(db, key, reviewer):
    is_free = not db.cursor().execute(WINNER, [key]).fetchall()
    db.cursor().execute(INSERT, (key, reviewer))
    return is_free


def lock_then_look(db, *row):
    with db:
        db.execute("BEGIN IMMEDIATE")
        return look_then_claim(db, *row)


def test_a_claim_is_judged_by_who_won_whatever_the_idiom():
    for claim in (claim_by_cursor, claim_then_look, lock_then_look):
        assert check("7.2", claim).passed, claim.__name__
    assert "rival got in" in check("7.2", look_then_claim).paragraphs[0]


def tidy(state):
    return {"question": " ".join(state["question"].split())}


def test_progress_is_kept_on_disk_and_not_lost_to_a_later_mistake():
    assert progress().heading.startswith("Solved: 0 ")
    assert check("1.1", tidy).passed
    assert not check("1.1", lambda state: 1 / 0).passed
    assert progress().heading.startswith("Solved: 1 ")


@pytest.mark.parametrize("id", [1.1, " 1.1 ", "01.1"])
def test_an_id_may_be_typed_loosely(id):
    assert check(id, tidy).passed


@pytest.mark.parametrize("show", [check, hint, solution])
def test_an_unknown_id_is_explained(show):
    assert "no exercise" in show("8.9").heading


def test_hints_get_stronger():
    first, second = all_exercises()["5.3"].hints
    assert second not in hint("5.3").paragraphs
    assert hint("5.3").paragraphs[:2] == [first, second]


@pytest.mark.parametrize("id", list(all_exercises()))
def test_no_answer_makes_check_raise_or_pass(id):
    for nonsense in (None, 42, "text", object, lambda *args: None, lambda *args: exit(1)):
        assert not check(id, nonsense).passed


def test_an_endless_function_is_stopped(monkeypatch):
    monkeypatch.setattr(supervising, "SECONDS", 0.2)
    laps = []

    def spin(state):
        while True:
            laps.append(time.sleep(0.01))

    assert "cut short" in check("1.1", spin).paragraphs[0]
    time.sleep(0.1)
    count = len(laps)
    time.sleep(0.1)
    assert len(laps) == count
