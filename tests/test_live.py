"""`course export --live`, as a learner meets it in Chromium.

COURSE_LIVE_ALL=1 runs every lesson in both languages, and every stored right and wrong answer.
COURSE_LIVE_SITE names a site to test instead of building one.
"""

import json
import os
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from browser import MESSAGES
from browser.build import add_live
from browser.lessons import reason_not_to_run, with_browser_metadata
from helpers import embeddings
from helpers.course.lessons import lessons, subfolder
from helpers.course.progress_log import events_in
from tests.lab import CHROMIUM
from tests.lessons import check_line, each, solved
from tests.live import LAPTOP, NOTEBOOK, LiveTab, new_profile, serve, text_of
from tests.test_lesson_exercises import REMEMBER, RESTORE, tries_for

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and find_spec("jupyterlite_core")), reason="needs Chromium and the extra `live`"
)
ALWAYS_RUN = {(6, "en"), (12, "ko"), (15, "en")}
MOST_BYTES = 35e6
FIRST = lessons()[0].path.name
RECORD = "from helpers.course.progress_log import record; record({!r}, 'solved')"
APPROVAL = """
import sqlite3
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from helpers import ApprovalCard, work_file

builder = StateGraph(dict).add_node("ask", lambda state: {"approved": interrupt({"refund": 120})})
saver = SqliteSaver(sqlite3.connect(work_file("reload.db"), check_same_thread=False))
graph = builder.add_edge(START, "ask").compile(saver)
config = {"configurable": {"thread_id": "1"}}
"""
# A click is stored a moment after the page has shown its result.
UNTIL_STORED = """async (word) => {
  const { storedWorkFiles } = await import(new URL("../course/work-files.js", location.href));
  const holdsWord = ([_name, bytes]) => new TextDecoder().decode(bytes).includes(word);
  while (!(await storedWorkFiles()).some(holdsWord)) await new Promise((go) => setTimeout(go, 50));
}"""
ASYNC_GRAPH = """
import asyncio
from langgraph.graph import START, StateGraph
from helpers.graphs.running import call

loop = asyncio.get_running_loop()
async def wait(state):
    await asyncio.gather(asyncio.sleep(0.1), asyncio.to_thread(print, end=""))
    return {"on_the_kernels_loop": asyncio.get_running_loop() is loop}

call(StateGraph(dict).add_node(wait).add_edge(START, "wait").compile(), "invoke", {})
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not (site := os.environ.get("COURSE_LIVE_SITE")):
        site = tmp_path_factory.mktemp("site")
        subprocess.run([sys.executable, "-m", "helpers", "export", site, "--live"], check=True)
    with serve(site) as server:
        yield server


@pytest.fixture
def profile(tmp_path):
    with new_profile(tmp_path / "profile") as profile:
        yield profile


def solved_in(work):
    """The exercises that a downloaded folder records as solved."""
    events = (event for folder in work.glob(".course") for event in events_in(folder))
    return {event.exercise for event in events if event.kind == "solved"}


def download(tab, folder, code="en"):
    with tab.page.expect_download() as started:
        tab.page.get_by_role("button", name=MESSAGES[code]["download"]).click()
    with zipfile.ZipFile(started.value.path()) as archive:
        archive.extractall(folder)
    return folder


@each()
def test_a_lesson_runs_with_its_solutions(lesson, code, request, tmp_path):
    if (lesson.number, code) not in ALWAYS_RUN and not os.environ.get("COURSE_LIVE_ALL"):
        pytest.skip("set COURSE_LIVE_ALL=1 to run every lesson")
    server, profile = map(request.getfixturevalue, ["server", "profile"])
    tab = LiveTab(profile, server, Path(subfolder(code), lesson.path.name).as_posix())
    notebook, checked = solved(lesson, code), set()
    for index, cell in enumerate(notebook.cells):
        if line := check_line(cell):
            tab.write(index, cell.source)
            checked |= set() if reason_not_to_run(notebook, cell) else {line[1]}
    tab.command("notebook:run-all-cells")

    feedback = []
    for index, (cell, ran) in enumerate(zip(notebook.cells, tab.cells(), strict=False)):
        kinds = {output.get("name", output["output_type"]) for output in ran.get("outputs", ())}
        assert not kinds & {"error", "stderr"}, f"cell {index}:\n{cell.source}\n{text_of(ran)}"
        if cell.cell_type == "code" and (reason := reason_not_to_run(notebook, cell)):
            assert MESSAGES[code][reason] in text_of(ran)
        feedback += [text_of(ran)] if check_line(cell) else []
    assert solved_in(download(tab, tmp_path / "work", code)) == checked, "\n".join(feedback)


@pytest.mark.skipif(not os.environ.get("COURSE_LIVE_ALL"), reason="set COURSE_LIVE_ALL=1")
@each(["en"], lambda lesson: lesson.starters and not lesson.needs)
def test_right_and_wrong_answers_get_the_installed_verdicts(lesson, code, server, profile):
    tab, notebook, faults = LiveTab(profile, server, lesson.path.name), solved(lesson), []
    for cell in notebook.cells:
        if cell.cell_type != "code" or reason_not_to_run(notebook, cell):
            continue
        if line := check_line(cell):
            tab.execute(REMEMBER)
            for (verdict, words), answer in tries_for(lesson, line[1]):
                if verdict != "mutant":
                    text = tab.execute(f"{RESTORE}{answer}\n{line[0]}")
                    is_same = f"{line[1]}: {verdict}" in text and (
                        verdict != "not yet" or words in text
                    )
                    faults += [] if is_same else [f"Expected '{verdict}' ({words}):\n{text}"]
            tab.execute(RESTORE)
        tab.execute(cell.source)
    assert not faults, "\n\n".join(faults)


@pytest.mark.parametrize("host", ["127.0.0.1", LAPTOP])
def test_edits_progress_and_a_waiting_approval_survive_a_reload(server, profile, host, tmp_path):
    from playwright.sync_api import expect

    tab = LiveTab(profile, server, FIRST, host)
    tab.run(APPROVAL + "graph.invoke({}, config)")
    tab.run(RECORD.format("0.1"))
    tab.write(0, "# My own title")
    tab.reload()

    assert tab.cells()[0]["source"] == "# My own title"
    tab.run(APPROVAL + "ApprovalCard(graph, config)")
    card = tab.page.locator(".jp-CodeCell.jp-mod-active")
    card.get_by_role("button", name="Approve", exact=True).click()
    expect(card.get_by_role("button", name="Approve", exact=True)).to_have_count(0)
    tab.page.evaluate(UNTIL_STORED, "approved")
    tab.reload()

    assert tab.run(APPROVAL + "graph.get_state(config).values") == "{'approved': True}"
    work = download(tab, tmp_path / "work")
    assert [path.name for path in work.rglob("*.ipynb")] == [FIRST]
    assert json.loads((work / FIRST).read_bytes())["cells"][0]["source"] == "# My own title"
    assert solved_in(work) == {"0.1"}


def test_a_second_lesson_downloads_no_python_and_shares_work_files(server, profile, tmp_path):
    server.sent.clear()
    first = LiveTab(profile, server, FIRST)
    first.command("notebook:run-all-cells")
    first.run("from langchain.agents import create_agent")
    assert sum(size for _path, size in server.sent) < MOST_BYTES
    paths = {path for path, _size in server.sent}
    server.sent.clear()
    second = LiveTab(profile, server, lessons()[1].path.name)
    second.run("import langchain.agents; from helpers import Chat, draw")
    assert not [path for path, size in server.sent if path in paths and size > 100_000]

    first.run(RECORD.format("0.1"))
    second.run(RECORD.format("1.1"))
    assert solved_in(download(first, tmp_path / "work")) == {"0.1", "1.1"}

    first.run(APPROVAL + "graph.invoke({}, config)")
    second.run(
        APPROVAL + "from langgraph.types import Command; graph.invoke(Command(resume=7), config)"
    )
    assert first.run("graph.get_state(config).values") == "{'approved': 7}"


def test_what_differs_from_the_installed_course(server, profile):
    tab = LiveTab(profile, server, FIRST)
    endless = "def answer(*args):\n    while True:\n        pass\n"
    assert "was stopped" in tab.run(f"from helpers import check\n{endless}check('1.1', answer)")

    assert tab.run(ASYNC_GRAPH) == "{'on_the_kernels_loop': True}"

    thread = "import threading; threading.Thread(target=print).start()"
    assert MESSAGES["en"]["no-threads"] in tab.run(thread)
    assert MESSAGES["en"]["no-pip"] in tab.run("%pip install langchain-openai")
    saved = {"note": "Not run.", "outputs": [{"text": "saved"}]}
    assert tab.run("1 / 0", browser=saved) == "Not run.saved"

    text = "Can I return the blue lamp after 30 days?"
    vector = tab.run(f"from helpers import embeddings; print(embeddings().embed_query({text!r}))")
    assert np.dot(json.loads(vector), embeddings().embed_query(text)) > 0.995


def test_a_newer_lesson_opens_beside_the_learners_copy(server, profile):
    tab = LiveTab(profile, server, FIRST)
    tab.write(0, "# My own title")
    tab.page.evaluate(f"{NOTEBOOK}.model.setMetadata('course_origin_v1', 'an older version')")
    tab.reload()
    assert tab.cells()[0]["source"] == "# My own title"
    tab.page.get_by_role("button", name=MESSAGES["en"]["open-newer"]).click()
    context = f"{NOTEBOOK}.context"
    tab.page.wait_for_function(f"{context}.path.endsWith('.new.ipynb') && {context}.isReady")
    assert tab.cells()[0]["source"] == lessons()[0].opening


@pytest.mark.parametrize(
    ("tags", "needs", "reason", "keeps_output"),
    [
        (["needs-process"], [], "needs-process", True),
        (["exercise", "needs-threads"], [], "needs-threads", False),
        ([], ["ship"], "needs-install", True),
    ],
)
def test_a_cell_that_cannot_run_gets_a_note(tags, needs, reason, keeps_output):
    from nbformat import v4

    outputs = [v4.new_output("stream", text="saved")]
    cell = v4.new_code_cell("run()", metadata={"tags": tags}, outputs=outputs)
    notebook = v4.new_notebook(cells=[cell], metadata={"course": {"needs": needs}})
    [built] = with_browser_metadata(v4.writes(notebook).encode(), "ko")["cells"]
    assert built.source == "run()"
    assert built.metadata.browser["note"].startswith(MESSAGES["ko"][reason])
    assert built.metadata.browser["outputs"] == (outputs if keeps_output else [])


def test_another_folder_named_live_is_not_replaced(tmp_path):
    (tmp_path / "live").mkdir()
    with pytest.raises(FileExistsError):
        add_live(tmp_path)
