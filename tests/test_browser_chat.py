"""Typing into `Chat`, in real JupyterLab."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")

AGENT = '''
import asyncio
import time
from pathlib import Path
from langchain.tools import ToolRuntime
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from helpers import Chat, scripted_model

def wait_for(name):
    while not Path(name).exists():
        time.sleep(0.02)

async def stock(runtime: ToolRuntime) -> str:
    """Count the stock."""
    runtime.stream_writer("Counting")
    Path("counting").touch()
    while not Path("counted").exists():
        await asyncio.sleep(0.02)
    return "3"

def refund(amount: int) -> str:
    """Refund an amount."""
    wait_for("bank")
    return "Paid. " + "Small print. " * 20 + "The end."

def reply(messages):
    last = messages[-1]
    if last.type == "tool":
        return "Refunded." if last.name == "refund" else "We have:\\n\\n- **3** lamps"
    if last.text == "Stock?":
        return ("stock", {})
    return ("refund", {"amount": 120}) if last.text == "Refund me" else f"Heard [{last.text}]"

gate = HumanInTheLoopMiddleware({"refund": True})
model = scripted_model([reply] * 50)
agent = create_agent(model, [refund, stock], middleware=[gate], checkpointer=InMemorySaver())
'''
CHAT, BUSY = 'Chat(agent, suggestions=["Stock?"])', 'wait_for("free")'


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with course_start(tmp_path_factory.mktemp("lab")) as server, chromium() as browser:
        folder = Path(server["root_dir"])
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
        cells = [new_code_cell(source) for source in (AGENT, CHAT, BUSY, "# last")]
        nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / "chat.ipynb")
        tab = Tab(browser, server, "chat.ipynb", height=1600)
        tab.run("import time")
        yield tab, folder


@pytest.fixture
def window(lab):
    tab, _folder = lab
    tab.run(CHAT)
    output = tab.output(CHAT)
    return output.locator(".course-log"), output.get_by_label("Type a message")


def test_enter_sends_the_whole_of_a_korean_text_once(lab, window):
    log, box = window
    box.click()
    keyboard = lab[0].page.context.new_cdp_session(lab[0].page)
    for stages in ("ㅎ호화환", "ㅂ부불"):
        for text in stages:
            place = {"selectionStart": 1, "selectionEnd": 1}
            keyboard.send("Input.imeSetComposition", {"text": text, **place})
        if text == "불":  # Enter reaches the page twice: to end the syllable, then as itself
            key = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
            keyboard.send("Input.dispatchKeyEvent", key)
            expect(box).to_have_value("환불")
        keyboard.send("Input.insertText", {"text": text})
    box.press("Enter")
    expect(log).to_have_text("user 환불 assistant Heard [환불]", use_inner_text=True)
    expect(box).to_have_value("")


def test_what_is_typed_on_a_busy_kernel_arrives_whole_in_order_and_as_text(lab, window):
    (tab, folder), (log, box) = lab, window
    expect(box).to_be_visible()
    tab.run(BUSY, wait=False)
    box.press_sequentially("<b>dd</b> $5 and $6\n")
    box.press_sequentially("two")
    box.press("Shift+Enter")
    box.press_sequentially("lines\n")
    expect(tab.output(CHAT).locator(".course-unsent > *")).to_have_count(2)
    (folder / "free").touch()
    expect(log).to_contain_text("Heard [<b>dd</b> $5 and $6]user two lines")
    expect(tab.output(CHAT).locator(".course-unsent > *")).to_have_count(0)
    expect(log.locator("mjx-container")).to_have_count(0)


def test_a_pause_is_a_card_that_typing_cannot_replace(lab, window):
    (tab, folder), (log, box) = lab, window
    box.press_sequentially("Refund me\nyes\n")
    expect(tab.output(CHAT)).to_contain_text("Not sent", use_inner_text=True)
    expect(box).to_have_value("yes")
    tab.button(CHAT, "Approve").dblclick()
    (folder / "bank").touch()
    expect(log).to_contain_text("Refunded.")
    expect(log).to_contain_text("refund(amount=120): Approve")
    expect(tab.button(CHAT, "Approve")).to_have_count(0)
    expect(log).not_to_contain_text("The end.", use_inner_text=True)
    log.locator("summary").click()
    expect(log).to_contain_text("The end.", use_inner_text=True)


def test_messages_wait_for_an_async_turn_and_stop_gives_them_back(lab, window):
    (tab, folder), (log, box) = lab, window
    tab.button(CHAT, "Stock?").dblclick()
    expect(log).to_contain_text("Counting Working", use_inner_text=True)
    box.press_sequentially("one\ntwo\n")
    tab.command("notebook:interrupt-kernel")
    expect(tab.output(CHAT)).to_contain_text("Stopped", use_inner_text=True)
    expect(box).to_have_value("one\ntwo")
    expect(log).not_to_contain_text("Working")

    box.fill("")
    box.press_sequentially("Stock?\nthree\n")
    expect(log).to_contain_text("Counting")
    (folder / "counted").touch()
    expect(log).to_contain_text("3 lamps user three assistant Heard [three]", use_inner_text=True)
    expect(log.locator("li strong")).to_have_text("3")


@pytest.mark.parametrize(
    "start",
    ["Chat(agent).send", "await Chat(agent).asend", "await asyncio.sleep(0); Chat(agent).send"],
)
def test_stop_ends_the_cell_with_one_word(lab, start):
    tab, folder = lab
    for name in ("counted", "counting"):
        (folder / name).unlink(missing_ok=True)
    tab.run("# last", f'{start}("Stock?", "never"); print("went on")  # last', wait=False)
    while not (folder / "counting").exists():
        tab.page.wait_for_timeout(50)
    tab.command("notebook:interrupt-kernel")
    expect(tab.output("# last")).to_have_text("Stopped.", use_inner_text=True)
    tab._wait_for_kernel()
