"""Messages in the learner's language, which `COURSE_LANGUAGE` selects."""

import os
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).parent
TRANSLATED = ("ko",)
LANGUAGES = ("en", *TRANSLATED)


def language() -> str:
    chosen = os.environ.get("COURSE_LANGUAGE", "").strip().lower()
    return chosen if chosen in TRANSLATED else "en"


@cache
def _translations(code: str) -> dict[str, str]:
    if code == "en":
        return {}
    from babel.messages.pofile import read_po

    with (CATALOGUES / code / "messages.po").open("rb") as file:
        return {str(m.id): str(m.string) for m in read_po(file) if m.string and not m.fuzzy}


def _(message: str) -> str:
    """`message` in the learner's language."""
    return _translations(language()).get(message, message)


def N_(message: str) -> str:
    """Mark a constant for the catalogue. Pass it through `_` when it is shown."""
    return message
