"""Who must say yes to what. Pure: the same ticket, reading and order give the same ruling."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from helpers.desk.amounts import read_amount
from helpers.desk.classify import Reading, classify_by_rules
from helpers.desk.order_ids import without_id
from helpers.desk.reasons import Unclear, Why, translated
from helpers.desk.records import Balance, Money, Order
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
        self,
        ticket: str,
        reading: Reading | None = None,
        order: Order | None = None,
        balance: Balance | None = None,
    ) -> Ruling:
        """What a ticket's words propose, given a classifier's reading (by default the offline one)."""
        reading = reading or classify_by_rules(ticket)
        if reading.kind == "question":
            return Ruling("reply", Why.QUESTION())
        if reading.kind == "other":
            return Ruling("escalate", Why.UNCLEAR())
        try:
            if order:
                left = min(order.left, (balance or order).left)
                money = read_amount(without_id(ticket, order), order.currency)
                money = money or Money(left, order.currency)
            elif not (money := read_amount(ticket)):
                return Ruling("escalate", Why.NO_AMOUNT())
        except Unclear as unclear:
            return Ruling("escalate", str(unclear))
        if reading.amount is not None and Decimal(str(reading.amount)) != money.amount:
            return Ruling("escalate", Why.CLASSIFIER_DIFFERS(), money)
        return apply_limits(money, order, balance, self.limits(money.currency))


def apply_limits(
    money: Money, order: Order | None, balance: Balance | None, limits: list[str]
) -> Ruling:
    """Who must agree to this refund, after the earlier refunds of its order and its customer."""
    low, high = (Money(Decimal(limit), money.currency) for limit in limits)
    earlier = order.refunded if order else (balance or Balance()).unlinked
    if order and order.currency != money.currency:
        why = Why.OTHER_CURRENCY()
    elif order and not order.left:
        why = Why.NOTHING_LEFT()
    elif order and money.amount > order.left:
        why = Why.TOO_LITTLE_LEFT(left=Money(order.left, money.currency))
    elif balance and (money.amount > balance.left or not balance.left):
        why = Why.CUSTOMER_HAS_TOO_LITTLE(left=Money(balance.left, money.currency))
    elif earlier + money.amount > high.amount:
        in_all = Why.LARGE_IN_ALL if order else Why.LARGE_UNLINKED
        why = (in_all if earlier else Why.LARGE)(limit=high)
    elif not order:
        return Ruling("ask", Why.NO_ORDER(), money)
    elif earlier + money.amount >= low.amount:
        return Ruling("ask", (Why.MIDDLE_IN_ALL if earlier else Why.MIDDLE)(limit=low), money)
    else:
        return Ruling("confirm", Why.SMALL(limit=low), money)
    return Ruling("escalate", why, money)
