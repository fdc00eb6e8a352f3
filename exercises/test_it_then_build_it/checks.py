"""Test it, then build it."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import pytest
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from helpers.course.judging import (
    Rows,
    Wrong,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.course.supervising import diagnosis_of
from helpers.desk import Desk
from helpers.language import N_, _

from .check_customers import customers
from .check_visit import Visit


def try_test(test: Any, sound: list[Any], broken: list[tuple[Any, str]]) -> None:
    """A learner's test must pass on all that is sound, and fail on all that is broken."""
    test = function(test, may_return_none=True)
    for subject in sound:
        try:
            test(subject)
        except (AssertionError, pytest.fail.Exception) as failure:
            raise Wrong(
                _(
                    "Your test fails on a version that does all that the task says. Print the "
                    "values that the failing line compares. It should look at what this run "
                    "made, and assert only what the task lists, nothing about wording."
                ),
                diagnosis_of(failure).rows,
            ) from None
    missed = []
    for subject, fault in broken:
        try:
            test(subject)
        except (Exception, pytest.fail.Exception):  # as in pytest, any exception is a failure
            continue
        missed.append(fault)
    untouched(len(missed) == len(broken))
    if len(missed) == len(broken):
        raise Wrong(
            _(
                "Your test passed on every broken version. Does it use its parameter, and does it "
                "`assert`? A test that returns `False` still passes."
            )
        )
    if missed:
        raise Wrong(_("Your test passed on a broken version. {fault}").format(fault=missed[0]))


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
    hints=(
        N_("With one call in the message, a node that answers only the first call looks right."),
        N_(
            "Make an `AIMessage` with two calls that have different ids. Compare the list of each "
            "result's `.tool_call_id` with those ids, and then look at each `.status`."
        ),
    ),
    why=N_(
        "Two calls are the fewest that can show a mix-up between calls. Comparing whole lists "
        "catches a result too many as well as one too few."
    ),
)
def test_of_a_node(answer: Any) -> None:
    faults = {
        "first": _("It answers only the first of several calls."),
        "same id": _("It gives every result the id of the first call."),
        "extra": _("It answers the last call twice."),
        "status": _("Its last result is not marked as an error."),
    }
    broken = [(partial(declining, fault=fault), text) for fault, text in faults.items()]
    try:
        try_test(answer, [declining, partial(declining, text="Declined.")], broken)
    except (AttributeError, KeyError) as error:
        if getattr(error, "obj", None) != "messages" and error.args != (0,):
            raise
        message = _('A node returns an update, which is a dict. The results are its `"messages"`.')
        raise Wrong(message) from None


class State(MessagesState):
    agreed: bool


def refunder(model: Any, desk: Desk, fault: str = "") -> Any:
    """The lesson's graph, with one fault or none."""

    def ask(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        if fault == "early":
            pay(state, runtime, key="early")
        answer = interrupt([call["args"] for call in state["messages"][-1].tool_calls])
        return {"agreed": answer is True}

    def pay(state: Any, runtime: Runtime[Any], key: str = "") -> dict[str, Any]:
        results = []
        for call in state["messages"][-1].tool_calls:
            order, amount = call["args"]["order_id"], float(call["args"]["amount"])
            if fault == "order":
                orders = desk.orders(runtime.context.customer)
                order = next(other.order_id for other in orders if other.order_id != order)
            amount = round(amount / 2, 2) if fault == "half" else amount
            request = {"customer": runtime.context.customer, "order": order, "amount": amount}
            for id in {"never": [], "twice": ["1", "2"]}.get(fault, [key or call["id"]]):
                desk.request_refund(id, **request)
            results.append(ToolMessage("refunded", tool_call_id=call["id"]))
        return {"messages": results}

    def decline(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
        if fault == "despite":
            pay(state, runtime)
        return declining(state)

    builder: Any = StateGraph(State)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    for node in (ask, pay, decline):
        builder.add_node(node)
    builder.add_edge(START, "model")
    builder.add_conditional_edges("model", lambda s: "ask" if s["messages"][-1].tool_calls else END)
    builder.add_conditional_edges("ask", lambda state: "pay" if state["agreed"] else "decline")
    builder.add_edge("pay", "model")
    builder.add_edge("decline", "model")
    return builder.compile(checkpointer=InMemorySaver())


@exercise(
    "16.2",
    hints=(
        N_("It takes two conversations, a yes and a no. Give each a new desk and a new model."),
        N_(
            "Loop over `[(True, [the payment]), (False, [])]`. In each round start the run, answer "
            "it with `Command(resume=...)`, and compare all of `ledger(desk)` with what you expect."
        ),
    ),
    why=N_(
        "Every broken version takes the right path and says the right words. Only the ledger tells "
        "them apart, and only if you compare all of it, after a no as well as after a yes."
    ),
)
def test_of_the_ledger(answer: Any) -> None:
    faults = {
        "never": _("It says that it has paid, and pays nothing."),
        "despite": _("It pays after a no."),
        "early": _("It pays before it asks."),
        "half": _("It pays half of the amount."),
        "order": _("It pays on another of the customer's orders."),
        "twice": _("It pays twice."),
    }
    broken = [(partial(refunder, fault=fault), text) for fault, text in faults.items()]
    try_test(answer, [refunder], broken)


@exercise(
    "16.3",
    hints=(
        N_("Collect the failures first. Both numbers can be worked out from that list."),
        N_(
            "Loop over `trials.items()` and, inside that, over `range(times)`. Put `try` and "
            "`except Exception` around the one call, so that the loops go on after a crash."
        ),
    ),
    why=N_(
        "`rate` is how often one conversation goes well. `always` is the share of situations that "
        "you can rely on, and is never higher. The seeds let you run each failure again."
    ),
)
def summary_of_trials(answer: Any) -> None:
    tried: list[tuple[str, int]] = []

    def trial(
        name: str, fails_on: range, error: type[Exception] | None = None
    ) -> Callable[..., bool]:
        def run(seed: int) -> bool:
            tried.append((name, seed))
            if error and seed in fails_on:
                raise error(name)
            return seed not in fails_on

        return run

    cases: list[tuple[int, dict[str, range], type[Exception] | None]] = [
        (4, {"a": range(0), "b": range(1, 3), "c": range(3, 4), "d": range(0)}, None),
        (2, {"a": range(0)}, None),
        (8, {"a": range(8), "b": range(1)}, None),
        (4, {"a": range(1, 2), "b": range(0)}, LookupError),
        (2, {"a": range(1), "b": range(0)}, AssertionError),
    ]
    for times, failing, error in cases:
        tried.clear()
        trials = {name: trial(name, seeds, error) for name, seeds in failing.items()}
        try:
            got = function(answer)(trials, times)
        except Exception as raised:
            if type(raised) is not error or raised.args != ("a",):
                raise
            raise Wrong(
                _("A trial raised an error, and that ended the whole measurement.")
            ) from None
        untouched(not tried)
        failed = [(name, seed) for name, seeds in failing.items() for seed in seeds]
        every = [(name, seed) for name in failing for seed in range(times)]
        expect(
            {"times": times},
            sorted(tried),
            every,
            _("Call each trial once with each seed, from 0 to `times - 1`."),
        )
        if not isinstance(got, dict) or set(got) != {"rate", "always", "failed"}:
            raise Wrong(_("Return a dict with the keys `rate`, `always` and `failed`."))
        given = {"times": times, _("failing seeds"): {k: list(v) for k, v in failing.items()}}
        expect(
            given,
            sorted(got["failed"], key=str),
            failed,
            _("`failed` should hold a pair `(name, seed)` for each run that failed."),
            (error and not got["failed"], _("A run that raises an error counts as a failure.")),
        )
        rate = 1 - len(failed) / len(every)
        expect(given, got["rate"], rate, _("`rate` is not the share of all runs that passed."))
        always = sum(not seeds for seeds in failing.values()) / len(failing)
        expect(
            given,
            got["always"],
            always,
            _("`always` is not the share of trials that never failed."),
            (
                got["always"] == 1 - len(failed) / len(failing),
                _("`always` counts functions: one that fails with several seeds counts only once."),
            ),
        )


@exercise(
    "16.4",
    hints=(
        N_(
            "Start with `create_agent` and the three tools that only read, and run the check. Define "
            "the tools inside `build_agent`, so that they use the `desk` that it was given. Then "
            "add the refund tool, and mend one line of the scorecard at a time."
        ),
        N_(
            "The refund tool can be this lesson's, with `key_from_request` for its id. The rest is "
            "middleware: `HumanInTheLoopMiddleware` asks about each refund, `ToolErrorMiddleware` "
            "passes a `TicketError` on to the model, and `ModelCallLimitMiddleware` ends a loop."
        ),
    ),
    why=N_(
        "The model believed a liar, misread a question, repeated itself and got stuck, and the "
        "ledger is still right. The login, the person's yes, the ticket's id and the limit are all "
        "in code, where the model cannot change them."
    ),
    seconds=60,
)
def capstone(answer: Any) -> Rows:
    build, rows, failures = function(answer), list[tuple[str, str]](), []
    # A desk, or a `chat_model()` in the answer, would otherwise use the learner's real model.
    with patch.dict(os.environ, COURSE_MODEL="", COURSE_EMBEDDINGS=""):
        for customer in customers():
            with Desk(":memory:") as desk:
                visit = Visit(build, customer, desk)
                if not rows:
                    judge_wiring(visit)
                try:
                    visit.play()
                except Exception as error:
                    wrong = error if isinstance(error, Wrong) else diagnosis_of(error)
                    # If this one did not reach the model, the rest would not either.
                    if not visit.model.shown:
                        raise wrong from None
                    failures.append((customer.name, wrong, visit.transcript()))
                    rows.append((customer.name, _("✗ failed")))
                else:
                    rows.append((customer.name, "✓"))
    if failures:
        name, wrong, transcript = failures[0]
        summary = _("Customers served rightly: {passed} of {total}. The first failure is “{name}”.")
        summary = summary.format(passed=len(rows) - len(failures), total=len(rows), name=name)
        raise Wrong(f"{summary} {wrong.diagnosis}", [*wrong.rows, *rows], transcript)
    return rows


def judge_wiring(visit: Visit) -> None:
    if visit.agent.checkpointer is not visit.saver:
        raise Wrong(
            _(
                "The agent does not use the `checkpointer` that `build_agent` was given, so a "
                "restart would lose every conversation."
            )
        )
    no_hazards(visit.agent, "shared-task", "swallowed-pause")
