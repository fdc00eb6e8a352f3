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


def test_lesson_06_with_its_buttons_and_its_form(server, browser):
    tab = Tab(browser, server, "06_interrupt_and_checkpointer.ipynb")
    tab.run_all()
    tab.button("on_click", "Approve").click()
    expect(tab.output("on_click")).to_contain_text("refunded $120")
    card = "ApprovalCard(live"
    tab.button(card, "Approve").dblclick()
    expect(tab.output(card)).to_contain_text("refunded $120")
    expect(tab.button(card, "Reject")).to_be_hidden()
    tab.run(card)
    tab.button(card, "Reject").click()
    expect(tab.output(card)).to_contain_text("rejected this")
    expect(tab.output(card)).not_to_contain_text("refunded")
    form = "ApprovalCard(chooser"
    tab.button(form, "Send").click()
    expect(tab.output(form)).to_contain_text("Fill in: Offer")
    with busy(tab, server):
        tab.output(form).get_by_label("Offer").focus()
        keys(tab, "r", "ArrowDown", "Tab", "3", "0", "Tab", "Tab", "Enter")
    expect(tab.output(form)).to_contain_text("replacement within 30 days")
    tab.page.close()


def test_lesson_06_in_korean_shows_no_english(korean_server, browser):
    tab = Tab(browser, korean_server, "ko/06_interrupt_and_checkpointer.ipynb")
    tab.run_all()
    tab.button("on_click", "거절").click()
    expect(tab.output("on_click")).to_contain_text("거절됨")
    form = tab.output("ApprovalCard(chooser")
    form.get_by_label("보상 방법").select_option(label="교환")
    form.get_by_label("기한(일)").fill("곧")
    tab.button("ApprovalCard(chooser", "보내기").click()
    expect(form).to_contain_text("정수")
    assert not re.search("[A-Za-z]", form.inner_text() + tab.output("on_click").inner_text())
    form.get_by_label("기한(일)").fill("3")
    tab.button("ApprovalCard(chooser", "보내기").click()
    expect(form).to_contain_text("3일 안에 교환")
    tab.page.close()


def test_lesson_12_with_its_card_and_its_chat(server, browser):
    tab = Tab(browser, server, "12_approving_tool_calls.ipynb")
    tab.run_all()
    card, chat = "ApprovalCard(agent", "Chat(support"
    tab.output(card).get_by_label("Reason").first.fill("not broken")
    tab.button(card, "Reject").first.click()
    expect(tab.output(card)).to_contain_text("not broken")
    for cell, amount, result in ((card, "500", "from 1 to 120"), (chat, "40", "Refunded 40")):
        tab.button(cell, "Edit").last.click()
        tab.output(cell).get_by_label("Amount").last.fill(amount)
        tab.button(cell, "Run as edited").click()
        expect(tab.output(cell)).to_contain_text(result)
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
    expect(calls.get_by_label("amount").first).to_be_visible()
    with busy(tab, server):
        calls.get_by_label("amount").first.focus()
        keys(tab, "ControlOrMeta+A", "1", "2", "Tab", "Tab", "Enter", "Tab", "Tab")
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
