"""Exact caching."""

from itertools import permutations
from typing import Any

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

SAME_KEY = N_("Two different questions share a key.")
JOINED = N_("The key joins the values with nothing between them. Use the `repr()` of a tuple.")
UNORDERED = N_("The key does not show which value is which. Use a tuple, not a set or `sorted()`.")
SEPARATOR = N_("A value can contain your separator too. Use the `repr()` of a tuple.")


@exercise(
    "3.1",
    N_("The node has a cache policy. Where does the graph store the results?"),
    N_("Pass `cache=InMemoryCache()` to `compile()`."),
    why=N_("The policy says what to cache, and the cache says where. You need both."),
)
def stock(answer: Any) -> None:
    if kit.require_graph(answer).checkpointer and answer.cache is None:
        fail(_("A checkpointer never skips a node. Pass `cache=` instead."))
    for question, is_repeat in (("mug", False), ("mug", True), ("rug", False)):
        run = kit.Run(kit.require_cache(answer), {"question": question})
        if differs(run.hit, is_repeat, _("cache hit")):
            fail_if(run.hit, _(SAME_KEY))
            fail(_("The repeated question was a miss. The node needs its `cache_policy` too."))
        require(question in run.state.get("answer", ""), _("`look_up` must answer the question."))


def share_key(key: Any, first: dict[str, str], second: dict[str, str]) -> bool:
    given([first, second])
    keys = [kit.require_function(key)(state) for state in (first, second)]
    require(isinstance(keys[0], str | bytes), _("A key must be a string. Use `repr()` on a tuple."))
    return keys[0] == keys[1]


def require_key_for_empty_state(key: Any) -> None:
    given({})
    message = _('LangGraph may call it with `{}`. Read the state with `.get(name, "")`.')
    with kit.fail_on((KeyError, AttributeError, TypeError), message):
        key({})


def require_separate_parts(key: Any, state: dict[str, str]) -> None:
    """Swap each two values, and move the text that the key puts between them into a value."""
    if not isinstance(text := key(state), str):
        return
    for left, right in permutations(state, 2):
        if share_key(key, state, state | {left: state[right], right: state[left]}):
            fail(_(UNORDERED), yours=text)
        separator, found, _rest = text.partition(state[left])[2].partition(state[right])
        longer_left = state | {left: f"{state[left]}{separator}x"}
        longer_right = state | {right: f"x{separator}{state[right]}"}
        if found and share_key(key, longer_left, longer_right):
            fail(_(SEPARATOR), yours=key(longer_left))


@exercise(
    "3.2",
    N_("Convert the question to lower case, and put exactly one space between its words."),
    N_('Call `.lower()`, and then use `" ".join(text.split())`.'),
    why=N_("The key leaves out only the differences that cannot change the answer."),
)
def forgiving_key(answer: Any) -> None:
    joined = _("The key removes every space. Keep one space between words.")
    marks = _("Two different questions share a key. Keep punctuation and symbols as they are.")
    for first, second, is_same, diagnosis in (
        ("Is the rug red?", "IS THE RUG RED?", True, _("Capital letters still change the key.")),
        ("Is the rug red?", " Is  the rug red? ", True, _("Extra spaces still change the key.")),
        ("Is the rug red?", "Is the     rug red?", True, _("Extra spaces still change the key.")),
        ("Is 1 2 in stock?", "Is 12 in stock?", False, joined),
        ("Is it $5?", "Is it €5?", False, marks),
        ("Swap red for blue ?", "Swap blue for red ?", False, _("Word order is lost in the key.")),
        ("Is it no no ?", "Is it no ?", False, _(SAME_KEY)),
        (f"{'very ' * 60}red?", f"{'very ' * 60}big?", False, _("Use the whole question.")),
        ("Is it red?", "Is it red!", False, marks),
        *((f"It is red{mark}", "It is red", False, marks) for mark in "?!.,"),
        ("Is 1.5 m enough?", "Is 15 m enough?", False, marks),
    ):
        got = share_key(answer, {"question": first}, {"question": second})
        require_equal(got, is_same, diagnosis, _("same key"))
    require_key_for_empty_state(answer)


@exercise(
    "3.3",
    N_("Which of the four fields can change the answer?"),
    N_("Put the user, the model and the question in a tuple, and return its `repr()`."),
    why=N_("The key has every field that affects the answer, and keeps their values separate."),
)
def safe_key(answer: Any) -> None:
    base = {"user": "u1", "model": "1b", "question": "2 left?", "request_id": "r-1"}
    changed_id = _("These may be two different users. Put the id in the key unchanged.")
    for change, is_same, diagnosis in (
        ({"user": "u2"}, False, _("Two users share a key, so one gets the other's answer.")),
        ({"model": "8b"}, False, _("Two models share a key, so one model's answer is reused.")),
        ({"question": "Red?"}, False, _(SAME_KEY)),
        ({"request_id": "r-2"}, True, _("The request id is in the key, so every run is a miss.")),
        ({"user": "u11", "model": "b"}, False, _(JOINED)),
        ({"model": "1b2", "question": " left?"}, False, _(JOINED)),
        ({"user": "1b", "model": "u1"}, False, _(UNORDERED)),
        ({"user": "U1"}, False, changed_id),
        ({"user": "u1 "}, False, changed_id),
    ):
        require_equal(share_key(answer, base, base | change), is_same, diagnosis, _("same key"))
    require_key_for_empty_state(answer)
    require_separate_parts(answer, base)


@exercise(
    "3.4",
    N_("A hit repeats the cached node's route. Start the conditional edge at another node."),
    N_("After `classify`, add a node that returns `{}`. Start the conditional edge there."),
    why=N_("The slow classification is cached, but the route is chosen again for every claim."),
)
def claims(answer: Any) -> None:
    kit.require_no_findings(kit.require_cache(kit.require_graph(answer)), "cached-route")
    limit, seen = kit.money(50), set()
    vases = [("vase", amount) for amount in (kit.money(8), kit.money(5000), limit - 1, limit)]
    for text, amount in [*vases, ("rug", kit.money(20))]:
        run = kit.Run(answer, {"text": text, "amount": amount})
        if sum(node in ("pay", "ask_a_person") for node in run.nodes) > 1:
            message = _("This claim took more than one route. Only the router may lead to `pay`.")
            fail(message, yours=run.nodes)
        require("kind" in run.state, _("`classify` did not run. Add an edge from `START` to it."))
        if run.nodes == ["classify"]:
            fail(_("The run stopped after `classify`. Add an edge from it to the next node."))
        outcome = _("paid") if amount < limit else _("sent to a person")
        if differs(run.require_key("outcome"), outcome):
            fail(_("The claim took the wrong route. Pay only amounts under {limit}."), limit=limit)
        if differs(run.hit, text in seen, _("cache hit")):
            fail_if(run.hit, _("A different text was a hit. Put the text in the key."))
            fail(_("The same text was classified again. Cache `classify` with `by_text`."))
        require(len(run.steps[0]) == 1, _("`classify` must finish before any other node starts."))
        seen.add(text)


@exercise(
    "3.5",
    N_("Define two nodes inside `build`. Cache the one that fetches the price, and not the other."),
    N_("Use `CachePolicy(key_func=..., ttl=300)`. The key is the customer and the product."),
    why=N_("The price does not depend on the quantity, so a second, uncached node uses that."),
)
def build(answer: Any) -> None:
    prices = {("c1", "1mug"): 7, ("c2", "1mug"): 6, ("c1", "rug"): 90, ("c11", "mug"): 11}
    fetched, cache = [], kit.WatchedCache()

    def fetch_price(customer: str, product: str) -> int:
        if (customer, product) not in prices:
            fail(_("Call `fetch_price(customer, product)`, with the arguments in that order."))
        fetched.append((customer, product))
        return prices[customer, product]

    graph = kit.require_cache(kit.require_built_graph(answer, fetch_price, cache), cache)
    for customer, product, quantity, wrong_hit in (
        ("c1", "1mug", 2, ""),
        ("c1", "1mug", 5, _("The total is from the previous run. Do not cache the total.")),
        ("c2", "1mug", 3, _("This is another customer's price. Put the customer in the key.")),
        ("c1", "rug", 4, _("This is another product's price. Put the product in the key.")),
        ("c11", "mug", 3, _(JOINED)),
    ):
        run = kit.Run(graph, {"customer": customer, "product": product, "quantity": quantity})
        if differs(run.require_key("total"), prices[customer, product] * quantity):
            require(run.hit, _("The total is not the price times the quantity."))
            if run.state.get("quantity", quantity) != quantity:
                fail(_("The cached node returns the whole state, with an old `quantity` in it."))
            fail(wrong_hit)
        if fetched.count((customer, product)) > 1:
            fail(_("A price was fetched twice. Cache that node, with no quantity in its key."))
    require_equal(set(cache.ttls), {300}, _("Set the policy's `ttl` to 300 seconds."), "ttl")
    for policy in kit.cache_policies(graph).values():
        require_key_for_empty_state(policy.key_func)
        require_separate_parts(policy.key_func, {"customer": "c1", "product": "rug"})
