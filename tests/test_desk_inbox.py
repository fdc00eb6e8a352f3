import re

import pytest

from helpers import DatabaseError, Desk, Inbox
from helpers.views.inbox_page import InboxPage


@pytest.fixture
def desk():
    with Desk(":memory:") as desk:
        desk.add_order("<i>A</i>", customer="<i>c</i>", total=100)
        for n in range(12):
            text = f"Please refund $60. <i>{n}</i>"
            desk.submit(f"T{n}", text, customer="<i>c</i>", order="<i>A</i>")
        yield desk


@pytest.fixture
def page(desk):
    return InboxPage(desk, "day")


def listed(page):
    return [int(n) for n in re.findall(r"<b>T(\d+) ", page.still())]


def test_a_row_shows_its_order_as_it_stands_and_claims_no_payment(desk, page):
    assert Inbox(desk).still().count("Held for review because it is $50.00 or more") == 5
    page.handle("approve", "T0", {"reviewer": ""})
    assert "name is empty" in page.blocks["error:T0"]
    page.handle("approve", "T0")
    assert "Approved by day. Refunded $60.00." in page.still()
    assert page.still().count("Held for review") == 4 and "empty" not in page.still()
    assert "$100.00 paid, $60.00 refunded (T0 $60.00)" in page.blocks["ticket:T1"]
    page.handle("approve", "T1")
    assert "Approved by day. Not paid, and escalated: only $40.00" in page.still()
    assert "Waiting (10)" in page.still() and "Escalated (1)" in page.still()


def test_every_section_shows_text_as_text(page):
    for ticket_id in ("T0", "T1"):
        page.handle("approve", ticket_id, {"reviewer": "<i>r", f"note:{ticket_id}": "<i>ok"})
    for section in ("escalated", "orders", "refunds", "audit", "waiting"):
        assert "&lt;i&gt;" in page.still() and "<i>" not in page.still()
        page.handle("show", section)


def test_paging_skips_no_ticket_whoever_decides(desk, page):
    page.handle("reject", "T1")
    for ticket_id in ("T2", "T4"):
        desk.decide(ticket_id, approved=False, reviewer="night")
    assert listed(page) == [0, 1, 2, 3, 4]
    for expected in ([5, 6, 7, 8, 9], [10, 11]):
        page.handle("next")
        assert listed(page) == expected
    for action in (("reject", "T10"), ("reject", "T11"), ("refresh",), ("previous",)):
        page.handle(*action)
    assert listed(page) == [0, 3, 5, 6, 7]


def test_the_whole_trail_can_be_reached(desk, page):
    page.handle("show", "audit")
    first = page.still()
    page.handle("next")
    assert (first + page.still()).count("<tr><td") == len(desk.audit()) == 24


def test_an_error_goes_when_the_database_is_back(desk, page, monkeypatch):
    def down(*arguments):
        raise DatabaseError("Cannot connect.")

    with monkeypatch.context() as patch:
        patch.setattr(desk._db, "run", down)
        page.handle("refresh")
        page.handle("approve", "T0")
        assert page.still().count("Cannot connect") == 1 and len(listed(page)) == 5
    page.handle("reject", "T1")
    assert "Cannot connect" not in page.still()


def test_a_double_click_finishes_a_run_and_says_so(desk, page):
    desk._store.accept("crashed", "Refund $5.", {})
    for action in (("show", "unfinished"), ("recover",), ("recover",)):
        page.handle(*action)
    assert "Runs finished: 1" in page.still() and "Unfinished (0)" in page.still()
