"""Who may pay what. Pure: the same ticket and reading always give the same ruling."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from helpers.desk.amounts import Money, UnclearAmount, read_amount
from helpers.desk.classify import Reading, reading_of
from helpers.desk.wording import Wording
from helpers.language import _

Route = Literal["reply", "pay", "ask", "escalate"]
Limits = tuple[Decimal | int, Decimal | int]


@dataclass(frozen=True)
class Ruling:
    route: Route
    reason: str
    money: Money | None = None


@dataclass(frozen=True)
class Policy:
    """Below the first limit, pay at once. Up to the second, ask a person. Above it, escalate.

    >>> Policy(usd=(20, 100)).rule("Please refund $30.").route
    'ask'
    """

    usd: Limits = (50, 200)
    krw: Limits = (50_000, 200_000)

    def __post_init__(self) -> None:
        if not all(0 <= low <= high for low, high in (self.usd, self.krw)):
            raise ValueError(
                _("Give each currency's limits as (low, high), with 0 <= low <= high.")
            )

    def rule(self, ticket: str, reading: Reading | None = None) -> Ruling:
        """What to do with a ticket, given a classifier's reading (by default the offline one)."""
        wording = Wording(ticket)
        reading = reading or reading_of(wording)
        if reading.kind == "question" and not wording.asks_for_refund():
            return Ruling("reply", _("it is a question"))
        try:
            money = read_amount(ticket)
        except UnclearAmount as unclear:
            money, why_not = None, str(unclear)
        if reading.kind != "refund":
            reason = _("it is neither a clear question nor a clear refund request")
            return Ruling("escalate", reason, money)
        if wording.sounds_withdrawn():
            return Ruling("escalate", _("the request is negated, past or conditional"), money)
        if money is None:
            return Ruling("escalate", why_not)
        if not reading.agrees_with(money.amount):
            return Ruling("escalate", _("the classifier's amount is not the ticket's"), money)
        if not wording.amount_is_the_refund():
            return Ruling("escalate", _("the amount may not be the one to refund"), money)
        low, high = (
            Money(Decimal(str(limit)), money.currency)
            for limit in (self.usd if money.currency == "USD" else self.krw)
        )
        if money.amount > high.amount:
            return Ruling("escalate", _("it is over {limit}").format(limit=high), money)
        if wording.has_more_to_it():
            # From the first limit a reviewer reads the ticket anyway, and is shown this reason.
            route: Route = "ask" if money.amount >= low.amount else "escalate"
            return Ruling(route, _("it may have been asked before, or taken back"), money)
        if money.amount >= low.amount:
            return Ruling("ask", _("it is {limit} or more").format(limit=low), money)
        if not wording.asks_for_refund():  # a model's word alone moves no money
            return Ruling("ask", _("only the model reads it as a refund request"), money)
        return Ruling("pay", _("it is under {limit}").format(limit=low), money)
