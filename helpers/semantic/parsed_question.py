"""What the guards know about a question."""

import re
from dataclasses import dataclass, field


@dataclass(slots=True)
class ParsedQuestion:
    """A question taken apart, so that two can be compared one aspect at a time."""

    korean: bool = False
    is_choice: bool = False  # Korean only: "A or B?", which any question word may ask
    is_naming: bool = False  # Korean only: "X가 어디야?", which "X 알려 줘" also asks
    letters: str = ""  # Korean only: the question without spaces, its syllables taken apart
    facts: list[str] = field(default_factory=list)  # numbers, units, identifiers and symbols
    words: dict[str, str] = field(default_factory=dict)  # content words: stem -> as typed
    order: list[str] = field(default_factory=list)  # the stems, with the small words between them
    roles: dict[str, str] = field(default_factory=dict)  # stem -> "from", "to", "in", ...
    owners: dict[str, str] = field(default_factory=dict)  # stem -> "my" or "your"
    negated: set[str] = field(default_factory=set)
    focus: set[tuple[str, str]] = field(default_factory=set)  # "only", and what it applies to
    asks: set[str] = field(default_factory=set)  # "why", "when", ...
    moods: set[str] = field(default_factory=set)  # "can", "should", ...
    times: set[str] = field(default_factory=set)  # "past", "future", ...
    actors: set[str] = field(default_factory=set)  # "i", "you"
    capitals: set[str] = field(default_factory=set)  # words such as "US" and "myVar"


def synonyms(groups: str) -> dict[str, str]:
    """Map each word to the first of its group. Groups are set apart by semicolons."""
    return {word: group.split()[0] for group in groups.split(";") for word in group.split()}


def plain_number(token: str) -> str:
    """ "1,000.00" is "1000". Anything less regular stays as typed."""
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?|\d+\.00", token):
        return token.replace(",", "").removesuffix(".00")
    return token
