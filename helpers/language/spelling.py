"""Text as people type it."""

import unicodedata

_TIDY = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "–": "-", "²": "^2", "³": "^3"}
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad")
)


def normalise(text: str) -> str:
    """One spelling for case, width, spacing, quotes and invisible characters."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_TIDY)).casefold().split())
