"""A learner's clicks, in real JupyterLab."""

from pathlib import Path

import pytest

from helpers import Desk
from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with course_start(tmp_path_factory.mktemp("lab"), "--dir", "내 lessons") as record:
        yield record


@pytest.fixture
def browser():
    with chromium() as launched:
        yield launched


def test_start_opens_lesson_00_on_loopback_with_a_token(server, browser):
    assert server["hostname"] in ("localhost", "127.0.0.1")
    assert len(server["token"]) > 30
    page = browser.new_page()
    page.goto(f"{server['url']}?token={server['token']}")
    expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()


def test_approve_and_reject_in_lesson_06(server, browser):
    tab = Tab(browser, server, "06_interrupt_and_checkpointer.ipynb")
    tab.run_all()
    tab.button("on_click", "Approve").click()
    expect(tab.output("on_click")).to_contain_text("refunded $120")
    card = "ApprovalCard(live"
    tab.button(card, "Approve").dblclick()
    expect(tab.output(card)).to_contain_text("refunded $120")
    expect(tab.button(card, "Reject")).to_be_disabled()
    tab.run(card)
    tab.button(card, "Reject").click()
    expect(tab.output(card)).to_contain_text("rejected this")
    expect(tab.output(card)).not_to_contain_text("refunded")


def test_the_viewer_and_a_check_in_lesson_01(server, browser):
    tab = Tab(browser, server, "01_state_and_nodes.ipynb")
    tab.run_all()
    viewer = tab.output("watch(desk")
    search = viewer.locator("g.node", has_text="search").locator("path")
    lit = "rgb(255, 213, 79)"
    expect(search).not_to_have_css("fill", lit)
    tab.button("watch(desk", "Back").press("Enter")
    expect(search).to_have_css("fill", lit)
    expect(viewer.locator("tr", has_text="changed")).to_contain_text("pages")
    viewer.get_by_role("slider").press("ArrowLeft")
    expect(viewer.locator("tr", has_text="changed")).to_contain_text("question")
    exercise = 'check("1.2"'
    expect(tab.output(exercise)).to_contain_text("not started")
    tab.run(exercise, 'check("1.2", lambda state: {"fee": 4})')
    expect(tab.output(exercise)).to_contain_text("does not follow the total")
    tab.run(exercise, 'check("1.2", lambda state: {"fee": shipping_fee.invoke(state)})')
    expect(tab.output(exercise)).to_contain_text("solved")


def test_a_restart_a_double_click_and_two_tabs_each_pay_once(server, browser):
    def open_inbox(tab, name):
        tab.run_all()
        tab.output("Inbox(desk)").get_by_label("Your name").fill(name)
        return tab.button("Inbox(desk)", "Approve")

    folder = Path(server["root_dir"])
    (folder / "second.ipynb").write_bytes((folder / "07_support_desk.ipynb").read_bytes())
    first, second = (
        Tab(browser, server, "07_support_desk.ipynb"),
        Tab(browser, server, "second.ipynb"),
    )
    first.run_all()
    first.restart_kernel()
    mine, theirs = open_inbox(first, "day"), open_inbox(second, "night")
    mine.first.dblclick()
    expect(first.output("Inbox(desk)")).to_contain_text("Refunded $120.00")
    theirs.first.click()
    expect(second.output("Inbox(desk)")).to_contain_text("day approved this")
    with Desk(folder / ".course" / "desk.sqlite") as desk:
        assert [refund.ticket_id for refund in desk.refunds()] == ["T-2", "T-3", "T-4"]
