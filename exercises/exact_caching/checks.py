"""Exact caching."""

from typing import Any

from helpers.course.judging import (
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    hazards,
    no_hazards,
    untouched,
)
from helpers.language import N_, _


@exercise(
    "3.1",
    hints=(
        N_("The node says that it may be cached. Where would the answers be kept?"),
        N_("Pass cache=InMemoryCache() to compile()."),
    ),
    why=N_(
        "The policy says what to cache and the cache says where. Either one alone does nothing."
    ),
)
def stock(answer: Any) -> None:
    if "no-cache" in hazards(compiled(answer)):
        untouched(not answer.checkpointer)
        if not answer.checkpointer:
            no_hazards(answer)
        raise Wrong(_("A checkpointer records runs; it never skips a node. Pass cache= instead."))
    questions = ["mug", "mug", "rug"]
    got = [Run(answer, {"question": question}).hit for question in questions]
    expect(
        questions,
        got,
        [False, True, False],
        _("The repeat was not a hit. The node needs its cache_policy as well as the cache."),
        (got[2], _("A different question was a hit, so the key ignores the question.")),
    )


def _shares_key(key: Any, first: dict[str, str], second: dict[str, str]) -> bool:
    keys = [function(key)(state) for state in (first, second)]
    if not isinstance(keys[0], str | bytes):
        raise Wrong(_("A key must be a string. repr() turns a tuple into one."))
    return keys[0] == keys[1]


def _survives_nothing(key: Any) -> None:
    try:
        key({})
    except (KeyError, AttributeError, TypeError):
        raise Wrong(
            _('LangGraph may call it with {}. Read the state with .get(name, "").')
        ) from None


@exercise(
    "3.2",
    hints=(
        N_("Turn all spellings of one question into the same string, and change nothing else."),
        N_('Lower the case, then use " ".join(text.split()) as `tidy` did in lesson 01.'),
    ),
    why=N_("A key should drop what cannot change the answer and keep everything that can."),
)
def forgiving_key(answer: Any) -> None:
    def shared(a: str, b: str) -> bool:
        return _shares_key(answer, {"question": a}, {"question": b})

    cases = [
        ("Is the rug red?", "IS THE RUG RED?", True, _("Capitals still change the key.")),
        ("Is the rug red?", " Is  the rug red? ", True, _("Extra spaces still change the key.")),
        ("Is 1 2 in stock?", "Is 12 in stock?", False, _("Two different questions share a key.")),
        ("Is it $5?", "Is it €5?", False, _("Two different questions share a key.")),
        ("Is 1.5 m enough?", "Is 15 m enough?", False, _("Two different questions share a key.")),
    ]
    untouched(not any(shared(a, b) for a, b, *_rest in cases))
    for a, b, same, diagnosis in cases:
        expect([a, b], {"same key": shared(a, b)}, {"same key": same}, diagnosis)
    _survives_nothing(answer)


@exercise(
    "3.3",
    hints=(
        N_("Ask of each of the four keys: could it change the answer?"),
        N_("Put user, model and question in a tuple, and return its repr()."),
    ),
    why=N_(
        "The key holds all that shapes the answer, and the tuple keeps its parts from running together."
    ),
)
def safe_key(answer: Any) -> None:
    base = {"user": "u1", "model": "1b", "question": "2 left?", "request_id": "r-1"}
    run_together = _("The parts run together, so one can spill into the next. Keep them apart.")
    cases = [
        ({"user": "u2"}, False, _("Two users share a key, so one gets the other's answer.")),
        (
            {"model": "8b"},
            False,
            _("Two models share a key, so a switch of model changes nothing."),
        ),
        ({"question": "Red?"}, False, _("Two different questions share a key.")),
        ({"request_id": "r-2"}, True, _("The request id is in the key, so nothing ever hits.")),
        ({"user": "u11", "model": "b"}, False, run_together),
        ({"model": "1b2", "question": " left?"}, False, run_together),
    ]
    got = [_shares_key(answer, base, base | change) for change, *_rest in cases]
    untouched(got[:4] == [True, True, False, True])
    for (change, same, diagnosis), shared in zip(cases, got, strict=True):
        expect([base, base | change], {"same key": shared}, {"same key": same}, diagnosis)
    _survives_nothing(answer)


@exercise(
    "3.4",
    hints=(
        N_("A hit replays the cached node's route. Let some other node choose the route."),
        N_(
            "Add a node that returns {}, lead `classify` to it, and hang the conditional edge on it."
        ),
    ),
    why=N_(
        "The costly reading of the text is cached. The decision about money is made afresh each time."
    ),
)
def claims(answer: Any) -> None:
    no_hazards(compiled(answer), "no-cache", "cached-route")
    for amount, outcome in ((8, "paid"), (900, "sent to a person"), (20, "paid")):
        given = {"text": "The vase is cracked", "amount": amount}
        run = Run(answer, given)
        expect(given, run.state.get("outcome"), outcome, _("The claim took the wrong route."))
        expect(
            given,
            {"cache hit": run.hit},
            {"cache hit": amount != 8},
            _("The same text was classified again. Cache `classify`, keyed on the text alone."),
        )
