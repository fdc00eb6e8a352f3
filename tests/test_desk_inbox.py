import pytest

from helpers import Desk, Inbox


@pytest.fixture
def inbox():
    with Desk(":memory:") as desk:
        desk.add_order("<i>A</i>", customer="<i>c</i>", total=100)
        for n in range(12):
            text = f"Please refund $60. <i>{n}</i>"
            desk.submit(f"T{n}", text, customer="<i>c</i>", order="<i>A</i>")
        yield Inbox(desk, "day")


def shown(inbox):
    return [row.ticket.ticket_id for row in inbox.rows]


def test_a_decision_needs_a_name(inbox):
    row, inbox.reviewer.value = inbox.rows[0], ""
    row.approve.click()
    assert "name is empty" in row.message.value
    inbox.reviewer.value, row.note.value = "day", "<i>ok</i>"
    row.approve.click()
    assert "Refunded $60.00" in row.message.value
    assert inbox.desk.audit("T0")[2].reason == "<i>ok</i>"


def test_a_row_shows_its_order_as_it_stands_and_claims_no_payment(inbox):
    first, second = inbox.rows[:2]
    assert "Held for review because it is $50.00 or more" in second.heading.value
    first.approve.click()
    assert "$100.00 paid, $60.00 refunded (T0 $60.00)" in second.heading.value
    second.approve.click()
    assert "Not paid, and escalated: only $40.00" in second.message.value
    assert "Waiting (10)" in inbox.still() and "Escalated (1)" in inbox.still()


def test_every_tab_shows_text_as_text(inbox):
    inbox.rows[0].approve.click()
    inbox.rows[1].approve.click()
    for tab in ("waiting", "escalated", "orders", "refunds", "audit"):
        inbox.tabs[tab].click()
        assert "&lt;i&gt;" in inbox.still() and "<i>" not in inbox.still()


def test_a_note_outlives_a_refresh_and_a_page_turn(inbox):
    inbox.rows[1].note.value = "has a photo"
    for pressed in (inbox.refresh, inbox.next, inbox.previous):
        pressed.click()
    assert [row.note.value for row in inbox.rows[:2]] == ["", "has a photo"]


def test_paging_skips_no_ticket_whoever_decides(inbox):
    inbox.rows[1].reject.click()
    for ticket_id in ("T2", "T4"):
        inbox.desk.decide(ticket_id, approved=False, reviewer="night")
    assert shown(inbox) == ["T0", "T1", "T2", "T3", "T4"]
    inbox.next.click()
    assert shown(inbox) == ["T5", "T6", "T7", "T8", "T9"]
    inbox.next.click()
    assert (shown(inbox), inbox.next.disabled) == (["T10", "T11"], True)
    for row in inbox.rows:
        row.reject.click()
    inbox.refresh.click()
    inbox.previous.click()
    assert shown(inbox) == ["T0", "T3", "T5", "T6", "T7"]


def test_the_whole_trail_can_be_reached(inbox):
    inbox.show("audit")
    rows = inbox.still().count("<tr>") - 1
    while not inbox.next.disabled:
        inbox.next.click()
        rows += inbox.still().count("<tr>") - 1
    assert rows == len(inbox.desk.audit()) == 24


def test_a_double_click_finishes_a_run_and_says_so(inbox):
    inbox.desk._books.accept("crashed", "Refund $5.", {})
    inbox.show("unfinished")
    inbox.recover.click()
    inbox.recover.click()
    assert "Runs finished: 1" in inbox.message.value
    assert "Unfinished (0)" in inbox.still()
