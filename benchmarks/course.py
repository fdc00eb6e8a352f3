"""What a learner waits for: `python -m benchmarks.course [lessons|imports|views|start] [--long]`."""

import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt
from nbformat.v4 import new_code_cell, new_notebook

import helpers
from benchmarks.timing import medians, report, seconds
from helpers.course.lessons import Lesson
from helpers.shipped import NOTEBOOKS
from scripts.execution import execute, isolated
from tests.graphs import chain, thread
from tests.lab import course_start
from tests.lessons import LESSONS, read


def run(*command: object, cwd: Path | None = None) -> str:
    return subprocess.run(
        list(map(str, command)), cwd=cwd, check=True, capture_output=True, text=True
    ).stdout


def lessons() -> None:
    def bare(_round: int) -> None:
        execute(new_notebook(cells=[new_code_cell("import langgraph.graph")]))

    alone = [path for path in LESSONS if not Lesson(path).needs]
    rivals = {path.name[:2]: lambda _n, path=path: execute(read(path)) for path in alone}
    times = medians({"import only": bare, **rivals}, range(3 if "--long" in sys.argv else 1))
    report("Run All", times)
    print(
        f"median lesson: {statistics.median(times[n] for n in rivals) / times['import only']:.2f}x"
    )


def imports() -> None:
    code = """from time import perf_counter as now
start = now(); import langgraph.graph; middle = now()
import helpers; helpers.chat_model(); print((now() - middle) / (middle - start))"""
    extra = statistics.median(float(run(sys.executable, "-c", code)) for _round in range(11))
    print(f"import helpers and chat_model(): {extra:.1%} on top of langgraph.graph")
    course = Path(sys.executable).with_name("course")
    rivals = {
        "python": lambda _n: run(sys.executable, "-c", ""),
        "course": lambda _n: run(course, "--help"),
    }
    report("course --help", medians(rivals, range(21)))


def views() -> None:
    def add(state: Any) -> dict[str, Any]:
        return {"count": state["count"] + 1, "log": ["entry"]}

    for nodes, letters in ((3, 100), (200, 100_000)):
        steps = [(f"n{n}", add) for n in range(nodes)]
        graph, state = chain(*steps).compile(), {"count": 0, "text": "x" * letters}
        gate = ("gate", lambda state: {"count": interrupt("?")})
        gated = chain(*steps, gate).compile(InMemorySaver())
        for n in range(5):
            gated.invoke(state, thread(str(n)))
        cards = [helpers.ApprovalCard(gated, thread(str(n))) for n in range(5)]
        actions = {
            "invoke": lambda _n, g=graph, s=state: g.invoke(s),
            "draw": lambda _n, g=graph: helpers.draw(g),
            "review": lambda _n, g=graph: helpers.review(g),
            "check": lambda _n, g=graph: helpers.check("5.1", g),
            "Approve": lambda n, c=cards: next(iter(c[n].questions.values())).buttons[0].click(),
        }
        with redirect_stdout(StringIO()):
            times = medians(actions, range(5))
        report(f"{nodes} nodes, {letters:,} characters of state", times)
    for copies in (1, 10):
        pairs = [
            (f"{a} {n}", f"{b} {n}", s) for n in range(copies) for a, b, s in helpers.SHOP_PAIRS
        ]
        opening = seconds(lambda p=pairs: helpers.ThresholdExplorer(p)) * 1000
        report(f"explorer, {len(pairs)} pairs", {"open": opening})


def start() -> None:
    """From a fresh clone and empty download caches to a server that is ready."""

    def until_ready(*command: object) -> float:
        lab = course_start(Path(tempfile.mkdtemp(dir=folder)), command=[*map(str, command)])
        taken = seconds(lab.__enter__)
        lab.__exit__(None, None, None)
        return taken

    def lesson(clone: Path) -> float:
        """start.py compiles little, so the first lesson pays for some of what it saved."""
        return seconds(
            run, clone / ".venv/bin/jupyter", "execute", clone / "notebooks" / first_name
        )

    first_name = LESSONS[0].name
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(UV_CACHE_DIR=f"{folder}/uv", PIP_CACHE_DIR=f"{folder}/pip")
        os.environ.update(PATH=os.defpath, PYTHONPATH="")  # a learner has no uv yet
        ours, plain = Path(folder, "ours"), Path(folder, "plain")
        for clone in (ours, plain):
            run("git", "clone", NOTEBOOKS.parent, clone)
        python, jupyter = sys._base_executable, [plain / ".venv/bin/jupyter", "lab"]
        first = until_ready(python, ours / "start.py")
        our_lesson = lesson(ours)
        by_pip = seconds(run, python, "-m", "venv", plain / ".venv")
        by_pip += seconds(
            lambda: run(".venv/bin/pip", "install", "-r", "requirements.txt", cwd=plain)
        )
        by_pip += until_ready(*jupyter)
        report("first start", {"start.py": first * 1000, "venv and pip": by_pip * 1000})
        both = {"start.py": first + our_lesson, "venv and pip": by_pip + lesson(plain)}
        report("and Run All of lesson 00", {name: taken * 1000 for name, taken in both.items()})
        if "--long" not in sys.argv:
            return
        rounds = [(until_ready(*jupyter), until_ready(python, ours / "start.py")) for _ in range(7)]
        again = (statistics.median(times) * 1000 for times in zip(*rounds, strict=True))
        report("second start", dict(zip(["jupyter lab", "start.py"], again, strict=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(isolated(Path(home)))
        for part in (lessons, imports, views, start):
            if part.__name__ in sys.argv or not set(sys.argv[1:]) - {"--long"}:
                part()
