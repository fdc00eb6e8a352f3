"""Testing and evaluation."""

from contextlib import suppress
from functools import partial
from typing import Any

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, MessagesState
from langgraph.runtime import Runtime
from langgraph.types import interrupt

import helpers

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given
from .check_customers import scenarios
from .check_visit import ERRORS, Visit

FAILURES: Any = (AssertionError, pytest.fail.Exception)


def judge_test(test: Any, correct: list[Any], build: Any, faults: dict[str, str]) -> None:
    """A learner's test must pass on all that is `correct`, and fail on `build` with any fault."""
    test, missed = kit.require_function(test, may_return_none=True), []
    too_strict = _(
        "Your test fails on a correct version. Print the values that the failing line compares. "
        "Test what this run produced, and nothing about wording."
    )
    never_fails = _(
        "Your test passed on every broken version. Does it use its parameter, and does it"
        " `assert`? A test that returns `False` still passes."
    )
    with kit.fail_on(FAILURES, too_strict):
        for subject in correct:
            test(subject)
    for fault, description in faults.items():
        with suppress(Exception, *FAILURES):  # as in pytest, any error is a failure
            test(partial(build, fault=fault))
            missed.append(description)
    fail_if(len(missed) == len(faults), never_fails)
    for description in missed:
        fail(_("Your test passed on a broken version. {fault}"), fault=description)


def declining(state: Any, fault: str = "", text: str = "No.") -> dict[str, Any]:
    ids = [call["id"] for call in state["messages"][-1].tool_calls]
    answered = {"first": ids[:1], "same id": ids[:1] * len(ids), "extra": [*ids, ids[-1]]}
    results = [
        ToolMessage(text, tool_call_id=id, status="error") for id in answered.get(fault, ids)
    ]
    if fault == "status":
        results[-1].status = "success"
    return {"messages": results}


@exercise(
    "16.1",
    N_("With only one call in the message, your test cannot see whether later calls get a result."),
    N_(
        "Make an `AIMessage` with two calls that have different ids. Compare the list of each "
        "result's `.tool_call_id` with those ids, and then look at each `.status`."
    ),
    why=N_(
        "You need two calls to see whether results get the wrong ids. Comparing whole lists finds"
        " both extra and missing results."
    ),
    errors={
        "KeyError: 0|'str' object has no attribute": N_(
            'A node returns an update, which is a dict. The results are its `"messages"`.'
        )
    },
)
def test_of_a_node(answer: Any) -> None:
    faults = {
        "first": _("It answers only the first of several calls."),
        "same id": _("It gives every result the id of the first call."),
        "extra": _("It answers the last call twice."),
        "status": _("Its last result is not marked as an error."),
    }
    judge_test(answer, [declining, partial(declining, text="Declined.")], declining, faults)


class State(MessagesState):
    agreed: bool


@tool
def refund_order(order_id: str, amount: float) -> None:
    """Refund an amount on one of the customer's orders."""


def refunder(model: Any, desk: Any, fault: str = "") -> Any:
    """The lesson's graph, with one fault or none."""

    def call_model(state: Any) -> dict[str, Any]:
        return {"messages": [model.bind_tools([refund_order]).invoke(state["messages"])]}

    def ask(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        if fault == "early":
            pay(state, runtime, key="early")
        answer = interrupt([call["args"] for call in state["messages"][-1].tool_calls])
        return {"agreed": answer is True}

    def pay(state: Any, runtime: Runtime[Any], key: str = "") -> dict[str, Any]:
        results, customer = [], runtime.context.customer
        for call in state["messages"][-1].tool_calls:
            order, amount = call["args"]["order_id"], float(call["args"]["amount"])
            if fault == "order":
                order = next(o.order_id for o in desk.orders(customer) if o.order_id != order)
            amount = round(amount / 2, 2) if fault == "half" else amount
            for id in {"never": [], "twice": ["1", "2"]}.get(fault, [key or call["id"]]):
                desk.request_refund(id, customer=customer, order=order, amount=amount)
            results.append(ToolMessage("refunded", tool_call_id=call["id"]))
        return {"messages": results}

    def decline(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        if fault == "despite":
            pay(state, runtime)
        return declining(state)

    builder = kit.graph_of(State, model=call_model).add_node(ask).add_node(pay).add_node(decline)
    builder.add_conditional_edges("model", lambda s: "ask" if s["messages"][-1].tool_calls else END)
    builder.add_conditional_edges("ask", lambda state: "pay" if state["agreed"] else "decline")
    builder.add_edge("pay", "model").add_edge("decline", "model")
    return builder.compile(checkpointer=InMemorySaver())


@exercise(
    "16.2",
    N_("You need two conversations: an approval and a rejection. Give each a new desk and model."),
    N_(
        "Loop over `[(True, [the payment]), (False, [])]`. Each time, start the run, resume it "
        "with `Command(resume=...)`, and compare all of `ledger(desk)` with the expected list."
    ),
    why=N_(
        "Every broken version has the correct path and reply. Only the whole ledger shows its bug."
    ),
)
def test_of_the_ledger(answer: Any) -> None:
    faults = {
        "never": _("It says that it has paid, and pays nothing."),
        "despite": _("It pays after a rejection."),
        "early": _("It pays before it asks."),
        "half": _("It pays half of the amount."),
        "order": _("It pays on another of the customer's orders."),
        "twice": _("It pays twice."),
    }
    judge_test(answer, [refunder], refunder, faults)


@exercise(
    "16.3",
    N_("Collect the failures first. You can compute both numbers from that list."),
    N_(
        "Loop over `trials.items()`, and inside that over `range(times)`. Put only the call "
        "inside `try` and `except Exception`, so that the loops continue."
    ),
    why=N_(
        "`rate` is how often one trial passes. `always` is the fraction of cases that never failed. "
        "With the seeds, you can reproduce each failure."
    ),
    errors={"Error: trial$": N_("A trial raised an error, and that ended the whole measurement.")},
)
def summary_of_trials(answer: Any) -> None:
    judge_summary(answer, times=4, failing={"a": [], "b": [1, 2], "c": [3], "d": []})
    judge_summary(answer, times=2, failing={"a": []})
    judge_summary(answer, times=8, failing={"a": list(range(8)), "b": [0]})
    judge_summary(answer, times=4, failing={"a": [1], "b": []}, error=LookupError)
    judge_summary(answer, times=2, failing={"a": [0], "b": []}, error=AssertionError)


def judge_summary(answer: Any, times: int, failing: dict[str, Any], error: Any = None) -> None:
    tried = []

    def trial(name: str, seed: int) -> bool:
        tried.append((name, seed))
        if error and seed in failing[name]:
            raise error("trial")
        return seed not in failing[name]

    given({"times": times, _("failing seeds"): failing})
    got = kit.require_function(answer)({name: partial(trial, name) for name in failing}, times)
    failed = [(name, seed) for name, seeds in failing.items() for seed in seeds]
    every = [(name, seed) for name in failing for seed in range(times)]
    if differs(sorted(tried), every):
        fail(_("Call each trial once with each seed, from 0 to `times - 1`."))
    if not (isinstance(got, dict) and set(got) == {"rate", "always", "failed"}):
        fail(_("Return a dict with the keys `rate`, `always` and `failed`."))
    if differs(sorted(got["failed"], key=str), failed):
        fail_if(error and not got["failed"], _("A run that raises an error counts as a failure."))
        fail(_("`failed` should hold a pair `(name, seed)` for each run that failed."))
    if differs(got["rate"], 1 - len(failed) / len(every)):
        fail(_("`rate` is not the fraction of all runs that passed."))
    if differs(got["always"], sum(not seeds for seeds in failing.values()) / len(failing)):
        if got["always"] == 1 - len(failed) / len(failing):
            fail(_("For `always`, a function that fails with several seeds counts only once."))
        fail(_("`always` is not the fraction of functions that never failed."))


@exercise(
    "16.4",
    N_(
        "Start with `create_agent` and the three tools that only read. Define them inside "
        "`build_agent`, so that they use its `desk`. Then add the refund tool."
    ),
    N_(
        'In the refund tool, call `desk.order` first, and use `f"{order.order_id}/{amount:.2f}"` '
        "as the ticket's id. Add `HumanInTheLoopMiddleware` for that tool, and the example's two "
        "kinds of middleware."
    ),
    why=N_(
        "The model made many mistakes, and the ledger is still correct. Your code controls the "
        "user, the approval, the ticket's id and the call limit, so the model cannot change them."
    ),
    seconds=60,
)
def capstone(answer: Any) -> kit.Rows:
    cases, rows = scenarios(), list[tuple[str, str]]()
    for name, login, turns in cases:
        with helpers.Desk(":memory:") as desk:
            visit = Visit(answer, login, turns, desk)
            if not rows:
                kit.require_no_findings(visit.run.graph, "shared-task", "swallowed-pause")
            try:
                visit.play()
            except Exception as error:
                if not visit.model.shown:  # the agent cannot run at all, in any scenario
                    raise
                wrong = kit.diagnosis_of(error, ERRORS)
                summary = _("Scenario {number} of {total} failed: “{name}”.")
                summary = summary.format(number=len(rows) + 1, total=len(cases), name=name)
                rows = [*wrong.rows, *rows, (name, _("✗ failed"))]
                raise kit.Wrong(f"{summary} {wrong.diagnosis}", rows, visit.transcript()) from None
            rows.append((name, "✓"))
    return rows
