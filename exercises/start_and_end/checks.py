"""START and END."""

from typing import Any

from langgraph.graph import END

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require


@exercise(
    "5.1",
    N_("Draw the graph. Which node has no arrow coming in?"),
    N_('Add `builder.add_edge("pack", "ship")` before `compile()`.'),
    why=N_("`add_node` only gives a node a name. Edges alone decide what runs, and when."),
)
def warehouse(answer: Any) -> None:
    steps = kit.Run(kit.require_graph(answer), {"text": "one rug"}).steps
    if differs(steps, in_line := [["pick"], ["pack"], ["ship"]]):
        if "ship" in steps[0]:
            fail(_("An edge leads from `START` to `ship`, so it runs in parallel with `pick`."))
        if steps[1:2] == [["pack", "ship"]]:
            fail(_("`ship` runs in parallel with `pack`. Start it from `pack`, not from `pick`."))
        fail_if(steps[:3] == in_line, _("Nothing should run after `ship`."))
        fail(_("`ship` does not follow `pack`. The order is `add_edge(source, target)`."))


@exercise(
    "5.2",
    N_("Test the cases in the order of the task, and return as soon as one matches."),
    N_("For an empty ticket return `END`, the imported constant, with no quotes around it."),
    why=N_("A router returns a node's name, or `END`. It reads the state and changes nothing."),
)
def triage(answer: Any) -> None:
    anywhere = _("The word can be anywhere, even next to a comma. Use `in` on the whole text.")
    spaces = _("A text that is only spaces counts as empty. `.strip()` removes them.")
    for text, route, diagnosis in (
        ("refund", "refund", _("This ticket takes the wrong route.")),
        ("Is it red?", "reply", _("This ticket takes the wrong route.")),
        ("a refund, please", "refund", anywhere),
        ("Any refunds?", "refund", anywhere),
        ("REFUND me", "refund", _("The word is in upper case. Call `.lower()` on the text first.")),
        ("", END, _("A ticket with an empty text must go to `END`.")),
        (" ", END, spaces),
        ("   ", END, spaces),
    ):
        given(text=text)
        if differs(got := kit.require_function(answer)({"text": text}), route):
            fail_if(got == "END", _(kit.QUOTED_END))
            fail_if(isinstance(got, dict), _("A router returns a name. Only nodes return updates."))
            fail(diagnosis)


@exercise(
    "5.3",
    N_("Two edges leave `START`. The branches differ in length, so `confirm` must wait for both."),
    N_('Give `add_edge` a list of sources: `add_edge(["pack", "charge"], "confirm")`.'),
    why=N_("A node after parallel branches must wait for all of them, so that it runs once."),
)
def order(answer: Any) -> None:
    kit.require_no_findings(kit.require_graph(answer))
    run, named = kit.Run(answer, {"text": "one rug"}), {"pick", "pack", "charge", "confirm"}
    for name in sorted(named):
        require(name in run.nodes, _("No node called `{name}` ran. Draw the graph."), name=name)
    steps = [kept for step in run.steps if (kept := [node for node in step if node in named])]
    if differs(steps, [["charge", "pick"], ["pack"], ["confirm"]]):
        if run.nodes.count("confirm") > 1:
            fail(_("`confirm` ran twice, once for each edge that leads to it."))
        if len(steps[0]) == 1:
            fail(_("The branches run one after the other. Start both from `START`."))
        fail(_("`confirm` must come last, after both `pack` and `charge`."))
    if ("charge", "confirm") not in kit.static_edges(answer):
        fail(_("With no edge from `charge`, `confirm` would not wait for a longer branch there."))


@exercise(
    "5.4",
    N_("One node adds 1 to `tries`. A router then picks between that same node and `END`."),
    N_('Leave the loop when `state["delivered"]` is true, or when `state["tries"]` has reached 3.'),
    why=N_(
        "The loop stops on success, or after three tries. The recursion limit is only a protection against bugs."
    ),
)
def courier(answer: Any) -> None:
    for home_on, expected_tries in ((1, 1), (2, 2), (3, 3), (4, 3), (0, 3)):
        run = kit.Run(kit.require_graph(answer), {"home_on": home_on})
        tries, delivered = run.require_key("tries"), run.require_key("delivered")
        if home_on == 0 and delivered:
            fail(_("A `home_on` of 0 means never. Deliver only on the try that equals `home_on`."))
        if differs(tries, expected_tries, "tries"):
            fail_if((tries or 0) > 3, _("The courier tries more than three times."))
            fail(_("The loop stops at the wrong time. It ends on delivery, or after three tries."))
        if differs(delivered, tries == home_on, "delivered"):
            fail(_("The number of tries is right, but `delivered` is not."))
        if len(run.steps) < tries:
            fail(_("The loop is inside one node. Make it an edge, so each try is a super-step."))


@exercise(
    "5.5",
    N_("Follow `screen`: each branch returns a `Command` with an `update` and a `goto`."),
    N_(
        "The only edge is the one from `START` to `decide`. For a large amount, use "
        '`Command(update={"verdict": "large"}, goto=END)`.'
    ),
    why=N_("One `Command` holds both `verdict` and the route, and no static edge adds a path."),
)
def gate(answer: Any) -> None:
    routes = {"small": ["decide", "pay"], "medium": ["decide", "ask"], "large": ["decide"]}
    cases = {5: "small", 49.99: "small", 50: "medium", 200: "medium", 200.01: "large", 900: "large"}
    for dollars, verdict in cases.items():
        run = kit.Run(kit.require_graph(answer), {"amount": kit.money(dollars)})
        if differs(run.require_key("verdict"), verdict):
            fail(_("The `verdict` is wrong. Check the limits: 50 and 200 are medium."))
        if differs(run.nodes, routes[verdict]):
            if len(run.nodes) > 2 and len(run.steps) == 2:
                fail(_("Two routes were taken at once. Remove any static edge from `decide`."))
            if run.nodes[:2] == routes[verdict] and len(run.steps) > 2:
                fail(_("The run continues after the chosen node. Remove the edge that leaves it."))
            fail(_("`verdict` is right, but these are not the nodes that the table names."))
    given()
    kit.require_no_silent_mistakes()
    if kit.nodes_with_router(answer):
        fail(_("That works, with a router. Now let `decide` choose, with a `Command`."))
