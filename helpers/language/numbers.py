"""Numbers as people write them, in English and Korean."""

import re
from decimal import Decimal

_SMALL_UNITS = {"십": 10, "백": 100, "천": 1000}
_LARGE_UNITS = {"만": 10**4, "억": 10**8}
_DIGITS = "영일이삼사오육칠팔구"
_UP_TO_19 = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBER_WORDS = dict(zip(_UP_TO_19 + _TENS, [*range(20), *range(20, 100, 10)], strict=True))


def korean_number(text: str) -> Decimal:
    """The value of "3만 5천", "1.5만" or "삼만오천"."""
    total = group = digits = Decimal(0)
    for part in re.findall(r"\d+(?:\.\d+)?|\S", text.replace(",", "")):
        if part in _SMALL_UNITS:
            group, digits = group + (digits or 1) * _SMALL_UNITS[part], Decimal(0)
        elif part in _LARGE_UNITS:
            total += (group + digits or 1) * _LARGE_UNITS[part]
            group = digits = Decimal(0)
        else:
            digits = Decimal(_DIGITS.index(part) if part in _DIGITS else part)
    return total + group + digits
