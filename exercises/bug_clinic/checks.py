"""Bug clinic. A case counts as not started for as long as it shows its first symptom."""

from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.types import CachePolicy, Command

from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal


@exercise(
    "9.1",
    N_("`quote` ran and yet changed nothing. Compare its key with the state class."),
    N_("`Shop` calls the key `shipping`."),
    why=N_("LangGraph drops a key that the state class does not declare, and says nothing."),
)
def vanishing_fee(answer: Any) -> None:
    for amount, fee in ((15, 4), (90, 0), (40, 4), (41, 0)):
        given(amount=amount)
        state = kit.Run(kit.require_graph(answer), {"amount": amount}).state
        written = sorted(set(state) - {"amount", "log"})
        not_started_if(not written)
        if differs(state.get("amount"), amount):
            fail(_("Leave the amount as it is. The fee has a key of its own, `shipping`."))
        if differs(state.get("shipping"), fee):
            if not written:
                fail(
                    _(
                        "No fee reached the state. Editing `state` changes nothing: the node must"
                        " return the fee, under the key `shipping`."
                    )
                )
            if "shipping" not in state:
                fail(
                    _("The node wrote `{key}`, but the shop reads the fee from `shipping`."),
                    key="`, `".join(written),
                )
            fail(
                _(
                    "The key is right, but the fee is not. Shipping is free over 40, and 4 otherwise."
                )
            )


@exercise(
    "9.2",
    N_("Look at what `price` returns. Which of those keys has a reducer?"),
    N_("Do not return `**state`. Return the new amount and nothing else."),
    why=N_(
        "Returning the whole state hands the old log to the reducer, which appends it to itself."
    ),
)
def echoing_log(answer: Any) -> None:
    # A second input on the same thread stands for another part of the shop that adds to the log.
    graph = kit.require_graph(answer).copy({"checkpointer": InMemorySaver()})
    given(order := {"amount": 31, "log": ["b", "a"]})
    run = kit.Run(graph, order)
    if differs(log := run.state.get("log"), ["b", "a"]):
        not_started_if(log == ["b", "a"] * 2)
        if log == ["b", "a"] * 2:
            fail(_("The update still holds the old log, so the reducer appends it again."))
        fail(_("The log should come out just as it went in."))
    if differs(run.state["amount"], 35):
        if run.state["amount"] == 31:
            fail(
                _(
                    "The node must still add 4 to the amount, and return it. Editing `state` changes nothing."
                )
            )
        fail(_("The node must still add 4 to the amount."))
    given([order, later := {"amount": 70, "log": ["a"]}])
    if differs(run.send(later).state["log"], ["b", "a", "a"]):
        fail(_("The log loses entries. Keep its reducer as it was, and mend what `price` returns."))
    require_equal(run.state["amount"], 74, _("The node must still add 4 to the amount."))


@exercise(
    "9.3",
    N_("Both nodes run in the same step and write the same key. Which write should win?"),
    N_("Neither: give `notes` a reducer, as `log` has in `Shop`."),
    why=N_("Parallel writes to one key need a reducer to say how they combine."),
)
def colliding_checks(answer: Any) -> None:
    lost = _("A note was lost. The reducer must keep all of the old list and all of the new one.")

    def notes_after(earlier: list[str]) -> list[str]:
        given(notes=earlier)
        try:
            run = kit.Run(kit.require_graph(answer), {"notes": list(earlier)})
        except InvalidUpdateError as error:
            not_started_if("one value per step" in str(error))
            raise
        if not any(len(step) > 1 for step in run.steps):
            fail(_("The two checks should still run side by side."))
        if differs(count := len(run.state["notes"]), len(earlier) + 2, _("number of notes")):
            fail_if(count > len(earlier) + 2, _("A note is repeated. Return only the new one."))
            fail(lost)
        return sorted(run.state["notes"])

    own = notes_after([])  # in whichever language the cell has them
    for earlier in (["new"], own[:1]):
        require_equal(notes_after(earlier), sorted(earlier + own), lost)


@exercise(
    "9.4",
    N_("Run `review(case4)`. A `Command` adds a route, and takes none away."),
    N_('Delete the edge to `ship`, and return `Command(goto="ship")` for a good order.'),
    why=N_(
        "A static edge is always followed. A node that routes with `Command` must make every choice itself."
    ),
)
def blocked_order(answer: Any) -> None:
    for amount, times in ((7000, 0), (1001, 0), (20, 1), (1000, 1)):
        given(amount=amount)
        log = kit.Run(kit.require_graph(answer), {"amount": amount}).state.get("log", [])
        if differs(shipped := log.count("shipped"), times, _("times shipped")):
            if shipped > times and ("screen", "ship") in kit.static_edges(answer):
                not_started_if(True)
                fail(
                    _(
                        "The static edge from `screen` to `ship` is still there, and is always followed."
                    )
                )
            fail_if(times == 0, _("An order over 1000 still ships."))
            if not shipped and amount == 1000:
                fail(_("An order of exactly 1000 is not over the limit."))
            if not shipped:
                fail(_("Now good orders do not ship either. Something must lead to `ship`."))
            fail(_("A good order must ship exactly once."))


@exercise(
    "9.5",
    N_("The state at step 0 holds more than the question, and the default key covers it all."),
    N_('Give the policy a `key_func` that returns `state.get("text", "")`, as `by_text` does.'),
    why=N_(
        "A checkpointer carries the last turn into the next one's input. Key on the question alone."
    ),
)
def cold_cache(answer: Any) -> None:
    policies = kit.cache_policies(kit.require_checkpointer(kit.require_graph(answer))).values()
    if not all(callable(policy.key_func) for policy in policies):
        fail(
            _(
                "`key_func=` takes a function of the state. `by_text` is a whole policy, which goes in `cache_policy=`."
            )
        )
    long = "a question whose opening is the same every time, " * 3 + "{}, and so is its ending"
    run = kit.Run(kit.require_cache(answer), {"text": long.format("rugs for cats")})
    for topic in ("rugs for cats", "rugs for dogs", "cats for rugs", "rugs for cats"):
        given(text := long.format(topic))
        if differs(run.send({"text": text}).hit, topic == "rugs for cats", "hit"):
            fail_if(run.hit, _("A different question was a hit. The key must hold the whole text."))
            not_started_if(any(policy.key_func is CachePolicy().key_func for policy in policies))
            kit.require_no_findings(answer, "default-key")
            fail(_("A repeat is still not a hit. Cache the node, on the text alone."))
        if text not in str(run.state.get("reply")):
            fail(_("`reply` should still be about the question that was just asked."))
    given()
    kit.require_no_findings(answer, "fragile-key")


@exercise(
    "9.6",
    N_("The second run has a cache hit on the node from which the route is chosen."),
    N_("Put an uncached node after `read`, and move the conditional edge to it."),
    why=N_(
        "The route is stored with a cached node's result. Choose routes where nothing is cached."
    ),
)
def borrowed_route(answer: Any) -> None:
    def claim(amount: float, otherwise: str) -> kit.Run:
        given(amount=amount)
        run = kit.Run(answer, {"text": "torn", "amount": amount})
        got = [entry for entry in run.state.get("log", []) if entry in ("paid", "held")]
        if differs(got, ["held" if amount >= 50 else "paid"]):
            not_started_if(run.hit and amount == 3 and got == ["held"])
            fail_if(len(got) > 1, _("The claim took two routes. Only one thing may choose."))
            require(got, _("The claim was neither paid nor held. Is an edge missing?"))
            fail(otherwise)
        return run

    for amount in (3, 49, 49.99, 50, 800):
        kit.require_cache(
            kit.require_graph(answer)
        )  # which empties the cache, to try the limit alone
        claim(amount, _("The claim took the wrong route. The limit is 50 or more."))
    for amount in (3, 50, 800):
        run = claim(
            amount,
            _("A cache hit replayed an earlier claim's route. Choose after the cached node."),
        )
        if not (run.hit and "read" in run.nodes and run.state.get("reply")):
            fail(
                _(
                    "The route is right, but `read` is no longer served from the cache when only "
                    "the amount differs. Key it on the text alone, and choose in a later node."
                )
            )
    given(text="worn")
    if kit.Run(answer, {"text": "worn", "amount": 3}).hit:
        fail(_("A different question was a hit. The key must hold the whole text."))


def judge_approvals(graph: Any) -> kit.Rows:
    """Each claim has the same words, and some the same amount, so any reuse of an answer shows."""
    kit.require_checkpointer(kit.require_graph(graph))
    for amount, verdict in ((300, True), (7000, False), (300, False), (300, True), (12, False)):
        given(amount=amount, resume=verdict)
        run = kit.Run(graph, {"text": "dented", "amount": amount})
        if not run.interrupted:
            not_started_if(run.state.get("approved"))
            fail_if(run.hit, _("One thread was handed another's answer. Do not cache this node."))
            kit.require_no_findings(graph, "swallowed-pause")
            fail(
                _("A refund of {amount} never pauses. Every refund goes to a person."),
                amount=amount,
            )
        run.require_shown(amount)
        if differs(run.resume(verdict).state.get("approved"), verdict):
            fail(_("The reviewer's answer is ignored."))
    given()
    got = (
        kit.Run(graph, {"text": "dented", "amount": 300})
        .resume_or_refuse("no")
        .state.get("approved")
    )
    kit.fail_if_truthy_approves("no", got is True)
    if got:
        return [
            (
                _("Take care"),
                _('The answer `"no"` counts as true in Python. Compare with `is True`.'),
            )
        ]
    return []


@exercise(
    "9.7",
    N_("The second customer's run has a cache hit where it should have a pause."),
    N_("No key makes this safe. Take the cache policy off the node."),
    why=N_("A decision belongs to one ticket. The cache is shared by every thread."),
)
def borrowed_approval(answer: Any) -> kit.Rows:
    return judge_approvals(answer)


class FailingState(dict[str, Any]):
    """A state that raises an error when it is read, as a broken look-up in the gate would."""

    def __init__(self, error: type[Exception]) -> None:
        super().__init__(amount=300)
        self._error = error

    def __getitem__(self, key: str) -> Any:
        raise self._error


@exercise(
    "9.8",
    N_("`interrupt()` pauses by raising an exception. Who catches it here?"),
    N_("Remove the `try` and the `except`. If a gate fails, the run should stop."),
    why=N_(
        "The pause is an exception that must reach LangGraph, and a real error must stop the "
        "refund. With no `except`, both do."
    ),
)
def swallowed_pause(answer: Any) -> kit.Rows:
    rows = judge_approvals(answer)
    node = kit.node_runnables(answer)[kit.Run(answer, {"amount": 300}).nodes[-1]]
    errors = (ValueError, TypeError, AttributeError, IndexError, ConnectionError, TimeoutError)
    for result in (
        kit.outcome(
            Exception, lambda: kit.Run(answer, {"text": "?"}).state
        ),  # a claim with no amount
        kit.outcome(Exception, node.invoke, {"amount": 300}),  # `interrupt` fails outside a graph
        *(kit.outcome(Exception, node.invoke, FailingState(error)) for error in errors),
    ):
        update = result.update if isinstance(result, Command) else result
        if isinstance(update, dict) and update.get("approved"):
            fail(_("The pause works, but an error in the gate still approves the refund."))
    return rows


@exercise(
    "9.9",
    N_("Each resume starts the node again from the top, and so replays the whole loop so far."),
    N_("Make the loop an edge: one node sends, the next only pauses, and a router goes back."),
    why=N_("A finished node is checkpointed and never replayed, so each round sends one email."),
)
def reminder_flood(answer: Any) -> None:
    ask_for_photos(
        answer, 1, False, _("Send one email each time you ask, and stop when the photo comes.")
    )
    ask_for_photos(
        answer,
        2,
        False,
        _("It works for one customer, but something outside the state is shared by all."),
    )
    ask_for_photos(
        answer, 1, True, _("It works until a restart. Only what is in the state outlasts one.")
    )


def ask_for_photos(build: Any, customers: int, restarts: bool, otherwise: str) -> None:
    emails: list[str] = []
    graph = kit.require_checkpointer(kit.require_built_graph(build, emails.append))
    runs = [kit.Run(graph, {"amount": 9}) for _customer in range(customers)]
    is_alone = customers == 1 and not restarts
    replies = ["no", "no", "no photo", "?", "soon", "photo"]
    for asked, reply in enumerate(replies, start=1):
        given(so_far := replies[: asked - 1])
        if not all(run.interrupted for run in runs):
            kit.require_no_findings(graph, "swallowed-pause")
            require(is_alone, otherwise)
            if so_far[-1:] == ["no photo"]:
                fail(_('The graph stopped asking at `"no photo"`. Compare with `==`, not `in`.'))
            fail(_("The graph stopped asking before the photo came."))
        if differs(len(emails), asked * customers, _("emails sent")):
            require(is_alone, otherwise)
            not_started_if(len(emails) == 3 and asked == 2)
            if not emails:
                fail(_("The email must go out before the pause, or the customer is never asked."))
            if len(emails) < asked:
                fail(
                    _(
                        "The graph asks again with no new email. Loop back to the node that sends it."
                    )
                )
            if asked > 1:
                fail(
                    _("An email goes twice. The node that pauses is run again, so send in another.")
                )
            fail(otherwise)
        for run in runs:
            if restarts:
                run.restart(build(emails.append))
            run.resume(reply)
    given(replies)
    if any(run.interrupted for run in runs):
        fail(_("The photo came, and the graph is still asking."))
    if differs(len(emails), len(replies) * customers, _("emails sent")):
        require(is_alone, otherwise)
        fail(
            _(
                "An email went out after the photo had come. Send only before a pause, and not in"
                " the node that pauses: each resume runs that node again from its first line."
            )
        )


CLAIMS = [  # the text, the amount, the reviewer's answer if one is due, and the outcome
    ("A", 12, None, "paid"),
    ("A", 900, True, "paid"),
    ("A", 900, False, "rejected"),
    ("A", 49.99, None, "paid"),
    ("B", 12, None, "answered"),
    ("C", 50, True, "paid"),
    ("B", 900, None, "answered"),
    ("C", 75, "no", "rejected"),
]


@exercise(
    "9.10",
    N_("Give each job a node of its own: read, decide, ask and pay. Cache only the first."),
    N_(
        "Cache the reading with `by_text`, and follow it with a static edge. The next node "
        "chooses the route. The node that pauses does nothing else, and tests `is True`."
    ),
    why=N_(
        "Only the reading is reused. The route and the approval are worked out afresh for each "
        "claim, and the payment is in a node that no resume runs again."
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
    for node in kit.node_runnables(graph).values():
        if getattr(node, "func", None) in (read, pay):
            fail(
                _(
                    "`read` and `pay` are not nodes: they take plain values, not the state. Write"
                    " a node for each, which calls it with values from the state."
                )
            )
    stale, one_thread = (
        _("An earlier claim on this thread has left a value that decides this one."),
        kit.Run(graph),
    )
    for number, (text, amount, verdict, due) in enumerate(CLAIMS * 2):
        claim = {"ticket": f"T-{number}", "text": text, "amount": amount}
        given(claim if verdict is None else claim | {"resume": verdict})
        paid.clear()
        is_later = number >= len(CLAIMS)  # first each claim has its own thread, then all share one
        run = (one_thread if is_later else kit.Run(graph)).send(claim)
        if run.hit and differs({key: run.state.get(key, claim[key]) for key in claim}, claim):
            fail(
                _(
                    "A cache hit wrote an earlier claim's values over this one's. A cached node "
                    "must return only what it works out from the text, and not the whole state."
                )
            )
        if differs(run.interrupted, verdict is not None, _("is paused")):
            kit.require_no_findings(
                graph, "cached-route", "cached-pause", "swallowed-pause", "edge-beside-goto"
            )
            fail_if(is_later, stale)
            if due == "answered":
                fail(_("`read` said that this is a question, so it needs no pause."))
            fail(_("A refund of 50 or more must pause, and a smaller one must not."))
        if run.interrupted:
            kit.require_unpaid(paid)
            run.require_shown(amount)
            run.resume_or_refuse(verdict)
        if differs(paid, [(claim["ticket"], amount)] if due == "paid" else []):
            says_paid = not paid and run.state.get("outcome") == "paid"
            if says_paid and run.nodes[-1] in kit.cache_policies(graph):
                fail(
                    _(
                        "A cache hit said that this was paid, and `pay` never ran. Cache only `read`."
                    )
                )
            fail_if(is_later, stale)
            kit.fail_if_truthy_approves(verdict, paid)
            fail_if(due == "rejected", _("The reviewer's answer is ignored."))
            if due == "answered":
                fail(_("`read` said that this is a question, and yet it was paid."))
            fail(_("Call `pay(ticket, amount)` once for a refund that is due."))
        if differs(run.state.get("outcome"), due):
            fail(stale if is_later else _("That is not the `outcome` due."))
        if len(read_texts) != len(set(read_texts)):
            kit.require_no_findings(graph, "default-key")
            fail(_("`read` was called twice for one text. Cache it, on the text alone."))
