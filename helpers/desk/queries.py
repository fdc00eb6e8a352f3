"""Reading a desk's tickets, orders, ledger and audit trail."""

from collections import defaultdict
from contextlib import suppress
from decimal import Decimal
from typing import Any

from helpers.approvals import NotWaiting
from helpers.approvals.storage import Database, Sql
from helpers.desk.inputs import TicketError, checked_id, checked_status
from helpers.desk.order_ids import mention_of, mentions_in, orders_named
from helpers.desk.reasons import Unclear, Why, translated
from helpers.desk.records import AuditEntry, Balance, Money, Order, Refund, Status, Ticket
from helpers.language import _

_ALL = 2**62  # the two databases spell "no limit" differently


class UnknownTicket(NotWaiting, LookupError):
    pass


class UnknownOrder(TicketError, LookupError):
    pass


class DeskQueries:
    """The methods of `Desk` that change nothing. Every list has its oldest item first."""

    _db: Database

    def ticket(self, ticket_id: str) -> Ticket:
        """One ticket as it is now."""
        for ticket in self._tickets("ticket_id = ?", checked_id(ticket_id, "ticket")):
            return ticket
        raise UnknownTicket(_("There is no ticket {id}.").format(id=ticket_id))

    def tickets(
        self, status: Status, limit: int | None = None, *, after: str | None = None
    ) -> list[Ticket]:
        """The tickets that have this status. To page, start `after` a ticket's id."""
        where = "status = ? AND n > coalesce((SELECT n FROM desk_tickets WHERE ticket_id = ?), 0)"
        return self._tickets(where, checked_status(status), after or "", limit=limit)

    def pending(self, limit: int | None = None, offset: int = 0) -> list[Ticket]:
        """The tickets that wait for a reviewer."""
        return self._tickets("status = 'waiting'", limit=limit, offset=offset)

    def unfinished(self, limit: int | None = None) -> list[Ticket]:
        """The tickets whose run is under way, or was cut short."""
        return self.tickets("unfinished", limit)

    def count(self, status: Status) -> int:
        """How many tickets have this status."""
        query = "SELECT count(*) FROM desk_tickets WHERE status = ?"
        return self._db.run(query, checked_status(status))[0][0]

    def order(self, order: str, *, customer: str | None = None) -> Order:
        """An order with its refunds. Given a `customer`, anyone else's order is unknown."""
        customer = None if customer is None else checked_id(customer, "customer")
        with suppress(Unclear):
            if found := find_order(self._db.run, checked_id(order, "order"), "", customer):
                return found
        raise UnknownOrder(_("There is no order {id}.").format(id=order))

    def order_of(self, ticket: Ticket) -> Order | None:
        """The order that a ticket would be paid on, if the desk knows it. For reviewers only."""
        text = "" if ticket.status == "refunded" else ticket.text  # the order may be newer
        with suppress(Unclear):
            return find_order(self._db.run, ticket.order, text, ticket.customer)
        return None

    def orders(self, customer: str | None = None, *, last: int | None = None) -> list[Order]:
        """A customer's orders, or everyone's."""
        if customer is None:
            return _orders(self._db.run, "1 = 1", last=last)
        return _orders(self._db.run, "customer = ?", checked_id(customer, "customer"), last=last)

    def balance(self, customer: str, currency: str = "USD") -> Balance:
        """What a customer has paid in all, and what was refunded, with an order or without."""
        return balance_of(self._db.run, checked_id(customer, "customer"), currency.strip().upper())

    def refunds(self, *, last: int | None = None) -> list[Refund]:
        """The ledger."""
        query = "SELECT ticket_id, amount, currency, key, at, order_id FROM desk_refunds"
        return [_refund(row) for row in self._newest(query, last)]

    def audit(self, ticket_id: str | None = None, *, last: int | None = None) -> list[AuditEntry]:
        """Who did what, when and why."""
        query = "SELECT ticket_id, at, actor, action, reason FROM desk_audit"
        ids = [checked_id(ticket_id, "ticket")] if ticket_id else []
        rows = self._newest(query + " WHERE ticket_id = ?" * len(ids), last, *ids)
        return [_audit_entry(*row) for row in rows]

    def _newest(self, query: str, last: int | None, *values: str) -> list[tuple[Any, ...]]:
        limit = _ALL if last is None else last
        return self._db.run(f"{query} ORDER BY n DESC LIMIT ?", *values, limit)[::-1]

    def _tickets(
        self, where: str, *values: str, limit: int | None = None, offset: int = 0
    ) -> list[Ticket]:
        query = f"""SELECT ticket_id, text, status, amount, currency, reason, reply, interrupt_id,
            confirmation_id, customer, order_id FROM desk_tickets
            WHERE {where} ORDER BY n LIMIT ? OFFSET ?"""
        rows = self._db.run(query, *values, _ALL if limit is None else limit, offset)
        return [_ticket(row) for row in rows]


def find_order(sql: Sql, given: str | None, text: str, customer: str | None) -> Order | None:
    """The order that `given`, or else the text, names.

    Raises `Unclear` if several are named, or if there is a `customer` and it is not theirs.
    """
    if not (found := _orders(sql, "order_id = ?", given) if given else []):
        mentions = [mention_of(given)] if given else mentions_in(text)
        keys = sorted({mention.key for mention in mentions})
        marks = ", ".join("?" * len(keys)) or "NULL"  # PostgreSQL refuses an empty list
        where = f"key IN ({marks}) OR (customer = ? AND number IN ({marks}))"
        found = orders_named(mentions, _orders(sql, where, *keys, customer, *keys), customer)
    if found and customer not in (None, found[0].customer):
        raise Unclear(Why.OTHER_CUSTOMER())
    if len(found) > 1:
        raise Unclear(Why.SEVERAL_ORDERS())
    return next(iter(found), None)


def has_orders(sql: Sql) -> bool:
    return bool(sql("SELECT 1 FROM desk_orders LIMIT 1"))


def balance_of(sql: Sql, customer: str | None, currency: str) -> Balance:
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


def proposal(money: Money | None, order: str | None) -> str:
    return _("Refund {money} on order {order}?").format(money=money, order=order)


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


def _refund(row: tuple[Any, ...]) -> Refund:
    return Refund(row[0], Decimal(row[1]), *row[2:])


def _ticket(row: tuple[Any, ...]) -> Ticket:
    ticket_id, text, status, amount, currency, reason, reply, *rest = row
    amount = amount and Decimal(amount)
    if status == "confirming":
        reply = proposal(Money(amount, currency), rest[-1])
    return Ticket(ticket_id, text, status, amount, currency, translated(reason), reply, *rest)


def _audit_entry(ticket_id: str, at: str, actor: str, action: str, reason: str) -> AuditEntry:
    if action == "refunded":
        money, colon, why = reason.partition(": ")
        reason = money + colon + translated(why)
    elif action == "recovered":
        reason = _(reason)
    elif action not in ("submitted", "approved", "rejected", "attached"):  # a person's own words
        reason = translated(reason)
    return AuditEntry(ticket_id, at, actor, action, reason)
