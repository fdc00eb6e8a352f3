"""Which order a ticket names. Its words are looked up among the orders, whatever an id's shape."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from helpers.desk.amounts import MONEY, ORDER_LABEL, tidied
from helpers.desk.records import Order
from helpers.language.spelling import normalise

MOST_WORDS_IN_ID = 4  # as in "ORD 2024 KR 001"
FEWEST_BARE_DIGITS = 3  # a shorter number, without "order" before it, is usually a quantity
# "a-1001" and "ord.2024.001" are one word each, so that a part of one never finds another order.
_WORD = re.compile(r"[a-z\d]+(?:(?:[-_]|[.,:/](?=\d))[a-z\d]+)*|[^\W\d_a-z]+")


class Mention(NamedTuple):
    """One word, or a few in a row, that could be an order's id."""

    text: str
    key: str
    is_labelled: bool  # it comes after "order" or "#"
    start: int = 0

    @property
    def is_bare_number(self) -> bool:
        return self.key.isdecimal() and not self.is_labelled

    @property
    def is_clearly_an_id(self) -> bool:
        is_code = not (self.key.isalpha() or self.key.isdecimal() or " " in self.text)
        return self.is_labelled or is_code

    def fits(self, order: Order) -> bool:
        """Whether this is the order's id, or the number that its id ends with."""
        key = key_of(order.order_id)
        if not self.key.isdecimal():
            return self.key == key
        if not self.text.isdecimal():  # "10.01" is not order 1001
            return normalise(order.order_id).endswith(self.text)
        is_long_enough = self.is_labelled or len(self.key) >= FEWEST_BARE_DIGITS
        return is_long_enough and self.key == number_of(key) and key.endswith(self.key)


def key_of(order_id: str) -> str:
    """What "A-1001", "a1001" and "A 1001" have in common."""
    return re.sub(r"[\W_]", "", normalise(order_id))


def number_of(order_id: str) -> str:
    """The digits of an id, which a customer may give without its letters."""
    return re.sub(r"\D", "", key_of(order_id))


def mention_of(order_id: str) -> Mention:
    """An id that a program or a reviewer gave on its own."""
    return Mention(normalise(order_id).lstrip("# "), key_of(order_id), is_labelled=True)


def mentions_in(ticket: str) -> list[Mention]:
    """Every candidate in the text. Positions refer to `tidied(ticket)`."""
    # No id has a comma, so commas keep the amounts out without moving any position.
    text = MONEY.sub(lambda money: "," * len(money[0]), tidied(ticket))
    after_label = {label.end() for label in ORDER_LABEL.finditer(text)}
    words, found = list(_WORD.finditer(text)), []
    for n, first in enumerate(words):
        # An id can also start inside a word, as in "order1001".
        for start in {first.start(), *after_label.intersection(range(*first.span()))}:
            for last in words[n : n + MOST_WORDS_IN_ID]:
                if "," not in (typed := text[start : last.end()]):
                    found.append(Mention(typed, key_of(typed), start in after_label, start))
    return found


def orders_named(mentions: list[Mention], orders: list[Order], customer: str | None) -> list[Order]:
    """Those of `orders` that are named in the most certain way."""
    by_key, found = defaultdict(list), defaultdict(list)
    for mention in mentions:
        by_key[mention.key].append(mention)
    for order in orders:
        key = key_of(order.order_id)
        for mention in by_key[key] + by_key[number_of(key)]:
            if not mention.fits(order):
                continue
            if order.customer == customer:
                kind = "own id" if mention.key == key else "own number"
                found["own bare number" if mention.is_bare_number else kind].append(order)
            elif mention.key == key and mention.is_clearly_an_id:
                found["another's id"].append(order)
    best = found["own id"] or found["own number"] or found["another's id"]
    return list(dict.fromkeys(best or found["own bare number"]))


def without_id(ticket: str, order: Order) -> str:
    """The ticket with "@" for the order's id, so that its digits are not read as an amount."""
    text = tidied(ticket)
    # In "refund 140", about order A-140, the number may be both.
    largest_amount = order.total if order.currency == "USD" and not MONEY.search(text) else 0
    characters, keys = list(text), (key_of(order.order_id), number_of(order.order_id))
    for mention in mentions_in(ticket):
        is_id = mention.key in keys and mention.fits(order)
        if is_id and not (mention.is_bare_number and Decimal(mention.key) <= largest_amount):
            characters[mention.start : mention.start + len(mention.text)] = "@" * len(mention.text)
    return re.sub("@+", "@", "".join(characters))
