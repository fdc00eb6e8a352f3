"""What nbval cannot see, and that nbval can fail."""

import re
import subprocess
import sys

import nbformat
import pytest

from helpers.course.lessons import CHECK_LINE, lessons
from helpers.language import LANGUAGES, translations
from helpers.shipped import NOTEBOOKS
from scripts.contents import lesson_table, readme
from scripts.execution import execute
from tests.lessons import LESSONS, each, read, solved, text_of

ROOT = NOTEBOOKS.parent
EVERY_EDITION = sorted(NOTEBOOKS.glob("*.ipynb")) + sorted(NOTEBOOKS.glob("??/*.ipynb"))


@pytest.mark.parametrize("path", EVERY_EDITION, ids=lambda path: str(path.relative_to(NOTEBOOKS)))
def test_every_cell_was_run_cleanly_and_is_compared(path):
    code = [cell for cell in read(path).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        assert set(cell.metadata.get("tags", ())) <= {"exercise", "needs-process", "needs-threads"}
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)
        assert not [
            o for o in cell.outputs if o.output_type == "error" or o.get("name") == "stderr"
        ]


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_tables_of_lessons_are_current(code):
    path, text = readme(code)
    assert text == path.read_text("utf-8") and lessons()[-1].path.name in text
    assert lesson_table(code, "") in [cell.source for cell in read(lessons(code)[0].path).cells]


MISREAD_MARKDOWN = {
    "two tildes strike out what is between them": r"~[^~|\n]*~",
    "two dollar signs start a formula": r"\$[^$\n]*\$",
    "bold cannot end between punctuation and a letter": r"(?<!\S)\*\*\w[^*\n]*[^\w\s*]\*\*\w",
}


@each()
def test_the_prose_renders_as_it_was_meant(lesson, code):
    cells = (cell.source for cell in read(lesson.path).cells if cell.cell_type == "markdown")
    prose = re.sub(r"```.*?```|`[^`\n]+`|\\.", "`", "\n".join(cells), flags=re.S)
    found = {why: re.findall(pattern, prose, re.M) for why, pattern in MISREAD_MARKDOWN.items()}
    assert {why: places for why, places in found.items() if places} == {}


def test_local_links_lead_somewhere():
    pages = {
        path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    }
    for path in EVERY_EDITION:
        pages[path] = "\n".join(c.source for c in read(path).cells if c.cell_type == "markdown")
    links = [
        (p, link) for p, text in pages.items() for link in re.findall(r"\]\((?!http)([^)#]+)", text)
    ]
    assert len(links) > 30
    assert [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []


def nbval(notebook, folder):
    nbformat.write(notebook, folder / "lesson.ipynb")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--nbval",
        "-p",
        "conftest",
        folder / "lesson.ipynb",
    ]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, encoding="utf-8", errors="replace"
    ).stdout


def test_falsified_outputs_and_a_deprecation_fail(tmp_path):
    shown = {
        "text/plain": "3 days",
        "image/svg+xml": "<svg>reply</svg>",
        "text/html": "<b>card</b>",
    }
    sources = [f"display({ {kind: text}!r}, raw=True)" for kind, text in shown.items()]
    cells = [nbformat.v4.new_code_cell(source) for source in ["print(1)", *sources]]
    notebook = execute(nbformat.v4.new_notebook(cells=cells, metadata=read(LESSONS[0]).metadata))
    for cell, kind in zip(notebook.cells[1:], shown, strict=True):
        cell.outputs[0].data[kind] = re.sub("days|reply|card", "other", shown[kind])
    # Raised from a library's frame, where Python would hide it by default.
    hidden = "import warnings; warnings.warn_explicit('old', DeprecationWarning, 'lib.py', 1)"
    notebook.cells.append(nbformat.v4.new_code_cell(hidden, execution_count=99))
    assert "4 failed, 1 passed" in nbval(notebook, tmp_path)


@each()
def test_with_solutions_filled_in_any_cell_can_run_twice_with_no_network(lesson, code):
    notebook = solved(lesson, code)
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    no_network = (
        "import sys\n_connections = []\n"
        "sys.addaudithook(lambda event, args: event in ('socket.connect', 'socket.getaddrinfo') "
        "and '127.0.0.1' not in str(args) and _connections.append(args))"
    )
    # Twice in English is enough: an edition differs only in its words.
    times = 2 if code == "en" else 1
    cells = [nbformat.v4.new_code_cell(source) for source in sources for _ in range(times)]
    notebook.cells = [
        nbformat.v4.new_code_cell(no_network),
        *cells,
        nbformat.v4.new_code_cell("_connections"),
    ]
    assert text_of(execute(notebook).cells[-1]) == "[]"
    verdict = translations(code, "helpers").get("{id}: solved", "{id}: solved")
    lines = [(CHECK_LINE.search(cell.source), text_of(cell)) for cell in cells]
    assert [text for line, text in lines if line and verdict.format(id=line[1]) not in text] == []
