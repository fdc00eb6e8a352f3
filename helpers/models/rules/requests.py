"""Which tool calls the user's last message plainly asks for."""

import re
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import BaseMessage

from helpers.models.rules.answers import ABOUT_USER, last_asked, page_for
from helpers.models.rules.arguments import calls_from, free_texts
from helpers.models.rules.tools import Argument, Tool
from helpers.models.rules.words import CHANGING, READING, Word, Words, clean, read, unquoted

_LONGEST_REQUEST = 80  # words; a longer message is no plain request
_FOLLOW_UPS = 4  # how many of the stand-in's questions one request may be spread over
# Clauses that have a verb and command nothing: "I remember ...", "My refund of ...".
_REMARK = re.compile(r"thank.* for|(i|we|you) (?!want|need|would|wanna)|(my|the) \w+ (of|for|on) ")


@dataclass
class Request:
    tool: Tool
    calls: list[dict[str, Any]]  # the arguments of each call

    @property
    def missing(self) -> list[Argument]:
        return [a for a in self.tool.arguments if a.is_required and a.name not in self.calls[0]]


def _without_background(words: Words, tool: Tool) -> Words:
    """Without a reason such as "It arrived broken". A look-up may follow any statement."""
    kept: list[Word] = []
    for clause in words.clauses:
        is_statement = clause.has_role("past") or (not tool.verbs and clause.has_role("stating"))
        is_before = not Words(kept).meanings & tool.verbs
        is_reason = (is_statement and is_before) or "problem" in clause.meanings
        has_verb = clause.meanings & (CHANGING | READING | tool.verbs)
        if not is_reason or has_verb or clause.is_question or clause.is_doubtful:
            kept += clause
        elif "problem" in clause.meanings:  # "A-1 came damaged" says which order is meant
            kept += [word for word in clause if word.kind == "id"]
    return Words(kept)


def _is_command(clause: Words, tool: Tool) -> bool:
    """Whether the clause tells the tool to make its change, now."""
    verbs = Words(word for word in clause if word.meanings & tool.verbs)
    return (
        any(not re.search("(?<!s)s$|...ing$", verb.text) for verb in verbs)
        and not Words([*verbs, clause[-1]]).has_role("past")
        and not clause.has_role("stating")
        and not _REMARK.match(" ".join(word.text.lower() for word in clause))
    )


def _asks_for_change(words: Words, tool: Tool) -> bool:
    # "Cancel it" names nothing, and "Send it to a@b.c" does not ask for reset_password.
    has_object = tool.arguments or (words.topics.meanings - tool.verbs) & tool.known
    has_other_verb = words.meanings & CHANGING and tool.named & CHANGING
    if words.is_question or not has_object or (has_other_verb and not words.meanings & tool.named):
        return False
    past = (word for clause in words.clauses if clause.has_role("past") for word in clause)
    has_old_number = any(word.kind == "number" for word in past)  # "It was $120"
    return not has_old_number and any(_is_command(clause, tool) for clause in words.clauses)


def _is_asked_for(words: Words, tool: Tool, given: dict[str, Any], text: str) -> bool:
    if tool.verbs:
        return _asks_for_change(words, tool)
    subject = words.topics.meanings
    has_key = any(a.kind in ("id", "choice") and a.name in given for a in tool.arguments)
    is_described = subject & (tool.known | {"status"}) and not page_for(text)
    is_named = subject & tool.named or (given and "search" in words.meanings & tool.named)
    is_remark = words.has_role("stating", "past") or words.meanings & {*CHANGING, "ship", "prefer"}
    is_asked = words.is_question or words.meanings & {*READING, "status", "sum"} or not is_remark
    return bool(is_asked) and bool(has_key or is_described or is_named)


def _readings(tool: Tool, text: str, words: Words) -> list[Request]:
    """Each way in which the tool accounts for all the words."""
    found = []
    for rest, given in [(words, {}), *free_texts(words, tool, text)]:
        arguments = [a for a in tool.arguments if a.name not in given]
        for kept in (_without_background(rest, tool), rest):
            calls = [call | given for call in calls_from(kept, tool, arguments, text)]
            if calls and _is_asked_for(kept, tool, calls[0], text):
                found.append(Request(tool, calls))
    return found


def _best(found: list[Request], words: Words) -> list[Request]:
    """The first request whose tool has most of the words. Nothing if two tools are equal."""

    def rank(request: Request) -> tuple[int, int, int]:
        tool = request.tool
        return (
            words.topics.shared(tool.known),
            words.topics.shared(tool.named),
            -len(request.missing),
        )

    highest = max(map(rank, found), default=None)
    best = [request for request in found if rank(request) == highest]
    return best[:1] if len({request.tool for request in best}) == 1 else []


def _plain(tools: list[Tool], text: str, words: Words) -> list[Request]:
    found = [r for tool in tools if not tool.is_handoff for r in _readings(tool, text, words)]
    return _best(found, words)


def _two_requests(tools: list[Tool], text: str, words: Words) -> list[Request]:
    """As in "Look up A-1 and cancel A-2". Both halves must be plain and complete."""
    for place, word in enumerate(words[:-1], start=1):
        halves = (Words(words[:place]), Words(words[place:]))
        is_joint = word.stop or word.ending.endswith("고") or word.text == "and"
        if is_joint and all(h.is_question or h.meanings & (READING | CHANGING) for h in halves):
            both = [r for half in halves for r in _plain(tools, text, half) if not r.missing]
            if len(both) == 2:
                return both
    return []


def _passed_on(tools: list[Tool], text: str, words: Words) -> list[Request]:
    """A search or a handoff takes the whole message, so it needs only to share its subject."""
    found = []
    is_asked = words.is_question or words.meanings & READING
    for tool in tools:
        required = [argument for argument in tool.arguments if argument.is_required]
        takes_text = all(argument.kind == "text" for argument in required)
        is_search = is_asked and not tool.verbs and len(required) == 1
        is_general = not words.has_role("past") and (
            ("help" in tool.known and (text.endswith("?") or page_for(text)))
            or ("remember" in tool.known and ABOUT_USER.search(text))
        )
        is_shared = words.topics.shared(tool.known - {"customer", "question"})
        if takes_text and (
            is_search and is_general or is_shared and (is_search or tool.is_handoff)
        ):
            found.append(Request(tool, [{argument.name: text for argument in required}]))
    return [] if words.has_role("negation") else _best(found, words)


def _completed(earlier: Request, text: str, words: Words) -> list[dict[str, Any]]:
    """The calls with the values of a reply to the stand-in's question, such as "It is A-1"."""
    (known,), first = earlier.calls, earlier.missing[0]
    if options := [o for o in first.options if str(o).lower() == text.lower().rstrip(".!")]:
        return [known | {first.name: options[0]}]  # even a word such as "later" or "all"
    if words.is_doubtful or words.is_question or (earlier.tool.verbs and words.has_role("past")):
        return []
    if first.kind == "text" and words.topics and not words[0].meanings & CHANGING:
        return [known | {first.name: unquoted(text)}]
    kinds = {argument.kind for argument in earlier.missing}
    if "id" in kinds and "number" not in kinds:  # a bare number can only be the id
        words = Words(replace(word, kind="id") if word.text.isdigit() else word for word in words)
    calls = calls_from(words, earlier.tool, earlier.missing, text)
    return [] if known and len(calls) > 1 else [known | call for call in calls if call]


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
    is_new = any(words.meanings & (r.tool.verbs or READING) and not r.missing for r in found)
    if follow_ups and place and messages[place - 1].text.endswith("?") and not is_new:
        for earlier in requests(messages[:place], tools, follow_ups - 1):
            is_open = earlier.missing and len(earlier.calls) == 1
            if is_open and (calls := _completed(earlier, text, words)):
                return [Request(earlier.tool, calls)]
    if words.is_question and any(a.kind == "text" for r in found for a in r.missing):
        found = []  # "What do you remember?" is its own query
    return found or _passed_on(tools, text, words)
