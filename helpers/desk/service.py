"""Desk: takes orders, tickets and answers, and runs the graph for each."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.cache.base import BaseCache
from langgraph.cache.memory import InMemoryCache

from helpers import models
from helpers.approvals import AmbiguousPause, Approvals, NotWaiting
from helpers.approvals.database import connect
from helpers.desk.classify import Classifier, classify_by_rules, model_classifier
from helpers.desk.graph import desk_graph
from helpers.desk.inputs import (
    LONGEST_NAME,
    Amount,
    TicketError,
    checked_amount,
    checked_id,
    checked_text,
    optional_text,
)
from helpers.desk.policy import Policy
from helpers.desk.queries import DeskQueries, UnknownOrder
from helpers.desk.records import Order, Ticket
from helpers.desk.store import DeskStore
from helpers.language import _
from helpers.language.spelling import normalise
from helpers.models.offline import OfflineModel


class Desk(DeskQueries, AbstractContextManager["Desk"]):
    """A support desk on `db`, a SQLite file's path or a PostgreSQL URL.

        >>> desk = Desk(":memory:")
        >>> order = desk.add_order("A-1001", customer="customer-1", total=140)
        >>> desk.submit("T-1", "Please refund $14.50 on A-1001.", customer="customer-1").reply
        'Refund $14.50 on order A-1001?'
        >>> desk.confirm("T-1", customer="customer-1", agreed=True).status
        'refunded'
        >>> desk.request_refund("T-2", customer="customer-1", order="A-1001", amount=120).status
        'waiting'
        >>> desk.decide("T-2", approved=True, reviewer="day shift").status
        'refunded'
        >>> desk.order("A-1001").left
        Decimal('5.50')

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
        self._store = DeskStore(self._db)
        builder = desk_graph(classifier, policy or Policy(), self.model, self._store)
        graph = builder.compile(self._db.checkpointer, cache=cache or InMemoryCache())
        # So that an ApprovalCard on this graph updates the desk's records too.
        self.graph = graph.with_config(configurable={"bookkeeper": self._store})
        self._approvals = Approvals(self.graph)

    def add_order(
        self, order: str, *, customer: str, total: Amount, currency: str = "USD"
    ) -> Order:
        """Record what the shop was paid. The same order again changes nothing."""
        currency = str(currency).strip().upper()
        customer = checked_id(customer, "customer")
        new = Order(checked_id(order, "order"), customer, checked_amount(total, currency), currency)
        with self._store.explain_failures():
            self._store.add_order(new)
            known = self.order(new.order_id)
        if replace(known, refunds=()) != new:
            message = _("Order {id} exists with another customer, total or currency.")
            raise TicketError(message.format(id=new.order_id))
        return known

    def submit(
        self, ticket_id: str, text: str, *, customer: str | None = None, order: str | None = None
    ) -> Ticket:
        """Run a ticket until it ends or waits for a person. Text alone never pays.

        `customer` comes from the caller's login. The same ticket again changes nothing.
        """
        request = {} if customer is None else {"customer": checked_id(customer, "customer")}
        request |= {"order": checked_id(order, "order")} if order else {}
        return self._start(ticket_id, checked_text(text, _("The ticket's text")), request)

    def request_refund(
        self, ticket_id: str, *, customer: str, order: str, amount: Amount, text: str = ""
    ) -> Ticket:
        """A request from a form or a confirmed tool call. A small one is paid at once.

        `amount` is in the order's currency. `text` is for the reviewer, and is not interpreted.
        """
        customer, order = checked_id(customer, "customer"), checked_id(order, "order")
        currency = "USD"
        with self._store.explain_failures(), suppress(UnknownOrder):
            currency = self.order(order, customer=customer).currency
        money = {"amount": str(checked_amount(amount, currency)), "currency": currency}
        request = {"customer": customer, "order": order, "agreed": True, **money}
        return self._start(ticket_id, optional_text(text, _("The ticket's text")), request)

    def confirm(self, ticket_id: str, *, customer: str, agreed: bool) -> Ticket:
        """The customer's answer to a `confirming` ticket. A second one raises `AlreadyDecided`."""
        customer = checked_id(customer, "customer")
        with self._locked(ticket_id):
            ticket = self.ticket(ticket_id)
            if ticket.customer != customer:
                raise TicketError(_("Only the ticket's customer can confirm it."))
            answer = {"agreed": agreed, "customer": customer}
            try:
                return self._answer(ticket, ticket.confirmation_id, answer, customer)
            except AmbiguousPause:  # a ticket of format 2 asks again, in this process's language
                for asked in self._approvals.waiting(_thread(ticket.ticket_id)):
                    if asked.value["question"] == ticket.reply:
                        return self._answer(ticket, asked.id, answer, customer)
                raise

    def decide(
        self,
        ticket_id: str,
        *,
        approved: bool,
        reviewer: str,
        note: str = "",
        order: str | None = None,
    ) -> Ticket:
        """Approve or reject a `waiting` ticket. A second decision raises `AlreadyDecided`.

        An approval can attach one of the customer's orders to a ticket that names none.
        """
        reviewer = checked_text(reviewer, _("The reviewer's name"), LONGEST_NAME)
        note = optional_text(note, _("The note"))
        with self._locked(ticket_id):
            ticket = self.ticket(ticket_id)
            verdict = {"approved": approved, "reviewer": reviewer, "note": note}
            if approved and order and ticket.status == "waiting":
                verdict["order"] = self._attachable(ticket, order)
            return self._answer(ticket, ticket.interrupt_id, verdict, reviewer)

    def recover(self) -> list[Ticket]:
        """Finish the runs that a crash cut short. It skips one that a live worker holds."""
        finished, errors = [], []
        with self._store.explain_failures():
            unfinished = self.unfinished()
        for ticket_id in [ticket.ticket_id for ticket in unfinished]:
            try:
                with self._locked(ticket_id, wait=False) as is_ours:
                    if is_ours and (ticket := self.ticket(ticket_id)).status == "unfinished":
                        finished.append(self._resume(ticket))
            except Exception as error:  # one stuck ticket must not hold up the others
                errors.append(error)
        if errors:
            raise errors[0]
        return finished

    def close(self) -> None:
        """Close the database."""
        self._db.close()

    def __exit__(self, *error: object) -> None:
        self.close()

    def _attachable(self, ticket: Ticket, order: str) -> str:
        attached, named = self.order(order, customer=ticket.customer), self.order_of(ticket)
        if named and named.order_id != attached.order_id:
            message = _("Ticket {id} already belongs to order {order}.")
            raise TicketError(message.format(id=ticket.ticket_id, order=named.order_id))
        return attached.order_id

    def _start(self, ticket_id: str, text: str, request: dict[str, Any]) -> Ticket:
        ticket_id = checked_id(ticket_id, "ticket")
        with self._locked(ticket_id):
            if self._store.accept(ticket_id, text, request):  # from here on, recover() will find it
                return self._run({"ticket_id": ticket_id, "text": text, **request})
            known, known_request = self.ticket(ticket_id), self._store.request(ticket_id)
            if normalise(known.text) != normalise(text) or known_request != request:
                message = _(
                    "Ticket {id} exists with other text or details. Give the new ticket a new id."
                )
                raise TicketError(message.format(id=ticket_id))
            return self._resume(known) if known.status == "unfinished" else known

    def _answer(self, ticket: Ticket, asked: str | None, answer: object, name: str) -> Ticket:
        if not asked:
            message = _("Ticket {id} is not waiting for this answer: it is {status}.")
            raise NotWaiting(message.format(id=ticket.ticket_id, status=_(ticket.status)))
        try:
            self._approvals.decide(_thread(ticket.ticket_id), asked, answer, reviewer=name)
        except NotWaiting:
            if ticket.status in ("waiting", "confirming"):
                self._resume(ticket)  # it was resumed with a plain `invoke`
            raise
        return self.ticket(ticket.ticket_id)

    def _resume(self, ticket: Ticket) -> Ticket:
        request = self._store.request(ticket.ticket_id)
        start = {"ticket_id": ticket.ticket_id, "text": ticket.text, **request}
        has_begun = bool(self._db.checkpointer.get_tuple(_thread(ticket.ticket_id)))
        ticket = self._run(start, has_begun)
        self._store.recovered(ticket)
        return ticket

    def _run(self, start: Any, has_begun: bool = False) -> Ticket:
        config = _thread(start["ticket_id"])
        try:
            if has_begun:
                self._approvals.finish(config)
            else:
                values = self.graph.invoke(start, config, durability="sync")
                self._store.settle(values, values.get("__interrupt__", ()))
        except models.ModelError as error:  # a question went unanswered, so a person gets it
            self._store.settle({**start, "status": "escalated", "reason": str(error)}, ())
        return self.ticket(start["ticket_id"])

    @contextmanager
    def _locked(self, ticket_id: str, wait: bool = True) -> Iterator[bool]:
        ticket_id = checked_id(ticket_id, "ticket")
        with self._store.explain_failures(), self._db.lock(ticket_id, wait) as is_ours:
            yield is_ours


def _thread(ticket_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": ticket_id}}
