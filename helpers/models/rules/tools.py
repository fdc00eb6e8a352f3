"""What a tool's schema says: the words that it explains, and the values that it takes."""

import re
from typing import Any

from helpers.models.in_process import Schema
from helpers.models.rules.words import (
    CHANGING,
    CURRENCIES,
    READING,
    WORDS,
    Word,
    Words,
    read,
    read_name,
    stem,
)

HANDOFF = re.compile("(transfer|hand_?off|route|delegate)_(back_)?to_")
_LIGHT_VERBS = {"create", "start"}
_ALSO_NOUNS = {"refund", "return", "book", "order", "pay", "remind"}
_FREE_TEXT = set(map(stem, WORDS["free_text"].split()))
_ID_NAME = re.compile(r"(?i:(^|_)(id|number|no|code|sku|order|ticket|invoice|account)s?)$|Id$")
_EXAMPLES = re.compile(r"(such as|e\.g\.|for example|예:)[^.]*|\S+ \S+ 같은 (?!주문)")
# An argument takes a word of its own kind, and these. A "name" is a run of unexplained words.
_ALSO_TAKES = {"id": ["quote"], "name": ["quote", "id", "email"], "text": ["quote", "name"]}


def alternatives(schema: Schema) -> list[Schema]:
    """The schemas that a value may follow: those of `anyOf` or `oneOf`, or the schema itself."""
    if inner := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for part in inner for choice in alternatives(part)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": name} for name in schema["type"]]
    return [schema]


def listed_values(forms: list[Schema]) -> list[Any]:
    return [o for form in forms for o in form.get("enum", [form.get("const")]) if o is not None]


class Argument:
    def __init__(self, name: str, schema: Schema, is_required: bool) -> None:
        self.name, self.schema, self.is_required = name, schema, is_required
        forms = [form for form in alternatives(schema) if form.get("type") != "null"] or [{}]
        self.is_list = forms[0].get("type") == "array"
        self.forms = alternatives(forms[0].get("items", {})) if self.is_list else forms
        self.description = schema.get("description", "")
        self.named = read_name(name).meanings
        self.options = self._options()
        self.kind = self._kind()
        self.is_money = self.kind == "number" and "amount" in self.named

    def _options(self) -> dict[Any, Words]:
        """Each value of a closed list, with the words that name it."""
        if self.forms[0].get("type") == "boolean":
            if "on" in self.named:
                return {True: read("on"), False: read("off")}
            return {True: Words(read_name(self.name).topics[:1])}
        listed = listed_values(self.forms)
        if not listed and "currency" in self.name:
            listed = sorted(code.upper() for code in CURRENCIES)
        return {option: read_name(str(option)) for option in listed}

    def _kind(self) -> str:
        last = stem(re.split("_|(?=[A-Z][a-z])", self.name)[-1])
        if self.options:
            return "choice"
        if (declared := self.forms[0].get("type", "string")) != "string":
            return "number" if declared == "integer" else declared
        for kind in ("email", "date", "time"):
            if kind in self.named:
                return kind
        return "id" if _ID_NAME.search(self.name) else "text" if last in _FREE_TEXT else "name"

    def value_of(self, word: Word, is_labelled: bool = True) -> Any:
        """The word as a value of this argument, or None. "order 12" is an id; a bare 12 is not."""
        if self.kind == "choice":
            for said in ({stem(word.text)}, word.meanings - {"amount", "change"}):
                fitting = [option for option, words in self.options.items() if words.shared(said)]
                if len(fitting) == 1:
                    return fitting[0]
            return None
        if self.kind == "id" and word.kind == "number" and is_labelled:
            return word.text if word.text.isdigit() else None
        if word.kind not in (self.kind, *_ALSO_TAKES.get(self.kind, [])):
            return None
        if word.kind == "number":
            return None if self.is_money and word.number < 0 else word.number
        if word.kind == "id" and re.match(r"[a-z]-?\d", word.text):
            return word.text.upper()
        return word.text[1:-1] if word.kind == "quote" else word.text.removesuffix("'s")


def arguments_of(schema: Schema) -> list[Argument]:
    required = schema.get("required", [])
    return [Argument(n, s, n in required) for n, s in schema.get("properties", {}).items()]


class Tool:
    def __init__(self, schema: Schema) -> None:
        self.name, self.parameters = schema["name"], schema.get("parameters", {})
        self.arguments = arguments_of(self.parameters)
        self.description = " ".join(schema.get("description", "").split("\n\n")[0].split())
        self.is_handoff = bool(HANDOFF.match(self.name))
        name = read_name(HANDOFF.sub("", self.name))
        self.named = name.meanings
        about = self.description.rpartition(":")[2] if self.is_handoff else self.description
        texts = [about, *(argument.description for argument in self.arguments)]
        self.known = self.named.union(
            *(read(_EXAMPLES.sub("", text)).meanings for text in texts),
            *(argument.named for argument in self.arguments),
        )
        self.verbs = set() if self.is_handoff else self._verbs(name)

    def _verbs(self, name: Words) -> set[str]:
        """The meanings that ask for its change. Empty if it plainly only reads."""
        first, last = Words(name[:1]).meanings, Words(name[-1:]).meanings
        opening = read(self.description.partition(". ")[0])
        is_verb_last = bool(opening) and opening[-1].ending.endswith("니다")  # as in Korean
        verb = [w for w in opening if w.meanings][-1:] if is_verb_last else opening[:1]
        described = Words(verb).meanings
        says_it_reads = described & {*READING, "return"} or any(w.is_function_word for w in verb)
        is_sum = first & {"sum", "multiply"} and all(a.kind == "number" for a in self.arguments)
        is_look_up = (says_it_reads or "status" in last) and not self.named & CHANGING
        if first & READING or is_sum or is_look_up:
            return set()
        if "off" in self.named:  # "turn" alone does not ask for turn_off_light
            return {"off"}
        # In issue_refund and place_order, the second word is the real verb.
        if first & _LIGHT_VERBS and last & _ALSO_NOUNS:
            return last | described - READING - _LIGHT_VERBS
        is_switch = any("on" in a.named or "on" in a.options for a in self.arguments)
        return first | described - READING | ({"on", "off"} if is_switch else set())

    def explains(self, word: Word) -> bool:
        if word.roles & {"negation", "condition"}:
            return False
        if word.is_function_word or word.kind != "word":
            return word.is_function_word
        if currency := word.meanings & CURRENCIES:  # dollars are not won
            own = self.known & CURRENCIES
            return bool(currency & own if own else any(a.is_money for a in self.arguments))
        if self.verbs:
            is_light_verb = word.meanings & _LIGHT_VERBS and self.verbs & _ALSO_NOUNS
            return bool(is_light_verb or word.meanings & self.known)
        if word.meanings & CHANGING and "past" not in word.roles:  # "Refund it" is no look-up
            return bool(word.meanings & self.named)
        takes_id = any(argument.kind == "id" for argument in self.arguments)
        implied = {"get", "search", *(("status", "identifier", "ship") if takes_id else ())}
        has_amount = takes_id or any(argument.kind == "number" for argument in self.arguments)
        measures = {"duration", *["amount"] * has_amount}
        asks_how_much = "asking" in word.roles and word.meanings & measures
        return bool(asks_how_much or word.meanings & (self.known | implied))
