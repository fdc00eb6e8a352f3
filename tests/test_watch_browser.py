"""The viewer in real JupyterLab: live, saved, untrusted, and on a plain page."""

from pathlib import Path

import nbformat
import pytest

from helpers import watch
from tests.graphs import chain
from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")

LIT = "rgb(255, 213, 79)"
CELLS = [
    """import time
from langgraph.graph import START, StateGraph
from helpers import watch
def ask(state): print("asked in a node"); return {"text": "$1 or $2"}
def answer(state): return {"text": "done"}
def hang(state): print("now" + " hanging", flush=True); time.sleep(600)
def build(*nodes): return StateGraph(dict).add_sequence(nodes).add_edge(START, nodes[0].__name__).compile()
""",
    "watch(build(ask, answer), {})  # one",
    "watch(build(ask, answer), {})  # two",
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def press(viewer, name):
    """Back and Next are drawn by the stylesheet, at the viewer's top left."""
    em = viewer.evaluate("form => parseFloat(getComputedStyle(form).fontSize)")
    viewer.click(position={"x": {"Back": 3, "Next": 9.5}[name] * em, "y": em})


def expect_step(viewer, node):
    expect(viewer.locator("label:has(:checked)")).to_contain_text(node)
    expect(viewer.locator("section:visible")).to_have_count(1)
    for name in ("START", "ask", "answer"):
        shape = expect(viewer.locator("g.node", has_text=name).locator("path"))
        (shape.to_have_css if name == node else shape.not_to_have_css)("fill", LIT)


def step_through(one, two):
    for button, node in [("Next", "answer"), ("Back", "ask"), ("Back", "START"), ("Next", "ask")]:
        press(one, button)
        expect_step(one, node)
    expect(one.locator("section:visible")).to_contain_text("$1 or $2")
    expect_step(two, "answer")
    two.locator("label", has_text="START").click()
    two.page.keyboard.press("ArrowRight")
    expect_step(two, "ask")


def test_two_identical_viewers_step_on_a_phone_with_no_scripts(browser):
    nodes = ("ask", lambda s: {"text": "$1 or $2"}), ("answer", lambda s: {"text": "x" * 90})
    page = browser.new_page(viewport={"width": 390, "height": 800}, java_script_enabled=False)
    page.set_content("<!doctype html>" + watch(chain(*nodes).compile(), {}).still() * 2)
    step_through(*page.locator("form").all())
    page.locator("label", has_text="answer").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_in_jupyterlab(browser, tmp_path):
    with course_start(tmp_path, "--dir", "lessons") as server:
        path = Path(server["root_dir"]) / "viewer.ipynb"
        book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in CELLS])
        book.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
        nbformat.write(book, path)
        tab = Tab(browser, server, path.name)
        tab.run_all()
        for cell in ("# one", "# two"):
            expect(tab.output(cell).locator("pre")).to_have_text("asked in a node")

        tab.cell("# two").locator(".cm-content").fill("watch(build(hang), {})  # two")
        tab.page.keyboard.press("ControlOrMeta+Enter")  # tab.run would wait for the cell
        expect(tab.output("# two")).to_contain_text("now hanging")
        tab.command("notebook:interrupt-kernel")
        expect(tab.output("# two")).to_contain_text("Stopped.")
        tab.run("# two", CELLS[2])
        expect(tab.output("# two").locator("form")).to_be_visible()

        tab.command("docmanager:save")
        tab.restart_kernel()
        tab.page.close()
        tab = Tab(browser, server, path.name)
        one, two = tab.page.locator("form.run").all()
        step_through(one, two)
        small = one.locator("svg").bounding_box()["width"]
        tab.command("application:toggle-presentation-mode")
        assert one.locator("svg").bounding_box()["width"] > small

        book = nbformat.read(path, as_version=4)
        book.cells[0].source += "# an edit elsewhere voids the signature"
        nbformat.write(book, path.with_name("untrusted.ipynb"))
        text = Tab(browser, server, "untrusted.ipynb").output("# one").inner_text()
        assert text.count("START") == 1  # the drawing's labels do not spill out
        assert text.index("1 ask") < text.index("$1 or $2") < text.index("2 answer")
