"""The exercise engine: ids, hints, progress, and answers that misbehave."""

import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from helpers import check, hint, progress, solution, work_file
from helpers.course.exercises import exercises_in
from helpers.course.lessons import lessons
from scripts.execution import execute
from tests.attempts import expand
from tests.lessons import LESSONS, read, text_of


def tidy(state):
    return {"question": " ".join(state["question"].split())}


def test_progress_is_kept_on_disk_and_not_lost_to_a_later_mistake():
    assert progress().heading.startswith("Solved: 0 ")
    assert check("1.1", tidy).passed
    assert not check("1.1", lambda state: 1 / 0).passed
    assert progress().heading.startswith("Solved: 1 ")


def test_progress_of_format_1_is_listed_under_its_own_lesson():
    work_file("solved-v1").mkdir()
    for lesson in (lessons()[1], lessons()[-1]):
        (work_file("solved-v1") / f"{lesson.number}.1").touch()
    counts = {title: marks.count("●") for title, marks in progress().rows if "●" in marks}
    assert counts == {lessons()[1].title: 1, lessons()[-1].title: 1}


@pytest.mark.parametrize("id", [1.1, " 1.1 ", "01.1"])
def test_an_id_may_be_typed_loosely(id):
    assert check(id, tidy).passed


@pytest.mark.parametrize("show", [check, hint, solution])
@pytest.mark.parametrize("id", ["8.99", "99.1", "", None, "../1.1"])
def test_an_unknown_id_is_explained(show, id):
    assert "no exercise" in show(id).heading


def test_hints_get_stronger():
    first, second = exercises_in(lessons()[5].folder)["5.3"].hints[:2]
    assert second not in hint("5.3").paragraphs
    assert hint("5.3").paragraphs[:2] == [first, second]


def test_a_number_that_could_be_two_ids_is_refused():
    assert '`"9.10"`' in hint(9.10).heading
    assert hint("9.10").heading == "9.10: hint"


def test_printing_and_error_texts_are_capped(capsys):
    def floods(state):
        print("x" * 100_000)
        raise ValueError("y" * 100_000)

    assert not check("1.1", floods).passed
    assert len(capsys.readouterr().out) < 10_000


def test_an_error_that_cannot_be_printed_is_still_reported():
    class Unprintable(Exception):
        def __str__(self):
            raise AttributeError

    def raises(state):
        raise Unprintable

    assert "Unprintable" in repr(check("1.1", raises))


def test_the_checks_own_error_is_not_blamed_on_the_learner():
    assert "Your code raised" not in check("1.1", lambda: {}).paragraphs[0]


# LangGraph imports its own modules first, as it would in a release that renamed these throughout.
AFTER_A_RENAME = """
import langchain.agents, langgraph.graph, langgraph.prebuilt, langgraph._internal._constants as names
del names.CONFIG_KEY_STREAM, names.CONFIG_KEY_RUNTIME
import pytest
with pytest.raises(ImportError):
    import helpers.graphs.internals
from helpers import check, hint
from helpers.course.lessons import exercise_ids, lessons, sections
for id in exercise_ids():
    assert "hint" in hint(id).heading and "not yet" in check(id, 42).heading
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt
from typing import TypedDict
Refund = TypedDict("Refund", {"amount": int, "approved": bool})
solution = dict(sections(lessons()[6].folder / "solutions.py"))["6.3"]
exec(solution)
assert check("6.3", two_keys).passed
exec(solution.replace("> 200", ">= 200"))
assert "over 200" in check("6.3", two_keys).paragraphs[0]
"""


def test_check_and_hint_survive_the_renaming_of_private_constants_in_langgraph():
    done = subprocess.run([sys.executable, "-c", AFTER_A_RENAME], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-500:] + done.stderr


IMPORTS, SHOP = [cell.source for cell in read(LESSONS[9]).cells if cell.cell_type == "code"][:2]
TIDY, QUOTE = lessons()[1].starters["1.1"], lessons()[9].starters["9.1"]
CELLS = [  # run in this order, each with a piece of what it must show
    (IMPORTS, ""),
    (TIDY, "not started"),
    (f'hint("1.1")  # a comment\n{TIDY}\nprint(tidy({{"question": ""}}))', "not started"),
    ('check("1.1", tidy)', "not started"),
    (TIDY.replace("tidy", "mine"), "update is empty"),
    ('check("1.1", lambda state: {})', "update is empty"),
    ('check("1.1", tidy)', "not started"),
    ("def tidy(state):\n    return dict()", ""),
    ('check("1.1", tidy)', "update is empty"),
    (TIDY, "not started"),
    ('from copy import copy as tidy\ncheck("1.1", tidy)', "whole state"),
    (SHOP, ""),
    (QUOTE, "not started"),
    ('builder.add_node("more", quote)\ncheck("9.1", case1)', "changed after `compile()`"),
    (SHOP.replace("shipping", "shiping"), ""),
    (QUOTE, "wrote `shiping`"),
    (SHOP, ""),
    (QUOTE, "not started"),
]


def test_only_the_code_that_the_lesson_wrote_is_not_started():
    notebook = execute(new_notebook(cells=[new_code_cell(source) for source, _words in CELLS]))
    for cell, (source, words) in zip(notebook.cells, CELLS, strict=True):
        assert words in text_of(cell), source


def test_an_attempt_is_expanded_from_its_edits_in_order():
    solution = "a  # any comment\nb\na\nc"
    assert expand("= b\n- a\n+ x\n+ y", solution) == "a  # any comment\nb\nx\ny\nc"
    assert expand("- a\n- c", solution) == "b\na"
    assert expand("whole = 1", solution) == "whole = 1"
    with pytest.raises(ValueError, match="no such line"):
        expand("- c\n- b", solution)
