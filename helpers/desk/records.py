"""What the desk hands out: tickets, orders, refunds and the audit trail."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from wcwidth import wcswidth

from helpers.language import N_, _

AUDIT_COLUMN_WIDTH = 12  # halfway between two tab stops

Status = Literal[
    "replied", "confirming", "waiting", "refunded", "closed", "rejected", "escalated", "unfinished"
]
# Statuses and the trail's words are keys in code and in the tables. Views pass them through `_`.
_SHOWN = (
    *(N_("replied"), N_("confirming"), N_("waiting"), N_("refunded"), N_("closed"), N_("rejected")),
    *(N_("escalated"), N_("unfinished"), N_("submitted"), N_("confirmed"), N_("declined")),
    *(N_("approved"), N_("attached"), N_("withdrawn"), N_("recovered")),
    *(N_("customer"), N_("desk")),
)


@dataclass(frozen=True)
class Money:
    amount: Decimal
    currency: str

    def __str__(self) -> str:
        return f"${self.amount:,.2f}" if self.currency == "USD" else f"₩{self.amount:,}"


def money_in(state: Mapping[str, Any]) -> Money:
    return Money(Decimal(state["amount"]), state["currency"])


@dataclass(frozen=True)
class Ticket:
    """A request and where it stands. `reply` is what the desk says to the customer."""

    ticket_id: str
    text: str
    status: Status  # "unfinished" only while a run is under way, or after a crash cut it short
    amount: Decimal | None
    currency: str | None
    reason: str
    reply: str
    interrupt_id: str | None  # the reviewer's interrupt
    confirmation_id: str | None = None  # the customer's
    customer: str | None = None
    order: str | None = None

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
    order: str | None

    @property
    def money(self) -> Money:
        return Money(self.amount, self.currency)


@dataclass(frozen=True)
class Order:
    """What a customer paid the shop, and the refunds made on it so far."""

    order_id: str
    customer: str
    total: Decimal
    currency: str = "USD"
    refunds: tuple[Refund, ...] = ()

    @property
    def refunded(self) -> Decimal:
        return sum((r.amount for r in self.refunds if r.currency == self.currency), Decimal(0))

    @property
    def left(self) -> Decimal:
        return max(self.total - self.refunded, Decimal(0))

    @property
    def summary(self) -> str:
        total, refunded = Money(self.total, self.currency), Money(self.refunded, self.currency)
        return _("{total} paid, {refunded} refunded").format(total=total, refunded=refunded)

    @property
    def history(self) -> str:
        """The summary, and each refund."""
        refunds = ", ".join(f"{refund.ticket_id} {refund.money}" for refund in self.refunds)
        return f"{self.summary} ({refunds})" if refunds else self.summary

    def __repr__(self) -> str:
        return f"<Order {self.order_id} {self.customer}: {self.summary}>"


@dataclass(frozen=True)
class Balance:
    """All that one customer paid in one currency, and all that was refunded to them."""

    paid: Decimal = Decimal(0)
    refunded: Decimal = Decimal(0)
    unlinked: Decimal = Decimal(0)  # the part of `refunded` that belongs to no order

    @property
    def left(self) -> Decimal:
        return max(self.paid - self.refunded, Decimal(0))


@dataclass(frozen=True)
class AuditEntry:
    ticket_id: str
    at: str
    actor: str
    action: str
    reason: str

    @property
    def who(self) -> str:
        return _(self.actor) if self.actor in ("customer", "desk") else self.actor

    def __str__(self) -> str:
        # A Korean letter is two columns wide in a terminal, and a little less in a browser. So
        # spaces bring each column near its end, and a tab aligns it exactly.
        cells = (self.who, _(self.action))
        padded = (cell + " " * (AUDIT_COLUMN_WIDTH - wcswidth(cell)) for cell in cells)
        return "\t".join([*padded, self.reason]).rstrip()
