"""State and nodes."""

from itertools import takewhile
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.tracers.context import collect_runs
from langgraph.graph import START

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, require, require_equal


@exercise(
    "1.1",
    N_("The node computes the new value, but does not return it."),
    N_('Return a dict with the one key that changes: `{"question": ...}`.'),
    why=N_(
        "A node returns only the keys that it changes, and LangGraph merges them into the state."
    ),
)
def tidy(answer: Any) -> None:
    for text in ("  Do you   ship abroad? ", "Is it\tin  stock?"):
        got = kit.require_update(answer, {"question": text, "answer": "an earlier answer"})
        if differs(got, {"question": " ".join(text.split())}):
            if "question" not in got:
                fail(_("The key must be `question`. LangGraph drops unknown keys."))
            if "answer" in got:
                fail(_("That is the whole state. Return only the key that changes."))
            fail(_("The value is not this question, cleaned. Return `cleaned`."))


def used_a_tool(run: Any) -> bool:
    return run.run_type == "tool" or any(map(used_a_tool, run.child_runs))


@exercise(
    "1.2",
    N_("The tool needs the order's total, and the state holds it."),
    N_('Call `shipping_fee.invoke({"total": ...})` and return the result under the key `fee`.'),
    why=N_(
        "The node reads the tool's arguments from the state, and returns the result as an update."
    ),
)
def add_fee(answer: Any) -> None:
    for amounts in ((12, 4), (75, 0), (40, 4), (40.5, 0)):
        total, fee = map(kit.money, amounts)
        with collect_runs() as calls:
            got = kit.require_update(answer, {"total": total})
        if differs(got, {"fee": fee}):
            if isinstance(got.get("fee"), BaseTool):
                fail(_("That is the tool itself. Call `invoke` on it."))
            require(set(got) == {"fee"}, _("Return one key, `fee`."))
            fail(_("The fee is wrong for this total. Give the tool the total from the state."))
    if not any(map(used_a_tool, calls.traced_runs)):
        fail(_("The fees are right, but the tool never ran. Call `shipping_fee`."))


@exercise(
    "1.3",
    N_("Two things are wrong: how the state merges `log`, and what `pack` returns."),
    N_("Give `log` the reducer `operator.add`, then let each node return only its own entry."),
    why=N_("The reducer appends the entries, so a node returns only what is new."),
)
def parcel(answer: Any) -> None:
    run = kit.Run(kit.require_graph(answer), {"log": ["paid", "labelled"]})
    got = run.state["log"]
    if differs(got, ["paid", "labelled", "picked", "packed"]):
        if got.count("paid") > 1:
            fail(_("Entries repeat: a node returns the old list, and the reducer adds it again."))
        if "paid" not in got:
            if kit.has_reducer(answer, "log"):
                fail(_("The reducer drops the old entries. It must return the old and the new."))
            fail(_("The earlier entries are lost. With no reducer, an update replaces the list."))
        fail(_("Each node should add its own entry to the end of the log, `pick` first."))
    if any("paid" in update.get("log", ()) for update in run.updates):
        fail(_("That works until two nodes run in parallel. Use a reducer to append the entries."))


@exercise(
    "1.4",
    N_("You need a state with four keys, two functions, and edges from `START` through both."),
    N_(
        "Follow the cell that builds `desk`: `StateGraph`, `add_node`, edges from "
        "`START`, then `compile()`. `max(0, x)` is never below 0."
    ),
    why=N_("The second node never calls the first. It reads what the first left in the state."),
)
def checkout(answer: Any) -> None:
    kit.require_no_findings(kit.require_graph(answer))
    if sum(source == START for source, _target in kit.static_edges(answer)) > 1:
        fail(_("Both nodes start from `START`, so they run together. Put one after the other."))
    for dollars, discount in (([8, 30, 4], 10), ([], 0), ([6], 15), ([7], 7), ([7.5, 7.5], 14.5)):
        prices, coupon = [*map(kit.money, dollars)], kit.money(discount)
        run = kit.Run(answer, {"prices": prices, "coupon": coupon})
        subtotal, total = run.require_key("subtotal"), run.require_key("total")
        require_equal(subtotal, sum(prices), _("The subtotal is not the sum of the prices."))
        if differs(total, max(0, sum(prices) - coupon)):
            fail_if((total or 0) < 0, _("A large coupon makes the total negative. Stop at 0."))
            fail(_("The total is wrong. Subtract the coupon from the subtotal, and stop at 0."))
    before_total = takewhile(lambda update: "total" not in update, run.updates)
    is_parallel = any(len(step) > 1 for step in run.steps)
    if is_parallel or not any("subtotal" in update for update in before_total):
        fail(_("The sums are right. Now use two nodes, one after the other: one for each sum."))
