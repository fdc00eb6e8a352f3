"""Exact caching."""

from itertools import permutations
from typing import Any

from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal


@exercise(
    "3.1",
    N_("The node says that it may be cached. Where would the answers be kept?"),
    N_("Pass `cache=InMemoryCache()` to `compile()`."),
    why=N_(
        "The policy says what to cache and the cache says where. Either one alone does nothing."
    ),
)
def stock(answer: Any) -> None:
    if kit.cache_policies(kit.require_graph(answer)) and answer.cache is None:
        if answer.checkpointer:
            fail(_("A checkpointer records runs; it never skips a node. Pass `cache=` instead."))
        not_started_if(True)
    given(questions := ["mug", "mug", "rug"])
    runs = [kit.Run(kit.require_cache(answer), {"question": question}) for question in questions]
    if differs([run.hit for run in runs], [False, True, False], _("cache hit")):
        fail_if(runs[2].hit, _("A different question was a hit, so the key ignores the question."))
        fail(_("The repeat was not a hit. The node needs its `cache_policy` as well as the cache."))
    for question, run in zip(questions, runs, strict=True):
        if question not in run.state.get("answer", ""):
            fail(_("The cache works, but `look_up` no longer answers the question."))


def share_key(key: Any, first: dict[str, str], second: dict[str, str]) -> bool:
    given([first, second])
    keys = [kit.require_function(key)(state) for state in (first, second)]
    if not isinstance(keys[0], str | bytes):
        fail(_("A key must be a string. `repr()` turns a tuple into one."))
    return keys[0] == keys[1]


def require_key_for_empty_state(key: Any) -> None:
    given({})
    got = kit.outcome((KeyError, AttributeError, TypeError), key, {})
    if isinstance(got, Exception):
        fail(_('LangGraph may call it with `{}`. Read the state with `.get(name, "")`.'))


def require_separate_parts(key: Any, state: dict[str, str]) -> None:
    """Find what the key puts between two values, and try values that hold that very text."""
    if not isinstance(text := key(state), str):
        return
    for left, right in permutations(state, 2):
        swapped = state | {left: state[right], right: state[left]}
        if swapped != state and share_key(key, state, swapped):
            fail(
                _(
                    "These two inputs share a key, because it forgets which value is which. Use a"
                    " tuple: a set or `sorted()` loses the order."
                ),
                yours=text,
            )
        between, found, _rest = text.partition(state[left])[2].partition(state[right])
        first = state | {left: f"{state[left]}{between}x"}
        second = state | {right: f"x{between}{state[right]}"}
        if found and share_key(key, first, second):
            fail(
                _(
                    "These two inputs share a key, because a value can hold your separator too. "
                    "The `repr()` of a tuple has no such weakness."
                ),
                yours=key(first),
            )


@exercise(
    "3.2",
    N_("Turn all spellings of one question into the same string, and change nothing else."),
    N_('Lower the case, then use `" ".join(text.split())` as `tidy` did in lesson 01.'),
    why=N_("A key should drop what cannot change the answer and keep everything that can."),
)
def forgiving_key(answer: Any) -> None:
    def shared(a: str, b: str) -> bool:
        return share_key(answer, {"question": a}, {"question": b})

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
    not_started_if(not any(shared(a, b) for a, b, *_rest in cases))
    for a, b, same, diagnosis in cases:
        require_equal(shared(a, b), same, diagnosis, _("same key"))
    require_key_for_empty_state(answer)


@exercise(
    "3.3",
    N_("Ask of each of the four fields: could it change the answer?"),
    N_("Put user, model and question in a tuple, and return its `repr()`."),
    why=N_(
        "The key holds all that shapes the answer, and the tuple keeps its parts from running together."
    ),
)
def safe_key(answer: Any) -> None:
    base = {"user": "u1", "model": "1b", "question": "2 left?", "request_id": "r-1"}
    run_together = _("The parts run together, so one can spill into the next. Keep them apart.")
    tidied = _("These may be two different users. Tidy only the question, and never an id.")
    two_models = _("Two models share a key, so a switch of model changes nothing.")
    cases = [
        ({"user": "u2"}, False, _("Two users share a key, so one gets the other's answer.")),
        ({"model": "8b"}, False, two_models),
        ({"question": "Red?"}, False, _("Two different questions share a key.")),
        ({"request_id": "r-2"}, True, _("The request id is in the key, so nothing ever hits.")),
        ({"user": "u11", "model": "b"}, False, run_together),
        ({"model": "1b2", "question": " left?"}, False, run_together),
        ({"user": "1b", "model": "u1"}, False, _("The key loses which value is which field's.")),
        ({"user": "U1"}, False, tidied),
        ({"user": "u1 "}, False, tidied),
    ]
    first_four = [share_key(answer, base, base | change) for change, *_rest in cases[:4]]
    not_started_if(first_four == [True, True, False, True])
    for change, same, diagnosis in cases:
        require_equal(share_key(answer, base, base | change), same, diagnosis, _("same key"))
    require_key_for_empty_state(answer)
    require_separate_parts(answer, base)


@exercise(
    "3.4",
    N_("A hit replays the cached node's route. Let some other node choose the route."),
    N_("Add a node that returns `{}`, lead `classify` to it, and hang the conditional edge on it."),
    why=N_(
        "The costly reading of the text is cached. The decision about money is made afresh each time."
    ),
)
def claims(answer: Any) -> None:
    kit.require_no_findings(kit.require_cache(kit.require_graph(answer)), "cached-route")
    seen: set[str] = set()
    for text, amount in (("vase", 8), ("vase", 5000), ("vase", 49), ("vase", 50), ("rug", 20)):
        given(claim := {"text": text, "amount": amount})
        run = kit.Run(answer, claim)
        if sum(node in ("pay", "ask_a_person") for node in run.nodes) > 1:
            fail(
                _(
                    "This claim took more than one route. A static edge is followed on every run,"
                    " whatever the router says, so only the router may lead to `pay`."
                ),
                yours=run.nodes,
            )
        if "kind" not in run.state:
            fail(_("`classify` never ran. It must come first, straight after `START`."))
        if "outcome" not in run.state:
            if run.nodes == ["classify"]:
                fail(_("The run stopped after `classify`. Add an edge from it to the next node."))
            fail(_("The run stopped before either route. Draw the graph."))
        if differs(run.state["outcome"], _("paid") if amount < 50 else _("sent to a person")):
            fail(
                _(
                    "The claim took the wrong route. Under 50 is paid, and the rest goes to a person."
                )
            )
        if differs(run.hit, text in seen, _("cache hit")):
            fail_if(run.hit, _("A different text was a hit, so the key ignores the text."))
            fail(
                _("The same text was classified again. Cache `classify`, keyed on the text alone.")
            )
        if len(run.steps[0]) > 1:
            fail(_("Another node runs beside `classify`. Let the decision follow it."))
        seen.add(text)


@exercise(
    "3.5",
    N_(
        "Use two nodes. One fetches the price and is cached. The other multiplies, and is not. "
        "Define them inside `build`, so that they can call `fetch_price`."
    ),
    N_(
        "Give the first node `CachePolicy(key_func=..., ttl=300)`, with a key made of the "
        "customer and the product. End with `return builder.compile(cache=cache)`."
    ),
    why=N_(
        "Only the slow part is cached, under all that it depends on. The quantity is no part of "
        "that, so it is used in a node that runs every time."
    ),
)
def build(answer: Any) -> None:
    prices = {("c1", "1mug"): 7, ("c2", "1mug"): 6, ("c1", "rug"): 90, ("c11", "mug"): 11}
    fetched, cache = [], kit.WatchedCache()

    def fetch_price(customer: str, product: str) -> int:
        if (customer, product) not in prices:
            fail(_("Call `fetch_price(customer, product)`, with the two in that order."))
        fetched.append((customer, product))
        return prices[customer, product]

    graph = kit.require_cache(kit.require_built_graph(answer, fetch_price, cache), cache)
    run_together = _("The parts run together, so one can spill into the next. Keep them apart.")
    for customer, product, quantity, wrong_hit in (
        ("c1", "1mug", 2, ""),
        ("c1", "1mug", 5, _("The total is the last run's. Work it out in a node with no cache.")),
        ("c2", "1mug", 3, _("This customer got another's price. Put the customer in the key.")),
        ("c1", "rug", 4, _("This is another product's price. Put the product in the key.")),
        ("c11", "mug", 3, run_together),
    ):
        given(order := {"customer": customer, "product": product, "quantity": quantity})
        run = kit.Run(graph, order)
        if differs(run.require_key("total"), prices[customer, product] * quantity):
            require(run.hit, _("The total is not the price times the quantity."))
            if run.state.get("quantity", quantity) != quantity:
                fail(
                    _(
                        "The cached node returns the whole state, so a hit brings back the old "
                        "`quantity` too. Return only the price."
                    )
                )
            fail(wrong_hit)
        if fetched.count((customer, product)) > 1:
            fail(
                _("The same price was fetched twice. Cache that node, with no quantity in its key.")
            )
    given("ttl")
    if differs(set(cache.ttls), {300}):
        fail(_("A price may be used for 300 seconds. Say so with `ttl=` in the policy."))
    for policy in kit.cache_policies(graph).values():
        require_key_for_empty_state(policy.key_func)
        require_separate_parts(policy.key_func, {"customer": "c1", "product": "rug"})
