"""Exact caching."""

from itertools import permutations
from typing import Any

from langgraph.cache.memory import InMemoryCache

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
        N_("Pass `cache=InMemoryCache()` to `compile()`."),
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
        raise Wrong(_("A checkpointer records runs; it never skips a node. Pass `cache=` instead."))
    questions = ["mug", "mug", "rug"]
    runs = [Run(answer, {"question": question}) for question in questions]
    got = [run.hit for run in runs]
    expect(
        questions,
        got,
        [False, True, False],
        _("The repeat was not a hit. The node needs its `cache_policy` as well as the cache."),
        (got[2], _("A different question was a hit, so the key ignores the question.")),
    )
    for question, run in zip(questions, runs, strict=True):
        if question not in run.state.get("answer", ""):
            raise Wrong(_("The cache works, but `look_up` no longer answers the question."))


def _shares_key(key: Any, first: dict[str, str], second: dict[str, str]) -> bool:
    keys = [function(key)(state) for state in (first, second)]
    if not isinstance(keys[0], str | bytes):
        raise Wrong(_("A key must be a string. `repr()` turns a tuple into one."))
    return keys[0] == keys[1]


def _survives_nothing(key: Any) -> None:
    try:
        key({})
    except (KeyError, AttributeError, TypeError):
        raise Wrong(
            _('LangGraph may call it with `{}`. Read the state with `.get(name, "")`.')
        ) from None


def _keeps_apart(key: Any, state: dict[str, str]) -> None:
    """Find what the key puts between two values, and try values that hold that very text."""
    if not isinstance(text := key(state), str):
        return
    for left, right in permutations(state, 2):
        swapped = state | {left: state[right], right: state[left]}
        if swapped != state and key(swapped) == text:
            message = _(
                "These two inputs share a key, because it forgets which value is which. "
                "Use a tuple: a set or `sorted()` loses the order."
            )
            raise Wrong(message, [(_("Given"), repr([state, swapped])), (_("Yours"), text)])
        between, found, _rest = text.partition(state[left])[2].partition(state[right])
        first = state | {left: f"{state[left]}{between}x"}
        second = state | {right: f"x{between}{state[right]}"}
        if found and key(first) == key(second):
            message = _(
                "These two inputs share a key, because a value can hold your separator too. "
                "The `repr()` of a tuple has no such weakness."
            )
            raise Wrong(message, [(_("Given"), repr([first, second])), (_("Yours"), key(first))])


@exercise(
    "3.2",
    hints=(
        N_("Turn all spellings of one question into the same string, and change nothing else."),
        N_('Lower the case, then use `" ".join(text.split())` as `tidy` did in lesson 01.'),
    ),
    why=N_("A key should drop what cannot change the answer and keep everything that can."),
)
def forgiving_key(answer: Any) -> None:
    def shared(a: str, b: str) -> bool:
        return _shares_key(answer, {"question": a}, {"question": b})

    joined = _("The key drops every space, so two words become one. Keep one space between words.")
    marks = _("Two different questions share a key. Keep punctuation and symbols as they are.")
    cases = [
        ("Is the rug red?", "IS THE RUG RED?", True, _("Capitals still change the key.")),
        ("Is the rug red?", " Is  the rug red? ", True, _("Extra spaces still change the key.")),
        ("Is the rug red?", "Is the     rug red?", True, _("Extra spaces still change the key.")),
        ("Is 1 2 in stock?", "Is 12 in stock?", False, joined),
        ("Is it $5?", "Is it €5?", False, marks),
        ("Swap red for blue ?", "Swap blue for red ?", False, _("Word order is lost in the key.")),
        ("Is it no no ?", "Is it no ?", False, _("Two different questions share a key.")),
        (f"{'very ' * 60}red?", f"{'very ' * 60}big?", False, _("The key drops a question's end.")),
        ("Is it red?", "Is it red!", False, marks),
        *((f"It is red{mark}", "It is red", False, marks) for mark in "?!.,"),
        ("Is 1.5 m enough?", "Is 15 m enough?", False, marks),
    ]
    untouched(not any(shared(a, b) for a, b, *_rest in cases))
    for a, b, same, diagnosis in cases:
        expect([a, b], {_("same key"): shared(a, b)}, {_("same key"): same}, diagnosis)
    _survives_nothing(answer)


@exercise(
    "3.3",
    hints=(
        N_("Ask of each of the four fields: could it change the answer?"),
        N_("Put user, model and question in a tuple, and return its `repr()`."),
    ),
    why=N_(
        "The key holds all that shapes the answer, and the tuple keeps its parts from running together."
    ),
)
def safe_key(answer: Any) -> None:
    base = {"user": "u1", "model": "1b", "question": "2 left?", "request_id": "r-1"}
    run_together = _("The parts run together, so one can spill into the next. Keep them apart.")
    tidied = _("These may be two different users. Tidy only the question, and never an id.")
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
        ({"user": "1b", "model": "u1"}, False, _("The key loses which value is which field's.")),
        ({"user": "U1"}, False, tidied),
        ({"user": "u1 "}, False, tidied),
    ]
    got = [_shares_key(answer, base, base | change) for change, *_rest in cases]
    untouched(got[:4] == [True, True, False, True])
    for (change, same, diagnosis), shared in zip(cases, got, strict=True):
        expect([base, base | change], {_("same key"): shared}, {_("same key"): same}, diagnosis)
    _survives_nothing(answer)
    _keeps_apart(answer, base)


@exercise(
    "3.4",
    hints=(
        N_("A hit replays the cached node's route. Let some other node choose the route."),
        N_(
            "Add a node that returns `{}`, lead `classify` to it, and hang the conditional edge on it."
        ),
    ),
    why=N_(
        "The costly reading of the text is cached. The decision about money is made afresh each time."
    ),
)
def claims(answer: Any) -> None:
    no_hazards(compiled(answer), "no-cache", "cached-route")
    texts: set[str] = set()
    for text, amount in (("vase", 8), ("vase", 5000), ("vase", 49), ("vase", 50), ("rug", 20)):
        given = {"text": text, "amount": amount}
        run = Run(answer, given)
        ends = [node for node in run.nodes if node in ("pay", "ask_a_person")]
        if len(ends) > 1:
            message = _(
                "This claim took more than one route. A static edge is followed on every run, "
                "whatever the router says, so only the router may lead to `pay`."
            )
            raise Wrong(message, [(_("Given"), repr(given)), (_("Yours"), repr(run.nodes))])
        if "kind" not in run.state:
            raise Wrong(_("`classify` never ran. It must come first, straight after `START`."))
        if "outcome" not in run.state and run.nodes == ["classify"]:
            raise Wrong(
                _("The run stopped after `classify`. Add an edge from it to the next node.")
            )
        expect(
            given,
            run.state.get("outcome"),
            _("paid") if amount < 50 else _("sent to a person"),
            _("The claim took the wrong route. Under 50 is paid, and the rest goes to a person."),
            ("outcome" not in run.state, _("The run stopped before either route. Draw the graph.")),
        )
        expect(
            given,
            {_("cache hit"): run.hit},
            {_("cache hit"): text in texts},
            _("The same text was classified again. Cache `classify`, keyed on the text alone."),
            (run.hit, _("A different text was a hit, so the key ignores the text.")),
        )
        if len(run.steps[0]) > 1:
            raise Wrong(_("Another node runs beside `classify`. Let the decision follow it."))
        texts.add(text)


class _CacheThatNotesLifetimes(InMemoryCache[Any]):
    def __init__(self) -> None:
        super().__init__()
        self.lifetimes: list[int | None] = []

    def set(self, keys: Any) -> None:
        self.lifetimes += [ttl for _value, ttl in keys.values()]
        super().set(keys)


@exercise(
    "3.5",
    hints=(
        N_(
            "Use two nodes. One fetches the price and is cached. The other multiplies, and is not. "
            "Define them inside `build`, so that they can call `fetch_price`."
        ),
        N_(
            "Give the first node `CachePolicy(key_func=..., ttl=300)`, with a key made of the "
            "customer and the product. End with `return builder.compile(cache=cache)`."
        ),
    ),
    why=N_(
        "Only the slow part is cached, under all that it depends on. The quantity is no part of "
        "that, so it is used in a node that runs every time."
    ),
)
def build(answer: Any) -> None:
    prices = {("c1", "1mug"): 7, ("c2", "1mug"): 6, ("c1", "rug"): 90, ("c11", "mug"): 11}
    fetched: list[tuple[str, str]] = []

    def fetch_price(customer: str, product: str) -> int:
        if (customer, product) not in prices:
            raise Wrong(_("Call `fetch_price(customer, product)`, with the two in that order."))
        fetched.append((customer, product))
        return prices[customer, product]

    cache = _CacheThatNotesLifetimes()
    graph = compiled(function(answer)(fetch_price, cache))
    if graph.cache is not cache:
        raise Wrong(_("The graph does not use the given cache. Compile it with `cache=cache`."))
    for customer, product, quantity, stale in (
        ("c1", "1mug", 2, ""),
        ("c1", "1mug", 5, _("The total is the last run's. Work it out in a node with no cache.")),
        ("c2", "1mug", 3, _("This customer got another's price. Put the customer in the key.")),
        ("c1", "rug", 4, _("This is another product's price. Put the product in the key.")),
        (
            "c11",
            "mug",
            3,
            _("The parts run together, so one can spill into the next. Keep them apart."),
        ),
    ):
        given = {"customer": customer, "product": product, "quantity": quantity}
        run = Run(graph, given)
        expect(
            given,
            run.state.get("total"),
            prices[customer, product] * quantity,
            _("The total is not the price times the quantity."),
            ("total" not in run.state, _("No node wrote `total`. Return it in an update.")),
            (
                run.hit and run.state.get("quantity", quantity) != quantity,
                _(
                    "The cached node returns the whole state, so a hit brings back the old "
                    "`quantity` too. Return only the price."
                ),
            ),
            (run.hit, stale),
        )
        if fetched.count((customer, product)) > 1:
            raise Wrong(
                _("The same price was fetched twice. Cache that node, with no quantity in its key.")
            )
    lifetime = _("A price may be used for 300 seconds. Say so with `ttl=` in the policy.")
    expect("ttl", set(cache.lifetimes), {300}, lifetime)
    no_hazards(graph, "fragile-key")
    for node in graph.nodes.values():
        if node.cache_policy:
            _keeps_apart(node.cache_policy.key_func, {"customer": "c1", "product": "rug"})
