"""Every exercise, answered in its own notebook on a real kernel: rightly, wrongly, and by mutants."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from helpers import check
from helpers.course.exercises import exercises_in, solution_code
from helpers.course.lessons import sections
from scripts.execution import execute
from tests.lessons import check_line, each, read, solved, text_of
from tests.mutants import mutants

each_with_exercises = each(["en"], lambda lesson: lesson.starters)
# A slip here changes nothing that a task could ask for, so no exercise has to list it.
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


def attempts(lesson, id, kind):
    """The rest of the title and the code of each section like `# %% 3.1 wrong: ...`."""
    found = sections(lesson.folder / "attempts.py")
    prefix = f"{id} {kind}"
    return [
        (t.removeprefix(prefix).lstrip(": "), code) for t, code in found if t.startswith(prefix)
    ]


def try_in_lesson(lesson, tries_for):
    """Run `tries_for(id, starter)`, pairs of a label and code, in each starter's place."""
    notebook, cells, tried = solved(lesson), [new_code_cell("%xmode Minimal")], []
    for starter, cell in zip(read(lesson.path).cells, notebook.cells, strict=True):
        if line := check_line(starter):
            cells.append(new_code_cell(REMEMBER))
            for label, code in tries_for(line[1], starter.source[: line.start()]):
                source = f"{RESTORE}{code}\n{line[0]}"
                cells.append(new_code_cell(source, metadata={"tags": ["raises-exception"]}))
                tried.append((line[1], label, cells[-1]))
            cells.append(new_code_cell(RESTORE))
        cells.append(cell)
    notebook.cells = cells
    execute(notebook)
    return [(id, label, text_of(cell)) for id, label, cell in tried]


@each_with_exercises
def test_the_folder_matches_the_notebook(lesson, code):
    ids = [f"{lesson.number}.{n}" for n in range(1, len(lesson.starters) + 1)]
    assert sorted(lesson.starters) == sorted(ids) == sorted(exercises_in(lesson.folder))
    assert sorted(id for id, _code in sections(lesson.folder / "solutions.py")) == sorted(ids)
    for title, _code in sections(lesson.folder / "attempts.py"):
        assert re.fullmatch(r"\S+ (right.*|wrong: .+|harmless)", title) and title.split()[0] in ids
    for id in ids:
        assert attempts(lesson, id, "right") and len(attempts(lesson, id, "wrong")) >= 2, id


@each(["en"])
def test_the_last_exercise_starts_from_a_blank_cell(lesson, code):
    last = list(lesson.starters.values())[-1]
    assert re.fullmatch(r"(#.*\n+)*\w+ = \.\.\.(  #.*)?\n+check\(.*\)", last)


@each_with_exercises
def test_starters_attempts_and_mutants(lesson, code):
    def tries(id, starter):
        yield ("not started", ""), starter
        yield ("solved", "the solution"), solution_code(lesson, id, code)
        yield from ((("solved", t), source) for t, source in attempts(lesson, id, "right"))
        yield from ((("not yet", t), source) for t, source in attempts(lesson, id, "wrong"))
        for name, source in mutants(solution_code(lesson, id, code)):
            if not ALWAYS_HARMLESS.search(name):
                yield ("mutant", name), source

    faults, survivors = [], set()
    for id, (verdict, words), text in try_in_lesson(lesson, tries):
        if verdict == "mutant":
            survivors |= {f"{id} {words}"} if f"{id}: solved" in text else set()
        elif f"{id}: {verdict}" not in text or verdict == "not yet" and words not in text:
            faults.append(f"{id} should be '{verdict}' ({words}), but got:\n{text}")
    harmless = {
        f"{id} {line.removeprefix('# ')}"
        for id in lesson.starters
        for _title, lines in attempts(lesson, id, "harmless")
        for line in lines.splitlines()
        if " => " in line
    }
    faults += [f"This mutant passes: {name}" for name in sorted(survivors - harmless)]
    faults += [f"Listed as harmless, but does not pass: {n}" for n in sorted(harmless - survivors)]
    assert not faults, "\n".join(faults)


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
