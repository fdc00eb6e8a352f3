"""What nbval cannot see, and that nbval can fail."""

import re
import subprocess
import sys

import nbformat
import pytest

from scripts.execution import NOTEBOOKS, execute
from tests.lessons import LESSONS, read, solved, text_of

ROOT = NOTEBOOKS.parent
EVERY_EDITION = sorted(NOTEBOOKS.glob("*.ipynb")) + sorted(NOTEBOOKS.glob("??/*.ipynb"))


@pytest.mark.parametrize("path", EVERY_EDITION, ids=lambda path: str(path.relative_to(NOTEBOOKS)))
def test_every_cell_was_run_cleanly_and_is_compared(path):
    code = [cell for cell in read(path).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        assert set(cell.metadata.get("tags", ())) <= {"exercise"}
        assert not re.search("NBVAL_|PYTEST_VALIDATE", cell.source)
        assert not [
            o for o in cell.outputs if o.output_type == "error" or o.get("name") == "stderr"
        ]


def test_lesson_04_shows_what_its_prose_claims():
    # The lesson cannot assert these itself: they hold for the local embedder, not for every one.
    notebook = read(LESSONS[4])

    def cell(code):
        return next(c for c in notebook.cells if c.cell_type == "code" and code in c.source)

    assert "'calls': 2" in text_of(cell("cost(exact, PARAPHRASES)"))
    assert "'calls': 1" in text_of(cell("cost(recipe, PARAPHRASES)"))
    assert "Insuring $50 costs" in cell("watch(insurer").outputs[-1].data["text/html"]
    assert text_of(cell("SemanticIndex().compare(COUPON")) == "True"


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
    notebook = read(LESSONS[0])
    outputs = [output.data for cell in notebook.cells for output in cell.get("outputs", ())]
    for kind, old, new in [
        ("text/plain", "3 to 5", "3 to 6"),
        ("image/svg+xml", ">reply<", ">refund<"),
        ("text/html", "PayPal", "cheque"),
    ]:
        data = next(data for data in outputs if old in data.get(kind, ""))
        data[kind] = data[kind].replace(old, new)
    # Raised from a library's frame, where Python would hide it by default.
    hidden = "import warnings; warnings.warn_explicit('old', DeprecationWarning, 'lib.py', 1)"
    notebook.cells.append(nbformat.v4.new_code_cell(hidden, execution_count=99))
    assert "4 failed, 4 passed" in nbval(notebook, tmp_path)


@pytest.mark.parametrize("path", [p for p in LESSONS if p.name[:2] != "08"], ids=lambda p: p.stem)
def test_with_solutions_filled_in_any_cell_can_run_twice_with_no_network(path):
    notebook = solved(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    no_network = (
        "import sys\nattempts = []\n"
        "sys.addaudithook(lambda event, args: event in ('socket.connect', 'socket.getaddrinfo') "
        "and '127.0.0.1' not in str(args) and attempts.append(args))"
    )
    cells = [nbformat.v4.new_code_cell(cell.source) for cell in code for _twice in range(2)]
    notebook.cells = [
        nbformat.v4.new_code_cell(no_network),
        *cells,
        nbformat.v4.new_code_cell("attempts"),
    ]
    assert text_of(execute(notebook).cells[-1]) == "[]"
    assert all(": solved" in text_of(cell) for cell in cells if '\ncheck("' in cell.source)
