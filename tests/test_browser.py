"""A learner's clicks, in real JupyterLab."""

import re
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest

from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with course_start(tmp_path_factory.mktemp("lab"), "--dir", "내 lessons") as record:
        yield record


@pytest.fixture
def korean_server(tmp_path):
    with course_start(tmp_path, "--lang", "ko") as record:
        yield record


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def test_start_opens_lesson_00_on_loopback_with_a_token(server, browser):
    assert server["hostname"] in ("localhost", "127.0.0.1")
    assert len(server["token"]) > 30
    page = browser.new_page()
    page.goto(f"{server['url']}?token={server['token']}")
    expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()


def lesson(browser, server, number, folder=""):
    (path,) = Path(server["root_dir"], folder).glob(f"{number}_*.ipynb")
    tab = Tab(browser, server, folder + path.name)
    tab.run_all()
    return tab


def outputs(tab, *calls):
    """The outputs of the cells that hold one of these calls."""
    editor = tab.page.locator(".jp-InputArea", has_text=re.compile("|".join(map(re.escape, calls))))
    return tab.page.locator(".jp-CodeCell").filter(has=editor).locator(".jp-OutputArea").all()


def button(output, name):
    return output.get_by_role("button", name=name, exact=True, disabled=False)


def test_lesson_00_approves_a_refund_and_opens_a_page_of_docs(server, browser):
    tab = lesson(browser, server, "00")
    (chat,) = outputs(tab, "Chat(")
    button(chat, "Please refund order A-1001.").click()
    button(chat, "Approve").click()
    expect(chat).to_contain_text("Order A-1001 has been refunded.")
    tab.page.get_by_role("link", name="glossary", exact=True).click()
    expect(tab.page.locator(".jp-MarkdownViewer h1")).to_contain_text("Glossary")


def test_lesson_06_with_its_buttons_and_its_form(server, browser):
    tab = lesson(browser, server, "06")
    for by_hand in outputs(tab, "on_click("):
        button(by_hand, "Approve").click()
        expect(by_hand).to_contain_text("refunded")
    card, *_others, form = outputs(tab, "ApprovalCard(")
    button(card, "Approve").dblclick()
    expect(card).to_contain_text("refunded")
    expect(button(card, "Reject")).to_be_hidden()
    button(form, "Send").click()
    expect(form).to_contain_text("Fill in: Offer")
    with busy(tab, server):
        form.get_by_label("Offer").focus()
        keys(tab, "r", "ArrowDown", "Tab", "3", "0", "Tab", "Enter")
        expect(form.get_by_text("Waiting for the kernel")).to_be_visible()
    expect(form).to_contain_text("replacement within 30 days")
    expect(form.get_by_text("Waiting for the kernel")).to_be_hidden()
    tab.page.close()


def test_lesson_06_in_korean_shows_no_english(korean_server, browser):
    tab = lesson(browser, korean_server, "06", "ko/")
    form = outputs(tab, "ApprovalCard(")[-1]
    form.get_by_label("보상 방법").select_option(label="교환")
    form.get_by_label("기한(일)").fill("곧")
    button(form, "보내기").click()
    expect(form).to_contain_text("정수")
    assert not re.search("[A-Za-z]", form.inner_text())
    form.get_by_label("기한(일)").fill("3")
    button(form, "보내기").click()
    expect(form).to_contain_text("3일 안에 교환")
    tab.page.close()


def test_lesson_12_with_its_card_and_its_chat_until_the_kernel_restarts(server, browser):
    tab = lesson(browser, server, "12")
    card, chat = outputs(tab, "ApprovalCard(")[0], outputs(tab, "Chat(")[0]
    for output, amount in ((card, "500"), (chat, "40")):
        button(output, "Edit").first.click()
        output.get_by_label("Amount").first.fill(amount)
        button(output, "Run as edited").click()
    expect(chat).to_contain_text("Refunded 40")
    card.get_by_label("Reason").last.fill("not broken")
    button(card, "Reject").last.click()
    expect(card).to_contain_text(re.compile("Result.*must be from 1 to.*Result.*not broken", re.S))
    tab.restart_kernel()
    for output in (card, chat):
        expect(output.get_by_text("Run the cell again")).to_be_visible()
        expect(output.get_by_role("button")).to_have_count(0)
    tab.page.close()


def keys(tab, *pressed):
    for key in pressed:
        tab.page.keyboard.press(key)


@contextmanager
def busy(tab, server):
    """The kernel answers nothing until the block ends."""
    flag = Path(server["root_dir"], "busy")
    flag.touch()
    code = f"import os, time\nwhile os.path.exists({str(flag)!r}): time.sleep(0.05)"
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    tab.page.evaluate(f"code => {{ {kernel}.requestExecute({{code}}) }}", code)
    tab.page.wait_for_function(f"{kernel}.status == 'busy'")
    try:
        yield
    finally:
        flag.unlink()


CELLS = [
    """from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.types import interrupt
from helpers import ApprovalCard, scripted_model

def refund(order: str, amount: int):
    "Refund an order."
    return f"paid {amount} on {order}"

def card(graph, given):
    config = {"configurable": {"thread_id": "t"}}
    graph.invoke(given, config)
    return ApprovalCard(graph, config, reviewer="day shift")

def colour(given):
    return "chose " + interrupt("Which colour?")

calls = [("refund", {"order": "A1", "amount": 5}), ("refund", {"order": "B2", "amount": 9000})]
model = scripted_model([calls, lambda messages: " + ".join(m.text for m in messages[-2:])])
gate = HumanInTheLoopMiddleware({"refund": True}, edit_notice=None)
agent = create_agent(model, [refund], middleware=[gate], checkpointer=InMemorySaver())""",
    'card(agent, {"messages": ["Refund both."]})  # two calls',
    "card(entrypoint(InMemorySaver())(colour), 0)  # no schema",
]


def test_tool_calls_by_keyboard_on_a_busy_kernel_and_a_name_in_each_tab(server, browser):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, Path(server["root_dir"], "cards.ipynb"))
    tab = Tab(browser, server, "cards.ipynb")
    tab.run_all()
    calls = tab.output("# two calls")
    tab.button("# two calls", "Edit").first.press("Enter")
    expect(calls.get_by_label("order").first).to_be_focused()
    with busy(tab, server):
        keys(tab, "Tab", "ControlOrMeta+A", "1", "2", "Tab", "Tab", "Enter", "Tab", "Tab")
        tab.page.keyboard.type("too much")
        keys(tab, "Tab", "Tab", "Tab", "Space")
    expect(calls).to_contain_text("paid 12 on A1")
    expect(calls).to_contain_text("with reason: too much")

    tab.command("docmanager:save")
    other = Tab(browser, server, "cards.ipynb")
    mine, theirs = tab.output("# no schema"), other.output("# no schema")
    mine.get_by_label("Answer").press_sequentially("green")
    theirs.get_by_label("Your name").fill("night shift")
    theirs.get_by_label("Answer").press_sequentially("red")
    tab.button("# no schema", "Send").press("Enter")
    expect(theirs).to_contain_text("day shift answered 'green'")
    expect(mine).to_contain_text("chose green")
