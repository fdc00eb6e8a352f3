"""Choosing the tools that a conversation asks for."""

import re
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from helpers.models.faq import is_korean
from helpers.models.in_process import Schema
from helpers.models.rules.arguments import NEGATION, SURE, Argument, arguments_of, fill, lacking
from helpers.models.rules.values import readable, values
from helpers.models.rules.words import (
    CHANGING,
    READING,
    ideas,
    is_question,
    last_asked,
    page_for,
    terms,
)

HANDOFF = re.compile("(transfer|hand_?off|route|delegate)_(back_)?to_")
_ALSO_NOUNS = {"order", "book", "return", "refund", "pay"}
_HARMLESS = {"book", "create", "set", "add", "apply", "play", "remember"}  # may go unsaid
_MEMORY = 200  # messages searched for an argument
_LAST_RESORT = 0.1  # the score of a general search, for a question that no other tool fits
_AKIN = ({"create", "add", "book", "set", "remember"}, {"change", "set"}, {"cancel", "remove"})
_CLAUSE_END = re.compile(
    r"[.!?;,]\s+|\n| (?:and|then|but|also|그리고) |(?<=[가-힣][^다라])고 (?!싶|있)|는데 "
)
_QUOTED = re.compile(
    r"""["“][^"”]*["”]|(?<!\w)'[^']*'|(?:(?<=saying )|(?<=er that )|(?<=d me to ))[^.!?]*"""
)
_PATTERNS = {
    "statement": r"^(?!.*(\?|want|need|'d like|would like|please|looking|wonder|forgot|'ll|싶|요청|부탁))"
    r"(\W*(my|i|it|we|they|thanks)\b|\W*(the|this|that|order)\b.*(\b(is|was|has|came)|ed|n't)\b|"
    r".*([았었했왔졌]어요|인데|입니다|에요|(?<!뭐)예요|습니다|는데|네요|군요)\W*$)",
    "essay": r"^\W*(explain|describe|write (me )?a (poem|story|song)|what (can|do) you do)|설명해",
    "inquiry": r"^\W*(how(?! about)|what(?! about)|when|why|who|where|is(?! it possible)|are|did|has|does)\b|"
    r"policy|얼마나|언제|어떻게|며칠|왜|규정|정책|[됐었]나요|기억(하나|하고 있|나)",
    "refusal": r"\b(don['’]?t|do not|no need to|never mind)\b(?! (know|forget))|지 ?[마말]|필요 ?없",
    "again": r"^\W*(and|what about|how about|same|also|now|actually|sorry|no,|그럼|그리고|아니)|"
    r"\b(too|as well|instead)\W*$|[은는도]요?\W*$",
    "wish": r"\b(can|could|may) (I|we|you)\b",
    "yes": r"^\W*(yes|yeah|yep|sure|ok|okay|go ahead|please do|네|예|응|좋아요)\b",
}


def _is(kind: str, text: str) -> bool:
    return bool(re.search(_PATTERNS[kind], text, re.IGNORECASE))


class Tool:
    """What a tool's name, description and arguments say about it."""

    def __init__(self, schema: Schema) -> None:
        self.name = schema["name"]
        self.arguments = arguments_of(schema.get("parameters", {}))
        about = re.split(r"\n\s*\n|Args:", schema.get("description", ""))[0]
        self.hands_over = bool(HANDOFF.match(self.name))
        name = HANDOFF.sub("", self.name)
        self.subject = [idea for idea in ideas(name) if not idea & {"get", "search"}]
        self.named, self.described = terms(name), terms(about)
        options = terms(" ".join(str(o) for argument in self.arguments for o in argument.options))
        inputs = terms(" ".join(argument.name for argument in self.arguments))
        self.weights = dict.fromkeys(inputs, 0.4) | dict.fromkeys(self.described | options, 1.0)
        self.weights |= dict.fromkeys(self.named, 2.0)
        examples_left_out = terms(re.split(r"such as|e\.g\.|for example| like |예:", about)[0])
        self.known = self.named | examples_left_out | inputs | options | READING
        kinds = {argument.kind for argument in self.arguments if argument.required}
        self.takes_any_text = kinds == {"text"} or self.hands_over
        self.verbs = set() if self.hands_over else self._verbs(about)

    def _verbs(self, about: str) -> set[str]:
        """What it does, if it changes anything."""
        first, opening = ((ideas(text) or [frozenset()])[0] for text in (self.name, about))
        reads = self.named & {*READING, "status", "policy", "cost", "amount", "duration"}
        if (reads or opening & READING) and not first & CHANGING - _ALSO_NOUNS:
            return set()
        verbs = set((self.named | opening) & CHANGING)
        if verbs and not self.named & CHANGING:  # its own verb is not in the word list
            return verbs | first
        if verbs & {"refund", "return", "book"} and verbs <= _ALSO_NOUNS | {"create"}:
            verbs.discard("create")
        return verbs - {"order"} - ({"book"} - first) or verbs  # the nouns of "cancel_booking"


class _Match:
    """The evidence that a clause asks for a tool."""

    def __init__(self, tool: Tool, clause: str) -> None:
        self.tool, self.clause, self.said = tool, clause, terms(clause)
        self.given = fill(tool.arguments, clause, tool.known)[0]
        self.is_whole = not lacking(tool.arguments, self.given)
        self.is_exact = any(
            argument.fit(value) >= SURE or argument.kind == "calculate"
            for argument in tool.arguments
            if argument.name in self.given
            for value in values(clause, tool.known)
        )
        topics = (idea for idea in ideas(clause) if not idea & {"get", "search"})
        self.hits = [hit for idea in topics if (hit := idea & tool.weights.keys() - {"identifier"})]
        self.named = sum(bool(idea & self.said) for idea in tool.subject) / (len(tool.subject) or 1)
        self.searches = "search" in self.said & tool.named

    def _asks_for_change(self) -> bool:
        verbs, first = self.tool.verbs, self.clause.strip().partition(" ")[0]
        if "search" in terms(first) and verbs & self.said & _ALSO_NOUNS:  # "Find books on Rome"
            return False
        is_command = terms(first) & self.tool.named - _ALSO_NOUNS and not is_korean(first)
        is_akin = self.named and any(verbs & akin and self.said & akin for akin in _AKIN)
        is_implied = verbs <= _HARMLESS and self.hits and self.given and self.is_whole
        is_meant = verbs & self.said or is_command or is_akin or is_implied
        return bool(is_meant) and not _is("inquiry", self.clause)

    def _asks_to_read(self) -> bool:
        tool, said, clause = self.tool, self.said, self.clause
        is_about_it = self.named == 1 and not said & CHANGING - tool.named - {"order"}
        if not (self.is_exact or tool.takes_any_text or is_about_it) and page_for(clause):
            return False  # a question about the shop, which only shares a word with the tool
        is_asked = "get" in said or (is_question(clause) and not _is("wish", clause))
        is_covered = self.hits[1:] or (is_asked and 2 * len(self.hits) >= len(ideas(clause)) - 1)
        is_described = said & tool.described - READING and (self.is_whole or is_covered)
        is_given = self.is_whole and (self.searches or (self.is_exact and is_asked))
        return bool(self.named or is_described or is_given)

    def score(self, rivals: list[Tool]) -> float:
        """0 if the clause does not ask for the tool. A word that rivals share counts for less."""
        tool, verbs = self.tool, self.tool.verbs
        fits = self._asks_for_change() if verbs else self._asks_to_read()
        if _is("statement", self.clause) or _is("essay", self.clause):  # at most worth a look
            is_lookup = not verbs and (self.is_exact or not (self.given or self.is_whole))
            fits = fits and (is_lookup or tool.hands_over or "remember" in verbs)
        if not fits:
            knows_all = tool.takes_any_text and "knowledge" in tool.named | tool.described
            is_open = is_question(self.clause) and self.said and self.given
            return _LAST_RESORT if knows_all and is_open and not verbs else 0
        score = sum(
            max(tool.weights[term] / sum(term in r.weights for r in rivals) ** 0.5 for term in hit)
            for hit in self.hits
        )
        spelt = sum(word in self.clause.lower().split() for word in tool.name.split("_"))
        score += self.named + self.searches + self.is_exact + self.is_whole / 2
        score += (len(self.given) + spelt) / 10
        return score if not verbs else score + 1 if verbs & self.said else score / 2


@dataclass
class Intent:
    """A call that the user wants, which may still lack arguments."""

    tool: Tool
    args: dict[str, Any]

    @property
    def lacks(self) -> list[Argument]:
        return lacking(self.tool.arguments, self.args)


def _best(clause: str, tools: list[Tool]) -> tuple[float, Tool]:
    clause = re.sub("_{2,}", '"…"', clause)
    return max(
        ((_Match(tool, clause).score(tools), tool) for tool in tools), key=lambda pair: pair[0]
    )


def _requests(text: str, tools: list[Tool]) -> list[tuple[Tool, str]]:
    """Each tool that the text asks for, with the part of the text that is about it."""
    masked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), text)
    ends = [0, *(end.end() for end in _CLAUSE_END.finditer(masked)), len(text)]
    picks = []
    for start, end in zip(ends, ends[1:], strict=False):
        clause = masked[start:end]
        score, tool = _best(clause, tools)
        if not (score and _is("refusal", clause)):
            is_request = score > _LAST_RESORT and not _is("statement", clause)
            picks.append((tool, text[start:end], bool(score) + is_request))
    best = max((rank for *_, rank in picks), default=0)
    if not best and len(ends) > 2 and not _is("refusal", text):  # "I have 9 euros. How many yen?"
        score, tool = _best(masked, tools)
        return [(tool, text)] if score else []
    requests: list[tuple[Tool, str]] = []
    opening = ""
    for tool, clause, rank in picks:
        if rank == best > 0 and not (requests and _continues(requests[-1], tool, clause)):
            requests.append((tool, opening + clause))
            opening = ""
        elif requests:
            requests[-1] = (requests[-1][0], requests[-1][1] + clause)
        else:
            opening += clause
    return [(tool, re.sub(r",? (and|then|but|also|그리고) $", "", part)) for tool, part in requests]


def _continues(request: tuple[Tool, str], tool: Tool, clause: str) -> bool:
    """Whether a clause only completes the request before it."""
    earlier, text = request
    is_cut = any(
        lacking(tool.arguments, fill(tool.arguments, t, tool.known)[0]) for t in (text, clause)
    )
    return tool is earlier and (is_cut or tool.takes_any_text)


def _recall(argument: Argument, intent: Intent, messages: list[BaseMessage]) -> Any:
    """The latest value in the conversation that is plainly meant for this argument."""
    ids = [intent.args.get(a.name) for a in intent.tool.arguments if a.kind == "id"]
    messages = messages[-_MEMORY:]
    asked = {c["id"]: c["args"] for m in messages for c in getattr(m, "tool_calls", [])}
    for message in reversed(messages if argument.kind != "text" else []):
        args = asked.get(getattr(message, "tool_call_id", None), {})
        if argument.kind == "number":  # an amount belongs to one order, and is not said twice
            is_spent = argument.name in args or message.type == "ai"
            if is_spent or not all(str(id_) in f"{message.text} {args}" for id_ in ids if id_):
                continue
        elif argument.name in args:
            return args[argument.name]
        text = re.sub(r"""["'{}]""", "", message.text) if message.type == "tool" else message.text
        if message.type == "system":  # its examples and limits are not the user's values
            text = " ".join(re.findall(r"\w+(?: id)?(?: is|:|[은는]) \S+", text))
        best = max(values(text), key=lambda v: argument.fit(v, intent.tool.named), default=None)
        if best and argument.fit(best, intent.tool.named) >= SURE - 0.3 * (argument.kind == "name"):
            return [argument.read(best)] if argument.is_list else argument.read(best)
    return None


def intents(messages: list[BaseMessage], tools: list[Tool], depth: int = 4) -> list[Intent]:
    """What the user's last message asks for. It may lean on `depth` of their earlier ones."""
    place = last_asked(messages)
    if not messages or not tools or not depth:
        return []
    text = readable(messages[place].text)
    found = [
        Intent(tool, args)
        for tool, part in _requests(text, tools)
        for args in fill(tool.arguments, part, tool.known)
    ]
    is_reply = place > 0 and "?" in messages[place - 1].text and not is_question(text)
    if is_reply or _is("again", text):
        earlier = intents(messages[:place], tools, depth - 1)
        found = _followed_up(earlier, messages[:place], text, found) or found
    for intent in found:
        for argument in intent.lacks:
            if (value := _recall(argument, intent, messages)) is not None:
                intent.args[argument.name] = value
    return found


def _followed_up(
    earlier: list[Intent], before: list[BaseMessage], text: str, found: list[Intent]
) -> list[Intent]:
    """The earlier request, completed by "It is A-1" or repeated by "And Rome?"."""
    if not earlier or _is("refusal", text):
        return []
    last = next((intent for intent in earlier if intent.lacks), earlier[-1])
    tool = last.tool
    if any(new.tool is not tool and terms(text) & (new.tool.verbs or READING) for new in found):
        return []
    if last.lacks:
        others = [a for a in tool.arguments if a.kind != "text" and a not in last.lacks]
        sets = fill(
            last.lacks + [Argument(a.name, a.schema, False) for a in others], text, tool.known
        )
        if last.lacks[0].kind == "text" and terms(text) and not NEGATION.match(text):
            sets[0][last.lacks[0].name] = text
    elif _is("again", text):
        sets = fill(
            [a for a in tool.arguments if a.kind != "text"] or tool.arguments, text, tool.known
        )
    else:
        was_called = len(before) > 1 and before[-2].type == "tool"
        return earlier if _is("yes", text) and not was_called else []
    return [Intent(tool, last.args | args) for args in sets if args]
