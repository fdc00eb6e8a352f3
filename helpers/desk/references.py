"""Which order a ticket's words point to. "#1001", "a1001" and "A-1001" may all be one order."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from helpers.desk.amounts import MONEY, tidied
from helpers.desk.records import Order
from helpers.language.spelling import normalise

_TOKEN = re.compile(
    r"(?P<mark>(?:\border|주문 ?(?:번호)?)(?: ?(?:number|no|id)\b|[은는이]|\bis\b|[ .:#])*+|# ?)?"
    r"(?P<id>[a-z0-9]++(?:[-_/][a-z0-9]++)*+)(?![.,]\d\d\b)"
)


class Reference(NamedTuple):
    text: str
    is_marked: bool  # by "order" or "#"; a bare number may be anything


def key_of(order_id: str) -> str:
    return re.sub(r"[\W_]", "", normalise(order_id))


def number_of(order_id: str) -> str:
    """What every spelling of an id shares. The orders are indexed by it."""
    return re.sub(r"\D", "", key_of(order_id)) or key_of(order_id)


def references(ticket: str) -> list[Reference]:
    found = _TOKEN.finditer(MONEY.sub(" § ", tidied(ticket)))
    return [
        Reference(token["id"], bool(token["mark"]))
        for token in found
        if re.search(r"\d" if token["mark"] else r"\d{3}|[a-z]\W?\d", token["id"])
    ]


def matching(named: list[Reference], orders: Iterable[Order], customer: str | None) -> list[Order]:
    """The orders that are meant. A loose spelling finds only the customer's own."""
    sure = {key_of(r.text) for r in named if r.is_marked or not r.text.isdigit()}
    bare = {r.text for r in named if r.text.isdigit()} - sure
    orders = list(orders)
    own = [order for order in orders if order.customer == customer]
    return (
        [order for order in own if key_of(order.order_id) in sure]
        or [order for order in own if number_of(order.order_id) in sure]
        or [order for order in orders if key_of(order.order_id) in sure]
        or [order for order in own if number_of(order.order_id) in bare]
    )


def without(order: Order, ticket: str) -> str:
    """The ticket with the order's id taken out, so that its digits are not read as an amount."""
    spelling = r"\W?".join(map(re.escape, number_of(order.order_id)))
    whole = rf"(?<![\d$₩])(?<![$₩] )(?<!\d[.,]){spelling}(?![.,]?\d| ?(?:[원만천달]|dollars?|bucks|usd))"
    return re.sub(whole, "#", ticket)
