import io
import json
import sqlite3
from contextlib import closing

import pytest

from helpers.course.command import main


@pytest.fixture
def course(capsys):
    def run(*arguments):
        return main(["desk", *map(str, arguments)]), "".join(capsys.readouterr())

    return run


def test_a_tickets_life_and_the_exit_codes(course, db):
    def desk(*arguments):
        code, output = course(*arguments, "--db", db, "--json")
        return code, json.loads(output)

    def ids(action):
        return [row["ticket_id"] for row in desk(action)[1]]

    me = ("--customer", "customer-1")
    assert desk("add-order", "A-1", *me, "--total", "1,000")[1]["left"] == "1000.00"
    for ticket_id, amount in {"yes": 5, "no": 6, "T": "120.50", "big": 900}.items():
        desk("submit", ticket_id, f"Please refund ${amount} on A-1.", *me)
    assert (ids("confirming"), ids("pending"), ids("escalated")) == (["yes", "no"], ["T"], ["big"])
    assert desk("confirm", "yes", "--customer", "customer-2")[0] == 2
    assert desk("confirm", "yes", *me)[1]["status"] == "refunded"
    assert desk("decline", "no", *me)[1]["status"] == "closed"
    assert (
        desk("request", "form", *me, "--order", "A-1", "--amount", "2")[1]["status"] == "refunded"
    )
    assert "$7.00 refunded (yes $5.00, form $2.00)" in course("pending", "--db", db)[1]
    assert desk("submit", "T", "Other text")[0] == 2
    assert desk("approve", "typo")[0] == desk("audit", "typo")[0] == desk("order", "typo")[0] == 4
    assert desk("approve", "T", "--reviewer", "day")[1]["amount"] == "120.50"
    code, error = desk("reject", "T")
    assert (code, error["error"]) == (3, "AlreadyDecided")
    assert desk("audit", "T")[1][-1]["action"] == "refunded"
    assert ids("ledger") == ["yes", "form", "T"]
    desk("submit", "no order", "Please refund $3.", *me)
    assert desk("approve", "no order", "--order", "typo")[0] == 4
    assert desk("approve", "no order", "--order", "a1")[1]["order"] == "A-1"
    assert "refunded" not in course("submit", "nobody", "Refund $3 on A-1.", "--db", db)[1]
    assert desk("orders")[1] == [desk("order", "A-1")[1]]
    assert desk("recover") == (0, [])
    for listing in ("ledger", "orders", "audit"):
        assert "$120.50" in course(listing, "--db", db)[1]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("6만원 환불해 주세요\r\n".encode("utf-8-sig"), "₩60,000"),
        ("6만원 환불해 주세요".encode("cp949"), "not UTF-8"),
        ("Refund $60".encode("utf-16"), "not UTF-8"),
        ("환".encode() * 5001, "5,001 characters"),
        ("환".encode() * 100_000, "too long"),
    ],
    ids=["utf-8", "cp949", "utf-16", "long", "very long"],
)
def test_standard_input(course, monkeypatch, data, words):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert words in course("submit", "T", "-")[1]


def test_a_database_that_fails_in_use_is_json(course, tmp_path):
    db = tmp_path / "desk.sqlite"
    course("submit", "A", "Refund $5.", "--db", db)

    with closing(sqlite3.connect(db)) as other:
        other.execute("DROP TABLE desk_refunds")
    code, output = course("approve", "A", "--db", db, "--json")
    assert (code, json.loads(output)["error"]) == (1, "DatabaseError")
    assert "No money moved" in output


def test_a_mistyped_path_makes_no_empty_desk(course, tmp_path):
    code, output = course("--db", tmp_path / "typo.sqlite", "pending")
    assert (code, list(tmp_path.iterdir())) == (1, [])
    assert "no desk at" in output


def test_a_desk_that_nobody_named_is_announced_once(course):
    assert "new desk at" in course("submit", "A", "Refund $5.")[1]
    assert "new desk at" not in course("submit", "B", "Refund $5.")[1]


def test_a_ticket_cannot_forge_a_line_or_steer_the_terminal(course):
    course("submit", "T", "Please refund $60.\nT2  waiting\x1b[2J")
    line = (
        "T  waiting  $60.00  Please refund $60.\\nT2  waiting\\x1b[2J  (it names no known order)\n"
    )
    assert course("pending")[1] == line
