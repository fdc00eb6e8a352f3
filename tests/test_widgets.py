import pytest

from helpers import SHOP_PAIRS, Desk, Inbox, QuestionPair, ThresholdExplorer


@pytest.fixture
def inbox():
    with Desk(":memory:") as desk:
        for n in range(12):
            desk.submit(f"T{n}", f"Please refund $60. <script>{n}</script>")
        yield Inbox(desk)


def shown(inbox):
    return [row.ticket.ticket_id for row in inbox.rows]


def test_a_decision_needs_a_name(inbox):
    row = inbox.rows[0]
    row.approve.click()
    assert "name is empty" in row.message.value
    inbox.reviewer.value, row.note.value = "day", "<i>ok</i>"
    row.approve.click()
    assert "Refunded $60.00" in row.message.value
    assert inbox.desk.audit("T0")[2].reason == "<i>ok</i>"
    assert "<script>" not in inbox.still() + row.children[0].value


def test_a_row_says_why_the_ticket_waits(inbox):
    assert "Held for review because it is $50.00 or more" in inbox.rows[0].children[0].value


def test_a_note_outlives_a_refresh_and_a_page_turn(inbox):
    inbox.rows[1].note.value = "has a photo"
    for pressed in (inbox.refresh, inbox.next, inbox.previous):
        pressed.click()
    assert [row.note.value for row in inbox.rows[:2]] == ["", "has a photo"]


def test_paging_skips_no_ticket_after_decisions(inbox):
    inbox.reviewer.value = "day"
    inbox.rows[1].reject.click()
    assert shown(inbox) == ["T0", "T1", "T2", "T3", "T4"]
    inbox.next.click()
    assert shown(inbox) == ["T5", "T6", "T7", "T8", "T9"]
    inbox.previous.click()
    assert shown(inbox) == ["T0", "T2", "T3", "T4", "T5"]


def test_a_run_that_was_cut_short_can_be_finished(inbox):
    inbox.desk._books.accept("crashed", "Refund $5.")
    assert inbox.recover.disabled
    inbox.refresh.click()
    assert not inbox.recover.disabled
    inbox.recover.click()
    assert inbox.desk.ticket("crashed").status == "refunded"


def test_guards_remove_the_wrong_answers_that_no_threshold_does():
    explorer = ThresholdExplorer(SHOP_PAIRS)
    explorer.threshold.value = 0.97
    assert "from Korea to Japan" in explorer.still()
    explorer.threshold.value, explorer.guards.value = 0.5, True
    assert "Wrong answers: 0 of 12" in explorer.still()


def test_badly_labelled_pairs_are_refused():
    with pytest.raises(ValueError, match="True or False"):
        ThresholdExplorer([("a", "b", "no")])


def test_typing_a_question_updates_the_verdict():
    box = QuestionPair("Can I pay by card?", "Could I pay by card?")
    assert "Hit" in box.verdict.value
    box.second.value = " "
    assert "empty" in box.verdict.value
