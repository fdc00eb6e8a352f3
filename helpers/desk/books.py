"""The desk's tables: tickets, the ledger and the audit trail. All outside the graph's state."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from helpers.approvals.database import Database, Sql, now
from helpers.desk.amounts import Money

Status = Literal["replied", "refunded", "waiting", "rejected", "escalated", "unfinished"]


@dataclass(frozen=True)
class Ticket:
    ticket_id: str
    text: str
    status: Status  # "unfinished" only while a run is under way, or after a crash cut it short
    amount: Decimal | None
    currency: str | None
    reason: str
    reply: str
    interrupt_id: str | None

    @property
    def money(self) -> Money | None:
        return Money(self.amount, self.currency) if self.amount and self.currency else None

    def __repr__(self) -> str:
        money = f" {self.money}" if self.money else ""
        return f"<Ticket {self.ticket_id} {self.status}{money}: {self.reply or self.reason}>"


@dataclass(frozen=True)
class Refund:
    ticket_id: str
    amount: Decimal
    currency: str
    key: str
    at: str


@dataclass(frozen=True)
class AuditEntry:
    ticket_id: str
    at: str
    actor: str
    action: str
    reason: str


def record(sql: Sql, ticket_id: str, actor: str, action: str, reason: str) -> None:
    columns = "ticket_id, at, actor, action, reason"
    row = (ticket_id, now(), actor, action, reason)
    sql(f"INSERT INTO desk_audit ({columns}) VALUES (?, ?, ?, ?, ?)", *row)


class Books:
    def __init__(self, db: Database) -> None:
        # Amounts are text, so that neither database rounds them.
        schema = [
            f"""CREATE TABLE desk_tickets (
                n {db.serial}, ticket_id TEXT NOT NULL UNIQUE, text TEXT NOT NULL,
                status TEXT NOT NULL, amount TEXT, currency TEXT, reason TEXT NOT NULL DEFAULT '',
                reply TEXT NOT NULL DEFAULT '', interrupt_id TEXT)""",
            "CREATE INDEX desk_tickets_by_status ON desk_tickets (status, n)",
            f"""CREATE TABLE desk_refunds (
                n {db.serial}, key TEXT NOT NULL UNIQUE, ticket_id TEXT NOT NULL,
                amount TEXT NOT NULL, currency TEXT NOT NULL, at TEXT NOT NULL)""",
            f"""CREATE TABLE desk_audit (
                n {db.serial}, ticket_id TEXT NOT NULL, at TEXT NOT NULL, actor TEXT NOT NULL,
                action TEXT NOT NULL, reason TEXT NOT NULL)""",
            "CREATE INDEX desk_audit_by_ticket ON desk_audit (ticket_id)",
            *db.append_only("desk_refunds", "key"),
            *db.append_only("desk_audit"),
        ]
        self._db = db.prepare("desk", [schema])
        db.bookkeeper = self  # so an ApprovalCard on the desk's graph keeps these books too

    def accept(self, ticket_id: str, text: str) -> None:
        with self._db.transaction() as sql:
            insert = (
                "INSERT INTO desk_tickets (ticket_id, text, status) VALUES (?, ?, 'unfinished')"
            )
            sql(insert, ticket_id, text)
            record(sql, ticket_id, "customer", "submitted", text)

    def claimed(self, sql: Sql, ticket_id: str, verdict: dict[str, Any], /) -> None:
        sql("UPDATE desk_tickets SET status = 'unfinished' WHERE ticket_id = ?", ticket_id)
        action = "approved" if verdict["approved"] else "rejected"
        record(sql, ticket_id, verdict["reviewer"], action, verdict.get("note", ""))

    def resumed(self, values: dict[str, Any]) -> None:
        self.settle(values, None, recovered=False)

    def pay(self, key: str, ticket_id: str, money: Money, actor: str, reason: str) -> None:
        """Stands in for a payment provider: a key that it has seen before pays nothing."""
        with self._db.transaction() as sql:
            insert = """INSERT INTO desk_refunds (key, ticket_id, amount, currency, at)
                VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING RETURNING key"""
            if sql(insert, key, ticket_id, str(money.amount), money.currency, now()):
                record(sql, ticket_id, actor, "refunded", f"{money}: {reason}")

    def settle(self, values: dict[str, Any], interrupt_id: str | None, recovered: bool) -> Ticket:
        """Record where a run has got to, from the graph's state."""
        t = Ticket(
            ticket_id=values["ticket_id"],
            text=values["text"],
            status=values.get("status", "waiting"),
            amount=Decimal(values["amount"]) if values.get("amount") else None,
            currency=values.get("currency"),
            reason=values["reason"],
            reply=values.get("reply", "").replace("\0", ""),
            interrupt_id=interrupt_id,
        )
        with self._db.transaction() as sql:
            update = """UPDATE desk_tickets SET status = ?, amount = ?, currency = ?, reason = ?,
                reply = ?, interrupt_id = coalesce(?, interrupt_id) WHERE ticket_id = ?"""
            amount = t.amount and str(t.amount)
            sql(
                update, t.status, amount, t.currency, t.reason, t.reply, t.interrupt_id, t.ticket_id
            )
            if t.status not in ("refunded", "rejected"):  # those two are on record already
                record(sql, t.ticket_id, "desk", t.status, t.reason)
            if recovered:
                record(sql, t.ticket_id, "desk", "recovered", t.status)
        return t

    def tickets(
        self, column: str, value: str, limit: int | None = None, offset: int = 0
    ) -> list[Ticket]:
        columns = "ticket_id, text, status, amount, currency, reason, reply, interrupt_id"
        query = f"SELECT {columns} FROM desk_tickets WHERE {column} = ? ORDER BY n LIMIT ? OFFSET ?"
        rows = self._db.run(query, value, _limit(limit), offset)
        return [Ticket(*row[:3], row[3] and Decimal(row[3]), *row[4:]) for row in rows]  # type: ignore[call-arg]

    def count(self, status: Status) -> int:
        return self._db.run("SELECT count(*) FROM desk_tickets WHERE status = ?", status)[0][0]

    def refunds(self) -> list[Refund]:
        rows = self._db.run(
            "SELECT ticket_id, amount, currency, key, at FROM desk_refunds ORDER BY n"
        )
        return [Refund(ticket_id, Decimal(amount), *rest) for ticket_id, amount, *rest in rows]

    def audit(self, ticket_id: str | None, last: int | None) -> list[AuditEntry]:
        where, values = ("WHERE ticket_id = ?", [ticket_id]) if ticket_id else ("", [])
        query = (
            f"SELECT ticket_id, at, actor, action, reason FROM desk_audit {where} ORDER BY n DESC"
        )
        rows = self._db.run(f"{query} LIMIT ?", *values, _limit(last))
        return [AuditEntry(*row) for row in reversed(rows)]


def _limit(rows: int | None) -> int:
    return 2**62 if rows is None else rows  # the two databases spell "no limit" differently
