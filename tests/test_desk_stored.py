"""Desks that earlier releases stored."""

import gzip
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from helpers import AlreadyDecided, Desk
from helpers.approvals.database import connect, is_url
from helpers.approvals.storage import Database, DatabaseError
from helpers.desk import tables
from tests.stress import CONTEXT


def restore(db, name="desk-v1-{}.sql"):
    path = Path(__file__).with_name("stored") / name.format("postgres" if is_url(db) else "sqlite")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        dump = file.read()
    if is_url(db):
        import psycopg

        with psycopg.connect(db) as connection:
            connection.execute(dump)
    else:
        with closing(sqlite3.connect(db)) as connection:
            connection.executescript(dump)


def die_while_upgrading(db):
    def dying(self, table, key="n"):
        return ["DIE"]

    for kind in Database.__subclasses__():
        execute = kind._execute
        kind.append_only = dying
        kind._execute = lambda self, sql, *a, execute=execute: (
            os._exit(9) if sql == "DIE" else execute(self, sql, *a)
        )
    Desk(db)


def test_format_1_survives_a_killed_upgrade_and_every_ticket_can_finish(db):
    restore(db)
    worker = CONTEXT.Process(target=die_while_upgrading, args=(db,))
    worker.start()
    worker.join()
    assert worker.exitcode == 9
    with Desk(db) as desk:
        assert len(desk.audit()) == 11
        assert {ticket.ticket_id: ticket.status for ticket in desk.recover()} == {
            "cut short": "refunded",
            "after paying": "refunded",
            "never started": "waiting",  # these two rest on words alone
            "before paying": "waiting",
        }
        for ticket in desk.pending():
            desk.decide(ticket.ticket_id, approved=True, reviewer="night")
        assert [refund.amount for refund in desk.refunds()] == [5, 8, 80_000, 120, 6, 7]
        assert desk.submit("paid", "Please refund $5.").status == "refunded"
        desk.add_order("A-1", customer="c", total=9)
        assert desk.request_refund("new", customer="c", order="A-1", amount=9).status == "refunded"


def test_format_2_opens_whole_and_its_unlinked_refund_counts(db):
    restore(db, "desk-v2-{}.sql.gz")
    with Desk(db) as desk:
        for status in "replied confirming waiting refunded closed rejected escalated".split():
            assert desk.ticket(status).status == status
        assert len(desk.audit()) == 32
        assert (desk.order("a1001").left, desk.balance("c2").left) == (282, 40)
        with pytest.raises(AlreadyDecided, match="day rejected"):
            desk.decide("rejected", approved=True, reviewer="night")
        assert desk.confirm("confirming", customer="c1", agreed=True).status == "refunded"
        recovered = {ticket.ticket_id: ticket.status for ticket in desk.recover()}
        assert recovered == {"decided": "refunded", "paid": "refunded", "never started": "waiting"}
        desk.decide("waiting on no order", approved=True, reviewer="night", order="qxkzpt")
        assert "only $40.00" in desk.ticket("waiting on no order").reason
        for ticket in desk.pending():
            desk.decide(ticket.ticket_id, approved=True, reviewer="night")
        assert [refund.amount for refund in desk.refunds()] == [10, 100, 8, 5, 60, 60_000, 7, 9]


def test_a_customer_can_confirm_in_a_process_of_another_language(db, monkeypatch):
    restore(db, "desk-v2-{}.sql.gz")
    with Desk(db) as desk:
        desk.submit("new", "Please refund $2 on A-1001.", customer="c1")
        monkeypatch.setenv("COURSE_LANGUAGE", "ko")
        for ticket_id in ("confirming", "new"):
            assert desk.confirm(ticket_id, customer="c1", agreed=True).status == "refunded"


@pytest.mark.parametrize(
    "row",
    [
        "desk_refunds VALUES (1, 'another key', 'T', '999', 'USD', '', NULL)",
        "desk_refunds VALUES (NULL, 'refund:paid', 'T', '999', 'USD', '', NULL)",
        "desk_audit VALUES (1, 'T', '', '', '', '')",
    ],
)
def test_a_desk_stored_without_the_replace_guard_gains_it(tmp_path, row):
    restore(db := tmp_path / "db")
    with closing(sqlite3.connect(db)) as other:
        for table in ("desk_refunds", "desk_audit"):  # as in the first desks of format 1
            other.execute(f"DROP TRIGGER {table}_on_insert")
    with Desk(db) as desk, closing(sqlite3.connect(db)) as other:
        before = desk.refunds(), desk.audit()
        with suppress(sqlite3.IntegrityError), other:
            other.execute(f"REPLACE INTO {row}")
        assert (desk.refunds(), desk.audit()) == before


def test_a_newer_format_is_refused(desk, db):
    with closing(connect(db)) as other, other.transaction() as sql:
        newer = len(tables.upgrades(other)) + 1
        sql("UPDATE course_formats SET version = ? WHERE part = 'desk'", newer)
    with pytest.raises(DatabaseError, match=f"version {newer}"):
        Desk(db)
