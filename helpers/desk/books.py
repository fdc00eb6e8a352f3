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
from helpers.desk.reasons import translated
from helpers.desk.records import AuditEntry, Money, Order, Refund, Ticket
from helpers.desk.references import number_of
from helpers.desk.tables import upgrades
from helpers.language import _

_ALL = 2**62  # the two databases spell "no limit" differently
_TICKET = """ticket_id, text, status, amount, currency, reason, reply, interrupt_id,
    confirmation_id, customer, order_id"""
_REFUND = "ticket_id, amount, currency, key, at, order_id"
_payment: ContextVar[dict[str, Any]] = ContextVar("payment")  # how far this call got with paying


class Books:
    def __init__(self, db: Database) -> None:
        self.db = db.prepare("desk", upgrades(db))

    def add_order(self, order: Order) -> None:
        insert = """INSERT INTO desk_orders (order_id, customer, total, currency, number)
            VALUES (?, ?, ?, ?, ?) ON CONFLICT (order_id) DO NOTHING"""
        row = (order.order_id, order.customer, str(order.total), order.currency)
        with self.db.transaction() as sql:
            sql(insert, *row, number_of(order.order_id))

    def accept(self, ticket_id: str, text: str, request: dict[str, Any]) -> bool:
        """Write a ticket down before its run starts. False if the id is taken."""
        insert = """INSERT INTO desk_tickets (ticket_id, text, status, customer, request)
            VALUES (?, ?, 'unfinished', ?, ?) ON CONFLICT (ticket_id) DO NOTHING RETURNING n"""
        with self.db.transaction() as sql:
            if added := sql(insert, ticket_id, text, request.get("customer"), json.dumps(request)):
                _record(sql, ticket_id, request.get("customer", "customer"), "submitted", text)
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
            _record(sql, ticket_id, answer["reviewer"], action, answer.get("note", ""))
        elif owners == [(answer["customer"],)]:
            action = "confirmed" if answer["agreed"] else "declined"
            _record(sql, ticket_id, answer["customer"], action, "")
        else:
            raise InvalidAnswer(_("Only the ticket's customer can confirm it."))

    def withdrawn(self, sql: Sql, ticket_id: str, decision: Decision, /) -> None:
        _record(sql, ticket_id, decision.withdrawn_by or "", "withdrawn", "")

    def settled(self, ticket_id: str, state: StateSnapshot, /) -> None:
        self.settle(state.values, state.interrupts)

    def pay(
        self,
        ticket_id: str,
        money: Money,
        order_id: str | None,
        actor: str,
        reason: str,
        objection: Callable[[Order | None], Any],
    ) -> Any:
        """Pay, or return the `objection` to paying on the order as it stands now.

        It stands in for a payment provider: a key that it has seen before pays nothing.
        """
        key, payment = f"refund:{ticket_id}", _payment.get({})
        with self.db.transaction() as sql:
            # Holds the order's row, so that its tickets pay one after another.
            sql("UPDATE desk_orders SET total = total WHERE order_id = ?", order_id)
            if _is_paid(sql, ticket_id):
                return None
            if found := objection(next(iter(_orders(sql, "order_id = ?", order_id)), None)):
                return found
            row = (ticket_id, str(money.amount), money.currency, key, now(), order_id)
            sql(f"INSERT INTO desk_refunds ({_REFUND}) VALUES (?, ?, ?, ?, ?, ?)", *row)
            _record(sql, ticket_id, actor, "refunded", f"{money}: {reason}")
            payment.update(ticket_id=ticket_id, is_made=None)
        payment["is_made"] = True
        return None

    @contextmanager
    def telling_of_money(self) -> Iterator[None]:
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
                _record(sql, ticket_id, "desk", status, reason)
        return _ticket(changed[0]) if changed else None

    def recovered(self, ticket: Ticket) -> None:
        with self.db.transaction() as sql:
            _record(sql, ticket.ticket_id, "desk", "recovered", ticket.status)

    def tickets(
        self, where: str, *values: str, limit: int | None = None, offset: int = 0
    ) -> list[Ticket]:
        query = f"SELECT {_TICKET} FROM desk_tickets WHERE {where} ORDER BY n LIMIT ? OFFSET ?"
        rows = self.db.run(query, *values, _ALL if limit is None else limit, offset)
        return [_ticket(row) for row in rows]

    def count(self, where: str, *values: str) -> int:
        return self.db.run(f"SELECT count(*) FROM desk_tickets WHERE {where}", *values)[0][0]

    def orders(self, where: str, *values: str, last: int | None = None) -> list[Order]:
        return _orders(self.db.run, where, *values, last=last)

    def numbered(self, names: Sequence[str]) -> list[Order]:
        """The orders that any of these spellings could mean."""
        numbers = sorted({number_of(name) for name in names})
        return (
            self.orders(f"number IN ({', '.join('?' * len(numbers))})", *numbers) if names else []
        )

    def refunds(self, last: int | None) -> list[Refund]:
        return [_refund(row) for row in _newest(self.db.run, _REFUND, "desk_refunds", last)]

    def audit(self, ticket_id: str | None, last: int | None) -> list[AuditEntry]:
        where = (
            ["desk_audit WHERE ticket_id = ?", last, ticket_id]
            if ticket_id
            else ["desk_audit", last]
        )
        rows = _newest(self.db.run, "ticket_id, at, actor, action, reason", *where)  # type: ignore[arg-type]
        return [AuditEntry(*row[:4], _audit_reason(*row[3:])) for row in rows]  # type: ignore[call-arg]


def proposal(money: Money | None, order: str | None) -> str:
    return _("Refund {money} on order {order}?").format(money=money, order=order)


def _is_paid(sql: Sql, ticket_id: str) -> bool:
    return bool(sql("SELECT 1 FROM desk_refunds WHERE key = ?", f"refund:{ticket_id}"))


def _record(sql: Sql, ticket_id: str, actor: str, action: str, reason: str) -> None:
    insert = "INSERT INTO desk_audit (ticket_id, at, actor, action, reason) VALUES (?, ?, ?, ?, ?)"
    sql(insert, ticket_id, now(), actor, action, reason)


def _newest(sql: Sql, columns: str, source: str, last: int | None, *values: Any) -> list[Any]:
    """The last rows, oldest first."""
    query = f"SELECT {columns} FROM {source} ORDER BY n DESC LIMIT ?"
    return sql(query, *values, _ALL if last is None else last)[::-1]


def _orders(sql: Sql, where: str, *values: str | None, last: int | None = None) -> list[Order]:
    chosen = f"SELECT * FROM desk_orders WHERE {where} ORDER BY n DESC LIMIT ?"
    query = f"""SELECT o.order_id, customer, total, o.currency, ticket_id, amount, r.currency, key,
        at, r.order_id FROM ({chosen}) AS o LEFT JOIN desk_refunds AS r ON r.order_id = o.order_id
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


def _audit_reason(action: str, reason: str) -> str:
    if action in ("submitted", "approved", "rejected"):  # a person's own words
        return reason
    if action == "refunded":
        money, colon, reason = reason.partition(": ")
        return money + colon + translated(reason)
    return _(reason) if action == "recovered" else translated(reason)
