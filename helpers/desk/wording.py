"""What a ticket's words ask for.

There are endless ways to mention a refund without asking for one, so no list of them is trusted.
A ticket is paid only if it has a known form of request, and mentions a refund nowhere else.
"""

import re

from helpers.desk import english, korean
from helpers.desk.amounts import with_amounts_marked


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_REFUND = _any_of(english.REFUND, korean.REFUND)
# These two are large, so `re` compiles each on first use: a reviewer's command needs neither.
_REQUEST = f"{english.REQUEST}|{korean.REQUEST}"
_ANY_REQUEST = f"{_REQUEST}|{english.TERSE_REQUEST}|{korean.TERSE_REQUEST}"
_EMBEDS = _any_of(english.EMBEDS, korean.EMBEDS)
_REPORTS = _any_of(english.REPORTS, r" [\"'](?=\w|$)")
_OPENS_A_QUESTION = _any_of(english.OPENS_A_QUESTION, korean.OPENS_A_QUESTION)
_QUESTION = _any_of(r"\?", _OPENS_A_QUESTION.pattern, english.QUESTION, korean.QUESTION)
_WITHDRAWN = _any_of(
    *(english.NEGATED, english.PAST, english.CONDITIONAL),
    *(korean.NEGATED, korean.PAST, korean.CONDITIONAL),
)
_SECOND_THOUGHT = _any_of(english.SECOND_THOUGHT, korean.SECOND_THOUGHT)
_FOLLOW_UP = _any_of(english.FOLLOW_UP, korean.FOLLOW_UP)
_HARMLESS_MENTION = _any_of(english.HARMLESS_MENTION, korean.HARMLESS_MENTION)
_NAMED_AS_REFUND = _any_of(english.NAMED_AS_REFUND, korean.NAMED_AS_REFUND)
_NAMED_AS_PRICE = _any_of(english.NAMED_AS_PRICE, korean.NAMED_AS_PRICE)
_SIDE_ITEM = _any_of(english.SIDE_ITEM, korean.SIDE_ITEM)
_LONGEST_LEAD_IN = 200


class Wording:
    def __init__(self, ticket: str) -> None:
        self._text = text = with_amounts_marked(ticket)
        self._has_question = bool(_QUESTION.search(text))
        # Beside a question, a terse "$20 refund" is only its topic.
        form = _REQUEST if self._has_question else _ANY_REQUEST
        self._requests = [found for found in re.finditer(form, text) if _stands_alone(found)]

    def asks_for_refund(self) -> bool:
        return bool(self._requests)

    def is_only_a_question(self) -> bool:
        """A question that can be answered and closed. "Any chance of a $20 refund?" cannot."""
        is_enquiry = _OPENS_A_QUESTION.search(self._text)
        return self._has_question and bool(is_enquiry or not _NAMED_AS_REFUND.search(self._text))

    def sounds_withdrawn(self) -> bool:
        """Whether the refund is negated, past or conditional."""
        return bool(_WITHDRAWN.search(self._text))

    def has_more_to_it(self) -> bool:
        """Whether the rest of the ticket hints at an earlier refund or a second thought."""
        if not self._requests:
            return False
        starts, ends = zip(*(request.span() for request in self._requests), strict=True)
        around = [self._text[a:b] for a, b in zip((0, *ends), (*starts, None), strict=True)]
        return bool(
            _FOLLOW_UP.search(self._text)
            or any(_REFUND.search(_HARMLESS_MENTION.sub("", part)) for part in around)
            or any(_SECOND_THOUGHT.search(part) for part in around[1:])
        )

    def amount_is_the_refund(self) -> bool:
        """False for "Refund my sofa, I used a $10 coupon": its amount is about something else."""
        is_the_price = _NAMED_AS_PRICE.search(self._text) and not _SIDE_ITEM.search(self._text)
        return bool(_NAMED_AS_REFUND.search(self._text) or is_the_price)


def _stands_alone(request: re.Match[str]) -> bool:
    """False for the request inside "How can I get a refund" or "She wrote: refund me"."""
    before = request.string[max(0, request.start() - _LONGEST_LEAD_IN) : request.start()]
    lead_in = re.split(r"[.!?,;] | so ", before)[-1]
    opens_own_clause = request[0].startswith("please")  # "it broke when I used it please refund"
    return not _REPORTS.search(lead_in) and (opens_own_clause or not _EMBEDS.search(lead_in))
