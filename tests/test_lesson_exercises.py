"""Every exercise, answered in its own notebook on a real kernel: rightly, wrongly, and by mutants."""

import os
import re
import subprocess
import sys
from textwrap import indent

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from helpers import check
from helpers.course.exercises import exercises_in, solution_code
from helpers.course.lessons import CHECK_LINE, sections
from scripts.execution import execute
from tests.attempts import expand, stored
from tests.lessons import check_line, each, read, solved, text_of
from tests.mutants import mutants

each_with_exercises = each(["en"], lambda lesson: lesson.starters)
ONLY = os.environ.get("EXERCISES", "").split()  # such as "12.3 12.4", while you work on those
BLANK = re.compile(r"(#.*\n+)*\w+ = \.\.\.(  #.*)?\n+check\(.*\)")
# A mutation here changes nothing that a task could ask for, so no exercise has to list it.
ALWAYS_HARMLESS = re.compile(r"add_edge\([^()]*, END\) => |total=False|=> True in total=")
# Each try starts from the names that the lesson had defined, so none leans on an earlier try.
REMEMBER = (
    "_lesson = {k: v for k, v in globals().items() if not k.startswith('_')}\n"
    "__import__('gc').freeze()"  # else the collector walks every library again and again
)
RESTORE = (
    "for _name in [k for k in globals() if not k.startswith('_')]: del globals()[_name]\n"
    "globals().update(_lesson)\n"
)
# `check` traces an answer so that it can stop an endless loop, which doubles the time that it takes.
UNTRACED = "with __import__('unittest.mock').mock.patch('sys.settrace'): "
SOLUTION = ("solved", "the solution")  # which is always checked just as a learner's answer is


def attempts(lesson, id, kind):
    """The rest of the title and the text of each section like `# %% 3.1 wrong: ...`."""
    prefix = f"{id} {kind}"
    found = [(title, text) for title, text in stored(lesson) if title.startswith(prefix)]
    return [(title.removeprefix(prefix).lstrip(": "), text) for title, text in found]


def try_in_lesson(lesson, tries):
    """Run `tries[id]`, pairs of a label and code, in each starter's place."""
    notebook, cells, tried = solved(lesson), [new_code_cell("%xmode Minimal")], []
    for starter, cell in zip(read(lesson.path).cells, notebook.cells, strict=True):
        if line := check_line(starter):
            cells.append(new_code_cell(REMEMBER))
            for label, code in tries.pop(line[1], ()):
                can_go_untraced = label != SOLUTION and "while" not in code
                source = f"{RESTORE}{code}\n{UNTRACED if can_go_untraced else ''}{line[0]}"
                cells.append(new_code_cell(source, metadata={"tags": ["raises-exception"]}))
                tried.append((line[1], label, cells[-1]))
            cells.append(new_code_cell(RESTORE))
            cell.source = CHECK_LINE.sub("", cell.source)  # the solution has been tried already
        if not tries:  # the rest of the lesson has no part in this
            break
        cells.append(cell)
    notebook.cells = cells
    execute(notebook)
    return [(id, label, text_of(cell)) for id, label, cell in tried]


def tries_for(lesson, id):
    solution = solution_code(lesson, id, "en")
    starter = CHECK_LINE.split(lesson.starters[id])[0]
    yield ("not started", ""), starter
    if not BLANK.fullmatch(lesson.starters[id]):  # an edit that changes nothing gets a diagnosis
        yield ("not yet", ""), "if True:\n" + indent(starter, "    ")
    yield SOLUTION, solution
    for kind, verdict in (("right", "solved"), ("wrong", "not yet")):
        for title, text in attempts(lesson, id, kind):
            yield (verdict, title), expand(text, solution)
    for name, source in mutants(solution):
        if not ALWAYS_HARMLESS.search(name):
            yield ("mutant", name), source


@each_with_exercises
def test_the_folder_matches_the_notebook(lesson, code):
    ids = [f"{lesson.number}.{n}" for n in range(1, len(lesson.starters) + 1)]
    assert sorted(lesson.starters) == sorted(ids) == sorted(exercises_in(lesson.folder))
    assert sorted(id for id, _code in sections(lesson.folder / "solutions.py")) == sorted(ids)
    for title, _code in stored(lesson):
        assert re.fullmatch(r"\S+ (right.*|wrong: .+|harmless)", title) and title.split()[0] in ids
    for id in ids:
        assert attempts(lesson, id, "right") and len(attempts(lesson, id, "wrong")) >= 2, id


@each(["en"])
def test_an_exercise_starts_from_a_blank_cell(lesson, code):
    assert any(map(BLANK.fullmatch, lesson.starters.values()))


@each_with_exercises
def test_starters_attempts_and_mutants(lesson, code):
    ids = [id for id in lesson.starters if id in ONLY or not ONLY]
    if not ids:
        pytest.skip("EXERCISES names none of this lesson's")
    faults, survivors = [], set()
    tries = {id: list(tries_for(lesson, id)) for id in ids}
    for id, (verdict, words), text in try_in_lesson(lesson, tries):
        if "Traceback (most recent call last)" in text:
            faults.append(f"{id} ({words}) shows a library's traceback:\n{text}")
        if verdict == "mutant":
            survivors |= {f"{id} {words}"} if f"{id}: solved" in text else set()
        elif f"{id}: {verdict}" not in text or verdict == "not yet" and words not in text:
            faults.append(f"{id} should be '{verdict}' ({words}), but got:\n{text}")
    harmless = {
        f"{id} {line}"
        for id in ids
        for _title, lines in attempts(lesson, id, "harmless")
        for line in lines.splitlines()
        if not line.startswith("#")
    }
    faults += [f"This mutant passes: {name}" for name in sorted(survivors - harmless)]
    faults += [f"Listed as harmless, but does not pass: {n}" for n in sorted(harmless - survivors)]
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)


@each_with_exercises
def test_the_solutions_use_only_names_that_the_lesson_defines(lesson, code):
    pytest.importorskip("ruff", reason="needs the dev extra")
    command = [sys.executable, "-m", "ruff", "check", "--select=F821", "--stdin-filename=a.ipynb"]
    notebook = nbformat.writes(solved(lesson))
    ruff = subprocess.run(command, input=notebook, capture_output=True, encoding="utf-8")
    assert ruff.returncode == 0, ruff.stdout + ruff.stderr


@each_with_exercises
def test_no_answer_makes_check_raise_or_pass(lesson, code):
    for id in lesson.starters:
        for nonsense in (None, 42, "text", object, lambda *args: None, lambda *args: exit(1)):
            assert not check(id, nonsense).passed, (id, nonsense)
