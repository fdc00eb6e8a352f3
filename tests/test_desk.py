import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path

import pytest
from langgraph.types import Command

from helpers import (
    AlreadyDecided,
    ApprovalCard,
    Desk,
    InvalidAnswer,
    NotWaiting,
    Reading,
    TicketError,
    review,
)
from helpers.approvals.database import DatabaseError, connect
from helpers.desk.books import Books
from tests import stress
from tests.graphs import thread

LAMP = "Please refund $120.10 for the lamp."


def actions(desk, ticket_id):
    return [(entry.actor, entry.action) for entry in desk.audit(ticket_id)]


def test_each_kind_of_ticket(desk):
    texts = ["Do gift cards expire?", "Refund $9.90.", LAMP, "Refund $900.", "3만원 환불해 주세요"]
    tickets = [desk.submit(f"T{n}", text) for n, text in enumerate(texts)]
    assert [t.status for t in tickets] == [
        "replied",
        "refunded",
        "waiting",
        "escalated",
        "refunded",
    ]
    assert tickets == [desk.ticket(t.ticket_id) for t in tickets]
    assert desk.pending() == [tickets[2]]
    paid = [(r.ticket_id, r.amount, r.currency) for r in desk.refunds()]
    assert paid == [("T1", Decimal("9.90"), "USD"), ("T4", 30000, "KRW")]
    assert review(desk.graph) == []


def test_the_first_decision_stands_across_a_restart(db):
    with Desk(db) as desk:
        desk.submit("T", LAMP)
    with Desk(db) as desk:
        assert (
            desk.decide("T", approved=True, reviewer="day", note="has a photo").status == "refunded"
        )
        before = desk.audit()
        with pytest.raises(AlreadyDecided, match="day approved"):
            desk.decide("T", approved=False, reviewer="night")
        assert desk.audit() == before
        assert actions(desk, "T")[2:] == [("day", "approved"), ("day", "refunded")]
        assert before[2].reason == "has a photo"
        assert [refund.amount for refund in desk.refunds()] == [Decimal("120.10")]


def test_a_bad_decision_changes_nothing(desk):
    desk.submit("T", LAMP)
    desk.submit("big", "Refund $900.")
    before = desk.audit()
    for error, words, ticket_id, approved, reviewer in [
        (NotWaiting, "no ticket", "typo", True, "day"),
        (NotWaiting, "it is escalated", "big", True, "day"),
        (InvalidAnswer, "True or False", "T", "no", "day"),
        (TicketError, "name is empty", "T", True, " "),
    ]:
        with pytest.raises(error, match=words):
            desk.decide(ticket_id, approved=approved, reviewer=reviewer)
    assert desk.audit() == before
    assert desk.decide("T", approved=False, reviewer="day").status == "rejected"
    assert desk.refunds() == []


def test_a_card_on_the_desks_graph_keeps_the_books(desk):
    desk.submit("T", LAMP)
    (question,) = ApprovalCard(desk.graph, thread("T")).questions.values()
    question.form.fields["reviewer"].value = "day"
    question.buttons[0].click()
    assert (desk.ticket("T").status, desk.pending()) == ("refunded", [])
    assert actions(desk, "T")[2:] == [("day", "approved"), ("day", "refunded")]
    with pytest.raises(AlreadyDecided, match="day approved"):
        desk.decide("T", approved=False, reviewer="night")


def test_a_ticket_resumed_directly_is_not_paid_again_or_left_waiting(desk):
    desk.submit("T", LAMP)
    desk.graph.invoke(Command(resume={"approved": True, "reviewer": "day"}), thread("T"))
    with pytest.raises(NotWaiting, match="finished"):
        desk.decide("T", approved=True, reviewer="night")
    assert (desk.ticket("T").status, len(desk.refunds())) == ("refunded", 1)


def test_slips_are_named(desk):
    desk.submit("T", LAMP)
    with pytest.raises(TicketError, match="Choose from: .*waiting"):
        desk.count("pending")
    with pytest.raises(TicketError, match="name must be a string"):
        desk.decide("T", approved=True, reviewer=None)
    assert "desk.graph" in ApprovalCard(desk, thread("T")).status.value
    assert desk.decide("T", approved=True, reviewer="day", note=None).status == "refunded"


def test_submitting_again(desk):
    first = desk.submit("T", "Hello,\nplease refund $5.")
    before = desk.audit()
    assert desk.submit(" T ", "Hello,\r\nplease refund $5.\r\n") == first
    with pytest.raises(TicketError, match="other text"):
        desk.submit("T", "Please refund $6.")
    assert desk.audit() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [(" \n", "empty"), ("x" * 5001, "5,000"), ("a\0b", "not text")],
    ids=["empty", "long", "nul"],
)
def test_unusable_text_is_refused(desk, text, words):
    with pytest.raises(TicketError, match=words):
        desk.submit("T", text)
    assert desk.audit() == []


def test_text_stays_text_in_sql(desk):
    ticket_id, text = "'; DROP TABLE desk_refunds; -- %s ?", "Refund $5. ' OR 1=1; %(x)s"
    desk.submit(ticket_id, text)
    assert desk.ticket(ticket_id).text == text


def test_a_paraphrase_is_served_from_the_cache_and_a_refund_never(desk):
    for n, text in enumerate(["How do I reset my password?", "How can I reset my password?"]):
        assert "sign-in page" in desk.submit(f"Q{n}", text).reply
        desk.submit(f"R{n}", "Please refund $5.")
    assert (desk.model.calls, len(desk.refunds())) == (1, 2)


@pytest.mark.parametrize(
    "classifier",
    [lambda text: 1 / 0, lambda text: "refund", lambda text: Reading(kind="refund", amount=4)],
)
def test_a_failing_or_inventive_classifier_pays_nothing(db, classifier):
    with Desk(db, classifier=classifier) as desk:
        assert desk.submit("T", "Please refund $5.").status == "escalated"
        assert desk.refunds() == []


@pytest.mark.parametrize("step", ["accept", "pay", "settle"])
def test_an_interruption_after_any_step_is_recovered(db, monkeypatch, step):
    original = getattr(Books, step)

    def cut_short(*args, **named):
        if step != "settle":
            original(*args)
        raise KeyboardInterrupt

    with Desk(db) as desk:
        desk.submit("approved", LAMP)
    with monkeypatch.context() as patch:
        patch.setattr(Books, step, cut_short)
        with Desk(db) as desk:
            with pytest.raises(KeyboardInterrupt):
                desk.submit("small", "Refund $5.")
            with suppress(KeyboardInterrupt):
                desk.decide("approved", approved=True, reviewer="day")
    with Desk(db) as desk:
        assert "small" in [ticket.ticket_id for ticket in desk.recover()]
        assert desk.recover() == []
        assert sorted(refund.ticket_id for refund in desk.refunds()) == ["approved", "small"]
        assert desk.ticket("approved").status == "refunded"


def test_the_records_cannot_be_rewritten(desk, db):
    desk.submit("T", "Refund $5.")
    other = connect(db)
    for statement in (
        "DELETE FROM desk_audit",
        "UPDATE desk_audit SET actor = 'x'",
        "DELETE FROM desk_refunds",
    ):
        with pytest.raises(Exception, match="append-only"), other.transaction() as sql:
            sql(statement)
    other.close()


@pytest.mark.parametrize(
    "row",
    [
        "desk_refunds VALUES (1, 'another key', 'T', '999', 'USD', '')",
        "desk_refunds VALUES (NULL, 'refund:T', 'T', '999', 'USD', '')",
        "desk_audit VALUES (1, 'T', '', '', '', '')",
    ],
)
def test_sqlites_replace_rewrites_nothing(tmp_path, row):
    with Desk(tmp_path / "db") as desk, closing(sqlite3.connect(tmp_path / "db")) as other:
        desk.submit("T", "Refund $5.")
        before = desk.refunds(), desk.audit()
        with suppress(sqlite3.IntegrityError), other:
            other.execute(f"REPLACE INTO {row}")
        assert (desk.refunds(), desk.audit()) == before


def test_a_stored_desk_of_version_1_opens_whole(tmp_path):
    dump = Path(__file__).with_name("stored") / "desk-v1.sql"
    with closing(sqlite3.connect(tmp_path / "db")) as stored:
        stored.executescript(dump.read_text("utf-8"))
    with Desk(tmp_path / "db") as desk:
        assert actions(desk, "cut short")[-1] == ("day", "approved")
        assert [ticket.ticket_id for ticket in desk.recover()] == ["cut short"]
        desk.decide("waiting", approved=True, reviewer="night")
        assert [refund.amount for refund in desk.refunds()] == [5, 80_000, 120]


def test_another_format_version_is_refused(desk, db):
    other = connect(db)
    with other.transaction() as sql:
        sql("UPDATE course_formats SET version = 2 WHERE part = 'desk'")
    other.close()
    with pytest.raises(DatabaseError, match="version 2"):
        Desk(db)


def test_checkpoints_do_not_revive_objects(desk):
    serde = desk.graph.checkpointer.serde
    assert not isinstance(serde.loads_typed(serde.dumps_typed(Reading(kind="other"))), Reading)


@pytest.mark.servers
def test_a_bad_url_does_not_print_its_password():
    with pytest.raises(DatabaseError) as caught:
        Desk("postgres1://user:hunter2@127.0.0.1/db")
    assert "hunter2" not in str(caught.value)


def test_threads_share_one_desk(desk):
    def work(n):
        desk.submit(f"T{n % 5}", LAMP)
        with suppress(AlreadyDecided):
            return desk.decide(f"T{n % 5}", approved=True, reviewer=f"r{n}").ticket_id

    with ThreadPoolExecutor(30) as pool:
        winners = sorted(filter(None, pool.map(work, range(30))))
    assert winners == sorted(r.ticket_id for r in desk.refunds()) == [f"T{n}" for n in range(5)]


def test_races_between_processes(db):
    assert stress.race(db, tickets=30) == []


@pytest.mark.skipif(os.name == "nt", reason="thirty interpreters are too slow to spawn")
def test_thirty_reviewers(db):
    assert stress.race(db, tickets=10, verdicts=[True, False] * 15, same_ticket=False) == []


def test_kills(db):
    faults, cut_short = stress.kills(db, rounds=12)
    assert faults == []
    assert cut_short > 0
