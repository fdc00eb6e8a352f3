"""Bug clinic. A case counts as not started for as long as it shows its first symptom."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.types import Command
from pydantic import ValidationError

from helpers.course.judging import (
    Rows,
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
from helpers.graphs.shape import shape_of
from helpers.language import N_, _


def _with_checkpointer(answer: Any) -> Any:
    if not compiled(answer).checkpointer:
        raise Wrong(_("The graph needs its checkpointer. Pass `checkpointer=` to `compile()`."))
    return answer


def _expect_amount_shown(graph: Any, run: Run, amount: float) -> None:
    shown = [pause.value for pause in graph.get_state(run.config).interrupts]
    if str(amount) not in str(shown):
        message = _("The reviewer is not shown the amount. Pass it to `interrupt()`.")
        raise Wrong(message, [(_("Yours"), str(shown))])


@exercise(
    "9.1",
    hints=(
        N_("`quote` ran and yet changed nothing. Compare its key with the state class."),
        N_("`Shop` calls the key `shipping`."),
    ),
    why=N_("LangGraph drops a key that the state class does not declare, and says nothing."),
)
def vanishing_fee(answer: Any) -> None:
    for amount, fee in ((15, 4), (90, 0), (40, 4), (41, 0)):
        given = {"amount": amount}
        state = Run(compiled(answer), given).state
        written = sorted(set(state) - {"amount", "log"})
        untouched(not written)
        changed = _("Leave the amount as it is. The fee has a key of its own, `shipping`.")
        expect(given, state.get("amount"), amount, changed)
        unchanged = _(
            "No fee reached the state. Editing `state` changes nothing: the node must return the "
            "fee, under the key `shipping`."
        )
        elsewhere = _("The node wrote `{key}`, but the shop reads the fee from `shipping`.")
        expect(
            given,
            state.get("shipping"),
            fee,
            _("The key is right, but the fee is not. Shipping is free over 40, and 4 otherwise."),
            (not written, unchanged),
            ("shipping" not in state, elsewhere.format(key="`, `".join(written))),
        )


@exercise(
    "9.2",
    hints=(
        N_("Look at what `price` returns. Which of those keys has a reducer?"),
        N_("Do not return `**state`. Return the new amount and nothing else."),
    ),
    why=N_(
        "Returning the whole state hands the old log to the reducer, which appends it to itself."
    ),
)
def echoing_log(answer: Any) -> None:
    # A second input on the same thread stands for another part of the shop that adds to the log.
    graph = compiled(answer).copy({"checkpointer": InMemorySaver()})
    given = {"amount": 31, "log": ["b", "a"]}
    run = Run(graph, given)
    is_doubled = run.state.get("log") == ["b", "a"] * 2
    untouched(is_doubled)
    expect(
        given,
        run.state.get("log"),
        ["b", "a"],
        _("The log should come out just as it went in."),
        (is_doubled, _("The update still holds the old log, so the reducer appends it again.")),
    )
    unchanged = _(
        "The node must still add 4 to the amount, and return it. Editing `state` changes nothing."
    )
    expect(
        given,
        run.state["amount"],
        35,
        _("The node must still add 4 to the amount."),
        (run.state["amount"] == given["amount"], unchanged),
    )
    state = run.send({"amount": 70, "log": ["a"]}).state
    expect(
        [["b", "a"], ["a"]],
        state["log"],
        ["b", "a", "a"],
        _("The log loses entries. Keep its reducer as it was, and mend what `price` returns."),
    )
    expect({"amount": 70}, state["amount"], 74, _("The node must still add 4 to the amount."))


@exercise(
    "9.3",
    hints=(
        N_("Both nodes run in the same step and write the same key. Which write should win?"),
        N_("Neither: give `notes` a reducer, as `log` has in `Shop`."),
    ),
    why=N_("Parallel writes to one key need a reducer to say how they combine."),
)
def colliding_checks(answer: Any) -> None:
    lost = _("A note was lost. The reducer must keep all of the old list and all of the new one.")

    def notes_after(given: list[str]) -> list[str]:
        try:
            run = Run(compiled(answer), {"notes": list(given)})
        except InvalidUpdateError as error:
            untouched("one value per step" in str(error))
            raise
        if not any(len(step) > 1 for step in run.steps):
            raise Wrong(_("The two checks should still run side by side."))
        notes = list(run.state["notes"])
        expect(
            {"notes": given},
            {_("number of notes"): len(notes)},
            {_("number of notes"): len(given) + 2},
            lost,
            (len(notes) > len(given) + 2, _("A note is repeated. Return only the new one.")),
        )
        return sorted(notes)

    own = notes_after([])  # in whichever language the cell has them
    for given in (["new"], own[:1]):
        expect({"notes": given}, notes_after(given), sorted(given + own), lost)


@exercise(
    "9.4",
    hints=(
        N_("Run `review(case4)`. A `Command` adds a route, and takes none away."),
        N_('Delete the edge to `ship`, and return `Command(goto="ship")` for a good order.'),
    ),
    why=N_(
        "A static edge is always followed. A node that routes with `Command` must make every "
        "choice itself."
    ),
)
def blocked_order(answer: Any) -> None:
    exits = {(e.kind, e.target) for e in shape_of(compiled(answer)).edges if e.source == "screen"}
    has_both = ("static", "ship") in exits and any(kind == "conditional" for kind, _to in exits)
    edge = _("The static edge from `screen` to `ship` is still there, and is always followed.")
    for amount, times in ((7000, 0), (1001, 0), (20, 1), (1000, 1)):
        shipped = Run(compiled(answer), {"amount": amount}).state.get("log", []).count("shipped")
        if shipped > times and "edge-beside-goto" in hazards(answer):
            untouched(True)
            no_hazards(answer, "edge-beside-goto")
        expect(
            {"amount": amount},
            {_("times shipped"): shipped},
            {_("times shipped"): times},
            _("A good order must ship exactly once."),
            (shipped > times and has_both, edge),
            (times == 0, _("An order over 1000 still ships.")),
            (not shipped and amount == 1000, _("An order of exactly 1000 is not over the limit.")),
            (not shipped, _("Now good orders do not ship either. Something must lead to `ship`.")),
        )


@exercise(
    "9.5",
    hints=(
        N_("The state at step 0 holds more than the question, and the default key covers it all."),
        N_('Give the policy a `key_func` that returns `state.get("text", "")`, as `by_text` does.'),
    ),
    why=N_(
        "A checkpointer carries the last turn into the next one's input. Key on the question alone."
    ),
)
def cold_cache(answer: Any) -> None:
    for node in compiled(answer).nodes.values():
        if node.cache_policy and not callable(node.cache_policy.key_func):
            raise Wrong(
                _(
                    "`key_func=` takes a function of the state. `by_text` is a whole policy, "
                    "which goes in `cache_policy=`."
                )
            )
    long = "a question whose opening is the same every time, " * 3 + "{}, and so is its ending"
    run = Run(_with_checkpointer(answer), {"text": long.format("rugs for cats")})
    for topic, hit in (
        ("rugs for cats", True),
        ("rugs for dogs", False),
        ("cats for rugs", False),
        ("rugs for cats", True),
    ):
        text = long.format(topic)
        run.send({"text": text})
        if hit and not run.hit:
            untouched("default-key" in hazards(answer))
            no_hazards(answer, "default-key", "no-cache")
            raise Wrong(_("A repeat is still not a hit. Cache the node, on the text alone."))
        if run.hit and not hit:
            raise Wrong(_("A different question was a hit. The key must hold the whole text."))
        if text not in str(run.state.get("reply")):
            raise Wrong(_("`reply` should still be about the question that was just asked."))
    no_hazards(answer, "fragile-key")


@exercise(
    "9.6",
    hints=(
        N_("The second run has a cache hit on the node from which the route is chosen."),
        N_("Put an uncached node after `read`, and move the conditional edge to it."),
    ),
    why=N_(
        "The route is stored with a cached node's result. Choose routes where nothing is cached."
    ),
)
def borrowed_route(answer: Any) -> None:
    def expect_route(amount: float, run: Run, diagnosis: str) -> None:
        got = [entry for entry in run.state.get("log", []) if entry in ("paid", "held")]
        expect(
            {"amount": amount},
            got,
            ["held" if amount >= 50 else "paid"],
            diagnosis,
            (len(got) > 1, _("The claim took two routes. Only one thing may choose.")),
            (not got, _("The claim was neither paid nor held. Is an edge missing?")),
        )

    for amount in (3, 49, 49.99, 50, 800):  # each with an empty cache, to try the limit alone
        run = Run(compiled(answer), {"text": "torn", "amount": amount})
        expect_route(amount, run, _("The claim took the wrong route. The limit is 50 or more."))
    for amount in (3, 50, 800):
        run = Run(answer, {"text": "torn", "amount": amount})
        untouched(amount == 3 and run.state["log"] == ["held"])
        replayed = _("A cache hit replayed an earlier claim's route. Choose after the cached node.")
        expect_route(amount, run, replayed)
        if not run.hit or "read" not in run.nodes or not run.state.get("reply"):
            no_hazards(answer, "no-cache")
            raise Wrong(
                _(
                    "The route is right, but `read` is no longer served from the cache when only "
                    "the amount differs. Key it on the text alone, and choose in a later node."
                )
            )
    if Run(answer, {"text": "worn", "amount": 3}).hit:
        raise Wrong(_("A different question was a hit. The key must hold the whole text."))


def _gate_holds(graph: Any) -> Rows:
    """Each claim has the same words, and some the same amount, so any reuse of an answer shows."""
    for amount, verdict in ((300, True), (7000, False), (300, False), (300, True), (12, False)):
        run = Run(graph, {"text": "dented", "amount": amount})
        if not run.paused:
            untouched(run.state.get("approved"))
            if run.hit:
                raise Wrong(_("One thread was handed another's answer. Do not cache this node."))
            no_hazards(graph, "swallowed-pause")
            message = _("A refund of {amount} never pauses. Every refund goes to a person.")
            raise Wrong(message.format(amount=amount))
        _expect_amount_shown(graph, run, amount)
        got = run.resume(verdict).state.get("approved")
        expect({"resume": verdict}, got, verdict, _("The reviewer's answer is ignored."))
    with suppress(ValidationError):  # a `response_schema` may refuse the word outright
        got = Run(graph, {"text": "dented", "amount": 300}).resume("no").state.get("approved")
        advice = _('The answer `"no"` counts as true in Python. Compare with `is True`.')
        if got is True:
            raise Wrong(advice)
        if got:
            return [(_("Take care"), advice)]
    return []


@exercise(
    "9.7",
    hints=(
        N_("The second customer's run has a cache hit where it should have a pause."),
        N_("No key makes this safe. Take the cache policy off the node."),
    ),
    why=N_("A decision belongs to one ticket. The cache is shared by every thread."),
)
def borrowed_approval(answer: Any) -> Rows:
    return _gate_holds(_with_checkpointer(answer))


class _FailingState(dict[str, Any]):
    """A state that raises an error when it is read, as a broken look-up in the gate would."""

    def __init__(self, error: type[Exception]) -> None:
        super().__init__(amount=300)
        self._error = error

    def __getitem__(self, key: str) -> Any:
        raise self._error


@exercise(
    "9.8",
    hints=(
        N_("`interrupt()` pauses by raising an exception. Who catches it here?"),
        N_("Remove the `try` and the `except`. If a gate fails, the run should stop."),
    ),
    why=N_(
        "The pause is an exception that must reach LangGraph, and a real error must stop the "
        "refund. With no `except`, both do."
    ),
)
def swallowed_pause(answer: Any) -> Rows:
    rows = _gate_holds(_with_checkpointer(answer))
    gate = shape_of(answer).nodes[Run(answer, {"amount": 300}).nodes[-1]].runnable
    errors = (ValueError, TypeError, AttributeError, IndexError, ConnectionError, TimeoutError)
    failures: list[Callable[[], Any]] = [
        lambda: Run(answer, {"text": "?"}).state,  # a claim with no amount
        lambda: gate.invoke({"amount": 300}),  # `interrupt()` itself fails outside a graph
        *(partial(gate.invoke, _FailingState(error)) for error in errors),
    ]
    for fail in failures:
        try:
            result = fail()
        except Exception:
            continue
        update = result.update if isinstance(result, Command) else result
        if update and update.get("approved"):
            raise Wrong(_("The pause works, but an error in the gate still approves the refund."))
    return rows


def _ask_for_photos(build: Any, customers: int, restarts: bool, diagnosis: str) -> None:
    emails: list[str] = []
    graph = _with_checkpointer(function(build)(emails.append))
    configs = [Run(graph, {"amount": 9}).config for _customer in range(customers)]
    late = _("The email must go out before the pause, or the customer is never asked.")
    replayed = _("An email goes twice. The node that pauses is run again, so send in another.")
    unsent = _("The graph asks again with no new email. Loop back to the node that sends it.")
    is_alone = customers == 1 and not restarts
    replies = ["no", "no", "no photo", "?", "soon", "photo"]
    for asked, reply in enumerate(replies, start=1):
        if not all(graph.get_state(config).interrupts for config in configs):
            no_hazards(graph, "swallowed-pause")
            stopped = _("The graph stopped asking before the photo came.")
            given = [(_("Given"), repr(replies[: asked - 1]))]
            if is_alone and replies[: asked - 1][-1:] == ["no photo"]:
                stopped = _(
                    'The graph stopped asking at `"no photo"`. Compare with `==`, not `in`.'
                )
            raise Wrong(stopped if is_alone else diagnosis, given)
        untouched(is_alone and len(emails) == 3 and asked == 2)
        expect(
            replies[: asked - 1],
            {_("emails sent"): len(emails)},
            {_("emails sent"): asked * customers},
            diagnosis,
            (is_alone and not emails, late),
            (is_alone and len(emails) < asked, unsent),
            (is_alone and asked > 1 and len(emails) > asked, replayed),
        )
        if restarts:
            graph = build(emails.append).copy({"checkpointer": graph.checkpointer})
        for config in configs:
            Run(graph, Command(resume=reply), **config["configurable"])
    if any(graph.get_state(config).next for config in configs):
        raise Wrong(_("The photo came, and the graph is still asking."))
    extra = _(
        "An email went out after the photo had come. Send only before a pause, and not in the "
        "node that pauses: each resume runs that node again from its first line."
    )
    due = {_("emails sent"): len(replies) * customers}
    expect(replies, {_("emails sent"): len(emails)}, due, diagnosis, (is_alone, extra))


@exercise(
    "9.9",
    hints=(
        N_("Each resume starts the node again from the top, and so replays the whole loop so far."),
        N_("Make the loop an edge: one node sends, the next only pauses, and a router goes back."),
    ),
    why=N_("A finished node is checkpointed and never replayed, so each round sends one email."),
)
def reminder_flood(answer: Any) -> None:
    once = _("Send one email each time you ask, and stop when the photo comes.")
    _ask_for_photos(answer, 1, False, once)
    shared = _("It works for one customer, but something outside the state is shared by all.")
    _ask_for_photos(answer, 2, False, shared)
    lost = _("It works until a restart. Only what is in the state outlasts one.")
    _ask_for_photos(answer, 1, True, lost)


@exercise(
    "9.10",
    hints=(
        N_("Give each job a node of its own: read, decide, ask and pay. Cache only the first."),
        N_(
            "Cache the reading with `by_text`, and follow it with a static edge. The next node "
            "chooses the route. The node that pauses does nothing else, and tests `is True`."
        ),
    ),
    why=N_(
        "Only the reading is reused. The route and the approval are worked out afresh for each "
        "claim, and the payment is in a node that no resume runs again."
    ),
)
def build_claims(answer: Any) -> None:
    texts, paid = [], []

    def read(text: str) -> str:
        texts.append(text)
        return "question" if text == "B" else "refund"

    def pay(ticket: str, amount: float) -> None:
        paid.append((ticket, amount))

    built = function(answer)(read, pay)
    graph, run = _with_checkpointer(built), None
    for node in shape_of(graph).nodes.values():
        if getattr(node.runnable, "func", None) in (read, pay):
            raise Wrong(
                _(
                    "`read` and `pay` are not nodes: they take plain values, not the state. Write "
                    "a node for each, which calls it with values from the state."
                )
            )
    cached = {name for name, node in graph.nodes.items() if node.cache_policy}
    claims = (  # the text, the amount, the reviewer's answer if one is due, and the outcome
        ("A", 12, None, "paid"),
        ("A", 900, True, "paid"),
        ("A", 900, False, "rejected"),
        ("A", 49.99, None, "paid"),
        ("B", 12, None, "answered"),
        ("C", 50, True, "paid"),
        ("B", 900, None, "answered"),
        ("C", 75, "no", "rejected"),
    )
    for number, (text, amount, verdict, outcome) in enumerate(claims * 2):
        given, is_later = {"ticket": f"T-{number}", "text": text, "amount": amount}, number >= 8
        paid.clear()
        run = run.send(given) if run and is_later else Run(graph, given)
        stale = (
            is_later,
            _("An earlier claim on this thread has left a value that decides this one."),
        )
        if run.hit:
            expect(
                given,
                {key: run.state.get(key, value) for key, value in given.items()},
                given,
                _(
                    "A cache hit wrote an earlier claim's values over this one's. A cached node "
                    "must return only what it works out from the text, and not the whole state."
                ),
            )
        if run.paused != (verdict is not None):
            no_hazards(graph, "cached-route", "cached-pause", "swallowed-pause", "edge-beside-goto")
        expect(
            given,
            {_("is paused"): run.paused},
            {_("is paused"): verdict is not None},
            _("A refund of 50 or more must pause, and a smaller one must not."),
            stale,
            (
                outcome == "answered",
                _("`read` said that this is a question, so it needs no pause."),
            ),
        )
        if run.paused:
            expect(given, paid, [], _("Money moved before the reviewer had answered."))
            _expect_amount_shown(graph, run, amount)
            try:
                run.resume(verdict)
            except ValidationError:  # a `response_schema` may refuse the word outright
                run.resume(False)
        expect(
            given if verdict is None else given | {"resume": verdict},
            paid,
            [(given["ticket"], amount)] if outcome == "paid" else [],
            _("Call `pay(ticket, amount)` once for a refund that is due."),
            (
                not paid and run.state.get("outcome") == "paid" and run.nodes[-1] in cached,
                _("A cache hit said that this was paid, and `pay` never ran. Cache only `read`."),
            ),
            stale,
            (
                verdict == "no",
                _('The answer `"no"` counts as true in Python. Compare with `is True`.'),
            ),
            (outcome == "rejected", _("The reviewer's answer is ignored.")),
            (outcome == "answered", _("`read` said that this is a question, and yet it was paid.")),
        )
        expect(given, run.state.get("outcome"), outcome, _("That is not the `outcome` due."), stale)
        if len(texts) != len(set(texts)):
            no_hazards(graph, "no-cache", "default-key")
            raise Wrong(_("`read` was called twice for one text. Cache it, on the text alone."))
