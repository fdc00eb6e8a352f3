"""The inbox in real JupyterLab."""

from pathlib import Path

import nbformat
import pytest

from helpers import Desk
from tests.lab import CHROMIUM, Tab, chromium, course_start

expect = pytest.importorskip("playwright.sync_api", reason="needs the dev extra").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on PATH")

INBOX = 'from helpers import Desk, Inbox\ndesk = Desk("desk.sqlite")\nInbox(desk)'
BUSY = 'import os, time\nprint("busy")\nwhile not os.path.exists("free"):\n    time.sleep(0.05)'


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with course_start(tmp_path_factory.mktemp("lab")) as server, chromium() as browser:
        yield browser, server


@pytest.fixture(scope="module")
def lab(jupyter):
    browser, server = jupyter
    folder = Path(server["root_dir"])
    cells = [nbformat.v4.new_code_cell(source) for source in (INBOX, BUSY)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "in.ipynb")
    with Desk(folder / "desk.sqlite") as desk:
        for n, name in enumerate(["T-1", "T-2", "T-3", "x" * 200]):
            order = desk.add_order(f"{name}-A"[-200:], customer=name, total=150).order_id
            desk.submit(name, f"Please refund $6{n}.", customer=name, order=order)
        tab = Tab(browser, server, "in.ipynb")
        tab.run("Inbox(desk)")
        yield tab, desk, folder


def test_what_was_typed_on_a_busy_kernel_is_what_is_recorded(lab):
    tab, desk, folder = lab
    inbox = tab.output("Inbox(desk)")
    inbox.get_by_label("Your name").wait_for()
    tab.cell("os.path.exists").locator(".cm-content").click()
    tab.page.keyboard.press("ControlOrMeta+Enter")
    expect(tab.output("os.path.exists")).to_contain_text("busy")
    inbox.get_by_label("Your name").press_sequentially("day shift", delay=20)
    inbox.get_by_label("Note (optional)").nth(1).press_sequentially("for later")
    inbox.get_by_label("Note (optional)").first.press_sequentially("photo 확인", delay=20)
    tab.button("Inbox(desk)", "Approve").first.dblclick()
    (folder / "free").touch()
    expect(inbox).to_contain_text("Refunded $60.00")
    expect(tab.button("Inbox(desk)", "Waiting (3)")).to_be_visible()
    approval = desk.audit("T-1")[2]
    assert (approval.actor, approval.reason, len(desk.refunds())) == ("day shift", "photo 확인", 1)
    tab.button("Inbox(desk)", "Refresh").click()
    expect(inbox.get_by_label("Note (optional)").first).to_have_value("for later")


def test_a_ticket_that_was_decided_elsewhere_says_by_whom(lab):
    tab, desk, _folder = lab
    desk.decide("T-3", approved=False, reviewer="night shift")
    tab.output("Inbox(desk)").get_by_label("Your name").fill("day shift")
    tab.button("Inbox(desk)", "Approve").nth(-2).click()
    expect(tab.output("Inbox(desk)")).to_contain_text("night shift rejected this")


def test_long_ids_push_nothing_out_of_view(lab):
    tab, desk, _folder = lab
    desk.decide("x" * 200, approved=True, reviewer="y" * 200)
    tab.page.set_viewport_size({"width": 1050, "height": 900})  # 800 beside the file browser
    inbox = tab.output("Inbox(desk)")
    for name, heading in {"Orders": "Refunds", "Ledger": "Refund", "Audit trail": "Why"}.items():
        tab.button("Inbox(desk)", name).click()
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
