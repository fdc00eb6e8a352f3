"""Support desk."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from helpers.course.judging import (
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.language import N_, _


@exercise(
    "7.1",
    hints=(
        N_("Give add_conditional_edges a dict from each of the four routes to a node's name."),
        N_(
            '"ask" leads to `approve`, and `approve` on to `act`. "pay" and "escalate" go straight to `act`.'
        ),
    ),
    why=N_(
        "Reading, ruling, asking and paying each have a node, so each can be tested or replaced alone."
    ),
)
def my_desk(answer: Any) -> None:
    untouched(Run(compiled(answer), {"text": "Please refund $9."}).nodes == ["classify", "policy"])
    no_hazards(answer)
    for text, verdict, status in (
        ("Please refund $9.", None, "refunded"),
        ("Please refund $700.", None, "escalated"),
        ("Please refund $64.", True, "refunded"),
        ("Please refund $64.", False, "rejected"),
        ("Do gift cards expire?", None, "replied"),
    ):
        run = Run(answer, {"text": text})
        pausing = _('Only the route "ask" should lead to `approve`.')
        expect(text, {"paused": run.paused}, {"paused": verdict is not None}, pausing)
        got = (run.resume(verdict) if run.paused else run).state.get("status")
        dead_end = (got is None, _("The run ended before a status was set. An edge is missing."))
        expect(text, got, status, _("This route leads to the wrong node."), dead_end)


@contextmanager
def _contested_database() -> Iterator[sqlite3.Connection]:
    """A rival tries to claim "contested" just before the learner's write, however it is sent."""

    def race(statement: str) -> None:
        if "contested" in statement and not statement.lstrip().lower().startswith("select"):
            with suppress(sqlite3.OperationalError):  # the learner holds the lock, which is fair
                rival.execute("INSERT OR IGNORE INTO decisions VALUES ('contested', 'rival')")

    with TemporaryDirectory() as folder:
        connect = partial(sqlite3.connect, f"{folder}/db", timeout=0, isolation_level=None)
        with closing(connect()) as db, closing(connect()) as rival:
            db.execute("CREATE TABLE decisions (interrupt_id TEXT PRIMARY KEY, reviewer TEXT)")
            db.set_trace_callback(race)
            yield db


@exercise(
    "7.2",
    hints=(
        N_("Do not look first. Try the insert, and let the primary key say who won."),
        N_("Add ON CONFLICT DO NOTHING to the INSERT, and return whether its rowcount is 1."),
    ),
    why=N_("Checking and writing are one statement, so no rival can get in between them."),
)
def claim(answer: Any) -> None:
    with _contested_database() as db:
        calls = [("p-1", "day"), ("p-1", "night"), ("p-2", "night")]
        got = [function(answer)(db, *call) for call in calls]
        rows = db.execute("SELECT * FROM decisions ORDER BY 1").fetchall()
        untouched(not rows and all(got))
        expect(
            calls, rows, [calls[0], calls[2]], _("The table must keep each pause's first reviewer.")
        )
        expect(calls, got, [True, False, True], _("Return True to the first reviewer only."))
        try:
            has_won = bool(answer(db, "contested", "day"))
            winner = db.execute("SELECT reviewer FROM decisions WHERE interrupt_id = 'contested'")
            is_safe = winner.fetchall() == [("day" if has_won else "rival",)]
        except sqlite3.IntegrityError:
            is_safe = False
        if not is_safe:
            raise Wrong(_("A rival got in between your SELECT and your INSERT. Use one statement."))


class _InAnotherProcess(str):
    """Python hashes a string differently in each process."""

    def __hash__(self) -> int:
        return super().__hash__() ^ 1


@exercise(
    "7.3",
    hints=(
        N_("The key must come out the same when the node runs again, and differ between refunds."),
        N_("Build it from the ticket's id alone."),
    ),
    why=N_("The key names the refund, not the attempt, so every retry presents the same one."),
)
def refund_key(answer: Any) -> None:
    base = {"ticket_id": "T-41", "amount": 60, "reviewer": "day"}
    key = function(answer)(dict(base))
    untouched(key != answer(dict(base)))
    if key != answer(base | {"ticket_id": _InAnotherProcess("T-41")}):
        raise Wrong(_("The key changes after a restart. Avoid uuid4(), the clock and hash()."))
    for change, same, diagnosis in (
        ({"ticket_id": "T-42"}, False, _("Two tickets share a key, so the second is never paid.")),
        (
            {"reviewer": "night"},
            True,
            _("A second reviewer makes a second key, and a second payment."),
        ),
        (
            {"amount": 61},
            True,
            _("If a retry reads the amount differently, the ticket is paid twice."),
        ),
    ):
        got = {"same key": answer(base | change) == key}
        expect([base, base | change], got, {"same key": same}, diagnosis)
