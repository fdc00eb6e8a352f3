"""The browser edition beside an installation: `python -m benchmarks.live [--no-install] [SITE]`."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.course import run
from benchmarks.timing import report, seconds
from browser.build import add_live
from browser.lessons import reason_not_to_run
from helpers.course.lessons import Lesson, lessons
from helpers.shipped import NOTEBOOKS
from scripts.execution import execute, isolated
from tests.lab import Tab, chromium, course_start
from tests.lessons import read
from tests.live import LiveTab, new_profile, serve

FIRST = lessons()[0].path.name
FIRST_RESULT = """from langgraph.graph import START, StateGraph
from helpers import chat_model
builder = StateGraph(dict).add_node("answer", lambda state: {"reply": chat_model().invoke("Hi").text})
builder.add_edge(START, "answer").compile().invoke({})"""


def from_a_link(site: Path, folder: Path) -> float:
    """Seconds from opening the link, in a new browser profile, to a graph's result."""
    with serve(site) as server, new_profile(tempfile.mkdtemp(dir=folder)) as profile:
        start = time.perf_counter()
        tab = LiveTab(profile, server, FIRST)
        assert "reply" in tab.run(FIRST_RESULT)
        taken = time.perf_counter() - start
        tab.command("notebook:run-all-cells")
        first = sum(size for _path, size in server.sent)
        LiveTab(profile, server, lessons()[1].path.name).command("notebook:run-all-cells")
        second = sum(size for _path, size in server.sent) - first
    print(f"downloaded: {first / 1e6:.1f} MB for lesson 00, {second / 1e6:.2f} MB more for 01")
    return taken


def with_venv_and_pip(folder: Path) -> float:
    """Seconds from a fresh clone and an empty pip cache to the same result in JupyterLab."""
    clone = folder / "clone"
    run("git", "clone", NOTEBOOKS.parent, clone)
    with chromium() as browser:
        start = time.perf_counter()
        run(sys._base_executable, "-m", "venv", clone / ".venv")
        run(".venv/bin/pip", "install", "--no-cache-dir", "-r", "requirements.txt", cwd=clone)
        lab = [str(clone / ".venv/bin/jupyter"), "lab", str(clone / "notebooks")]
        with course_start(folder, command=lab) as server:
            tab = Tab(browser, server, FIRST)
            tab.run("from helpers import check", FIRST_RESULT)
            tab.output("chat_model().invoke").get_by_text("reply").wait_for()
            return time.perf_counter() - start


def run_all(site: Path, folder: Path) -> None:
    """Each time includes starting the kernel. The browser's also includes opening the page."""

    def installed(lesson: Lesson) -> None:
        notebook = read(lesson.path)
        notebook.cells = [cell for cell in notebook.cells if not reason_not_to_run(notebook, cell)]
        execute(notebook)

    def in_browser(lesson: Lesson) -> None:
        tab = LiveTab(profile, server, lesson.path.name)
        tab.command("notebook:run-all-cells")
        tab.page.close()

    ratios = []
    with serve(site) as server, new_profile(folder / "profile") as profile:
        for lesson in (lesson for lesson in lessons() if not lesson.needs):
            times = {way.__name__: 1000 * seconds(way, lesson) for way in (installed, in_browser)}
            report(f"Run All, lesson {lesson.number:02}", times)
            ratios.append(times["in_browser"] / times["installed"])
    print(f"median lesson: {statistics.median(ratios):.1f} times as long in the browser")


def main(folder: Path) -> None:
    site = next((Path(name) for name in sys.argv[1:] if not name.startswith("-")), folder)
    if site == folder:
        print(f"build: {seconds(add_live, site):.0f} s")
    os.environ.update(isolated(folder), PYTHONPATH="")
    times = {"link": statistics.median(from_a_link(site, folder) for _round in range(3))}
    if "--no-install" not in sys.argv:
        times["venv and pip"] = with_venv_and_pip(folder)
    report("first result", {name: 1000 * taken for name, taken in times.items()})
    run_all(site, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
