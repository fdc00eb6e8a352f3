"""Writing orders, tickets, the ledger and the audit trail. All are kept outside the graph's state."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from langgraph.types import Interrupt, StateSnapshot

from helpers.approvals import InvalidAnswer
from helpers.approvals.records import Decision
from helpers.approvals.storage import Database, DatabaseError, Sql, now
from helpers.desk.order_ids import key_of, number_of
from helpers.desk.queries import balance_of, find_order, has_orders
from helpers.desk.records import Balance, Money, Order, Ticket
from helpers.desk.tables import upgrades
from helpers.language import _

_payment: ContextVar[dict[str, Any]] = ContextVar("payment")  # how far this call got with paying


class DeskStore:
    """Also the `Bookkeeper` of `Approvals`, so a decision and its audit entry are one transaction."""

    def __init__(self, db: Database) -> None:
        self.db = db.prepare("desk", upgrades(db))
        with db.transaction() as sql:  # orders that were stored before format 3
            for (order_id,) in sql("SELECT order_id FROM desk_orders WHERE key IS NULL"):
                sql("UPDATE desk_orders SET key = ? WHERE order_id = ?", key_of(order_id), order_id)

    def add_order(self, order: Order) -> None:
        insert = """INSERT INTO desk_orders (order_id, customer, total, currency, key, number)
            VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (order_id) DO NOTHING"""
        row = (order.order_id, order.customer, str(order.total), order.currency)
        with self.db.transaction() as sql:
            sql(insert, *row, key_of(order.order_id), number_of(order.order_id))

    def accept(self, ticket_id: str, text: str, request: dict[str, Any]) -> bool:
        """Write a ticket down before its run starts. False if the id is taken."""
        insert = """INSERT INTO desk_tickets (ticket_id, text, status, customer, request)
            VALUES (?, ?, 'unfinished', ?, ?) ON CONFLICT (ticket_id) DO NOTHING RETURNING n"""
        with self.db.transaction() as sql:
            if added := sql(insert, ticket_id, text, request.get("customer"), json.dumps(request)):
                _audit(sql, ticket_id, request.get("customer", "customer"), "submitted", text)
        return bool(added)

    def request(self, ticket_id: str) -> dict[str, Any]:
        query = "SELECT request FROM desk_tickets WHERE ticket_id = ?"
        return json.loads(self.db.run(query, ticket_id)[0][0])

    def claimed(self, sql: Sql, ticket_id: str, asked: Interrupt, decision: Decision, /) -> None:
        mark = (
            "UPDATE desk_tickets SET status = 'unfinished' WHERE ticket_id = ? RETURNING customer"
        )
        owners, answer = sql(mark, ticket_id), decision.answer
        if "refund" in asked.value:
            action = "approved" if answer["approved"] else "rejected"
            _audit(sql, ticket_id, answer["reviewer"], action, answer.get("note", ""))
            if answer["approved"] and answer.get("order"):
                _audit(sql, ticket_id, answer["reviewer"], "attached", answer["order"])
        elif owners == [(answer["customer"],)]:
            action = "confirmed" if answer["agreed"] else "declined"
            _audit(sql, ticket_id, answer["customer"], action, "")
        else:
            raise InvalidAnswer(_("Only the ticket's customer can confirm it."))

    def withdrawn(self, sql: Sql, ticket_id: str, decision: Decision, /) -> None:
        _audit(sql, ticket_id, decision.withdrawn_by or "", "withdrawn", "")

    def settled(self, ticket_id: str, state: StateSnapshot, /) -> None:
        self.settle(state.values, state.interrupts)

    def pay(
        self,
        ticket_id: str,
        money: Money,
        order_id: str | None,
        customer: str | None,
        actor: str,
        reason: str,
        objection: Callable[[Order | None, Balance | None], Any],
    ) -> Any:
        """Pay, or return the `objection` to paying on the order and balance as they are now.

        The balance is None on a desk that has no orders at all. This plays the part of a payment
        provider: a key that it has seen before pays nothing.
        """
        key, payment = f"refund:{ticket_id}", _payment.get({})
        lock = """INSERT INTO desk_customers VALUES (?)
            ON CONFLICT (customer) DO UPDATE SET customer = excluded.customer"""
        insert = """INSERT INTO desk_refunds (ticket_id, amount, currency, key, at, order_id)
            VALUES (?, ?, ?, ?, ?, ?)"""
        with self.db.transaction() as sql:
            if customer:  # so that one customer's refunds are paid one after another
                sql(lock, customer)
            if _is_paid(sql, ticket_id):
                return None
            order = find_order(sql, order_id, "", customer) if order_id else None
            balance = balance_of(sql, customer, money.currency) if has_orders(sql) else None
            if found := objection(order, balance):
                return found
            sql(insert, ticket_id, str(money.amount), money.currency, key, now(), order_id)
            _audit(sql, ticket_id, actor, "refunded", f"{money}: {reason}")
            payment.update(ticket_id=ticket_id, is_made=None)
        payment["is_made"] = True
        return None

    @contextmanager
    def explain_failures(self) -> Iterator[None]:
        """Turns any failure of the database into one error that says whether money moved."""
        payment: dict[str, Any] = {"is_made": False}
        token = _payment.set(payment)
        try:
            with self.db.failures():  # the checkpointer's too
                yield
        except DatabaseError as error:
            if payment["is_made"] is None:  # the commit itself failed, so ask the ledger
                with suppress(DatabaseError):
                    payment["is_made"] = _is_paid(self.db.run, payment["ticket_id"])
            outcome = {
                False: _(
                    "No money moved. When the database is back, call recover() and try again."
                ),
                True: _("The refund for {ticket_id} was paid. recover() will close the ticket."),
                None: _(
                    "The refund for {ticket_id} may have been paid. recover() never pays twice."
                ),
            }[payment["is_made"]]
            raise DatabaseError(f"{error} {outcome.format(**payment)}") from None
        finally:
            _payment.reset(token)

    def settle(self, values: dict[str, Any], interrupts: Sequence[Interrupt]) -> None:
        """Record where a run has got to, from the graph's state."""
        ticket_id, reason = values["ticket_id"], values["reason"]
        status = values.get("status") or (
            "confirming" if values["route"] == "confirm" else "waiting"
        )
        update = """UPDATE desk_tickets SET status = ?, reason = ?, amount = ?, currency = ?,
            order_id = ?, reply = ?, confirmation_id = coalesce(?, confirmation_id),
            interrupt_id = coalesce(?, interrupt_id)
            WHERE ticket_id = ? AND status <> ? RETURNING n"""
        found = [*map(values.get, ("amount", "currency", "order")), values.get("reply", "")]
        ids = [interrupts[0].id if status == kind else None for kind in ("confirming", "waiting")]
        with self.db.transaction() as sql:
            changed = sql(update, status, reason, *found, *ids, ticket_id, status)
            if changed and status not in ("refunded", "rejected", "closed"):  # on record already
                _audit(sql, ticket_id, "desk", status, reason)

    def recovered(self, ticket: Ticket) -> None:
        with self.db.transaction() as sql:
            _audit(sql, ticket.ticket_id, "desk", "recovered", ticket.status)


def _is_paid(sql: Sql, ticket_id: str) -> bool:
    return bool(sql("SELECT 1 FROM desk_refunds WHERE key = ?", f"refund:{ticket_id}"))


def _audit(sql: Sql, ticket_id: str, actor: str, action: str, reason: str) -> None:
    insert = "INSERT INTO desk_audit (ticket_id, at, actor, action, reason) VALUES (?, ?, ?, ?, ?)"
    sql(insert, ticket_id, now(), actor, action, reason)
