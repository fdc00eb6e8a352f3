"""Which tool calls the user's last message plainly asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import BaseMessage

from helpers.models.rules.answers import is_about_user, last_asked, page_for
from helpers.models.rules.arguments import calls_from, free_texts, values_in
from helpers.models.rules.tools import Argument, Tool
from helpers.models.rules.words import (
    CHANGING,
    READING,
    Word,
    clauses,
    clean,
    has_role,
    is_question,
    meanings_of,
    read,
    topics,
)

_LONGEST_REQUEST = 80  # words; a longer message is no plain request
# Clauses that have a verb and command nothing: "I remember ...", "My refund of ...".
_REMARK = re.compile(r"thank.* for|(i|we|you) (?!want|need|would|wanna)|(my|the) \w+ (of|for|on) ")
_FOLLOW_UPS = 4  # how many earlier messages one request may be spread over


@dataclass
class Request:
    tool: Tool
    calls: list[dict[str, Any]]  # the arguments of each call

    @property
    def missing(self) -> list[Argument]:
        return [a for a in self.tool.arguments if a.is_required and a.name not in self.calls[0]]


def _without_background(words: Sequence[Word], tool: Tool) -> list[Word]:
    """Without a reason such as "It arrived broken". A look-up may follow any statement."""

    def is_background(clause: list[Word]) -> bool:
        is_before = not meanings_of(w for w in words if w.start < clause[0].start) & tool.verbs
        is_statement = has_role(clause, "past") or (not tool.verbs and has_role(clause, "stating"))
        return ((is_statement and is_before) or "problem" in meanings_of(clause)) and not (
            has_role(clause, "negation", "condition")
            or is_question(clause)
            or meanings_of(clause) & (CHANGING | READING | tool.verbs)
        )

    kept = [word for clause in clauses(words) if not is_background(clause) for word in clause]
    needs_id = "problem" in meanings_of(words) and all(word.kind != "id" for word in kept)
    return [word for word in words if word in kept or (needs_id and word.kind == "id")]


def _is_command(words: Sequence[Word], tool: Tool) -> bool:
    """Whether the words tell the tool to make its change, now."""
    verbs = [word for word in words if word.meanings & tool.verbs]
    has_old_number = any(  # "It was $120" does not say how much to refund
        has_role(clause, "past") and any(word.kind == "number" for word in clause)
        for clause in clauses(words)
    )
    if is_question(words) or has_role(verbs, "past") or has_old_number:
        return False
    return any(
        word in verbs
        and not re.search("(?<!s)s$|...ing$", word.text)
        and not has_role(clause, "stating")
        and not has_role(clause[-1:], "past")
        and not _REMARK.match(" ".join(w.text.lower() for w in clause))
        for clause in clauses(words)
        for word in clause
    )


def _is_enquiry(words: Sequence[Word]) -> bool:
    """Whether the words ask to be told something. A bare "A-1002" does."""
    said = meanings_of(words)
    is_other = has_role(words, "stating", "past") or said & {*CHANGING, "ship", "prefer"} - {"add"}
    return is_question(words) or bool(said & {*READING, "status"}) or not is_other


def _is_asked_for(tool: Tool, words: Sequence[Word], given: dict[str, Any], text: str) -> bool:
    subject = meanings_of(topics(words)) - tool.verbs
    if tool.verbs:
        # "Cancel it" names nothing, and "Send it to a@b.c" does not ask for reset_password.
        said = meanings_of(words)
        is_meant = said & tool.named or not (said & CHANGING and tool.named & CHANGING)
        has_object = tool.arguments or subject & tool.known
        return _is_command(words, tool) and bool(is_meant and has_object)
    kinds = {argument.kind for argument in tool.arguments if argument.name in given}
    is_named = subject & tool.named or (given and "search" in meanings_of(words) & tool.named)
    is_described = subject & (tool.known | {"status"}) and not page_for(text)
    return _is_enquiry(words) and bool(is_named or is_described or kinds & {"id", "choice"})


def _as_request(tool: Tool, text: str, words: Sequence[Word]) -> Request | None:
    """The reading of the words that lacks the fewest arguments, if any accounts for them all."""
    readings: list[tuple[list[Word], dict[str, Any]]] = [(list(words), {})]
    texts = [argument for argument in tool.arguments if argument.kind == "text"]
    if free := sorted(texts, key=lambda argument: not argument.is_required)[:1]:
        for stretch, value in free_texts(words, tool, text):
            marker = words[words.index(stretch[0]) - 1]  # "saying" needs no other explanation
            rest = [w for w in words if w not in stretch and not (w is marker and _is_marker(w))]
            readings.append((rest, {free[0].name: [value] if free[0].is_list else value}))
    found = []
    for rest, given in readings:
        # "Remember my address" gives no fact, so a fact or an optional text must be marked.
        taken = {a.name for a in texts if "remember" in tool.verbs or not a.is_required} | {*given}
        arguments = [argument for argument in tool.arguments if argument.name not in taken]
        for kept in (_without_background(rest, tool), rest):
            values = values_in(kept, tool, arguments, text)
            calls = [] if values is None else calls_from(values, tool, text)
            if calls and _is_asked_for(tool, kept, calls[0] | given, text):
                found.append(Request(tool, [call | given for call in calls]))
    return min(found, key=lambda request: len(request.missing), default=None)


def _is_marker(word: Word) -> bool:
    return word.text.lower() in ("saying", "says", "because", "about", "titled", "called")


def _only_best(ranked: list[tuple[Any, Request]]) -> list[Request]:
    """The request with the highest rank, or nothing if two share it."""
    best = max((rank for rank, _ in ranked), default=None)
    winners = [request for rank, request in ranked if rank == best]
    return winners if len(winners) == 1 else []


def _plain(tools: list[Tool], text: str, words: Sequence[Word]) -> list[Request]:
    """If several tools account for the words, the one whose name has most of them."""
    ranked = []
    for tool in (tool for tool in tools if not tool.is_handoff):
        if request := _as_request(tool, text, words):
            shared = [
                sum(bool(word.meanings & own) for word in topics(words))
                for own in (tool.named, tool.known)
            ]
            ranked.append(((*shared, -len(request.missing)), request))
    return _only_best(ranked)


def _two_requests(tools: list[Tool], text: str, words: Sequence[Word]) -> list[Request]:
    """As in "Look up A-1 and cancel A-2". Both halves must be plain and complete."""
    for place, word in enumerate(words[:-1], start=1):
        if word.stop or word.ending.endswith("고") or words[place].text.lower() == "and":
            both = _plain(tools, text, words[:place]) + _plain(tools, text, words[place:])
            halves = (words[:place], words[place:])
            asks = all(is_question(h) or meanings_of(h) & (READING | CHANGING) for h in halves)
            if asks and len(both) == 2 and not any(request.missing for request in both):
                return both
    return []


def _passed_on(tools: list[Tool], text: str, words: Sequence[Word]) -> list[Request]:
    """A search or a handoff takes the whole message, so it needs only to share its subject."""
    if has_role(words, "negation"):
        return []
    ranked = []
    for tool in tools:
        required = [argument for argument in tool.arguments if argument.is_required]
        is_search = not tool.verbs and [argument.kind for argument in required] == ["text"]
        is_handoff = tool.is_handoff and all(argument.kind == "text" for argument in required)
        subject = tool.known - {"customer", "question"}
        shared = sum(bool(word.meanings & subject) for word in topics(words))
        is_general = not has_role(words, "past") and (
            ("help" in tool.known and (text.endswith("?") or page_for(text)))
            or ("remember" in tool.known and is_about_user(text))
        )
        is_asked = is_question(words) or meanings_of(words) & READING or len(words) == 1
        is_wanted = is_handoff or (is_search and is_asked and _is_enquiry(words))
        if is_wanted and (shared or (is_search and is_general)):
            ranked.append((shared, Request(tool, [{a.name: text for a in required}])))
    return _only_best(ranked)


def _continued(earlier: Request, text: str, words: Sequence[Word]) -> list[Request]:
    """The earlier request, completed by "It is A-1", or a look-up repeated by "And Rome?"."""
    tool, missing = earlier.tool, earlier.missing
    if has_role(words, "negation", "condition") or (
        tool.verbs and (is_question(words) or has_role(words, "past"))
    ):
        return []
    repeats = re.search(r"(?i)^(and|what about|how about|그럼)\b|[은는]요\W*$", text)
    if not missing and (tool.verbs or not repeats):
        return []
    kinds = [argument.kind for argument in missing]
    if "id" in kinds and "number" not in kinds:  # a bare number can only be the id
        words = [replace(w, kind="id") if w.text.isdigit() else w for w in words]
    is_text = topics(words) and not (is_question(words) or words[0].meanings & CHANGING)
    if kinds[:1] == ["text"] and is_text:
        return [Request(tool, [call | {missing[0].name: text} for call in earlier.calls])]
    values = values_in(words, tool, missing or tool.arguments, text)
    calls = calls_from(values, tool, text) if values else []
    if not calls or (tool.verbs and len(calls) * len(earlier.calls) > 1):
        return []
    return [Request(tool, [earlier.calls[0] | call for call in calls])]


def _add_known_id(request: Request, earlier: list[BaseMessage]) -> None:
    """A look-up, and no change, may use the id that the user gave last."""
    said = (read(clean(m.text)) for m in reversed(earlier) if m.type == "human")
    ids = next(filter(None, ([w for w in words if w.kind == "id"] for words in said)), [])
    if len(ids) == 1 and not request.tool.verbs and [a.kind for a in request.missing] == ["id"]:
        (argument,) = request.missing
        if not argument.is_list and re.match(r"(?i)[a-z]{0,3}-?\d", ids[0].text):
            request.calls[0][argument.name] = argument.value_of(ids[0], True)


def requests(
    messages: list[BaseMessage], tools: list[Tool], follow_ups: int = _FOLLOW_UPS
) -> list[Request]:
    """What the user's last message asks for. A request may still lack arguments."""
    place = last_asked(messages)
    text = clean(messages[place].text) if messages and tools else ""
    words = read(text)
    if not 0 < len(words) <= _LONGEST_REQUEST:
        return []
    found = _plain(tools, text, words) or _two_requests(tools, text, words)
    earlier = requests(messages[:place], tools, follow_ups - 1) if follow_ups else []
    is_new = any(meanings_of(words) & (r.tool.verbs or READING) and not r.missing for r in found)
    if len(earlier) == 1 and not is_new:
        was_asked = messages[place - 1].type == "ai" and messages[place - 1].text.endswith("?")
        if was_asked or not earlier[0].missing:
            found = _continued(earlier[0], text, words) or found
    if is_question(words) or meanings_of(words) & READING:
        for request in found:
            _add_known_id(request, messages[:place])
    if is_question(words) and any(a.kind == "text" for r in found for a in r.missing):
        found = []  # "What do you remember?" is its own query
    return found or _passed_on(tools, text, words)
