"""Messages in the learner's language, which `COURSE_LANGUAGE` selects."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from helpers.shipped import TRANSLATIONS

TRANSLATED = ("ko",)
LANGUAGES = ("en", *TRANSLATED)
_catalogues: ContextVar[tuple[str, ...]] = ContextVar("catalogues", default=("helpers",))


def language() -> str:
    chosen = os.environ.get("COURSE_LANGUAGE", "").strip().lower()
    return chosen if chosen in TRANSLATED else "en"


@cache
def translations(code: str, catalogue: str) -> dict[str, str]:
    """One catalogue, from each English text to its finished translation."""
    path = TRANSLATIONS / code / f"{catalogue}.po"
    if not path.exists():
        return {}
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        return {str(m.id): str(m.string) for m in read_po(file) if m.string and not m.fuzzy}


@contextmanager
def using(catalogue: str) -> Iterator[None]:
    """Look messages up in a lesson's catalogue first."""
    token = _catalogues.set((catalogue, "helpers"))
    try:
        yield
    finally:
        _catalogues.reset(token)


def _(message: str) -> str:
    """`message` in the learner's language."""
    found = (translations(language(), name).get(message) for name in _catalogues.get())
    return next(filter(None, found), message)


def N_(message: str) -> str:
    """Mark a constant for the catalogue. Pass it through `_` when it is shown."""
    return message
