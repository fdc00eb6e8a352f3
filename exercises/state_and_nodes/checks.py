"""State and nodes."""

from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.tracers.context import collect_runs

from helpers.course.judging import (
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    no_hazards,
    untouched,
    update,
)
from helpers.language import N_, _


@exercise(
    "1.1",
    hints=(
        N_("The node works out the new value and then throws it away. What does it return?"),
        N_('Return a dict with the one key that changes: `{"question": ...}`.'),
    ),
    why=N_(
        "A node returns only the keys that it changes, and LangGraph merges them into the state."
    ),
)
def tidy(answer: Any) -> None:
    for text in ("  Do you   ship abroad? ", "Is it\tin  stock?"):
        state = {"question": text, "answer": "an earlier answer"}
        got = update(answer, state)
        untouched(got == {})
        expect(
            state,
            got,
            {"question": " ".join(text.split())},
            _("The value is not this question, cleaned. Return `cleaned`."),
            ("question" not in got, _("The key must be `question`. LangGraph drops unknown keys.")),
            ("answer" in got, _("That is the whole state. Return only the key that changes.")),
        )


def _used_a_tool(run: Any) -> bool:
    return run.run_type == "tool" or any(map(_used_a_tool, run.child_runs))


@exercise(
    "1.2",
    hints=(
        N_("The tool needs the order's total, and the state holds it."),
        N_('Call `shipping_fee.invoke({"total": ...})` and return the result under the key `fee`.'),
    ),
    why=N_(
        "The node is the adapter: it takes the tool's arguments from the state and names the result."
    ),
)
def add_fee(answer: Any) -> None:
    for total, fee in ((12, 4), (75, 0), (40, 4), (40.5, 0)):
        got = update(answer, {"total": total})
        untouched(got == {})
        expect(
            {"total": total},
            got,
            {"fee": fee},
            _("The fee does not follow the total. Give the tool the total from the state."),
            (
                isinstance(got.get("fee"), BaseTool),
                _("That is the tool itself. Call `invoke` on it."),
            ),
            (set(got) != {"fee"}, _("Return one key, `fee`.")),
        )
    with collect_runs() as calls:
        answer({"total": 1})
    if not any(map(_used_a_tool, calls.traced_runs)):
        raise Wrong(
            _("The fees are right, but the tool never ran. Let it hold the rule, and call it.")
        )


@exercise(
    "1.3",
    hints=(
        N_("Two things are wrong: how the state merges `log`, and what `pack` returns."),
        N_("Give `log` the reducer `operator.add`, then let each node return only its own entry."),
    ),
    why=N_("The reducer does the appending, so a node returns only what is new."),
)
def parcel(answer: Any) -> None:
    before = ["paid", "labelled"]
    run = Run(compiled(answer), {"log": list(before)})
    got = run.state["log"]
    untouched(got == ["picked", "packed"])
    expect(
        {"log": before},
        got,
        [*before, "picked", "packed"],
        _("Each node should add its own entry to the end of the log, `pick` first."),
        (
            got.count("paid") > 1,
            _("Entries repeat: a node returns the old list, and the reducer adds it again."),
        ),
        (
            "paid" not in got,
            _("The earlier entries are lost. Without a reducer, each update replaces the list."),
        ),
    )
    if any("paid" in update.get("log", ()) for update in _updates(answer, {"log": before})):
        raise Wrong(
            _("That works until two nodes run side by side. Let a reducer do the appending.")
        )


def _updates(graph: Any, input: dict[str, Any]) -> list[dict[str, Any]]:
    return [update or {} for step in graph.stream(input) for update in step.values()]


@exercise(
    "1.4",
    hints=(
        N_("You need a state with four keys, two functions, and edges from `START` through both."),
        N_(
            "Follow the cell that builds `quoter`: `StateGraph`, `add_sequence`, an edge from "
            "`START`, then `compile()`. `max(0, x)` is never below 0."
        ),
    ),
    why=N_("The second node never calls the first. It reads what the first left in the state."),
)
def checkout(answer: Any) -> None:
    no_hazards(compiled(answer))
    for prices, coupon in (([8, 30, 4], 10), ([], 0), ([6], 15), ([7], 7), ([7.5, 7.5], 14.5)):
        given = {"prices": prices, "coupon": coupon}
        state = Run(answer, given).state
        got = {key: state.get(key) for key in ("subtotal", "total")}
        expect(
            given,
            got,
            {"subtotal": sum(prices), "total": max(0, sum(prices) - coupon)},
            _("The total is off. Take the coupon off the subtotal, once, and stop at 0."),
            (got["subtotal"] is None, _("No node wrote `subtotal`. Return it in an update.")),
            (got["total"] is None, _("No node wrote `total`. Return it in an update.")),
            (got["subtotal"] != sum(prices), _("The subtotal is not the sum of the prices.")),
            ((got["total"] or 0) < 0, _("A large coupon makes the total negative. Stop at 0.")),
        )
    updates = _updates(answer, given)
    first_total = next(n for n, update in enumerate(updates) if "total" in update)
    one_at_a_time = all(len(step) == 1 for step in Run(answer, given).steps)
    if not (one_at_a_time and any("subtotal" in update for update in updates[:first_total])):
        raise Wrong(
            _(
                "The sums are right, but the task asks for two nodes in a row: one that writes "
                "`subtotal`, and after it one that writes `total`."
            )
        )
