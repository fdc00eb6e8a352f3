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
_LABEL_REACH = len(" number is ")  # characters from a label to its value: "order number is 12"
_BEFORE_NAME = "a an the my some in at for to from of by on about and into many have any".split()
_BEFORE_TEXT = "that saying says because about for to titled called".split()
_AFTER_TEXT = re.compile(r"(이?라[고는]|으?로|(?<=다)(고|는))$")
_FACT = re.compile(r"(?i)I\b|my .* (is|are) ")
_PARTICLE = re.compile(
    r"(님|씨)?(에서|에게|한테|까지|부터|이랑|하고|으?로|이?에요|예요|입니다|[을를은는이가의에와과랑께])?요?$"
)
_AND = re.compile(
    r"(?i)( ?원| dollars)?(,|,? and|[과와]|이?랑|하고| 및| 그리고)( order| an?| the| 주문)? [$€£₩]?"
)


def _is_name(run: Words, before: Word | None, after: Word | None, tool: Tool) -> bool:
    """Whether unexplained words stand where a name stands, as in "the weather in Paris"."""
    if len(run) > _LONGEST_NAME or run.is_doubtful or run.has_role("asking", "past", "vague"):
        return False
    if is_korean(run[0].text):  # a Korean sentence ends in its verb, and 는 may end an adjective
        ending, is_last = run[-1].ending, before and not after
        is_noun = _PARTICLE.fullmatch(ending) and not (tool.verbs and ending in ("는", "은"))
        return bool(is_noun and (not is_last or ending.endswith("요")))
    if before is None:  # a whole reply, or "Paris weather"
        return not after or bool(after.meanings & tool.named - tool.verbs or run[-1].ending)
    if run[0].text[0].isupper():
        return run[-1].text[0].isupper()
    is_object = before.kind == "number" or before.meanings & (tool.verbs | {"search"})
    return bool(is_object or before.text.lower().split()[-1] in _BEFORE_NAME)


def _with_names(words: Words, tool: Tool, text: str) -> Iterator[Word]:
    """The words, with each run of unexplained ones that is a name joined into one."""
    options = [argument for argument in tool.arguments if argument.kind == "choice"]
    unknown = [w for w in words if w.kind == "word" and not tool.explains(w)]
    unknown = [
        w
        for w in unknown
        if not w.meanings & CHANGING and all(a.value_of(w) is None for a in options)
    ]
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


def _labels(words: Words, place: int) -> set[str]:
    """What the words that label a value mean: "from A-1", "order 12", "12번 티켓", "서울에서"."""
    word = words[place]
    near = [w for w in words[:place] if word.start - w.end <= _LABEL_REACH and not w.stop]
    labels = Words([w for w in near if w.meanings and w.kind == "word"][-2:]).meanings
    if is_korean(word.ending or words[-1].text):
        after = _unit(words, place)
        labels = labels.union(after.meanings, *(w.particle_meanings for w in [word, *after]))
    return labels - {"identifier"}


def _unit(words: Words, place: int) -> Words:
    """The next word, unless punctuation or a particle comes between."""
    return Words([] if words[place].stop + words[place].ending else words[place + 1 : place + 2])


def _takers(words: Words, place: int, arguments: list[Argument], tool: Tool) -> list[Argument]:
    """The arguments that could take a word, narrowed to those that its neighbours name."""
    word, labels = words[place], _labels(words, place)
    before = words[max(place - 1, 0)].text.lower()
    named = [a for a in arguments if a.named & labels or before == "#"]
    takers = [a for a in arguments if a.value_of(word, is_labelled=a in named) is not None]
    if word.kind == "number":  # an amount needs a currency, its name or its verb
        unit = _unit(words, place)
        labels |= unit.meanings - {"to", "from"}
        has_unit = any(w.kind != "id" and not w.meanings & CHANGING for w in unit.topics)
        if before in "$€£₩" or (unit.shared(CURRENCIES) and unit[0].text.isalpha()):
            takers = [argument for argument in takers if argument.is_money]
        elif tool.verbs and before in ("at", "by", "in", "on") and not has_unit:
            return []  # "at 3" is a time
        elif words.shared(CHANGING) and (has_unit or not labels & CHANGING):  # "refund 2 orders"
            takers = [a for a in takers if not a.is_money or a.named & labels]
    if word.kind == "name":  # "Remember my address" gives no fact, so a fact must be marked
        is_fact = "remember" in tool.verbs
        takers = [a for a in takers if a.kind != "text" or (a.is_required and not is_fact)]
    direction = labels & {"to", "from"}
    if direction == {"from"} and tool.verbs & {"send", "change"}:  # the sender, or the old value
        takers = [argument for argument in takers if "from" in argument.named]
    elif direction:
        takers = [argument for argument in takers if argument.named & {"to", "from"} <= direction]
    takers = [argument for argument in takers if argument.kind not in ("name", "text")] or takers
    return [argument for argument in takers if argument.named & labels] or takers


def _are_listed(rows: list[tuple[Word, ...]], text: str) -> bool:
    """Whether "and" or a comma joins each call's values to the next: "$5 on A-1 and $7 on A-2"."""
    spans = [(min(w.start for w in row), max(w.start + len(w.text) for w in row)) for row in rows]
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(spans)]
    is_one_name = gaps == [", "] and rows[0][0].kind == "name"  # "Paris, France"
    return all(map(_AND.fullmatch, gaps)) and not is_one_name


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
    lists = {a.name: [a.value_of(w) for w in taken.pop(a)] for a in [*taken] if a.is_list}
    for argument, found in taken.items():
        if argument.kind == "id":  # a complaint and its request may both name the order
            found[:] = {argument.value_of(word): word for word in found}.values()
    # Each call needs all its values: "$5 on A-1 and A-2" does not say how much on each.
    if len({len(found) for found in taken.values()}) > 1:
        return []
    rows = list(zip(*taken.values(), strict=True))
    is_text = any(argument.kind == "text" for argument in taken)  # a title may have an "and"
    if len(rows) > 1 and (is_text or not _are_listed(rows, text)):
        return []
    calls = [{a.name: a.value_of(w) for a, w in zip(taken, r, strict=True)} for r in rows]
    return [call | lists for call in calls] or [lists]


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
