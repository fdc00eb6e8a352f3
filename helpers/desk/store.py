"""Orders, tickets, the ledger and the audit trail. All are kept outside the graph's state."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from decimal import Decimal
from typing import Any

from langgraph.types import Interrupt, StateSnapshot

from helpers.approvals import InvalidAnswer
from helpers.approvals.database import Database, DatabaseError, Sql, now
from helpers.approvals.records import Decision
from helpers.desk.order_ids import key_of, mention_of, mentions_in, number_of, orders_named
from helpers.desk.reasons import Unclear, Why, translated
from helpers.desk.records import AuditEntry, Balance, Money, Order, Refund, Ticket
from helpers.desk.tables import upgrades
from helpers.language import _

_ALL = 2**62  # the two databases spell "no limit" differently
_TICKET = """ticket_id, text, status, amount, currency, reason, reply, interrupt_id,
    confirmation_id, customer, order_id"""
_REFUND = "ticket_id, amount, currency, key, at, order_id"
_ANY_ORDER = "SELECT 1 FROM desk_orders LIMIT 1"
_payment: ContextVar[dict[str, Any]] = ContextVar("payment")  # how far this call got with paying


class DeskStore:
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

    def claimed(self, sql: Sql, ticket_id: str, pause: Interrupt, decision: Decision, /) -> None:
        mark = (
            "UPDATE desk_tickets SET status = 'unfinished' WHERE ticket_id = ? RETURNING customer"
        )
        owners, answer = sql(mark, ticket_id), decision.answer
        if "refund" in pause.value:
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
        with self.db.transaction() as sql:
            if customer:  # so that one customer's refunds are paid one after another
                sql(lock, customer)
            if _is_paid(sql, ticket_id):
                return None
            orders = _orders(sql, "order_id = ? AND customer = ?", order_id, customer)
            balance = _balance(sql, customer, money.currency) if sql(_ANY_ORDER) else None
            if found := objection(next(iter(orders), None), balance):
                return found
            row = (ticket_id, str(money.amount), money.currency, key, now(), order_id)
            sql(f"INSERT INTO desk_refunds ({_REFUND}) VALUES (?, ?, ?, ?, ?, ?)", *row)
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

    def settle(self, values: dict[str, Any], pauses: Sequence[Interrupt]) -> Ticket | None:
        """Record where a run has got to, from the graph's state. None if that was on record."""
        ticket_id, reason = values["ticket_id"], values["reason"]
        status = values.get("status") or (
            "confirming" if values["route"] == "confirm" else "waiting"
        )
        update = f"""UPDATE desk_tickets SET status = ?, reason = ?, amount = ?, currency = ?,
            order_id = ?, reply = ?, confirmation_id = coalesce(?, confirmation_id),
            interrupt_id = coalesce(?, interrupt_id)
            WHERE ticket_id = ? AND status <> ? RETURNING {_TICKET}"""
        found = [*map(values.get, ("amount", "currency", "order")), values.get("reply", "")]
        ids = [pauses[0].id if status == paused else None for paused in ("confirming", "waiting")]
        with self.db.transaction() as sql:
            changed = sql(update, status, reason, *found, *ids, ticket_id, status)
            if changed and status not in ("refunded", "rejected", "closed"):  # on record already
                _audit(sql, ticket_id, "desk", status, reason)
        return _ticket(changed[0]) if changed else None

    def recovered(self, ticket: Ticket) -> None:
        with self.db.transaction() as sql:
            _audit(sql, ticket.ticket_id, "desk", "recovered", ticket.status)

    def tickets(
        self, where: str, *values: str, limit: int | None = None, offset: int = 0
    ) -> list[Ticket]:
        query = f"SELECT {_TICKET} FROM desk_tickets WHERE {where} ORDER BY n LIMIT ? OFFSET ?"
        rows = self.db.run(query, *values, _ALL if limit is None else limit, offset)
        return [_ticket(row) for row in rows]

    def count(self, where: str, *values: str) -> int:
        return self.db.run(f"SELECT count(*) FROM desk_tickets WHERE {where}", *values)[0][0]

    def orders(self, where: str, *values: str | None, last: int | None = None) -> list[Order]:
        return _orders(self.db.run, where, *values, last=last)

    def find_order(self, given: str | None, text: str, customer: str | None) -> Order | None:
        """The order that `given`, or else the text, names. It must be the customer's, if there is one.

        Raises `Unclear` if it is another customer's, or if several are named.
        """
        if not (found := self.orders("order_id = ?", given) if given else []):
            mentions = [mention_of(given)] if given else mentions_in(text)
            keys = sorted({mention.key for mention in mentions})
            numbers = [key for key in keys if key.isdecimal()]
            where = f"key IN ({_marks(keys)}) OR (customer = ? AND number IN ({_marks(numbers)}))"
            found = orders_named(mentions, self.orders(where, *keys, customer, *numbers), customer)
        if found and customer not in (None, found[0].customer):
            raise Unclear(Why.OTHER_CUSTOMER())
        if len(found) > 1:
            raise Unclear(Why.SEVERAL_ORDERS())
        return next(iter(found), None)

    def has_orders(self) -> bool:
        return bool(self.db.run(_ANY_ORDER))

    def balance(self, customer: str, currency: str) -> Balance:
        return _balance(self.db.run, customer, currency)

    def refunds(self, last: int | None) -> list[Refund]:
        return [_refund(row) for row in _newest(self.db.run, _REFUND, "desk_refunds", last)]

    def audit(self, ticket_id: str | None, last: int | None) -> list[AuditEntry]:
        source = "desk_audit WHERE ticket_id = ?" if ticket_id else "desk_audit"
        values = [ticket_id] if ticket_id else []
        rows = _newest(self.db.run, "ticket_id, at, actor, action, reason", source, last, *values)
        return [
            AuditEntry(ticket, at, actor, action, _audit_reason(action, reason))
            for ticket, at, actor, action, reason in rows
        ]


def proposal(money: Money | None, order: str | None) -> str:
    return _("Refund {money} on order {order}?").format(money=money, order=order)


def _marks(values: list[str]) -> str:
    return ", ".join("?" * len(values)) or "NULL"  # PostgreSQL refuses an empty list


def _is_paid(sql: Sql, ticket_id: str) -> bool:
    return bool(sql("SELECT 1 FROM desk_refunds WHERE key = ?", f"refund:{ticket_id}"))


def _audit(sql: Sql, ticket_id: str, actor: str, action: str, reason: str) -> None:
    insert = "INSERT INTO desk_audit (ticket_id, at, actor, action, reason) VALUES (?, ?, ?, ?, ?)"
    sql(insert, ticket_id, now(), actor, action, reason)


def _newest(sql: Sql, columns: str, source: str, last: int | None, *values: Any) -> list[Any]:
    """The last rows, oldest first."""
    query = f"SELECT {columns} FROM {source} ORDER BY n DESC LIMIT ?"
    return sql(query, *values, _ALL if last is None else last)[::-1]


def _orders(sql: Sql, where: str, *values: str | None, last: int | None = None) -> list[Order]:
    chosen = f"SELECT * FROM desk_orders WHERE {where} ORDER BY n DESC LIMIT ?"
    # A refund may name an id that was unknown then, and was later given to another customer.
    query = f"""SELECT o.order_id, customer, total, o.currency, ticket_id, amount, r.currency, r.key,
        at, r.order_id FROM ({chosen}) AS o LEFT JOIN desk_refunds AS r ON r.order_id = o.order_id
        AND NOT EXISTS (SELECT 1 FROM desk_tickets AS t
            WHERE t.ticket_id = r.ticket_id AND t.customer <> o.customer)
        ORDER BY o.n, r.n"""
    refunds: dict[tuple[Any, ...], list[Refund]] = defaultdict(list)
    for row in sql(query, *values, _ALL if last is None else last):
        refunds[row[:4]] += [_refund(row[4:])] if row[4] else []
    return [Order(o[0], o[1], Decimal(o[2]), o[3], tuple(paid)) for o, paid in refunds.items()]


def _balance(sql: Sql, customer: str | None, currency: str) -> Balance:
    totals = "SELECT total FROM desk_orders WHERE customer = ? AND currency = ?"
    # The refunds of the customer's tickets, and those on their orders by a sender not signed in.
    refunds = """SELECT r.amount, o.order_id FROM desk_tickets AS t
        JOIN desk_refunds AS r ON r.ticket_id = t.ticket_id
        LEFT JOIN desk_orders AS o ON o.order_id = r.order_id AND o.customer = t.customer
        WHERE t.customer = ? AND r.currency = ?
        UNION ALL SELECT r.amount, o.order_id FROM desk_orders AS o
        JOIN desk_refunds AS r ON r.order_id = o.order_id
        JOIN desk_tickets AS t ON t.ticket_id = r.ticket_id
        WHERE o.customer = ? AND r.currency = ? AND t.customer IS NULL"""
    paid, refunded = sql(totals, customer, currency), sql(refunds, *(customer, currency) * 2)
    unlinked = [row for row in refunded if row[1] is None]
    sums = (sum((Decimal(r[0]) for r in rows), Decimal(0)) for rows in (paid, refunded, unlinked))
    return Balance(*sums)


def _refund(row: tuple[Any, ...]) -> Refund:
    return Refund(row[0], Decimal(row[1]), *row[2:])


def _ticket(row: tuple[Any, ...]) -> Ticket:
    ticket_id, text, status, amount, currency, reason, reply, *rest = row
    amount = amount and Decimal(amount)
    if status == "confirming":
        reply = proposal(Money(amount, currency), rest[-1])
    return Ticket(ticket_id, text, status, amount, currency, translated(reason), reply, *rest)


def _audit_reason(action: str, reason: str) -> str:
    if action in ("submitted", "approved", "rejected", "attached"):  # a person's own words
        return reason
    if action == "refunded":
        money, colon, reason = reason.partition(": ")
        return money + colon + translated(reason)
    return _(reason) if action == "recovered" else translated(reason)
