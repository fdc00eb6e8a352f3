"""From a text to its words, so that "reimburse", "refunds" and "환불해" get one meaning."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from helpers.language.numbers import NUMBER_WORDS, korean_number
from helpers.models.faq import is_korean

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
READING, CHANGING = set(WORDS["reading"].split()), set(WORDS["changing"].split())
CURRENCIES = {"usd", "eur", "krw", "jpy"}


def stem(word: str) -> str:
    word = re.sub(r"(?<=..)ies$", "y", word.lower().removesuffix("'s"))
    word = re.sub(r"(?<=...)(ing|ed|es|e|(?<!s)s)$", "", word)
    return re.sub(r"(?<=..)([a-z])\1$", r"\1", word)


def _key(entry: str) -> str:
    return re.sub("[ _]", "", entry.lower())


def _any_of(entries: Iterable[str]) -> str:
    longest_first = sorted(set(entries), key=lambda entry: (-len(entry), entry))
    return "|".join(re.escape(entry).replace("_", " ?") for entry in longest_first)


_ROLES = {role: set(map(_key, entries.split())) for role, entries in WORDS["roles"].items()}
_MEANINGS: dict[str, set[str]] = {}
for _meaning, _entries in WORDS["meanings"].items():
    for _entry in _entries.split():
        _MEANINGS.setdefault(stem(_key(_entry)), set()).add(_meaning)
_ENTRIES = " ".join([*WORDS["roles"].values(), *WORDS["meanings"].values()]).split()
_KOREAN = [entry for entry in _ENTRIES if is_korean(entry)]
_NOUN = _any_of(entry for entry in _KOREAN if len(entry) > 1)
_ENDING = rf"(?:{_any_of(WORDS['endings'].split())}){{0,4}}(?:(?![가-힣])|(?=주[실시면]|줄))"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust)?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DIGITS = r"\d{1,15}(?:,\d{3}(?!\d)){0,4}(?:\.\d{1,9})?"
_PRONOUN_ONE = "one(?! (?!to|of|in|for|from|please)[a-z])"  # "the red one", but not "one mug"
_COUNTS = {word: n for n, word in enumerate("한 두 세 네 다섯 여섯 일곱 여덟 아홉 열".split(), 1)}
_KINDS = {  # the first that matches wins
    "quote": r""""[^"]{1,500}"|(?<!\w)'[^']{1,500}'(?![a-z])""",
    "email": r"[a-z0-9][a-z0-9._+-]{0,63}@[a-z0-9-]+(?:\.[a-z0-9-]+)+",
    "date": rf"\d{{4}}-\d\d-\d\d|(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH})\b(?:,? \d{{4}})?|"
    r"(?:(?:next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|tonight)(?:'s)?|"
    r"(?:\d{4}년 )?\d\d?월 ?\d\d?일|오늘|내일|모레|[월화수목금토일]요일",
    "time": r"\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d|noon|"
    r"(?:(?:오전|오후|아침|저녁) ?)?\d\d?시(?!간)(?: \d\d?분| 반)?",
    "id": r"(?:[a-z]{1,12}(?:-[a-z]{1,12})?[-_]?|\d{2,6}-(?=\d{3})|\d{1,6}[a-z]{1,4})\d[a-z0-9]*(?:-[a-z0-9]+)*",
    "number": rf"(?:{_DIGITS}[십백천만억]+ ?)*{_DIGITS}(?:[십백천만억]+|(?= ?원))|"
    r"(?:[일이삼사오육칠팔구]?[십백천만] ?){1,8}(?=원|달러)|"
    rf"(?:(?<![\w)])-)?{_DIGITS}|(?!{_PRONOUN_ONE})(?:{_any_of(NUMBER_WORDS)})\b|"
    rf"(?:{_any_of(_COUNTS)})(?= ?[개명권잔장판])",
    "word": r"(?-i:(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+)+)|"  # "New York"
    rf"(?:{_any_of(e for e in _ENTRIES if '_' in e and e.isascii())})\b|"
    rf"(?:{_any_of(_KOREAN)})(?={_ENDING})|(?:{_NOUN}|원|달러)(?={_NOUN})|"
    rf"[가-힣](?=[은는을를]\b)|[가-힣]{{2,20}}?(?={_ENDING})|[가-힣]+|"
    r"[^\W\d_가-힣]+(?:['.-][a-z]+)*|[$€£₩#%°+*/<>=~^]|-(?=\$)",
}
_TOKEN = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()) + ")"
    rf"(?P<ending>{_ENDING})?(?P<stop>(?: ?[.,;:!?\n])*)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?:는데|은데|인데|[져어아해]서|세요|니다|줘)$")
_FUNCTION_ROLES = {"courtesy", "polite", "stating"}
_DECORATION = re.compile(
    r"[\u200b-\u200d\ufeff\u1100-\u11ff]|\^\^|~+(?! ?\d)"
)  # also ㅠㅠ and ㅎㅎ
_PLAIN_QUOTES = str.maketrans("’‘“”「」", "''" + '"' * 4)


@dataclass(frozen=True, eq=False)
class Word:
    kind: str  # a key of `_KINDS`
    text: str
    ending: str  # a Korean particle or verb ending
    stop: str  # the punctuation after it
    start: int
    meanings: set[str]
    roles: set[str]  # keys of [roles] and [role_patterns]
    is_function_word: bool

    @property
    def written(self) -> str:
        return self.text + self.ending

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def particle_meanings(self) -> set[str]:
        """Such as "to" for 으로."""
        return _MEANINGS.get(self.ending.removeprefix("님").removesuffix("요"), set())

    @property
    def number(self) -> float:
        spelt = (NUMBER_WORDS | _COUNTS).get(self.text.lower())
        size = korean_number(self.text.lstrip("-")) if spelt is None else spelt
        size *= -1 if "-" in self.text else 1
        return int(size) if size == int(size) else float(size)


class Words(tuple[Word, ...]):
    @property
    def meanings(self) -> set[str]:
        return {meaning for word in self for meaning in word.meanings}

    @property
    def topics(self) -> "Words":
        """The words that say what a text is about."""
        return Words(w for w in self if not (w.is_function_word or w.meanings & {"get", "search"}))

    @property
    def clauses(self) -> list["Words"]:
        parts: list[list[Word]] = [[]]
        for word in self:
            if word.text.lower() in ("and", "because", "since", "so"):
                parts.append([])
            parts[-1].append(word)
            if word.stop or _CLAUSE_END.search(word.written):
                parts.append([])
        return [Words(part) for part in parts if part]

    @property
    def is_question(self) -> bool:
        """Whether it asks for information. "Could you cancel it?" does not."""
        opens_with_is = any(c[0].text.lower() in ("is", "are", "was", "were") for c in self.clauses)
        has_mark = any("?" in word.stop for word in self) and not self.has_role("polite")
        return self.has_role("asking") or opens_with_is or has_mark

    @property
    def is_request(self) -> bool:
        return self.is_question or bool(self.shared(READING | CHANGING))

    @property
    def is_doubtful(self) -> bool:
        return self.has_role("negation", "condition")

    def has_role(self, *roles: str) -> bool:
        return any(word.roles.intersection(roles) for word in self)

    def shared(self, meanings: set[str]) -> int:
        """How many of the words have one of the meanings."""
        return sum(bool(word.meanings & meanings) for word in self)


def _word(match: re.Match[str]) -> Word:
    kind = next(kind for kind in _KINDS if match[kind])
    text, ending = match[kind], match["ending"] or ""
    key = _key(text).removesuffix("'s") if kind == "date" else _key(text)
    listed = {role for role, entries in _ROLES.items() if key in entries and kind != "number"}
    known = _MEANINGS.get(stem(key), set())
    is_function_word = bool(listed & _FUNCTION_ROLES) or ("asking" in listed and not known)
    shown = ending if kind != "word" or "cart" in known else key + ending  # 장바구니 asks nothing
    roles = {role for role, sign in WORDS["role_patterns"].items() if re.search(sign, shown)}
    if "polite" in listed or "problem" in known:  # "주실 수 있나요" and "doesn't work"
        roles = roles & {"past"}
    own = set() if is_function_word and not known else {stem(key), key + ending}
    if not known and re.fullmatch(".[습아어]", key):  # 닫습니다 and 닫아 are one verb
        own.add(key[0])
    meanings = known | own | ({"identifier"} if kind == "id" else set())
    roles |= listed
    return Word(kind, text, ending, match["stop"], match.start(), meanings, roles, is_function_word)


def clean(text: str) -> str:
    """The text without the stand-in's label, and with one form of each character."""
    for label in WORDS["phrases"]["label"]:
        text = text.replace(label, "")
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_QUOTES)
    return re.sub(r"[^\S\n]+", " ", _DECORATION.sub("", text)).strip()


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_KINDS["quote"], text) else text


@lru_cache(2048)
def read(text: str) -> Words:
    return Words(map(_word, _TOKEN.finditer(text)))


def read_name(name: str) -> Words:
    """The words of a name in snake_case or CamelCase."""
    return read(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower())


def sentences(text: str) -> list[str]:
    return [part for part in map(str.strip, re.split(r"(?<=[.!?])\s+|\n", clean(text))) if part]
