"""Bug clinic."""

from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, money, require, require_equal

WRONG_HIT = N_("A different question was a cache hit. The cache key must contain the whole text.")


@exercise(
    "9.1",
    N_("`quote` runs but changes nothing. Compare the key that it returns with the state class."),
    N_("In `Shop`, the key is spelt `shipping`."),
    why=N_("LangGraph drops a key that the state class does not declare, and raises no error."),
)
def missing_update(answer: Any) -> None:
    for amount, fee in ((15, 4), (90, 0), (40, 4), (41, 0)):
        state = kit.Run(kit.require_graph(answer), {"amount": money(amount)}).state
        written = "`, `".join(sorted(set(state) - {"amount", "log"}))
        if differs(state.get("amount"), money(amount)):
            fail(_("Do not change `amount`. The fee belongs in the key `shipping`."))
        if differs(state.get("shipping"), money(fee)):
            require(written, _("The node must return the fee. Editing `state` has no effect."))
            if "shipping" not in state:
                fail(_("The node wrote `{key}`, but the fee belongs in `shipping`."), key=written)
            fail(_("The fee is wrong. It is 4 dollars, or 0 for an order over 40 dollars."))


@exercise(
    "9.2",
    N_("Look at what `price` returns. Which of those keys has a reducer?"),
    N_("Do not return `**state`. Return only the new amount."),
    why=N_("The update no longer contains the old log, so the reducer does not append it again."),
)
def repeated_entry(answer: Any) -> None:
    no_fee = _("The node must still add the fee to the amount, and return it.")
    graph = kit.require_graph(answer).copy({"checkpointer": InMemorySaver()})
    given(order := {"amount": money(31), "log": ["b", "a"]})
    run = kit.Run(graph, order)
    if differs(log := run.state.get("log"), ["b", "a"]):
        if log == ["b", "a"] * 2:
            fail(_("The update still contains the old log, so the reducer appends it again."))
        fail(_("`price` must not change the log."))
    require_equal(run.state["amount"], money(35), no_fee)
    # A second input on the same thread acts as another node that adds to the log.
    given([order, later := {"amount": money(70), "log": ["a"]}])
    if differs(run.send(later).state["log"], ["b", "a", "a"]):
        fail(_("The log loses entries. Keep its reducer, and fix what `price` returns."))
    require_equal(run.state["amount"], money(74), no_fee)


@exercise(
    "9.3",
    N_("Both nodes write `notes` in one super-step. How can LangGraph combine the two values?"),
    N_("Give `notes` a reducer, like the reducer of `log` in `Shop`."),
    why=N_("A reducer combines the values that parallel nodes write to one key."),
)
def parallel_writes(answer: Any) -> None:
    lost = _("A note was lost. The reducer must keep every old entry and every new entry.")

    def notes_after(earlier: list[str]) -> list[str]:
        run = kit.Run(kit.require_graph(answer), {"notes": list(earlier)})
        require(any(len(step) > 1 for step in run.steps), _("The nodes must run in parallel."))
        if differs(count := len(run.state["notes"]), len(earlier) + 2, _("number of notes")):
            fail_if(count > len(earlier) + 2, _("A note is repeated. Return only the new note."))
            fail(lost)
        return sorted(run.state["notes"])

    own = notes_after([])  # in whichever language the cell has them
    for earlier in (["new"], own[:1]):
        require_equal(notes_after(earlier), sorted(earlier + own), lost)


@exercise(
    "9.4",
    N_("Run `review(case4)`. A `Command` does not cancel a static edge."),
    N_('Delete the edge to `ship`. Return `Command(goto="ship")` for an order within the limit.'),
    why=N_("Every run follows a static edge, so only a router or a `Command` can skip a node."),
)
def command_and_static_edge(answer: Any) -> None:
    for amount, times in ((7000, 0), (1001, 0), (20, 1), (1000, 1)):
        log = kit.Run(kit.require_graph(answer), {"amount": money(amount)}).state.get("log", [])
        if differs(shipped := log.count("shipped"), times, _("times shipped")):
            if shipped > times and ("screen", "ship") in kit.static_edges(answer):
                fail(_("The static edge from `screen` to `ship` is still there. Remove it."))
            fail_if(times == 0, _("An order over 1,000 dollars is still shipped."))
            fail_if(shipped, _("An order within the limit must be shipped exactly once."))
            fail_if(amount == 1000, _("An order of exactly 1,000 dollars must be shipped."))
            fail(_("An order within the limit was not shipped. Route it to `ship`."))


@exercise(
    "9.5",
    N_("The default cache key includes the whole state. What is in the state at `START`?"),
    N_('Give the policy a `key_func` that returns `state.get("text", "")`, as `by_text` does.'),
    why=N_("The cache key is now only the text, so the restored `reply` and `log` do not matter."),
)
def default_cache_key(answer: Any) -> None:
    policies = kit.cache_policies(kit.require_checkpointer(kit.require_graph(answer))).values()
    if not all(callable(policy.key_func) for policy in policies):
        fail(_("`key_func=` takes a function. `by_text` is a policy: pass it as `cache_policy=`."))
    long = "a question whose opening is the same every time, " * 3 + "{}, and so is its ending"
    run = kit.Run(kit.require_cache(answer), {"text": long.format("rugs for cats")})
    for topic in ("rugs for cats", "rugs for dogs", "cats for rugs", "rugs for cats"):
        text = long.format(topic)
        if differs(run.send({"text": text}).hit, topic == "rugs for cats", _("cache hit")):
            fail_if(run.hit, _(WRONG_HIT))
            kit.require_no_findings(answer, "default-key")
            fail(_("A repeated question is still a miss. Use only the text as the cache key."))
        require(text in str(run.state.get("reply")), _("`reply` must contain the latest question."))
    given()
    kit.require_no_findings(answer, "fragile-key")


@exercise(
    "9.6",
    N_("In the second run, `read` is a cache hit. Does its router run?"),
    N_("Add a node with no cache policy after `read`, and start the conditional edge there."),
    why=N_("The route is now chosen outside the cached node, so every claim gets its own."),
)
def cached_route(answer: Any) -> None:
    def claim(amount: float, otherwise: str) -> kit.Run:
        run = kit.Run(answer, {"text": "torn", "amount": money(amount)})
        got = [entry for entry in run.state.get("log", []) if entry in ("paid", "held")]
        if differs(got, ["held" if amount >= 50 else "paid"]):
            fail_if(len(got) > 1, _("The claim took two routes. Remove the extra edge."))
            require(got, _("The claim reached neither `pay` nor `person`. Is an edge missing?"))
            fail(otherwise)
        return run

    for amount in (3, 49, 49.99, 50, 800):
        kit.require_cache(kit.require_graph(answer))  # empties the cache, to test only the limit
        claim(amount, _("The route is wrong. Claims of 50 dollars or more go to `person`."))
    for amount in (3, 50, 800):
        run = claim(amount, _("A cache hit reused an earlier route. Route from a later node."))
        if not (run.hit and "read" in run.nodes and run.state.get("reply")):
            fail(_("`read` must be a cache hit when only the amount differs. Use `by_text`."))
    fail_if(kit.Run(answer, {"text": "worn", "amount": money(3)}).hit, _(WRONG_HIT))


def require_own_approvals(graph: Any) -> kit.Rows:
    """All claims have one text, and some have one amount, so a reused decision is detected."""
    kit.require_checkpointer(kit.require_graph(graph))
    for dollars, decision in ((300, True), (7000, False), (300, False), (300, True), (12, False)):
        run = kit.Run(graph, {"text": "dented", "amount": money(dollars)})
        run.require_interrupted(money(dollars)).resume(decision)
        require_equal(run.state.get("approved"), decision, _("The resume value is ignored."))
    run = kit.Run(graph, {"text": "dented", "amount": money(300)}).resume_or_refuse("no")
    kit.fail_if_truthy_approves("no", run.state.get("approved") is True)
    warning = _("Warning"), _('The resume value `"no"` is truthy. Compare with `is True`.')
    return [warning] if run.state.get("approved") else []


@exercise(
    "9.7",
    N_("The second run should interrupt. What does `watch` show instead?"),
    N_("No cache key is safe for this node. Remove its cache policy."),
    why=N_("The node is no longer cached, so it calls `interrupt()` for every refund."),
)
def cached_approval(answer: Any) -> kit.Rows:
    return require_own_approvals(answer)


class FailingState(dict[str, Any]):
    """A state that raises an error when it is read, to simulate a bug in the approval node."""

    def __init__(self, error: type[Exception]) -> None:
        super().__init__(amount=300)
        self._error = error

    def __getitem__(self, key: str) -> Any:
        raise self._error


@exercise(
    "9.8",
    N_("`interrupt()` raises an exception. Which line catches it?"),
    N_("Remove the `try` and the `except`. If the node fails, the run should stop."),
    why=N_(
        "The interrupt's exception must reach LangGraph, and a real error must approve nothing."
    ),
)
def caught_interrupt(answer: Any) -> kit.Rows:
    rows = require_own_approvals(answer)
    node = kit.node_runnables(answer)[kit.Run(answer, {"amount": 300}).nodes[-1]]
    errors = (ValueError, TypeError, AttributeError, IndexError, ConnectionError, TimeoutError)
    for result in (
        kit.outcome(Exception, lambda: kit.Run(answer, {"text": "?"}).state),  # no amount
        kit.outcome(Exception, node.invoke, {"amount": 300}),  # `interrupt` fails outside a graph
        *(kit.outcome(Exception, node.invoke, FailingState(error)) for error in errors),
    ):
        update = result.update if isinstance(result, Command) else result
        if isinstance(update, dict) and update.get("approved"):
            given()
            fail(_("The interrupt works, but an error in the node still approves the refund."))
    return rows


@exercise(
    "9.9",
    N_("Each resume runs the node from its first line, so the earlier rounds of the loop repeat."),
    N_(
        "Use one node that sends, one that only interrupts, and a router that returns to the first."
    ),
    why=N_("A resume does not repeat a finished node, so each round sends one email."),
)
def interrupt_in_a_loop(answer: Any) -> None:
    ask_for_photos(answer, customers=1, restarts=False)
    for customers, restarts, diagnosis in (
        (2, False, _("It works for one customer, but a value outside the state is shared by all.")),
        (1, True, _("It works until a restart. Only the state is restored.")),
    ):
        try:
            ask_for_photos(answer, customers, restarts)
        except kit.Wrong as wrong:
            raise kit.Wrong(diagnosis, wrong.rows) from None


def ask_for_photos(build: Any, customers: int, restarts: bool) -> None:
    emails: list[str] = []
    graph = kit.require_checkpointer(kit.require_built_graph(build, emails.append))
    runs = [kit.Run(graph, {"amount": money(9)}) for _customer in range(customers)]
    replies = ["no", "no", "no photo", "?", "soon", "photo"]
    for asked, reply in enumerate(replies, start=1):
        given(so_far := replies[: asked - 1])
        if not all(run.interrupted for run in runs):
            kit.require_no_findings(graph, "swallowed-pause")
            if so_far[-1:] == ["no photo"]:
                fail(_('The graph stopped asking at `"no photo"`. Compare with `==`, not `in`.'))
            fail(_('The graph stopped asking before the resume value was `"photo"`.'))
        if differs(len(emails), asked * customers, _("emails sent")):
            require(emails, _("No email was sent before the interrupt."))
            if len(emails) < asked:
                fail(_("The graph asks again with no new email. Route to the node that sends it."))
            if asked > 1:
                fail(_("An email is sent twice. Send it from a node that does not interrupt."))
            fail(_("Send exactly one email before each interrupt."))
        for run in runs:
            if restarts:
                run.restart(build(emails.append))
            run.resume(reply)
    given(replies)
    fail_if(any(run.interrupted for run in runs), _("The graph still asks after the photo came."))
    if differs(len(emails), len(replies) * customers, _("emails sent")):
        fail(_("An email is sent after the photo came. Send from a node that does not interrupt."))


CLAIMS = [  # the text, the dollars, the resume value if it must interrupt, and the outcome
    ("A", 12, None, "paid"),
    ("A", 900, True, "paid"),
    ("A", 900, False, "rejected"),
    ("A", 49.99, None, "paid"),
    ("B", 12, None, "answered"),
    ("C", 50, True, "paid"),
    ("B", 900, None, "answered"),
    ("C", 75, "no", "rejected"),
]
ROUTING_FINDINGS = ("cached-route", "cached-pause", "swallowed-pause", "edge-beside-goto")


@exercise(
    "9.10",
    N_("Use four nodes: one each to read, to choose the route, to interrupt and to pay."),
    N_("Cache only the first node, with `by_text`. Add a static edge from it to the second."),
    why=N_(
        "Only the result of `read` is cached, so every claim gets its own route and approval."
        " The payment is in a separate node, so a resume does not repeat it."
    ),
)
def build_claims(answer: Any) -> None:
    read_texts, paid = list[str](), list[Any]()

    def read(text: str) -> str:
        read_texts.append(text)
        return "question" if text == "B" else "refund"

    def pay(ticket: str, amount: float) -> None:
        paid.append((ticket, amount))

    graph = kit.require_cache(kit.require_checkpointer(kit.require_built_graph(answer, read, pay)))
    functions = [getattr(node, "func", None) for node in kit.node_runnables(graph).values()]
    if read in functions or pay in functions:
        fail(_("`read` and `pay` are not nodes. Call them from nodes, with values from the state."))
    stale = _("An earlier claim on this thread left a value in the state that affects this claim.")
    one_thread = kit.Run(graph)
    for number, (text, dollars, decision, due) in enumerate(CLAIMS * 2):
        ticket, amount = f"T-{number}", money(dollars)
        claim = {"ticket": ticket, "text": text, "amount": amount}
        paid.clear()
        is_later = number >= len(CLAIMS)  # first each claim has its own thread, then all share one
        run = (one_thread if is_later else kit.Run(graph)).send(claim)
        if run.hit and differs({key: run.state.get(key, claim[key]) for key in claim}, claim):
            fail(_("A cache hit overwrote the input. Return the new value, not the whole state."))
        if differs(run.interrupted, decision is not None, _("interrupted")):
            kit.require_no_findings(graph, *ROUTING_FINDINGS)
            fail_if(is_later, stale)
            fail_if(due == "answered", _("This is a question, so it must not interrupt."))
            fail(_("A refund of 50 dollars or more must interrupt, and a smaller one must not."))
        if run.interrupted:
            kit.require_unpaid(paid)
            run.require_interrupted(amount).resume_or_refuse(decision)
        if differs(paid, [(ticket, amount)] if due == "paid" else []):
            says_paid = not paid and run.state.get("outcome") == "paid"
            if says_paid and run.nodes[-1] in kit.cache_policies(graph):
                fail(_("The payment node was a cache hit, so `pay` never ran. Do not cache it."))
            fail_if(is_later, stale)
            fail_if(due == "answered", _("This is a question, so it must not be paid."))
            kit.require_paid_if_approved(paid, (ticket, amount), due == "paid" or decision)
        if differs(run.state.get("outcome"), due):
            fail(stale if is_later else _("The `outcome` is wrong."))
        if len(read_texts) != len(set(read_texts)):
            fail(
                _(
                    "`read` was called twice for one text. Cache its node, with only the text as key."
                )
            )
