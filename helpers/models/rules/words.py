"""From a text to its meanings, so that "reimburse", "refunds" and "환불해 주세요" meet."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from langchain_core.messages import BaseMessage

from helpers.models.faq import PAGES, faq_for, is_korean

LABEL = "[offline stand-in]"
WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
READING, CHANGING = set(WORDS["reading"].split()), set(WORDS["changing"].split())
VERBS = READING | CHANGING
_PARTICLE = re.compile(f"({'|'.join(WORDS['particles'].split())})$")
_QUESTION = re.compile(
    r"\?|^\W*(what|when|where|which|who|why|how|is|are|do|does|did|can|could)\b|"
    r"(나요|까요|가요|니까)\W*$|알려|궁금|뭐|언제|얼마|어디|어떻",
    re.IGNORECASE,
)
_AUXILIARY = re.compile(
    "있|없|싶|주세|주시|주실|줄래|해[요줘주]|[하되][나고는려면죠]|[합됩]니|할[까게래]|알려"
)


def stem(word: str) -> str:
    if is_korean(word):
        return split_particle(word)[0]
    word = re.sub(r"(?<=..)ies$", "y", word.lower())
    word = re.sub(r"(?<=...)(ing|ed|es|e|(?<!s)s)$", "", word)
    word = re.sub(r"(?<=.....)(ion|ment|ly)$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word)


def split_particle(word: str) -> tuple[str, str]:
    """A Korean noun and its ending. A word of two syllables is split only if it is then known."""
    particle = _PARTICLE.search(word, 1)
    noun = word[: particle.start()] if particle else word
    is_whole = len(noun) < 2 and noun not in _KNOWN and word[1:] not in "은는을를"
    return (word, "") if is_whole or word in _KNOWN else (noun, word[len(noun) :])


_KNOWN = {*WORDS["filler"].split(), *" ".join(WORDS["meanings"].values()).split()}
_FILLER = set(WORDS["filler"].split())
_MEANINGS: dict[str, set[str]] = {}
for _meaning, _words in WORDS["meanings"].items():
    for _word in _words.split():
        _MEANINGS.setdefault(_word if "_" in _word else stem(_word), set()).add(_meaning)


def is_filler(word: str) -> bool:
    if is_korean(word) and stem(word) not in _MEANINGS:
        return stem(word) in _FILLER or word[:2] in _FILLER or bool(_AUXILIARY.match(word))
    return word.lower() in _FILLER


@lru_cache(4096)
def meanings(word: str) -> frozenset[str]:
    """What one word may mean. Its stem is one of its meanings."""
    root = stem(word)
    found = {root, *_MEANINGS.get(root, ())} - {""}
    if is_korean(word) and root not in _KNOWN:  # a compound, or a verb with its ending
        parts = (root[start : start + size] for start in range(len(root)) for size in (2, 3, 4))
        found = {word[:2], root}.union(*(_MEANINGS.get(p, ()) for p in parts if len(p) > 1))
    return frozenset(found)


@lru_cache(1024)
def ideas(text: str) -> tuple[frozenset[str], ...]:
    """The meanings of each word that matters. It reads snake_case and CamelCase too."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[가-힣]+|\d+", text.replace(LABEL, ""))
    pairs = (_MEANINGS.get(f"{first}_{second}".lower()) for first, second in pairwise(words))
    kept = (word for word in words if not is_filler(word) and not re.fullmatch("[A-Za-z]", word))
    told = [frozenset({"get"})] * ("알려" in text)
    return (*map(meanings, kept), *map(frozenset, filter(None, pairs)), *told)


def terms(text: str) -> frozenset[str]:
    return frozenset().union(*ideas(text))


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+|\n", text.replace(LABEL, ""))
    return [part.strip() for part in parts if part.strip()]


def last_asked(messages: list[BaseMessage]) -> int:
    """The place of the user's last message, or else of the last message."""
    places = reversed(range(len(messages)))
    return next((place for place in places if messages[place].type == "human"), len(messages) - 1)


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def say(phrase: str, heard: str, detail: str = "") -> str:
    """A stock phrase, in the language of what was `heard`."""
    return WORDS["phrases"][phrase][is_korean(heard)].format(detail).strip()


def coverage(question: str, passage: str) -> float:
    """The share of the question's words that the passage has, in some form."""
    wanted, had = [idea for idea in ideas(question) if "get" not in idea], terms(passage)
    return sum(bool(idea & had) for idea in wanted) / max(len(wanted), 1)


def page_for(question: str) -> str | None:
    """The text of the help page that answers it."""
    asked = terms(question)
    fits = [
        (len(cue.split()), text)
        for title, text in zip(PAGES, faq_for(question).values(), strict=False)
        for cue in WORDS["pages"][title]
        if all(word in asked or stem(word) in asked for word in cue.split())
    ]
    return max(fits, key=lambda fit: fit[0])[1] if fits else None


def best_passage(question: str, passages: Iterable[str]) -> str | None:
    """The passage that covers most of the question, if it covers at least half."""
    page, pages = page_for(question), faq_for(question).values()

    def fit(passage: str) -> float:
        if page and any(text in passage for text in pages):  # it knows what these pages are for
            return float(page in passage)
        return coverage(question, passage)

    best = max(passages, key=fit, default=None)
    return best if best and fit(best) >= 0.5 else None
