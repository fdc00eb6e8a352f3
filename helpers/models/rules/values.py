"""Finding the things in a text that could be arguments: ids, amounts, dates, names, phrases."""

import re
from dataclasses import dataclass, replace
from typing import Any

from helpers.models.faq import is_korean
from helpers.models.rules.words import VERBS, WORDS, is_filler, meanings, split_particle

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust)?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_SPELT = "|".join(word for word in WORDS["numbers"] if word.isascii())
_COUNTED = "|".join(word for word in WORDS["numbers"] if not word.isascii())
_DAYS = "하루|이틀|사흘|나흘|닷새|열흘"  # a count and its unit in one word
_KINDS = {  # the first that matches wins
    "quote": r"""["“‘`][^"”’`]+["”’`]|(?<!\w)'[^']+'(?![a-z])""",
    "email": r"[a-z0-9][a-z0-9._+-]{0,63}@[a-z0-9-]+(?:\.[a-z0-9-]+)+",
    "path": r"https?://[!-~]*[a-z0-9/]|[a-z0-9_/~-]{1,99}\.[a-z]{2,4}(?![a-z])",
    "date": rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?/\d\d?/\d{{4}}|"
    rf"(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})\b(?:,? \d{{4}})?|"
    r"(?:next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|"
    r"(?:\d{4}년 )?\d\d?월 ?\d\d?일|오늘|내일|모레|[월화수목금토일]요일",
    "time": r"\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d|noon|(?:오[전후] ?)?\d\d?시(?!간)(?: \d\d?분)?",
    "id": r"(?:[a-z]{1,12}[-_]?\d|\d{1,12}(?:-|[a-z]{1,4})\d)"
    r"[a-z0-9]*(?:[-_][a-z0-9]+)*|[a-z]+(?:-[a-z]+)+-\d+",
    "number": r"[$€£₩#]?(?:(?<![\w)])-)?\d{1,15}(?:,\d{3})*(?:\.\d+)?[만천]?%?|"
    rf"(?:{_SPELT})\b|(?:{_COUNTED})(?= ?[개명박장권잔번시])|{_DAYS}",
    "word": r"[가-힣]+|[^\W\d_가-힣]+(?:[-_'’][a-z]+)*",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in _KINDS.items()), re.IGNORECASE)
_KOREAN_VERB = re.compile(
    r"(니다|세요|[어아해나까게래네데죠]요|[줘죠]|[하되있없가오][는고면]|[았었했]\w*|해|할)$"
)
_BEFORE_VERB = re.compile(r"(^ ?|[.,!?] |\b(to|please|you|and|then|I) )$", re.IGNORECASE)
_AFTER_VERB = re.compile(r" (me|us|an?|the|my|some)\b")
_LONGEST = 2000  # characters
_SIGNS = {"$": "dollar", "€": "euro", "£": "sterling", "₩": "won", "%": "percent", "#": "id"}


@dataclass(frozen=True, eq=False)
class Value:
    """`kind` is a key of `_KINDS`, "name" for capitalised words, "verb" or "filler"."""

    kind: str
    text: str
    start: int
    end: int
    before: frozenset[str] = frozenset()  # what the words before it mean
    after: frozenset[str] = frozenset()  # what its sign, its ending or the next word means

    @property
    def number(self) -> Any:
        digits = re.sub(r"[^\d.-]", "", self.text)
        size = float(digits) if digits else WORDS["numbers"][self.text.lower()]
        size *= {"만": 10_000, "천": 1000}.get(self.text[-1], 1)
        return int(size) if size == int(size) else size


def _kind_of_word(match: re.Match[str], known: frozenset[str]) -> str:
    word, lead = match[0], match.string[max(match.start() - 9, 0) : match.start()]
    rest = match.string[match.end() : match.end() + 9]
    is_first = re.fullmatch(r"|[.!?] ", lead[-2:])
    is_capital = word[0].isupper() and (word.isupper() or not is_first)
    if is_korean(word) and re.search(r"""[A-Za-z\d'"”’만천]$""", lead):
        return "filler"  # the ending of the value before it
    if is_capital and word[1:].islower() and re.match(" [A-Z][a-z]", rest):
        return "name"  # the "New" of "New York"
    if re.search("[다라자]고$", word):
        return "verb"  # reported speech
    if is_filler(re.split("['’]", word)[0]) or _KOREAN_VERB.search(word):
        return "filler"
    if meanings(word) & known:
        return "name" if is_capital and not word.isupper() else "filler"
    if is_capital or re.search("(에게|한테|께|님|씨)$", word):
        return "name"
    is_verb = meanings(word) & VERBS and (is_korean(word) or _BEFORE_VERB.search(lead))
    return "verb" if is_verb or (is_first and _AFTER_VERB.match(rest)) else "word"


def _token(match: re.Match[str], known: frozenset[str]) -> Value:
    kind, text, (start, end) = str(match.lastgroup), match[0], match.span()
    after = frozenset().union(*(meanings(word) for sign, word in _SIGNS.items() if sign in text))
    if kind == "word":
        kind = _kind_of_word(match, known)
        if is_korean(text) and kind != "filler":
            text, particle = split_particle(text)
            after, end = meanings(particle), start + len(text)
        elif not match.string.endswith("at ", 0, start):  # "at Luigi's" is a name
            text = re.sub("['’]s$", "", text)
    return Value(kind, text[1:-1] if kind == "quote" else text, start, end, after=after)


def readable(text: str) -> str:
    """As much of a message as is searched for values, in whole words."""
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition(" ")[0]


def values(text: str, known: frozenset[str] = frozenset()) -> list[Value]:
    """Each value, with its neighbours' meanings. Words that mean something `known` are not values."""
    tokens: list[Value] = []
    for token in (_token(match, known) for match in _TOKEN.finditer(readable(text))):
        last = tokens[-1] if tokens else token
        is_phrase = token.kind == last.kind and token.kind in ("word", "name")
        if is_phrase and text[last.end : token.start] == " ":
            tokens[-1] = replace(token, text=text[last.start : token.end], start=last.start)
        else:
            tokens.append(token)
    found = []
    for place, token in enumerate(tokens):
        earlier = [t.text.split(" ")[-1] for t in tokens[max(place - 3, 0) : place]]
        earlier = [word for word in earlier if word.lower() not in ("is", "was", "the", "my", "of")]
        before = frozenset().union(*map(meanings, earlier[-1:]))
        if "identifier" in before:  # "order number 7"
            before = before.union(*map(meanings, earlier[-2:]))
        following = re.match(r"[ -]?([A-Za-z]+|[가-힣]+)", text[token.end :])
        word = following[1] if following else ""
        after = (
            token.after
            | meanings(word)
            | meanings(word[:1] * (token.kind == "number" and is_korean(word)))
        )
        if word.lower() in ("to", "from", "into"):  # these belong to the next value
            after = token.after
        if is_korean(text):  # and there they belong to the one before
            before -= {"to", "from"}
        found.append(replace(token, before=before, after=after))
    return found
