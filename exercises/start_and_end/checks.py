"""START and END."""

from typing import Any

from langgraph.graph import END

from helpers.course.judging import (
    ATTEMPT,
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.graphs.shape import shape_of
from helpers.language import N_, _


@exercise(
    "5.1",
    hints=(
        N_("Draw the graph. Which node has no arrow coming in?"),
        N_('Add `builder.add_edge("pack", "ship")` before `compile()`.'),
    ),
    why=N_("`add_node` only gives a node a name. Edges alone decide what runs, and when."),
)
def warehouse(answer: Any) -> None:
    steps = Run(compiled(answer), {"text": "one rug"}).steps
    untouched(steps == [["pick"], ["pack"]])
    expect(
        {"text": "one rug"},
        steps,
        [["pick"], ["pack"], ["ship"]],
        _("`ship` does not follow `pack`. An edge reads `add_edge(source, target)`."),
        (
            "ship" in steps[0],
            _("`ship` hangs from `START`, so it runs beside `pick`, before packing."),
        ),
        (
            steps[1:2] == [["pack", "ship"]],
            _("`ship` hangs from `pick`, so it runs beside `pack`. Start its edge from `pack`."),
        ),
        (steps[:3] == [["pick"], ["pack"], ["ship"]], _("Nothing should run after `ship`.")),
    )


@exercise(
    "5.2",
    hints=(
        N_("Test the cases in the order of the task, and return as soon as one fits."),
        N_("For an empty ticket return `END`, the imported constant, with no quotes around it."),
    ),
    why=N_("A router returns a node's name, or `END`. It reads the state and changes nothing."),
)
def triage(answer: Any) -> None:
    cases = {
        "REFUND me": "refund",
        "Is it red?": "reply",
        "a refund, please": "refund",
        "": END,
        " ": END,
        "   ": END,
        "Any refunds?": "refund",
    }
    routes = [function(answer)({"text": text}) for text in cases]
    untouched(routes == ["reply"] * len(cases))
    for (text, expected), got in zip(cases.items(), routes, strict=True):
        expect(
            {"text": text},
            got,
            expected,
            _("This ticket takes the wrong route."),
            (got == "END", _('The string `"END"` is not `END`. Leave the quotes out.')),
            (isinstance(got, dict), _("A router returns a name. Only nodes return updates.")),
            (
                text.isspace(),
                _("A text that is only spaces counts as empty. `.strip()` removes them."),
            ),
            (
                text.startswith("REFUND"),
                _("Capitals hide the word. Lower the text before you look."),
            ),
            (
                expected == "refund" and got == "reply",
                _("The word can be anywhere, even next to a comma. Use `in` on the whole text."),
            ),
            (not text, _("An empty ticket goes to `END`. Test for that first.")),
        )


@exercise(
    "5.3",
    hints=(
        N_(
            "Two edges leave `START`. The branches differ in length, so `confirm` must wait for both."
        ),
        N_('Give `add_edge` a list of sources: `add_edge(["pack", "charge"], "confirm")`.'),
    ),
    why=N_("A list of sources means all of them. Two separate edges mean each of them."),
)
def order(answer: Any) -> None:
    no_hazards(compiled(answer))
    run, named = Run(answer, {"text": "one rug"}), {"pick", "pack", "charge", "confirm"}
    steps = [kept for step in run.steps if (kept := [node for node in step if node in named])]
    if missing := sorted(named - set(run.nodes)):
        raise Wrong(_("No node called `{name}` ran. Draw the graph.").format(name=missing[0]))
    expect(
        {"text": "one rug"},
        steps,
        [["charge", "pick"], ["pack"], ["confirm"]],
        _("`confirm` must come last, after both `pack` and `charge`."),
        (
            run.nodes.count("confirm") > 1,
            _("`confirm` ran twice, once for each edge that leads to it."),
        ),
        (
            steps and len(steps[0]) == 1,
            _("The branches run one after the other. Start both from `START`."),
        ),
    )
    if not shape_of(answer).has_edge("charge", "confirm"):
        raise Wrong(
            _("Nothing leads from `charge` to `confirm`. It was done in time only by luck.")
        )


@exercise(
    "5.4",
    hints=(
        N_("One node adds 1 to `tries`. A router then picks between that same node and `END`."),
        N_(
            'Leave the loop when `state["delivered"]` is true, or when `state["tries"]` has reached 3.'
        ),
    ),
    why=N_(
        "The loop has two exits, success and giving up. The recursion limit is only the safety net."
    ),
)
def courier(answer: Any) -> None:
    for home_on in (1, 2, 3, 4, 0):
        run = Run(compiled(answer), {"home_on": home_on})
        got = {key: run.state.get(key) for key in ("tries", "delivered")}
        expect(
            {"home_on": home_on},
            got,
            {"tries": home_on if 0 < home_on < 3 else 3, "delivered": 0 < home_on <= 3},
            _("The loop stops at the wrong time. It ends on delivery, or after the third try."),
            (got["tries"] is None, _("No node wrote `tries`. Return it in an update.")),
            (got["delivered"] is None, _("No node wrote `delivered`. Set it on every try.")),
            (
                home_on == 0 and got["delivered"],
                _("A `home_on` of 0 means never. Deliver only on the try that equals `home_on`."),
            ),
            (
                got["tries"] == (home_on if 0 < home_on < 3 else 3),
                _("The number of tries is right, but `delivered` is not."),
            ),
            ((got["tries"] or 0) > 3, _("The courier tries more than three times.")),
        )
        in_the_graph = _("The loop is inside one node. Make it an edge, so each try is a step.")
        expect(
            {"home_on": home_on},
            {_("steps taken"): min(len(run.steps), got["tries"] or 0)},
            {_("steps taken"): got["tries"]},
            in_the_graph,
        )


@exercise(
    "5.5",
    hints=(
        N_("Follow `screen`: each branch returns a `Command` with an `update` and a `goto`."),
        N_(
            "The only edge is the one from `START` to `decide`. For a large amount, use "
            '`Command(update={"verdict": "large"}, goto=END)`.'
        ),
    ),
    why=N_(
        "The verdict and the route come from one test, so they cannot disagree. No static edge "
        "leaves `decide`, so its `goto` is the only way on."
    ),
)
def gate(answer: Any) -> None:
    routes = {"small": ["decide", "pay"], "medium": ["decide", "ask"], "large": ["decide"]}
    cases = {5: "small", 49.99: "small", 50: "medium", 200: "medium", 200.01: "large", 900: "large"}
    for amount, verdict in cases.items():
        given = {"amount": amount}
        run = Run(compiled(answer), given)
        expect(
            given,
            run.state.get("verdict"),
            verdict,
            _("This amount gets the wrong verdict. Look at the limits: 50 and 200 are medium."),
            ("verdict" not in run.state, _("No node wrote `verdict`. Put it in the `update`.")),
        )
        expect(
            given,
            run.nodes,
            routes[verdict],
            _("The verdict is right, but these are not the nodes that the table names."),
            (
                len(run.nodes) > 2 and len(run.steps) == 2,
                _("Two routes were taken at once. Remove any static edge that leaves `decide`."),
            ),
            (
                run.nodes[:2] == routes[verdict] and len(run.steps) > 2,
                _(
                    "The run goes on after the chosen node. No edge may lead on from `pay` or `ask`."
                ),
            ),
        )
    if slips := ATTEMPT.get().slips:  # `goto="END"` ends the run too, as any unknown name does
        raise Wrong(slips[0])
    if any(edge.kind == "conditional" for edge in shape_of(answer).edges):
        raise Wrong(_("That works, with a router. Now let `decide` choose, with a `Command`."))
