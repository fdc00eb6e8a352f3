"""START and END."""

from typing import Any

from langgraph.graph import END

from helpers.course.judging import (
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
        N_('Add builder.add_edge("pack", "ship") before compile().'),
    ),
    why=N_("add_node only gives a node a name. Edges alone decide what runs, and when."),
)
def warehouse(answer: Any) -> None:
    steps = Run(compiled(answer), {"text": "one rug"}).steps
    untouched(steps == [["pick"], ["pack"]])
    expect(
        {"text": "one rug"},
        steps,
        [["pick"], ["pack"], ["ship"]],
        _("`ship` does not follow `pack`. An edge reads add_edge(source, target)."),
        (
            "ship" in steps[0],
            _("`ship` hangs from START, so it runs beside `pick`, before packing."),
        ),
    )


@exercise(
    "5.2",
    hints=(
        N_("Test the cases in the order of the task, and return as soon as one fits."),
        N_("For an empty ticket return END, the imported constant, with no quotes around it."),
    ),
    why=N_("A router returns a node's name, or END. It reads the state and changes nothing."),
)
def triage(answer: Any) -> None:
    cases = {
        "REFUND me": "refund",
        "Is it red?": "reply",
        "a refund, please": "refund",
        "": END,
        " ": END,
    }
    routes = [function(answer)({"text": text}) for text in cases]
    untouched(routes == ["reply"] * len(cases))
    for (text, expected), got in zip(cases.items(), routes, strict=True):
        expect(
            {"text": text},
            got,
            expected,
            _("This ticket takes the wrong route. Mind capitals, and text that is only spaces."),
            (got == "END", _('The string "END" is not END. Return the constant, without quotes.')),
            (isinstance(got, dict), _("A router returns a name. Only nodes return updates.")),
        )


@exercise(
    "5.3",
    hints=(
        N_(
            "Two edges leave START. The branches differ in length, so `confirm` must wait for both."
        ),
        N_('Give add_edge a list of sources: add_edge(["pack", "charge"], "confirm").'),
    ),
    why=N_("A list of sources means all of them. Two separate edges mean each of them."),
)
def order(answer: Any) -> None:
    no_hazards(compiled(answer))
    run, named = Run(answer, {"text": "one rug"}), {"pick", "pack", "charge", "confirm"}
    steps = [kept for step in run.steps if (kept := [node for node in step if node in named])]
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
            _("The branches run one after the other. Start both from START."),
        ),
    )
    if ("charge", "confirm") not in {(edge.source, edge.target) for edge in shape_of(answer).edges}:
        raise Wrong(
            _("Nothing leads from `charge` to `confirm`. It was done in time only by luck.")
        )


@exercise(
    "5.4",
    hints=(
        N_("One node adds 1 to `tries`. A router then picks between that same node and END."),
        N_('Leave the loop when state["delivered"] is true, or when state["tries"] has reached 3.'),
    ),
    why=N_(
        "The loop has two exits, success and giving up. The recursion limit is only the safety net."
    ),
)
def courier(answer: Any) -> None:
    for home_on in (1, 3, 5, 0):
        run = Run(compiled(answer), {"home_on": home_on})
        got = {key: run.state.get(key) for key in ("tries", "delivered")}
        expect(
            {"home_on": home_on},
            got,
            {"tries": home_on if 0 < home_on < 3 else 3, "delivered": 0 < home_on <= 3},
            _("The loop stops at the wrong time. It ends on delivery, or after the third try."),
            (
                None in got.values(),
                _("A key never arrived. Is it in the state class, spelt the same?"),
            ),
            ((got["tries"] or 0) > 3, _("The courier tries more than three times.")),
        )
        in_the_graph = _("The loop is inside one node. Make it an edge, so each try is a step.")
        expect(
            {"home_on": home_on},
            {"steps": min(len(run.steps), got["tries"] or 0)},
            {"steps": got["tries"]},
            in_the_graph,
        )
