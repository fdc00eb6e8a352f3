"""Amounts of money in the learner's edition."""

from helpers.language import language

WON_PER_DOLLAR = 1_000  # a round rate, so that every limit stays a round number


def money(dollars: float) -> float:
    """The number itself in English, and whole won in Korean."""
    return round(dollars * WON_PER_DOLLAR) if language() == "ko" else dollars
