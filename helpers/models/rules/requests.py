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
    """Without a complaint, or a statement before the request: a past one, if that is a change."""
    kept: list[Word] = []
    for clause in words.clauses:
        is_complaint, is_before = "problem" in clause.meanings, not Words(kept).shared(tool.verbs)
        is_statement = clause.has_role("past") or (clause.has_role("stating") and not tool.verbs)
        is_background = is_complaint or (is_before and is_statement)
        opens_quotation = ":" in clause[-1].stop  # "My friend said: cancel A-1"
        if not is_background or clause.is_request or clause.is_doubtful or opens_quotation:
            kept += clause
        elif is_complaint:  # "A-1 came damaged" says which order is meant
            kept += [word for word in clause if word.kind == "id"]
    return Words(kept)


def _is_command(clause: Words, tool: Tool) -> bool:
    """Whether the clause has the tool's verb in its plain form: "refund", not "refunds"."""
    verbs = Words(word for word in clause if word.meanings & tool.verbs)
    return (
        any(not re.search("(?<!s)s$|...ing$", verb.text) for verb in verbs)
        and not Words([*verbs, clause[-1]]).has_role("past")
        and not clause.has_role("stating")
        and not _REMARK.match(" ".join(word.text.lower() for word in clause))
    )


def _asks_for_change(words: Words, tool: Tool) -> bool:
    # "Cancel it" names nothing, and "Send it to a@b.c" does not ask for reset_password.
    has_object = tool.arguments or words.topics.shared(tool.known - tool.verbs)
    has_other_verb = words.shared(CHANGING) and tool.named & CHANGING
    if words.is_question or not has_object or (has_other_verb and not words.shared(tool.named)):
        return False
    past = (word for clause in words.clauses if clause.has_role("past") for word in clause)
    has_old_number = any(word.kind == "number" for word in past)  # "It was $120"
    return not has_old_number and any(_is_command(clause, tool) for clause in words.clauses)


def _asks_for_look_up(words: Words, tool: Tool, given: dict[str, Any], text: str) -> bool:
    """A look-up needs its subject, or an id or a choice. A remark does not ask for one."""
    is_remark = words.has_role("stating", "past") or words.shared({*CHANGING, "ship", "prefer"})
    is_asked = words.is_question or words.shared({*READING, "status", "sum"}) or not is_remark
    has_key = any(a.kind in ("id", "choice") and a.name in given for a in tool.arguments)
    is_named = words.topics.shared(tool.named) or "search" in words.meanings & tool.named
    is_described = words.topics.shared(tool.known | {"status"}) and not page_for(text)
    return bool(is_asked and (has_key or is_named or is_described))


def _best(found: list[Request], words: Words) -> list[Request]:
    """The first request whose tool has most of the words. Nothing if two tools are equal."""
    shared = words.topics.shared
    ranks = [(shared(r.tool.known), shared(r.tool.named), -len(r.missing)) for r in found]
    best = [request for request, rank in zip(found, ranks, strict=True) if rank == max(ranks)]
    return best[:1] if len({request.tool for request in best}) == 1 else []


def _plain(tools: list[Tool], text: str, words: Words) -> list[Request]:
    """The best of the ways in which a tool accounts for all the words, and is asked for."""
    found = []
    for tool in (tool for tool in tools if not tool.is_handoff):
        for rest, given in [(words, {}), *free_texts(words, tool, text)]:
            arguments = [a for a in tool.arguments if a.name not in given]
            for kept in (_without_background(rest, tool), rest):
                calls = [call | given for call in calls_from(kept, tool, arguments, text)]
                if calls and (
                    _asks_for_change(kept, tool)
                    if tool.verbs
                    else _asks_for_look_up(kept, tool, calls[0], text)
                ):
                    found.append(Request(tool, calls))
    return _best(found, words)


def _two_requests(tools: list[Tool], text: str, words: Words) -> list[Request]:
    """As in "Look up A-1 and cancel A-2". Both halves must be plain and complete."""
    for place, word in enumerate(words[:-1], start=1):
        halves = (Words(words[:place]), Words(words[place:]))
        is_joint = word.stop or word.ending.endswith("고") or word.text == "and"
        if is_joint and all(half.is_request for half in halves):
            both = [r for half in halves for r in _plain(tools, text, half) if not r.missing]
            if len(both) == 2:
                return both
    return []


def _passed_on(tools: list[Tool], text: str, words: Words) -> list[Request]:
    """A search or a handoff takes the whole message, so it needs only to share its subject."""
    subjects = words.topics.meanings - {"customer", "question"}
    if not words.has_role("past"):
        subjects |= {"help"} if text.endswith("?") or page_for(text) else set()
        subjects |= {"remember"} if ABOUT_USER.search(text) else set()
    found = []
    for tool in tools:
        call = {a.name: text for a in tool.arguments if a.is_required and a.kind == "text"}
        is_search = (
            len(call) == 1 and not tool.verbs and (words.is_question or words.shared(READING))
        )
        if (is_search or tool.is_handoff) and subjects & tool.known:
            found.append(Request(tool, [call]))
    return [] if words.has_role("negation") else _best([r for r in found if not r.missing], words)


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
    words = read(text := clean(messages[place].text))
    if not 0 < len(words) <= _LONGEST_REQUEST:
        return []
    found = _plain(tools, text, words) or _two_requests(tools, text, words)
    is_new = any(words.shared(r.tool.verbs or READING) and not r.missing for r in found)
    if follow_ups and place and messages[place - 1].text.endswith("?") and not is_new:
        for earlier in requests(messages[:place], tools, follow_ups - 1):
            is_open = earlier.missing and len(earlier.calls) == 1
            if is_open and (calls := _completed(earlier, text, words)):
                return [Request(earlier.tool, calls)]
    if words.is_question and any(a.kind == "text" for r in found for a in r.missing):
        found = []  # "What do you remember?" is its own query
    return found or _passed_on(tools, text, words)
