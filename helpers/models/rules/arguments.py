"""Giving each value in a request to one argument, with no word left over."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from helpers.models.faq import is_korean
from helpers.models.rules.tools import Argument, Tool
from helpers.models.rules.words import CHANGING, CURRENCIES, Word, Words, unquoted

_LONGEST_NAME = 4  # words
_BEFORE_NAME = "a an the my some in at for to from of by on about and into many have any".split()
_BEFORE_TEXT = "that saying says because about for to titled called".split()
_AFTER_TEXT = re.compile(r"(이?라[고는]|으?로|(?<=다)(고|는))$")
_FACT = re.compile(r"(?i)I\b|my .* (is|are) ")
_PARTICLE = re.compile(
    r"(님|씨)?(에서|에게|한테|까지|부터|이랑|하고|으?로|이?에요|예요|입니다|[을를은는이가의에와과랑께])?요?$"
)
_AND = re.compile(r"(?i)(,|,? and|[과와]|이?랑|하고| 및| 그리고)( order| an?| the| 주문)? ")


def _is_name(run: Words, before: Word | None, after: Word | None, tool: Tool) -> bool:
    """Whether unexplained words stand where a name stands, as in "the weather in Paris"."""
    if len(run) > _LONGEST_NAME or run.is_doubtful or run.has_role("asking", "past", "vague"):
        return False
    if before is None and after is None:  # the whole answer to a question
        return True
    if is_korean(run[0].text):  # a Korean sentence ends in its verb
        is_adjective = tool.verbs and run[-1].ending in ("는", "은")
        has_particles = _PARTICLE.fullmatch(run[-1].ending) and not is_adjective
        return bool(has_particles and (after or run[-1].ending.endswith("요")))
    if run.meanings & CHANGING:
        return False
    if before is None:  # "Paris weather"
        return bool(after and (after.meanings & tool.named - tool.verbs or run[-1].ending))
    if run[0].text[0].isupper():
        return run[-1].text[0].isupper()
    is_object = before.kind == "number" or before.meanings & (tool.verbs | {"search"})
    return bool(is_object or before.text.lower().split()[-1] in _BEFORE_NAME)


def _with_names(words: Words, tool: Tool, text: str) -> Iterator[Word]:
    """The words, with each run of unexplained ones that is a name joined into one."""
    options = [argument for argument in tool.arguments if argument.kind == "choice"]
    unknown = [w for w in words if w.kind == "word" and not tool.explains(w)]
    unknown = [w for w in unknown if all(a.value_of(w) is None for a in options)]
    start = 0
    for end, (word, after) in enumerate(pairwise([*words, None]), start=1):
        if word in unknown and after in unknown and not word.stop + word.ending:
            continue
        run, before = Words(words[start:end]), words[start - 1] if start else None
        if word in unknown and _is_name(run, before, after, tool):
            name = text[run[0].start : word.start] + word.text + _PARTICLE.sub("", word.ending, 1)
            yield replace(word, kind="name", text=name, start=run[0].start)
        else:
            yield from run
        start = end


def _cues(words: Words, place: int) -> set[str]:
    """What the neighbours of a value mean: "from A-1", "order 12", "3 nights", "서울에서"."""
    word = words[place]
    before = [w for w in words[:place] if w.meanings and w.kind == "word"][-2:]
    before = [w for w in before if word.start - w.end <= len(" number is ") and not w.stop]
    is_unit = word.kind == "number" or is_korean(word.ending or words[-1].text)
    after = [w for w in words[place + 1 : place + 2] if is_unit and not word.stop + word.ending]
    cues = Words(before).meanings | Words(after).meanings - {"to", "from"}
    return cues.union(*(w.particle_meanings for w in [word, *after])) - {"identifier"}


def _number_takers(words: Words, place: int, arguments: list[Argument]) -> list[Argument]:
    """An amount needs a currency, its name or its verb: "refund 40", but not "refund 2 orders"."""
    cues = _cues(words, place)
    before, after = words[max(place - 1, 0)], Words(words[place + 1 : place + 2])
    units = Words(w for w in (before, *after) if w.text.isalpha() == (w in after))  # "$5", "5 won"
    if units.meanings & CURRENCIES:
        return [argument for argument in arguments if argument.is_money]
    has_unit = any(w.kind != "id" and not w.meanings & CHANGING for w in after.topics)
    if before.text.lower() in ("at", "by", "in", "on") and not has_unit:  # "at 3" is a time
        return []
    is_amount = not words.meanings & CHANGING or (cues & CHANGING and not has_unit)
    return [a for a in arguments if is_amount or not a.is_money or a.named & cues]


def _takers(words: Words, place: int, arguments: list[Argument], tool: Tool) -> list[Argument]:
    """The arguments that could take a word, narrowed to those that its neighbours name."""
    word, cues = words[place], _cues(words, place)
    has_hash = words[place - 1].text == "#"
    labels = cues if is_korean(words[-1].text) else _cues(Words(words[: place + 1]), place)
    takers = [  # "ticket 3" gives an id, and "3 tickets" does not
        a for a in arguments if a.value_of(word, has_hash or bool(a.named & labels)) is not None
    ]
    if word.kind == "number" and tool.verbs:
        takers = _number_takers(words, place, takers)
    if word.kind == "name":  # "Remember my address" gives no fact, so a fact must be marked
        is_fact = "remember" in tool.verbs
        takers = [a for a in takers if a.kind != "text" or (a.is_required and not is_fact)]
    direction = cues & {"to", "from"}
    if direction == {"from"} and tool.verbs & {"send", "change"}:  # the sender, or the old value
        takers = [argument for argument in takers if "from" in argument.named]
    elif direction:
        takers = [argument for argument in takers if argument.named & {"to", "from"} <= direction]
    takers = [argument for argument in takers if argument.kind not in ("name", "text")] or takers
    return [argument for argument in takers if argument.named & cues] or takers


def _is_series(words: list[Word], text: str) -> bool:
    """Whether they are listed, as in "A-1, A-2 and A-3". "Paris, France" is one place."""
    gaps = [text[a.start + len(a.text) : b.start] for a, b in pairwise(words)]
    return all(map(_AND.fullmatch, gaps)) and not (words[0].kind == "name" and gaps == [", "])


def _groups(taken: list[list[Word]]) -> list[tuple[Word, ...]]:
    """The values of each call in "$5 on A-1 and $7 on A-2". Empty for any other pattern."""
    if len(taken) < 2 or len({len(found) for found in taken}) > 1 or len(taken[0]) < 2:
        return []
    groups = list(zip(*taken, strict=True))
    starts = [[word.start for word in group] for group in groups]
    return groups if all(max(one) < min(later) for one, later in pairwise(starts)) else []


def calls_from(
    words: Words, tool: Tool, arguments: list[Argument], text: str
) -> list[dict[str, Any]]:
    """The arguments of each call. Empty if a word is left over, or could go to two arguments."""
    words = Words(_with_names(words, tool, text))
    taken: dict[Argument, list[Word]] = {}
    offers = [(word, _takers(words, place, arguments, tool)) for place, word in enumerate(words)]
    for word, takers in sorted(offers, key=lambda offer: len(offer[1])):
        free = [argument for argument in takers if argument not in taken] or takers
        free = [argument for argument in free if argument.is_required] or free
        if len(free) > 1 and tool.verbs:  # a look-up takes them in order, as in add(a, b)
            return []
        if free:
            taken.setdefault(free[0], []).append(word)
        elif not tool.explains(word):
            return []
    if groups := _groups(list(taken.values())):
        return [
            {a.name: a.value_of(w, True) for a, w in zip(taken, g, strict=True)} for g in groups
        ]
    calls: list[dict[str, Any]] = [{}]
    for argument, found in taken.items():
        values = [argument.value_of(word, True) for word in found]
        if argument.is_list:
            values = [values]
        elif argument.kind == "id":  # a complaint and its request may both name the order
            values = list(dict.fromkeys(values))
        # "A-1 and A-2" is two calls, but "$5 on A-1 and A-2" does not say how much on each.
        is_one_value = len(taken) > 1 or argument.kind == "text"  # a title may have an "and"
        if len(values) > 1 and (is_one_value or not _is_series(found, text)):
            return []
        calls = [call | {argument.name: value} for call in calls for value in values]
    return calls


def free_texts(words: Words, tool: Tool, text: str) -> Iterator[tuple[Words, dict[str, Any]]]:
    """For each stretch marked as by "saying ..." or "...라고": the other words, and the argument."""
    texts = [argument for argument in tool.arguments if argument.kind == "text"]
    if not texts:
        return
    argument = min(texts, key=lambda argument: not argument.is_required)
    for start, first in enumerate(words):
        stops = (n for n in range(start, len(words)) if re.search(r"[.!?\n]", words[n].stop))
        last, before = next(stops, len(words) - 1), words[max(start - 1, 0)]
        has_marker = start > 0 and before.text.lower() in _BEFORE_TEXT
        opens = not start or before.stop or _FACT.match(text, first.start)
        is_fact = "remember" in tool.verbs and opens and not first.stop
        ends = [last] if has_marker or is_fact or ":" in before.stop else []
        if is_fact or not tool.explains(first):
            ends += [n for n in range(start, last + 1) if _AFTER_TEXT.search(words[n].written)]
        for end in ends:
            stretch = Words(words[start : end + 1])
            is_asked = tool.verbs and "?" in words[end].stop and not words.has_role("polite")
            if not (is_asked or stretch.has_role("condition") or all(map(tool.explains, stretch))):
                value = re.sub(r"(?i),? (please|thanks)$", "", text[first.start : words[end].end])
                value = unquoted(_AFTER_TEXT.sub("", value))
                rest = Words(words[: start - has_marker] + words[end + 1 :])
                yield rest, {argument.name: [value] if argument.is_list else value}
