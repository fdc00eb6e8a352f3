"""Bug clinic. A case counts as not started for as long as it shows its first symptom."""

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
    "9.1",
    hints=(
        N_(
            "In the viewer, `quote` ran and yet changed nothing. Compare its key with the state class."
        ),
        N_("`Shop` calls the key `shipping`."),
    ),
    why=N_("LangGraph drops a key that the state class does not declare, and says nothing."),
)
def vanishing_fee(answer: Any) -> None:
    for amount, fee in ((15, 4), (90, 0), (40, 4)):
        state = Run(compiled(answer), {"amount": amount}).state
        untouched(set(state) <= {"amount", "log"})
        expect(
            {"amount": amount},
            state.get("shipping"),
            fee,
            _(
                "The key is right now, but the fee is not. Shipping is free over 40, and 4 otherwise."
            ),
            ("shipping" not in state, _("The rest of the shop reads the fee from `shipping`.")),
        )


@exercise(
    "9.2",
    hints=(
        N_("Look at what `price` returns. Which of those keys has a reducer?"),
        N_("Do not return **state. Return the new amount and nothing else."),
    ),
    why=N_(
        "Returning the whole state hands the old log to the reducer, which appends it to itself."
    ),
)
def echoing_log(answer: Any) -> None:
    given = {"amount": 31, "log": ["a", "b"]}
    state = Run(compiled(answer), given).state
    untouched(state["log"] == ["a", "b"] * 2)
    expect(given, state["log"], ["a", "b"], _("The log should come out just as it went in."))
    expect(given, state["amount"], 35, _("The node must still add 4 to the amount."))


@exercise(
    "9.3",
    hints=(
        N_("Both nodes run in the same step and write the same key. Which write should win?"),
        N_("Neither: give `notes` a reducer, and let each node return a list of one note."),
    ),
    why=N_("Parallel writes to one key need a reducer to say how they combine."),
)
def colliding_checks(answer: Any) -> None:
    try:
        run = Run(compiled(answer), {"notes": ["new"]})
    except Exception as error:
        untouched("one value per step" in str(error))
        raise
    side_by_side = any(len(step) > 1 for step in run.steps)
    expect(
        {},
        {"side by side": side_by_side},
        {"side by side": True},
        _("The two checks should still run side by side."),
    )
    notes = sorted(run.state["notes"])
    expect(
        {"notes": ["new"]},
        notes,
        ["card ok", "in stock", "new"],
        _("A note was lost. Keep them all."),
    )


@exercise(
    "9.4",
    hints=(
        N_("Run review(case4). A Command adds a route; it takes none away."),
        N_(
            'Delete the edge from `screen` to `ship`, and return Command(goto="ship") for a good order.'
        ),
    ),
    why=N_(
        "A static edge always fires. A node that routes with Command must make every choice itself."
    ),
)
def blocked_order(answer: Any) -> None:
    logs = [Run(compiled(answer), {"amount": n}).state.get("log", []) for n in (1001, 1000)]
    large, small = ({"times shipped": log.count("shipped")} for log in logs)
    untouched("edge-beside-goto" in hazards(answer))
    expect({"amount": 1001}, large, {"times shipped": 0}, _("An order over 1000 still ships."))
    expect(
        {"amount": 1000},
        small,
        {"times shipped": 1},
        _("A good order must ship exactly once."),
        ("shipped" not in logs[1], _("Now good orders do not ship either.")),
    )


@exercise(
    "9.5",
    hints=(
        N_(
            "Look at the state at step 0: it holds more than the question. The default key covers it all."
        ),
        N_('Give the policy a key_func that returns state.get("text", "").'),
    ),
    why=N_(
        "A checkpointer carries the last turn into the next one's input. Key on the question alone."
    ),
)
def cold_cache(answer: Any) -> None:
    untouched("default-key" in hazards(compiled(answer)))
    no_hazards(answer)
    if not answer.checkpointer:
        raise Wrong(_("The conversation needs its checkpointer. Change the key instead."))
    run = Run(answer, {"text": "rugs"})
    got = [run.send({"text": text}).hit for text in ("rugs", "lamps")]
    expect(
        ["rugs", "rugs", "lamps"],
        [False, *got],
        [False, True, False],
        _("Only the repeat should hit."),
    )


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
    compiled(answer)
    small, large = (Run(answer, {"text": "torn", "amount": amount}) for amount in (3, 800))
    untouched("cached-route" in hazards(answer) and large.state["log"] == ["paid"])
    no_hazards(answer)
    logs = [small.state["log"], large.state["log"]]
    expect([3, 800], logs, [["paid"], ["held"]], _("The claim took the wrong route."))
    if not large.hit:
        raise Wrong(_("The route is right, but `read` is no longer served from the cache."))


def _gate_holds(graph: Any) -> None:
    no_hazards(graph)
    for approved in (True, False):
        run = Run(graph, {"text": "dented", "amount": 300})
        if not run.paused:
            raise Wrong(_("The node never pauses. Keep the call to interrupt()."))
        got = run.resume(approved).state.get("approved")
        expect({"resume": approved}, got, approved, _("The reviewer's answer is ignored."))


@exercise(
    "9.7",
    hints=(
        N_("The second customer's run has a cache hit where it should have a pause."),
        N_("No key makes this safe. Take the cache policy off the node."),
    ),
    why=N_("A decision belongs to one ticket. The cache is shared by every thread."),
)
def borrowed_approval(answer: Any) -> None:
    if "cached-pause" in hazards(compiled(answer)):
        Run(answer, {"text": "dented", "amount": 1}).resume(True)
        untouched(not Run(answer, {"text": "dented", "amount": 2}).paused)
        no_hazards(answer, "cached-pause")  # first: the cure for a missing cache restores this bug
    _gate_holds(answer)


@exercise(
    "9.8",
    hints=(
        N_("interrupt() pauses by raising an exception. Who catches it here?"),
        N_("Remove the try and except. If a gate fails, the run should stop, not approve."),
    ),
    why=N_(
        "The pause is an exception that must reach LangGraph. `except Exception` stops it on the way."
    ),
)
def swallowed_pause(answer: Any) -> None:
    approves_alone = Run(compiled(answer), {"amount": 300}).state.get("approved")
    untouched(approves_alone and "swallowed-pause" in hazards(answer))
    _gate_holds(answer)


@exercise(
    "9.9",
    hints=(
        N_("Each resume starts the node again from the top, and so replays the whole loop so far."),
        N_(
            "Make the loop an edge: one node sends, the next only pauses, and a router goes back or ends."
        ),
    ),
    why=N_("A finished node is checkpointed and never replayed, so each round sends one email."),
)
def reminder_flood(answer: Any) -> None:
    emails: list[str] = []
    run, replies = (
        Run(compiled(function(answer)(emails.append)), {"amount": 9}),
        ["no", "soon", "?", "photo"],
    )
    sent_by_each_pause = []
    for reply in replies:
        sent_by_each_pause.append(len(emails))
        if not run.paused:
            raise Wrong(_("The graph stopped asking before the photo came."))
        run.resume(reply)
    untouched(len(emails) == 14)
    expect(
        replies,
        {"emails": len(emails), "paused": run.paused},
        {"emails": 4, "paused": False},
        _("Send one email each time you ask, and stop when the photo comes."),
        (len(emails) == 8, _("Each email goes twice: it is sent from the node that pauses.")),
    )
    late = _("The email must go out before the pause, or the customer is never asked.")
    expect(
        replies,
        {"emails at each pause": sent_by_each_pause},
        {"emails at each pause": [1, 2, 3, 4]},
        late,
    )
