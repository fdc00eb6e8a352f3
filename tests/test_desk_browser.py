"""The inbox in real JupyterLab."""

from pathlib import Path

import nbformat
import pytest

from helpers import Desk
from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")

INBOX = 'from helpers import Desk, Inbox\ndesk = Desk("desk.sqlite")\nInbox(desk)'


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with course_start(tmp_path_factory.mktemp("lab")) as server, chromium() as browser:
        yield browser, server


@pytest.fixture(scope="module")
def lab(jupyter):
    browser, server = jupyter
    folder = Path(server["root_dir"])
    cells = [nbformat.v4.new_code_cell(INBOX)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "in.ipynb")
    with Desk(folder / "desk.sqlite") as desk:
        for n, name in enumerate(["T-1", "T-2", "T-3", "x" * 200]):
            order = desk.add_order(f"{name}-A"[-200:], customer=name, total=150).order_id
            desk.submit(
                name, f"Please refund $6{n}.", customer=name, order=order if n != 1 else None
            )
        tab = Tab(browser, server, "in.ipynb")
        tab.run("Inbox(desk)")
        tab.output("Inbox(desk)").get_by_label("Your name").wait_for()
        tab.command("docmanager:save")
        yield tab, desk


def press(tab, name, row=0):
    tab.button("Inbox(desk)", name).nth(row).click()


def test_one_inbox_in_two_tabs(jupyter, lab):
    day, desk = lab
    night = Tab(*jupyter, "in.ipynb")
    one, two = (tab.page.locator(".course-inbox") for tab in (day, night))
    for inbox, name in ((one, "day"), (two, "night")):
        inbox.get_by_label("Your name").press_sequentially(name)
        inbox.get_by_label("Note (optional)").first.press_sequentially(f"{name} 확인")
    with desk._db.lock("T-1"):  # so that both clicks are sent before either is answered
        day.button("Inbox(desk)", "Approve").first.dblclick()
        press(night, "Reject")
        expect(night.output("Inbox(desk)")).to_contain_text("Waiting for the kernel")
        two.get_by_label("Note (optional)").nth(1).press_sequentially("typed before")
    expect(two).to_contain_text("Waiting (3)")
    name = desk.audit("T-1")[2].actor
    winner, loser = (one, two) if name == "day" else (two, one)
    outcome = "Approved by day. Refunded $60.00." if name == "day" else "Rejected by night."
    for inbox in (one, two):
        expect(inbox).to_contain_text(outcome)
        expect(inbox).to_contain_text(f"{name}'s note: {name} 확인")
    expect(loser).to_contain_text("Your click came too late")
    expect(winner).not_to_contain_text("too late")
    night.page.keyboard.type(" and after")

    press(day, "Ledger")
    expect(one.get_by_role("button", name="Approve")).to_have_count(0)
    two.get_by_label("Attach an order").fill("t2a")
    press(night, "Refresh")
    expect(two).not_to_contain_text(outcome)
    press(night, "Approve")
    expect(two).to_contain_text("night's note: typed before and after")
    expect(one).to_contain_text("Waiting (2)")
    expect(one.get_by_role("button", name="Approve")).to_have_count(0)
    assert desk.refunds()[-1].order == "T-2-A"
    night.page.close()


def test_long_ids_push_nothing_out_of_view(lab):
    tab, desk = lab
    desk.decide("x" * 200, approved=True, reviewer="y" * 200)
    tab.page.set_viewport_size({"width": 1050, "height": 900})  # 800 beside the file browser
    inbox = tab.output("Inbox(desk)")
    for name, heading in {"Orders": "Refunds", "Ledger": "Refund", "Audit trail": "Why"}.items():
        press(tab, name)
        last = inbox.get_by_role("columnheader", name=heading, exact=True)
        box, frame = last.bounding_box(), inbox.bounding_box()
        assert box["x"] + box["width"] <= frame["x"] + frame["width"]


def test_lesson_07_runs_and_its_inbox_pays_only_what_is_approved(jupyter):
    browser, server = jupyter
    tab, folder = Tab(browser, server, "07_support_desk.ipynb"), Path(server["root_dir"])
    tab.run_all()
    inbox = tab.output("Inbox(shop)")
    inbox.get_by_label("Your name").fill("day shift")
    tab.button("Inbox(shop)", "Approve").nth(1).click()
    expect(inbox).to_contain_text("Refunded $120.00")
    tab.button("Inbox(shop)", "Reject").last.click()
    expect(tab.button("Inbox(shop)", "Waiting (1)")).to_be_visible()
    with Desk(folder / ".course" / "desk.sqlite") as desk:
        assert [refund.ticket_id for refund in desk.refunds()] == ["T-102", "T-104"]
        assert desk.ticket("T-105").status == "rejected"
