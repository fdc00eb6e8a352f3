"""Checking what callers hand to the desk."""

import re
from decimal import Decimal
from typing import get_args

from helpers.desk.records import Status
from helpers.language import N_, _
from helpers.language.spelling import normalise

LONGEST_TEXT = 5_000
LONGEST_NAME = 200
_LONGEST_QUOTED = 40  # characters of a wrong amount that its error repeats
Amount = Decimal | int | float | str
_IDS = {
    "ticket": N_("The ticket's id"),
    "order": N_("The order's id"),
    "customer": N_("The customer"),
}
_WHOLE = r"(?:\d{1,12}|[1-9]\d{0,2}(?:,\d{3}){1,3})"
_SPELLINGS = {  # never three decimals, as the dot in "1.200" may stand for thousands
    "USD": re.compile(rf"\$? ?({_WHOLE}(?:\.\d\d?)?)"),
    "KRW": re.compile(rf"₩? ?({_WHOLE})(?:\.00?)? ?원?"),
}


class TicketError(ValueError):
    """A ticket, an order or a decision was refused as given. Nothing has changed."""


def optional_text(text: str | None, what: str, limit: int = LONGEST_TEXT) -> str:
    if text is None:
        return ""
    if not isinstance(text, str):
        message = _("{what} must be a string.")
    elif len(text) > limit:
        message = _("{what} has {length:,} characters; the limit is {limit:,}.")
    elif re.search("[\0\ud800-\udfff]", text):
        message = _("{what} holds bytes that are not text.")
    else:
        return text.strip()
    raise TicketError(message.format(what=what, length=len(str(text)), limit=limit))


def checked_text(text: str, what: str, limit: int = LONGEST_TEXT) -> str:
    if not normalise(text := optional_text(text, what, limit)).strip("?.! "):
        raise TicketError(_("{what} is empty.").format(what=what))
    return text


def checked_id(name: str | int | None, kind: str) -> str:
    return checked_text("" if name is None else str(name), _(_IDS[kind]), LONGEST_NAME)


def checked_status(status: Status) -> Status:
    if status not in get_args(Status):
        message = _("There is no status {status!r}. Choose from: {choices}.")
        raise TicketError(message.format(status=status, choices=", ".join(get_args(Status))))
    return status


def checked_amount(amount: Amount, currency: str) -> Decimal:
    """A sum above zero, in whole cents or won."""
    if currency not in _SPELLINGS:
        raise TicketError(_("The currency must be USD or KRW."))
    is_number = isinstance(amount, float | Decimal)
    text = normalise(str(round(float(amount), 9) if is_number else amount))  # 0.1 + 0.2 is 0.3
    found = _SPELLINGS[currency].fullmatch(text)
    if not found or not (exact := Decimal(found[1].replace(",", ""))):
        message = _(
            "{amount!r} is not an amount in {currency}: write one above zero, like {example}."
        )
        example = "14.50" if currency == "USD" else "12000"
        raise TicketError(
            message.format(amount=text[:_LONGEST_QUOTED], currency=currency, example=example)
        )
    return round(exact, 2 if currency == "USD" else 0)
