"""Read an English question."""

import re
from functools import lru_cache

from snowballstemmer import stemmer

from helpers.language.numbers import NUMBER_WORDS
from helpers.semantic.english_words import (
    DIRECTIONS,
    LIGHT,
    NARROWING,
    NEGATIONS,
    PHRASES,
    QUESTION_WORDS,
    SYNONYMS,
    UNITS,
    WEAK,
)
from helpers.semantic.gist import Gist, plain_number

_PHRASES = [(re.compile(rf"\b(?:{old})\b"), new) for old, new in PHRASES]
_TOKEN = re.compile(r"[\w.+-]+@[\w.-]*\w|-?\.?\w*\d(?:[\w.,:/-]*\w|)|\w+(?:\.\w+)*|[^\s\"'()-]")
_YES_OR_NO = {"can", "could", "do", "does", "did", "is", "are", "am", "was", "will", "has", "have"}
_PAST = {"did", "was", "were", "been", "already"}
_FUTURE = {"can", "will", "should", "shall", "want"}


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return stemmer("english").stemWord(word)  # a stemmer is not safe to share between threads


_SYNONYMS = {_stem(word): _stem(first) for word, first in SYNONYMS.items()}
_NARROWING = {_SYNONYMS.get(_stem(word), _stem(word)) for word in NARROWING}


def read_english(text: str) -> Gist:
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    text = re.sub(r"([$€£¥₩]) ?(\d(?:[\d,.]*\d)?\w*)", r"\2 \1", text)
    tokens = _TOKEN.findall(re.sub(r"(?<!\w)#(?=\w)", "", text))  # order #12 is order 12
    reading = Gist()
    role = previous = ""
    negate = False
    for before, token in zip([".", *tokens], tokens, strict=False):
        token, stem = str(NUMBER_WORDS.get(token, token)), ""
        if token in ".,?!;:" or token == "but":
            if negate:
                reading.negated.add("")
            role, negate = "", False
        elif token in NEGATIONS:
            negate = True
        elif token in QUESTION_WORDS:
            reading.asks.add(QUESTION_WORDS[token])
        elif token in DIRECTIONS:
            role = DIRECTIONS[token]
        elif token in UNITS or not token.isalpha() or (len(token) == 1 and token not in "ai"):
            reading.facts.append(UNITS.get(token) or plain_number(token))
            reading.roles[reading.facts[-1]], role = role, ""
        elif token not in LIGHT:
            stem = _SYNONYMS.get(_stem(token), _stem(token))
            reading.words.setdefault(stem, token)
            reading.roles[stem], role = role or reading.roles.get(stem, ""), ""
            if before in ("my", "your"):
                reading.owners[stem] = before
            if stem in WEAK:
                reading.weak.add(stem)
            if negate and stem not in WEAK:
                reading.negated.add(stem)
                negate = False
            if previous:
                reading.narrowing.add(previous)
            if stem in _NARROWING or before[0].isdigit() or before in ("and", "or"):
                reading.narrowing.add(stem)
        if token in _YES_OR_NO and before in ".?!":
            reading.asks.add("whether")
        if token in _PAST or (stem and before == "i" and token.endswith("ed")):
            reading.times.add("past")
        elif token in _FUTURE:
            reading.times.add("future")
        if token in ("and", "or") and previous:
            reading.roles[previous] = token
            reading.narrowing.add(previous)
        reading.order.append(stem or ("i" if token == "me" else token))
        previous = stem
    if negate:
        reading.negated.add("")
    return reading
