"""Why a ticket went where it did. A reason is stored in English, and translated when it is read."""

import re
from enum import StrEnum

from helpers.language import N_, _


class Why(StrEnum):
    QUESTION = N_("it is a question")
    UNANSWERED = N_("no help page answers the question")
    UNCLEAR = N_("it is neither a clear question nor a clear refund request")
    CLASSIFIER_FAILED = N_("the classifier failed: {cause}")
    CLASSIFIER_DIFFERS = N_("the classifier's amount is not the ticket's")
    FOREIGN = N_("the ticket names a currency other than dollars or won")
    NO_AMOUNT = N_("the ticket states no amount that can be read")
    SEVERAL_AMOUNTS = N_("the ticket states several amounts")
    AMBIGUOUS = N_("the amount can be read in more than one way")
    NO_ORDER = N_("it names no known order")
    SEVERAL_ORDERS = N_("it names several orders")
    NO_CUSTOMER = N_("its sender was not signed in as the order's customer")
    OTHER_CUSTOMER = N_("the order is not this customer's")
    OTHER_CURRENCY = N_("the order was paid in another currency")
    NOTHING_LEFT = N_("the order has been refunded in full")
    TOO_LITTLE_LEFT = N_("only {left} of the order is left to refund")
    CUSTOMER_HAS_TOO_LITTLE = N_("only {left} of all that the customer paid is left to refund")
    NOT_COVERED = N_("its sender was not signed in, and no order covers the refund")
    SMALL = N_("it is under {limit}")
    MIDDLE = N_("it is {limit} or more")
    LARGE = N_("it is over {limit}")
    MIDDLE_IN_ALL = N_("the order's refunds would come to {limit} or more")
    LARGE_IN_ALL = N_("the order's refunds would come to over {limit}")
    LARGE_UNLINKED = N_("the customer's refunds without an order would come to over {limit}")
    DECLINED = N_("the customer said no")
    APPROVED = N_("approved by {name}")
    REJECTED = N_("rejected by {name}")

    def __call__(self, **values: object) -> str:
        return self.value.format(**values)


class Unclear(ValueError):
    """The desk cannot tell which amount or order is meant. The message is the reason."""


_PATTERNS = {why.value: re.compile(re.sub(r"{(\w+)}", r"(?P<\1>.*)", why), re.S) for why in Why}


def translated(reason: str) -> str:
    for template, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(reason):
            return _(template).format(**found.groupdict())
    return reason
