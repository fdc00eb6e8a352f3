"""Desk: takes tickets and decisions, and sees each run through to its end."""

import re
from pathlib import Path
from typing import Any, Self, get_args

from langgraph.cache.base import BaseCache
from langgraph.cache.memory import InMemoryCache

from helpers import models
from helpers.approvals import AlreadyDecided, Approvals, InvalidAnswer, NotWaiting
from helpers.approvals.database import connect
from helpers.desk.books import AuditEntry, Books, Refund, Status, Ticket
from helpers.desk.classify import Classifier, classify_by_rules, model_classifier
from helpers.desk.graph import desk_graph
from helpers.desk.policy import Policy
from helpers.language import _
from helpers.language.spelling import normalise
from helpers.models.offline import OfflineModel

LONGEST_TEXT = 5_000
LONGEST_NAME = 200


class TicketError(ValueError):
    """A ticket or a decision was refused as given. Nothing has changed."""


class UnknownTicket(NotWaiting, LookupError):
    pass


class Desk:
    """A support desk on `db`, a SQLite file's path or a PostgreSQL URL.

        >>> desk = Desk("desk.sqlite")
        >>> desk.submit("T-1", "Please refund $120, the lamp never came.").status
        'waiting'
        >>> desk.decide("T-1", approved=True, reviewer="day shift").status
        'refunded'

    Any number of threads and processes may share `db`. Open one Desk in each process.
    """

    def __init__(
        self,
        db: str | Path,
        *,
        policy: Policy | None = None,
        classifier: Classifier | None = None,
        cache: BaseCache[Any] | None = None,
    ) -> None:
        self.model = models.chat_model()
        is_offline = isinstance(self.model, OfflineModel)
        classifier = classifier or (
            classify_by_rules if is_offline else model_classifier(self.model)
        )
        self._db = connect(db)
        self._books = Books(self._db)
        builder = desk_graph(classifier, policy or Policy(), self.model, self._books.pay)
        self.graph = builder.compile(self._db.checkpointer, cache=cache or InMemoryCache())
        self._approvals = Approvals(self.graph, self._db)

    def submit(self, ticket_id: str, text: str) -> Ticket:
        """Take a ticket as far as it can go. The same id and text again changes nothing."""
        ticket_id = _name(ticket_id)
        text = _checked(text, _("The ticket's text"), LONGEST_TEXT)
        with self._db.lock(ticket_id):
            for known in self._books.tickets("ticket_id", ticket_id):
                if normalise(known.text) != normalise(text):
                    message = _("Ticket {id} exists with other text. Give the new ticket a new id.")
                    raise TicketError(message.format(id=ticket_id))
                return self._recover(ticket_id) or known
            self._books.accept(ticket_id, text)  # from here on, recover() will find it
            return self._run(ticket_id, text, is_new=True)

    def decide(self, ticket_id: str, *, approved: bool, reviewer: str, note: str = "") -> Ticket:
        """Approve or reject a waiting ticket. A second decision raises `AlreadyDecided`."""
        if not isinstance(approved, bool):
            raise InvalidAnswer(_("approved must be True or False."))
        verdict = {
            "approved": approved,
            "reviewer": _checked(reviewer, _("The reviewer's name"), LONGEST_NAME),
            "note": _checked(note, _("The note"), LONGEST_TEXT) if note and note.strip() else "",
        }
        with self._db.lock(_name(ticket_id)):
            ticket = self.ticket(ticket_id)
            if not ticket.interrupt_id:
                message = _("Ticket {id} is not waiting for a decision: it is {status}.")
                raise NotWaiting(message.format(id=ticket.ticket_id, status=ticket.status))
            thread, name = _thread(ticket.ticket_id), str(verdict["reviewer"])
            try:
                self._approvals.decide(thread, ticket.interrupt_id, verdict, reviewer=name)
            except (AlreadyDecided, NotWaiting):
                if ticket.status == "waiting":  # it was resumed behind the books' back
                    self._run(ticket.ticket_id, ticket.text, is_new=False)
                raise
            return self.ticket(ticket_id)

    def recover(self) -> list[Ticket]:
        """Finish the runs that a crash cut short. One that a live worker holds is left to it."""
        finished, errors = [], []
        for ticket in self.unfinished():
            try:
                finished.append(self._recover(ticket.ticket_id))
            except Exception as error:  # one stuck ticket must not hold up the others
                errors.append(error)
        if errors:
            raise errors[0]
        return [ticket for ticket in finished if ticket]

    def ticket(self, ticket_id: str) -> Ticket:
        for ticket in self._books.tickets("ticket_id", _name(ticket_id)):
            return ticket
        raise UnknownTicket(_("There is no ticket {id}.").format(id=ticket_id))

    def pending(self, limit: int | None = None, offset: int = 0) -> list[Ticket]:
        """The tickets that wait for a person, oldest first."""
        return self._books.tickets("status", "waiting", limit, offset)

    def unfinished(self, limit: int | None = None) -> list[Ticket]:
        return self._books.tickets("status", "unfinished", limit)

    def count(self, status: Status) -> int:
        if status not in get_args(Status):
            message = _("There is no status {status!r}. Choose from: {choices}.")
            raise TicketError(message.format(status=status, choices=", ".join(get_args(Status))))
        return self._books.count(status)

    def refunds(self) -> list[Refund]:
        return self._books.refunds()

    def audit(self, ticket_id: str | None = None, *, last: int | None = None) -> list[AuditEntry]:
        """Who did what, when and why, oldest first."""
        return self._books.audit(ticket_id and _name(ticket_id), last)

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _recover(self, ticket_id: str) -> Ticket | None:
        with self._db.lock(ticket_id):
            ticket = self.ticket(ticket_id)
            is_cut_short = ticket.status == "unfinished"
            return self._run(ticket_id, ticket.text, is_new=False) if is_cut_short else None

    def _run(self, ticket_id: str, text: str, is_new: bool) -> Ticket:
        config, start = _thread(ticket_id), {"ticket_id": ticket_id, "text": text}
        try:
            if is_new or not self._db.checkpointer.get_tuple(config):
                values = self.graph.invoke(start, config, durability="sync")  # type: ignore[call-overload]
                pauses = values.get("__interrupt__")
            else:
                state = self._approvals.finish(config)
                values, pauses = state.values, state.interrupts
        except models.ModelError as error:  # a question went unanswered, so a person gets it
            values, pauses = {**start, "status": "escalated", "reason": str(error)}, None
        ticket = self._books.settle(values, pauses[0].id if pauses else None, recovered=not is_new)
        return ticket if is_new else self.ticket(ticket_id)


def _thread(ticket_id: str) -> Any:
    return {"configurable": {"thread_id": ticket_id}}


def _name(ticket_id: str | int) -> str:
    return _checked(str(ticket_id), _("The ticket's id"), LONGEST_NAME)


def _checked(text: str, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise TicketError(_("{what} must be a string.").format(what=what))
    if len(text) > limit:
        message = _("{what} has {length:,} characters; the limit is {limit:,}.")
    elif not normalise(text).strip("?.! "):
        message = _("{what} is empty.")
    elif re.search("[\0\ud800-\udfff]", text):
        message = _("{what} holds bytes that are not text.")
    else:
        return text.strip()
    raise TicketError(message.format(what=what, length=len(text), limit=limit))
