"""The table of decisions, and what a program with records of its own hears about them."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from langgraph.types import Interrupt, StateSnapshot

from helpers.approvals.answers import tool_calls_in, verdict_of, verdicts_in
from helpers.approvals.errors import ApprovalError
from helpers.approvals.storage import Database, Sql, to_the_second
from helpers.graphs.value_text import call_text
from helpers.language import N_, _

_COLUMNS = "interrupt_id, answer, reviewer, at"
VERDICT_LABELS = {
    "approve": N_("Approve"),
    "edit": N_("Run as edited"),
    "reject": N_("Reject"),
    "respond": N_("Respond"),
}


@dataclass(frozen=True)
class Decision:
    """Who answered an interrupt, how and when, and who took the answer back if anyone did."""

    interrupt_id: str
    answer: Any
    reviewer: str
    at: str
    withdrawn_by: str | None = None
    withdrawn_at: str | None = None
    question: str | None = None  # the fingerprint of what was shown; formats 1 and 2 have none

    def __str__(self) -> str:
        verdict = verdict_of(self.answer)
        if verdict is True:
            message = _("{reviewer} approved this at {at}.")
        elif verdict is False:
            message = _("{reviewer} rejected this at {at}.")
        else:
            message = _("{reviewer} answered {answer} at {at}.")
        answer = "; ".join(map(_in_words, verdicts_in(self.answer))) or repr(self.answer)
        text = message.format(reviewer=self.reviewer, answer=answer, at=utc_time(self.at))
        if self.withdrawn_at:
            message = _("{decision} {reviewer} withdrew that at {at}.")
            return message.format(
                decision=text, reviewer=self.withdrawn_by, at=utc_time(self.withdrawn_at)
            )
        return text

    def describe(self, asked: Interrupt) -> str:
        """As `str`, but it names each tool call that was decided."""
        calls = zip(tool_calls_in(asked), verdicts_in(self.answer), strict=False)
        if listed := "; ".join(f"{_as_call(c.action)}: {_in_words(v)}" for c, v in calls):
            message = _("{reviewer} decided at {at}: {verdicts}")
            return message.format(reviewer=self.reviewer, at=utc_time(self.at), verdicts=listed)
        return str(self)


class AlreadyDecided(ApprovalError):
    """Someone else came first. `.decision` says who decided, how and when."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return _("Already decided: {decision}").format(decision=self.decision)


@dataclass(frozen=True)
class LastRun:
    """What a thread's checkpoints do not say about the last run that `Approvals` resumed."""

    has_ended: bool = True  # with a result or a node's error. If not, it crashed or still runs
    stop: str = ""  # the id of a breakpoint that the compiled graph does not show
    changed: list[str] = field(default_factory=list)  # ids that have stood for several questions
    task_calls: dict[str, str] = field(default_factory=dict)  # see Delivery
    reordered: dict[str, str] = field(default_factory=dict)  # by checkpoint id, a task's name


def utc_time(at: str) -> str:
    return f"{to_the_second(at)} UTC"


def _in_words(verdict: dict[str, Any]) -> str:
    """A verdict on a tool call, as the card's button names it."""
    label = _(VERDICT_LABELS[verdict["type"]])
    if verdict["type"] == "respond":
        return f"{label}: {verdict.get('message')!r}"
    return f"{label}: {_as_call(verdict['edited_action'])}" if "edited_action" in verdict else label


def _as_call(action: dict[str, Any]) -> str:
    return call_text(action["name"], action["args"])


class Bookkeeper(Protocol):
    """Keeps records of its own in `db`, where the decisions then go too."""

    db: Database

    def claimed(self, sql: Sql, thread_id: str, asked: Interrupt, decision: Decision, /) -> None:
        """Runs in the decision's own transaction. Raise to refuse it: nothing is then recorded."""

    def withdrawn(self, sql: Sql, thread_id: str, decision: Decision, /) -> None:
        """Runs in the withdrawal's own transaction."""

    def settled(self, thread_id: str, state: StateSnapshot, /) -> None:
        """The run has reached its end or an interrupt that waits. The thread is still locked."""


def upgrades(db: Database) -> list[list[str]]:
    """The statements that lead to each format."""
    first = """CREATE TABLE course_decisions (
        thread_id TEXT, interrupt_id TEXT, answer TEXT NOT NULL, reviewer TEXT NOT NULL,
        at TEXT NOT NULL, PRIMARY KEY (thread_id, interrupt_id))"""
    second = [
        "ALTER TABLE course_decisions RENAME TO course_decisions_1",
        f"""CREATE TABLE course_decisions (
            n {db.serial}, thread_id TEXT NOT NULL, interrupt_id TEXT NOT NULL, answer TEXT NOT NULL,
            reviewer TEXT NOT NULL, at TEXT NOT NULL, withdrawn_by TEXT, withdrawn_at TEXT)""",
        f"""INSERT INTO course_decisions (thread_id, {_COLUMNS})
            SELECT thread_id, {_COLUMNS} FROM course_decisions_1 ORDER BY at""",
        "DROP TABLE course_decisions_1",
        "CREATE INDEX course_decisions_by_thread ON course_decisions (thread_id)",
        """CREATE UNIQUE INDEX course_decisions_standing ON course_decisions (thread_id, interrupt_id)
            WHERE withdrawn_at IS NULL""",
    ]
    third = [
        "ALTER TABLE course_decisions ADD COLUMN question TEXT",
        "CREATE TABLE course_last_runs (thread_id TEXT PRIMARY KEY, facts TEXT NOT NULL)",
        # Whether an older decision's run ended is not known, so `finish` may continue it.
        """INSERT INTO course_last_runs
            SELECT DISTINCT thread_id, '{"has_ended": false}' FROM course_decisions""",
    ]
    return [[first], second, third]


def claim(sql: Sql, thread_id: str, decision: Decision) -> bool:
    """Insert without looking first: the unique index says whether someone was earlier."""
    insert = f"""INSERT INTO course_decisions (thread_id, {_COLUMNS}, question)
        VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING n"""
    row = (decision.interrupt_id, json.dumps(decision.answer), decision.reviewer, decision.at)
    return bool(sql(insert, thread_id, *row, decision.question))


def mark_withdrawn(sql: Sql, thread_id: str, decision: Decision) -> None:
    """The row stays, and leaves the unique index."""
    update = """UPDATE course_decisions SET withdrawn_by = ?, withdrawn_at = ?
        WHERE thread_id = ? AND interrupt_id = ? AND withdrawn_at IS NULL"""
    sql(update, decision.withdrawn_by, decision.withdrawn_at, thread_id, decision.interrupt_id)


def history(sql: Sql, thread_id: str) -> list[Decision]:
    """All of a thread's decisions, oldest first."""
    query = f"SELECT {_COLUMNS}, withdrawn_by, withdrawn_at, question FROM course_decisions"
    rows = sql(f"{query} WHERE thread_id = ? ORDER BY n", thread_id)
    return [Decision(key, json.loads(answer), *rest) for key, answer, *rest in rows]


def standing(decisions: list[Decision]) -> dict[str, Decision]:
    """Those that were not withdrawn, by interrupt id."""
    return {d.interrupt_id: d for d in decisions if not d.withdrawn_at}


def last_run(sql: Sql, thread_id: str) -> LastRun:
    rows = sql("SELECT facts FROM course_last_runs WHERE thread_id = ?", thread_id)
    return LastRun(**json.loads(rows[0][0])) if rows else LastRun()


def save_last_run(sql: Sql, thread_id: str, run: LastRun) -> None:
    upsert = """INSERT INTO course_last_runs VALUES (?, ?)
        ON CONFLICT (thread_id) DO UPDATE SET facts = excluded.facts"""
    sql(upsert, thread_id, json.dumps(asdict(run)))
