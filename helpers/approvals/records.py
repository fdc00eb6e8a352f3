"""The table of decisions, and what a program with records of its own hears about them."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

from langgraph.types import Interrupt, StateSnapshot

from helpers.approvals.database import Database, Sql
from helpers.language import _

_COLUMNS = "interrupt_id, answer, reviewer, at"


@dataclass(frozen=True)
class Decision:
    """Who answered a pause, how and when, and who took the answer back if anyone did."""

    interrupt_id: str
    answer: Any
    reviewer: str
    at: str
    withdrawn_by: str | None = None
    withdrawn_at: str | None = None

    def __str__(self) -> str:
        verdict = _verdict(self.answer)
        if verdict is True:
            message = _("{reviewer} approved this at {at}.")
        elif verdict is False:
            message = _("{reviewer} rejected this at {at}.")
        else:
            message = _("{reviewer} answered {answer} at {at}.")
        answer = _in_words(self.answer)
        text = message.format(reviewer=self.reviewer, answer=answer, at=clock(self.at))
        if self.withdrawn_at:
            message = _("{decision} {reviewer} withdrew that at {at}.")
            return message.format(
                decision=text, reviewer=self.withdrawn_by, at=clock(self.withdrawn_at)
            )
        return text


def clock(at: str) -> str:
    """A stored time, to the second."""
    return at[:19].replace("T", " ") + " UTC"


def _verdict(answer: Any) -> Any:
    match answer:
        case {"approved": verdict}:
            return verdict
        case {"type": "approve" | "reject" as kind}:
            return kind == "approve"
        case {"decisions": [first, *rest]} if all(_verdict(d) == _verdict(first) for d in rest):
            return _verdict(first)
    return answer


def _in_words(answer: Any) -> str:
    """Verdicts on tool calls as the card's buttons name them, and any other answer as it is."""
    match answer:
        case {"decisions": [*verdicts]}:
            return "; ".join(map(_in_words, verdicts))
        case {"type": "edit", "edited_action": {"name": name, "args": {**arguments}}}:
            listed = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
            return f"{_('Run as edited')}: {name}({listed})"
        case {"type": "respond", "message": message}:
            return f"{_('Respond')}: {message!r}"
        case {"type": "approve" | "reject" as kind}:
            return _("Approve") if kind == "approve" else _("Reject")
    return repr(answer)


class Bookkeeper(Protocol):
    """Keeps records of its own in `db`, where the decisions then go too."""

    db: Database

    def claimed(self, sql: Sql, thread_id: str, pause: Interrupt, decision: Decision, /) -> None:
        """Runs in the decision's own transaction. Raise to refuse it: nothing is then recorded."""

    def withdrawn(self, sql: Sql, thread_id: str, decision: Decision, /) -> None:
        """Runs in the withdrawal's own transaction."""

    def settled(self, thread_id: str, state: StateSnapshot, /) -> None:
        """The run has reached its end or a pause that waits. The thread is still locked."""


def upgrades(db: Database) -> list[list[str]]:
    """The statements that lead to each format. In 2, a pause has one decision that stands."""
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
    return [[first], second]


def claim(sql: Sql, thread_id: str, decision: Decision) -> bool:
    """Insert without looking first: the unique index says whether someone was earlier."""
    insert = f"""INSERT INTO course_decisions (thread_id, {_COLUMNS}) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO NOTHING RETURNING n"""
    answer = json.dumps(decision.answer)
    return bool(
        sql(insert, thread_id, decision.interrupt_id, answer, decision.reviewer, decision.at)
    )


def mark_withdrawn(sql: Sql, thread_id: str, decision: Decision) -> None:
    """The row stays, and leaves the unique index."""
    update = """UPDATE course_decisions SET withdrawn_by = ?, withdrawn_at = ?
        WHERE thread_id = ? AND interrupt_id = ? AND withdrawn_at IS NULL"""
    sql(update, decision.withdrawn_by, decision.withdrawn_at, thread_id, decision.interrupt_id)


def history(sql: Sql, thread_id: str) -> list[Decision]:
    """All of a thread's decisions, oldest first."""
    query = f"SELECT {_COLUMNS}, withdrawn_by, withdrawn_at FROM course_decisions"
    rows = sql(f"{query} WHERE thread_id = ? ORDER BY n", thread_id)
    return [Decision(key, json.loads(answer), *rest) for key, answer, *rest in rows]
