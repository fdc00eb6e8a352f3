"""Writing orders, tickets, the ledger and the audit trail. All are kept outside the graph's state."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from langgraph.types import Interrupt, StateSnapshot

from helpers.approvals import InvalidAnswer
from helpers.approvals.records import Decision
from helpers.approvals.storage import Database, DatabaseError, Sql, now
from helpers.desk.order_ids import key_of, number_of
from helpers.desk.policy import Ruling, apply_limits
from helpers.desk.queries import balance_of, find_order, has_orders
from helpers.desk.reasons import Unclear, Why
from helpers.desk.records import Order, Ticket, money_in
from helpers.desk.tables import upgrades
from helpers.language import _

_KEY = "refund:{}"  # the idempotency key of a ticket's refund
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

    def pay(self, state: dict[str, Any]) -> dict[str, Any]:
        """Apply the rules again, pay if they allow it, and return the update to the graph's state.

        The ledger plays the part of a payment provider: a key that it has seen pays nothing.
        """
        ticket_id, money, verdict = state["ticket_id"], money_in(state), state.get("verdict", {})
        actor, payment = verdict.get("reviewer", "desk"), _payment.get({})
        reason = Why.APPROVED(name=actor) if verdict else state["reason"]
        insert = """INSERT INTO desk_refunds (ticket_id, amount, currency, key, at, order_id)
            VALUES (?, ?, ?, ?, ?, ?)"""
        with self.db.transaction() as sql:
            order_id, ruling = _lock_and_rule(sql, state)
            if paid := _paid_on(sql, ticket_id):  # before a crash, whatever the rules say now
                return {"status": "refunded", "reason": reason, "order": paid[0]}
            if ruling.route == "escalate":  # only a signed-in customer may see an order's figures
                why = ruling.why if "customer" in state else Why.NOT_COVERED()
                return {"status": "escalated", "reason": why}
            if not verdict and not (ruling.route == "confirm" and state.get("agreed")):
                return {"route": "ask", "reason": ruling.why}
            key = _KEY.format(ticket_id)
            sql(insert, ticket_id, str(money.amount), money.currency, key, now(), order_id)
            _audit(sql, ticket_id, actor, "refunded", f"{money}: {reason}")
            payment.update(ticket_id=ticket_id, is_made=None)  # unknown until the commit returns
        payment["is_made"] = True
        return {"status": "refunded", "reason": reason, "order": order_id}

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
                    payment["is_made"] = bool(_paid_on(self.db.run, payment["ticket_id"]))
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


def _lock_and_rule(sql: Sql, state: dict[str, Any]) -> tuple[str | None, Ruling]:
    """The order's id and the ruling, which hold until the transaction ends."""
    money, customer = money_in(state), state.get("customer")
    order_id = state.get("verdict", {}).get("order") or state.get("order")
    lock = """INSERT INTO desk_customers VALUES (?)
        ON CONFLICT (customer) DO UPDATE SET customer = excluded.customer"""
    try:
        if order := find_order(sql, order_id, state["text"], customer):
            order_id, customer = order.order_id, order.customer
        if customer:  # so that one customer's refunds are paid one after another
            sql(lock, customer)
            order = find_order(sql, order_id, "", customer)  # with those paid while we waited
    except Unclear as unclear:
        return order_id, Ruling("escalate", str(unclear))
    balance = balance_of(sql, customer, money.currency) if has_orders(sql) else None
    return order_id, apply_limits(money, order, balance, state["limits"])


def _paid_on(sql: Sql, ticket_id: str) -> list[str | None]:
    """The order of the ticket's refund, in a list that is empty if nothing was paid."""
    rows = sql("SELECT order_id FROM desk_refunds WHERE key = ?", _KEY.format(ticket_id))
    return [order_id for (order_id,) in rows]


def _audit(sql: Sql, ticket_id: str, actor: str, action: str, reason: str) -> None:
    insert = "INSERT INTO desk_audit (ticket_id, at, actor, action, reason) VALUES (?, ?, ?, ?, ?)"
    sql(insert, ticket_id, now(), actor, action, reason)
