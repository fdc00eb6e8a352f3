"""Giving each value in a request to one argument, with no word left over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from helpers.models.faq import is_korean
from helpers.models.rules.tools import Argument, Tool
from helpers.models.rules.words import (
    CHANGING,
    CURRENCIES,
    Word,
    ending_meanings,
    has_role,
    meanings_of,
    topics,
)

Values = dict[str, list[tuple[Word, Any]]]  # for each argument, its words and their values
_LONGEST_NAME = 4  # words
_BEFORE_NAME = {
    *"a an the my some in at for to from of by on about and into called many have any".split()
}
_BEFORE_TEXT = {*"that saying says because about for to titled called".split()}
_PARTICLE = re.compile(
    r"(님|씨)?(에서|에게|한테|까지|부터|이랑|하고|으?로|이?에요|예요|입니다|[을를은는이가의에와과랑께])?요?$"
)
_AFTER_TEXT = re.compile(r"(이?라[고는]|으?로|(?<=다)(고|는))$")
_JOINT = re.compile(
    r"(,|,? and|[과와]|이?랑|하고| 및| 그리고)( order| an?| the| 주문)? ", re.IGNORECASE
)


def _is_name(run: list[Word], before: Word | None, after: Word | None, tool: Tool) -> bool:
    """Whether unexplained words stand where a name stands, as in "the weather in Paris"."""
    if len(run) > _LONGEST_NAME or has_role(
        run, "negation", "condition", "asking", "past", "vague"
    ):
        return False
    if before is None and after is None:  # the whole answer to a question
        return True
    if is_korean(run[0].text):  # a Korean sentence ends in its verb
        is_adjective = tool.verbs and run[-1].ending in ("는", "은")
        has_particles = _PARTICLE.fullmatch(run[-1].ending) and not is_adjective
        return bool(has_particles and (after or run[-1].ending.endswith("요")))
    if run[0].text[0].isupper() and before:
        return run[-1].text[0].isupper() or run[0].text.isupper()
    if meanings_of(run) & CHANGING:
        return False
    if before is None:
        return bool(after and (after.meanings & tool.named - tool.verbs or run[-1].ending))
    is_object = before.kind == "number" or before.meanings & (tool.verbs | {"search"})
    return bool(is_object or before.text.lower() in _BEFORE_NAME)


def _with_names(words: Sequence[Word], tool: Tool, text: str) -> list[Word] | None:
    """The words, with each run of unexplained ones joined into one. None if a run is no name."""
    choices = [argument for argument in tool.arguments if argument.kind == "choice"]

    def is_loose(word: Word) -> bool:
        is_choice = any(argument.value_of(word, False) is not None for argument in choices)
        is_goods = "product" in word.meanings and not re.match(
            "product|item|상품|제품", word.text.lower()
        )  # "lamp" names one item, so "item" in a description does not explain it
        return word.kind == "word" and not is_choice and (is_goods or not tool.explains(word))

    joined: list[Word] = []
    runs: list[list[Word]] = []
    for loose, group in groupby(words, is_loose):
        for place, word in enumerate(group):
            if loose and place and not (runs[-1][-1].stop or runs[-1][-1].ending):
                runs[-1].append(word)
            else:
                runs.append([word])
    for place, run in enumerate(runs):
        if not is_loose(run[0]):
            joined += run
            continue
        before = runs[place - 1][-1] if place else None
        after = runs[place + 1][0] if runs[place + 1 :] else None
        if not _is_name(run, before, after, tool):
            return None
        last = run[-1]
        name = text[run[0].start : last.end - len(last.ending)] + _PARTICLE.sub("", last.ending, 1)
        joined.append(replace(last, kind="name", text=name, start=run[0].start))
    return joined


def _cues(words: list[Word], place: int) -> set[str]:
    """What the neighbours of a value mean: "from A-1", "order 12", "3 nights", "서울에서"."""
    word = words[place]
    before = [w for w in words[:place] if w.meanings and w.kind == "word"][-2:]
    before = [w for w in before if word.start - w.end <= len(" number is ") and not w.stop]
    is_unit = word.kind == "number" or is_korean(word.ending or words[-1].text)
    after = [w for w in words[place + 1 : place + 2] if is_unit and not word.stop + word.ending]
    cues = meanings_of(before) | meanings_of(after) - {"to", "from"}
    return cues.union(*map(ending_meanings, [word, *after])) - {"identifier"}


def _takers(
    words: list[Word], place: int, arguments: list[Argument], tool: Tool
) -> dict[Argument, Any]:
    """The arguments that could take a word, narrowed to those that its neighbours name."""
    word, cues = words[place], _cues(words, place)
    if "from" in cues and word.kind in ("number", "date") and "change" in meanings_of(words):
        return {}  # "Move it from Monday" gives the old value
    if tool.verbs and "from" in cues and tool.directions == {"to"}:
        return {}  # "Send it from A" does not say where to send it
    neighbours = words[max(place - 1, 0) : place + 2]
    units = [w for w in neighbours if w.text.isalpha() == (w.start > word.start)]  # "$5", "5 won"
    is_money = word.kind == "number" and meanings_of(units) & CURRENCIES
    # With no currency, an amount must stand by its verb: "refund 40", but not "refund 2 orders".
    is_adverb = neighbours[0].text.lower() in ("in", "by", "at", "on")
    has_unit = any(
        not (w.kind == "id" or w.meanings & CHANGING) for w in topics(words[place + 1 :][:1])
    )
    is_by_verb = cues & CHANGING and not (is_adverb or has_unit)
    if tool.verbs and word.kind == "number" and neighbours[0].text.lower() == "at" and not has_unit:
        return {}  # "at 3" is a time
    takers = {}
    for argument in arguments:
        is_cued = bool(argument.named & cues) or neighbours[0].text == "#"
        value = argument.value_of(word, is_cued and not is_money)
        is_reversed = {"to", "from"} <= argument.named ^ cues and argument.named & {"to", "from"}
        if is_reversed or (is_money and not argument.is_money):
            continue
        is_amount = is_money or is_cued or is_by_verb or not meanings_of(words) & CHANGING
        if value is not None and (is_amount or not argument.is_money):
            takers[argument] = value
    exact = {a: value for a, value in takers.items() if a.kind not in ("name", "text")} or takers
    return {a: value for a, value in exact.items() if a.named & cues} or exact


def values_in(
    words: Sequence[Word], tool: Tool, arguments: list[Argument], text: str
) -> Values | None:
    """The values for `arguments`, or None if a word is left over or could go to two of them."""
    named = _with_names(words, tool, text)
    if named is None:
        return None
    values: Values = {}
    offers = [(word, _takers(named, place, arguments, tool)) for place, word in enumerate(named)]
    for word, takers in sorted(offers, key=lambda offer: len(offer[1])):
        if not takers:
            if word.kind == "name" or not tool.explains(word):
                return None
            continue
        free = [argument for argument in takers if argument.name not in values] or list(takers)
        free = [argument for argument in free if argument.is_required] or free
        if len(free) > 1 and tool.verbs:  # a look-up takes them in order, as in add(a, b)
            return None
        if all(value != takers[free[0]] for _, value in values.get(free[0].name, [])):
            values.setdefault(free[0].name, []).append((word, takers[free[0]]))
        elif word.kind == "number":  # "$5 on A-1 and $5 on A-2"
            values[free[0].name].append((word, takers[free[0]]))
    return values


def calls_from(values: Values, tool: Tool, text: str) -> list[dict[str, Any]]:
    """The arguments of each call: "A-1 and A-2" is two calls. Empty if that is ambiguous."""
    lists = {argument.name for argument in tool.arguments if argument.is_list}
    whole = {name: [value for _, value in values[name]] for name in values if name in lists}
    single = {a.name: values[a.name] for a in tool.arguments if a.name in values.keys() - lists}
    count = max(map(len, single.values()), default=1)
    series = [found for found in single.values() if len(found) > 1]
    if any(len(found) != count for found in series):
        return []
    if len(series) == 1:
        words = [word for word, _ in series[0]]
        gaps = (text[a.start + len(a.text) : b.start] for a, b in pairwise(words))
        has_number = any(found[0][0].kind == "number" for found in single.values())
        is_address = count == 2 and words[0].kind == "name" and "," in words[0].stop
        if is_address or (has_number and tool.verbs) or not all(map(_JOINT.fullmatch, gaps)):
            return []
    return [
        whole | {name: found[n % len(found)][1] for name, found in single.items()}
        for n in range(count)
    ]


def free_texts(words: Sequence[Word], tool: Tool, text: str) -> Iterator[tuple[list[Word], str]]:
    """Each stretch that is marked as free text, as by "saying ..." or "...라고", and its text."""
    remembers = "remember" in tool.verbs
    for start, first in enumerate(words):
        ends = (n for n in range(start, len(words)) if re.search(r"[.!?\n]", words[n].stop))
        sentence = list(words[start : next(ends, len(words)) + 1])
        before = words[start - 1] if start else None
        is_fact = has_role(sentence, "stating") or first.text.lower().split()[0] == "i"
        opens = not before or bool(before.stop)
        stretches = []
        if before and (before.text.lower() in _BEFORE_TEXT or ":" in before.stop):
            stretches.append(sentence)
        elif remembers and (opens or (is_fact and before and before.meanings & tool.verbs)):
            stretches += [sentence] * (first.text.lower() != "that")
        if not tool.explains(first) or (remembers and opens):
            marked = (n for n, w in enumerate(sentence) if _AFTER_TEXT.search(w.text + w.ending))
            stretches += [sentence[: n + 1] for n in marked]
        for stretch in stretches:
            while stretch[1:] and stretch[-1].text.lower() in ("please", "thanks"):
                stretch = stretch[:-1]
            is_unsure = has_role(stretch, "condition") or (
                tool.verbs and "?" in stretch[-1].stop and not has_role(words, "polite")
            )
            is_whole = len(stretch) > 1 or not remembers
            if is_whole and not is_unsure and not all(map(tool.explains, stretch)):
                yield stretch, _AFTER_TEXT.sub("", text[first.start : stretch[-1].end])
