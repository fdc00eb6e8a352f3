"""Who must say yes to what. Pure: the same ticket, reading and order give the same ruling."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from helpers.desk.amounts import UnclearAmount, read_amount
from helpers.desk.classify import Reading, classify_by_rules
from helpers.desk.reasons import Why, translated
from helpers.desk.records import Money, Order
from helpers.desk.references import without
from helpers.language import _

Route = Literal["reply", "confirm", "ask", "escalate"]
Limits = tuple[Decimal | int, Decimal | int]


@dataclass(frozen=True)
class Ruling:
    route: Route
    why: str  # in English, as it is stored
    money: Money | None = None

    @property
    def reason(self) -> str:
        return translated(self.why)


@dataclass(frozen=True)
class Policy:
    """Below the first limit the customer confirms, up to the second a reviewer decides, and above
    it the ticket is escalated. The limits apply to the sum of an order's refunds.

    >>> order = Order("A-1001", "customer-1", total=Decimal(80))
    >>> Policy().rule("Please refund $30.", order=order).route
    'confirm'
    >>> Policy(usd=(20, 100)).rule("Please refund $30.", order=order).route
    'ask'
    """

    usd: Limits = (50, 200)
    krw: Limits = (50_000, 200_000)

    def __post_init__(self) -> None:
        if not all(0 <= low <= high for low, high in (self.usd, self.krw)):
            raise ValueError(
                _("Give each currency's limits as (low, high), with 0 <= low <= high.")
            )

    def limits(self, currency: str) -> list[str]:
        return [str(limit) for limit in (self.usd if currency == "USD" else self.krw)]

    def rule(
        self, ticket: str, reading: Reading | None = None, order: Order | None = None
    ) -> Ruling:
        """What a ticket's words propose, given a classifier's reading (by default the offline one)."""
        reading = reading or classify_by_rules(ticket)
        if reading.kind == "question":
            return Ruling("reply", Why.QUESTION())
        if reading.kind == "other":
            return Ruling("escalate", Why.UNCLEAR())
        try:
            if order:
                money = read_amount(without(order, ticket), order.currency)
                money = money or Money(order.left, order.currency)
            elif not (money := read_amount(ticket)):
                return Ruling("escalate", Why.NO_AMOUNT())
        except UnclearAmount as unclear:
            return Ruling("escalate", str(unclear))
        if not reading.agrees_with(money.amount):
            return Ruling("escalate", Why.CLASSIFIER_DIFFERS(), money)
        return weigh(money, order, self.limits(money.currency))


def weigh(money: Money, order: Order | None, limits: list[str]) -> Ruling:
    """Whose yes this refund needs, after the refunds that the order has had."""
    low, high = (Money(Decimal(limit), money.currency) for limit in limits)
    earlier = order.refunded if order else 0
    if order and order.currency != money.currency:
        return Ruling("escalate", Why.OTHER_CURRENCY(), money)
    if order and not order.left:
        return Ruling("escalate", Why.NOTHING_LEFT(), money)
    if order and money.amount > order.left:
        return Ruling(
            "escalate", Why.TOO_LITTLE_LEFT(left=Money(order.left, order.currency)), money
        )
    if earlier + money.amount > high.amount:
        return Ruling("escalate", (Why.LARGE_IN_ALL if earlier else Why.LARGE)(limit=high), money)
    if not order:
        return Ruling("ask", Why.NO_ORDER(), money)
    if earlier + money.amount >= low.amount:
        return Ruling("ask", (Why.MIDDLE_IN_ALL if earlier else Why.MIDDLE)(limit=low), money)
    return Ruling("confirm", Why.SMALL(limit=low), money)
