"""Matching the values in a text to a tool's typed arguments."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from helpers.models.in_process import Schema
from helpers.models.rules.values import Value, values
from helpers.models.rules.words import WORDS, ideas, is_question, meanings, stem, terms

NEGATION = re.compile(
    r"\b(not|no|never|without|off)\b|n['’]t\b|지 ?[마말않]|말고|없이|[꺼끄]", re.I
)
_CURRENCIES = {"usd", "eur", "krw", "jpy", "gbp"}
_LANGUAGES = {meaning for meaning in WORDS["meanings"] if meaning.istitle()}
_FREE_TEXT = set(map(stem, WORDS["free_text"].split()))
_NUMBERED = {"identifier", "order", "ticket", "invoice", "account", "phone"}
_ARITHMETIC = re.compile(r"[(\d][\d.() ]{0,40}(?:[-+*/^%]+[\d.() ]{1,40})+")
_OWNERS = {"order", "ticket", "invoice", "account", "customer", "product"}
_QUOTING = re.compile(r"\b(saying|says?|that|because|since|about|titled|called|me to) |: ", re.I)
_JOINT = re.compile(
    r"(,? and|,|[과와도]|이?랑|하고| 및| 그리고)( (in|for|to|the|also|of|my))* ", re.I
)
_WHOLE = "question|request|summary|issue|problem|reason|fact|memory|preference"
SURE = 4
# For each kind of argument, how well each kind of value suits it.
_SUITS: dict[str, dict[str, float]] = {
    "number": {"number": 3},
    "id": {"id": 4, "number": 1.5, "name": 0.5, "email": 1, "quote": 1},
    "email": {"email": 5},
    "date": {"date": 5},
    "time": {"time": 5, "date": 1},
    "text": {"quote": 3},
    "name": {"quote": 3, "name": 2.1, "email": 2, "path": 2.5, "id": 1.5, "word": 1.2, "date": 0.5},
}


@dataclass
class Argument:
    name: str
    schema: Schema
    required: bool

    def __post_init__(self) -> None:
        kinds = [s for s in self.schema.get("anyOf", []) if s.get("type") != "null"]
        self.schema = self.schema | (kinds[0] if kinds else {})
        self.is_nullable = len(kinds) < len(self.schema.get("anyOf", []))
        self.is_list = self.schema.get("type") == "array"
        self.item = self.schema.get("items", {}) if self.is_list else self.schema
        self.options = self.item.get("enum", [self.item["const"]] if "const" in self.item else [])
        self.description = self.schema.get("description", "")
        self.words = self.name.replace("_", " ")
        self.cues = terms(self.name).union(*map(meanings, self.words.split()))

    @cached_property
    def kind(self) -> str:
        head = (ideas(self.name) or [frozenset()])[-1]
        if self.options:
            return "choice"
        if (kind := self.item.get("type")) in ("integer", "number", "boolean", "object"):
            return kind.replace("integer", "number")
        for kind in ("email", "date", "time", "language", "calculate"):
            if kind in (self.cues if kind == "email" else head):
                return kind
        if "currency" in self.cues | terms(self.description):
            return "currency"
        if stem(re.split("[_ ]|(?=[A-Z][a-z])", self.name)[-1]) in _FREE_TEXT:
            return "text"
        is_id = head & _NUMBERED or re.search(r"(^|_)id$", self.name)
        return "id" if is_id else "name"

    def read(self, value: Value) -> Any:
        """The value as this argument takes it, or None."""
        said = value.after if value.kind == "number" else terms(value.text) | meanings(value.text)
        if self.kind == "choice":
            exact = (o for o in self.options if str(o).lower() == value.text.lower())
            near = (o for o in self.options if said & (ideas(str(o)) or [frozenset()])[0])
            return next(exact, next(near, None))
        if self.kind == "currency":
            code = value.text if re.fullmatch("[A-Z]{3}", value.text) else None
            return min((name.upper() for name in said & _CURRENCIES), default=code)
        if self.kind == "language":
            return min(said & _LANGUAGES, default=None)
        if value.kind not in _SUITS.get(self.kind, ()):
            return None
        if self.kind == "number":
            is_cut = self.item["type"] == "integer" and isinstance(value.number, float)
            return None if is_cut else value.number
        is_no_id = "amount" in value.after or (value.kind == "name" and not value.text.isupper())
        return None if self.kind == "id" and is_no_id else value.text.lstrip("#")

    def fit(self, value: Value, known: frozenset[str] = frozenset()) -> float:
        """How well the value suits. From `SURE` up, it says itself what it is for."""
        near = value.before | value.after
        is_cued = bool(near & self.cues - {"identifier"})
        is_anothers = value.kind == "id" and value.before & _OWNERS - known and not is_cued
        if is_anothers or self.read(value) is None:
            return 0
        hints = bool(near & terms(self.description)) + 0.4 * bool(near & known - self.cues)
        is_money_elsewhere = self.kind == "number" and "amount" in value.after - self.cues
        suits = _SUITS.get(self.kind, {}).get(value.kind, 2 if value.kind == "number" else 5)
        is_cued = is_cued or (self.kind == "id" and bool(re.fullmatch(r"\d{6,}", value.text)))
        cue = 1 if value.kind == "word" else 2.6
        return suits + cue * is_cued + 0.6 * hints - 0.4 * is_money_elsewhere


def arguments_of(schema: Schema) -> list[Argument]:
    required = schema.get("required", [])
    return [Argument(n, s, n in required) for n, s in schema.get("properties", {}).items()]


def _series(argument: Argument, first: Value, spare: list[Value], text: str) -> list[Value]:
    """`first` and the values listed with it, as in "Paris, Rome and Oslo"."""
    alike = [v for v in spare if argument.fit(v) and (v.kind == first.kind or argument.options)]
    runs: list[list[Value]] = []
    for value in sorted([first, *alike], key=lambda value: value.start):
        gap = text[runs[-1][-1].end : value.start] if runs else ""
        if _JOINT.search(gap) if value.kind in ("id", "email") else _JOINT.fullmatch(gap):
            runs[-1].append(value)
        else:
            runs.append([value])
    run = next(run for run in runs if first in run)
    is_address = len(run) == 2 and first.kind != "id" and text[run[0].end : run[1].start] == ", "
    return [first] if is_address and not argument.is_list else run


def _free_text(argument: Argument, text: str, spare: list[Value], used: list[Value]) -> str:
    """What follows "saying" or "because", or else the words that no other argument took."""
    opening = _QUOTING.search(text)
    if not opening and not argument.required:
        return ""
    wants_all = re.search(_WHOLE, argument.name) or ("query" in argument.name and is_question(text))
    if wants_all and not (opening and re.search("reason|fact|memory|preference", argument.name)):
        return text.strip()
    words = [value for value in spare if value.kind != "filler"]
    start = opening.end() if opening else min((value.start for value in words), default=len(text))
    stop = min((value.start for value in used if value.start > start), default=len(text))
    if stop < len(text) or not opening:
        stop = max((value.end for value in words if value.end <= stop), default=start)
    return re.sub(r"(이?라고|(?<=[다자])고)$", "", text[start:stop].strip(" .,"))


def fill(arguments: list[Argument], text: str, known: frozenset[str]) -> list[dict[str, Any]]:
    """The arguments that the text gives: one set, or one for each thing that it lists."""
    spare = values(text, known)
    pairs = [(a.fit(v, known), a, v) for a in arguments for v in spare]
    chosen: dict[str, Value] = {}
    for fit, argument, value in sorted(pairs, key=lambda p: -p[0] - p[1].required / 4):
        least = 0 if argument.required else 2.15 if argument.kind == "name" else 2
        if fit > least and argument.name not in chosen:
            is_only_sign = value.kind == "number" and argument.kind == "currency"
            if value in spare or is_only_sign:
                chosen[argument.name] = value
                spare = [other for other in spare if other is not value or is_only_sign]
    found: dict[str, list[Any]] = {}
    for argument in (argument for argument in arguments if argument.name in chosen):
        run = _series(argument, chosen[argument.name], spare, text)
        rivals = [v for v in spare if v.kind == run[0].kind and argument.fit(v)]
        if len(run) == 1 and len(rivals) + 1 == max(map(len, found.values()), default=0):
            run = sorted(run + rivals, key=lambda value: value.start)  # "$5 on A-1, $7 on A-2"
        spare = [value for value in spare if value not in run]
        read = list(dict.fromkeys(map(argument.read, run)))
        found[argument.name] = [list(map(argument.read, run))] if argument.is_list else read
    for argument in (argument for argument in arguments if argument.name not in chosen):
        if argument.kind == "boolean" and (said := _flag(argument, text)) is not None:
            found[argument.name] = [said]
        elif argument.kind == "calculate" and (sum_ := _ARITHMETIC.search(text)):
            found[argument.name] = [sum_[0].strip(" .")]
        elif argument.kind == "object" and (inner := arguments_of(argument.item)):
            whole = [f for f in fill(inner, text, known) if f and not lacking(inner, f)]
            found[argument.name] = [whole] if whole and argument.is_list else whole
        elif argument.kind == "text" and (
            free := _free_text(argument, text, spare, [*chosen.values()])
        ):
            found[argument.name], spare = [[free] if argument.is_list else free], []
    count = max(map(len, found.values()), default=0) or 1
    return [{k: v[min(n, len(v) - 1)] for k, v in found.items() if v} for n in range(count)]


def _flag(argument: Argument, text: str) -> bool | None:
    cues = terms(argument.name) - {"start", "state"}
    for part in re.split(r"[,.;]| and | but ", text):
        if terms(part) & cues:
            return not NEGATION.search(part)
    return not (cues or NEGATION.search(text)) if argument.required else None


def lacking(arguments: list[Argument], given: dict[str, Any]) -> list[Argument]:
    return [argument for argument in arguments if argument.required and argument.name not in given]
