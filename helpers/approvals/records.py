"""The table of decisions, and what a program with records of its own hears about them."""

from dataclasses import dataclass
from typing import Any, Protocol

from langgraph.types import Interrupt, StateSnapshot

from helpers.approvals.database import Database, Sql
from helpers.language import _


@dataclass(frozen=True)
class Decision:
    """Who answered a pause, how and when."""

    interrupt_id: str
    answer: Any
    reviewer: str
    at: str

    def __str__(self) -> str:
        verdict = self.answer.get("approved") if isinstance(self.answer, dict) else self.answer
        if verdict is True:
            message = _("{reviewer} approved this at {at}.")
        elif verdict is False:
            message = _("{reviewer} rejected this at {at}.")
        else:
            message = _("{reviewer} answered {answer!r} at {at}.")
        at = self.at[:19].replace("T", " ") + " UTC"
        return message.format(reviewer=self.reviewer, answer=self.answer, at=at)


class Bookkeeper(Protocol):
    """Keeps records of its own in `db`, where the decisions then go too."""

    db: Database

    def claimed(self, sql: Sql, thread_id: str, pause: Interrupt, decision: Decision, /) -> None:
        """Runs in the decision's own transaction. Raise to refuse it: nothing is then recorded."""

    def settled(self, thread_id: str, state: StateSnapshot, /) -> None:
        """The run has reached its end or a pause that waits. The thread is still locked."""
