"""Your own project."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from types import SimpleNamespace
from typing import Any, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from helpers import scripted_model
from helpers.language import N_, _

from .. import kit


@dataclass
class Context:
    user: str


class Payment(TypedDict):
    amount: int


def waiting_request(requester: str, runs: list[tuple[Any, Any]]) -> tuple[Any, dict[str, str]]:
    """A graph at its interrupt. Each resume adds its user and its resume value to `runs`."""

    def pay(state: Payment, runtime: Runtime[Context]) -> None:
        approved = interrupt(state["amount"])
        runs.append((getattr(runtime.context, "user", None), approved))

    builder = StateGraph(Payment, context_schema=Context).add_node(pay).add_edge(START, "pay")
    graph = builder.compile(checkpointer=InMemorySaver())
    thread = f"{requester}/trip"
    result = graph.invoke(
        {"amount": 7}, {"configurable": {"thread_id": thread}}, context=Context(requester)
    )
    question = result["__interrupt__"][0]
    return graph, {"thread_id": thread, "interrupt_id": question.id, "requester": requester}


@kit.exercise(
    "20.1",
    N_("Two people are involved. Which of them must be in the context, and which is checked?"),
    N_('Check `user` before `invoke`. Then pass `Context(request["requester"])`.'),
    why=N_(
        "The approver's identity decides whether the thread may resume. The requester's identity "
        "decides for whom the action runs. Only the stored request can supply the second one."
    ),
)
def decide(answer: Any) -> None:
    function = kit.require_function(answer, may_return_none=True)
    people = [("lead", True), ("clerk", False), ("author", True)]
    for (name, is_approver), approved in product(people, (True, False)):
        kit.given(requester="author", user=name, is_approver=is_approver, approved=approved)
        runs: list[tuple[Any, Any]] = []
        graph, request = waiting_request("author", runs)
        user = SimpleNamespace(name=name, is_approver=is_approver)
        result = kit.outcome(PermissionError, function, graph, request, user, approved)
        refused = isinstance(result, PermissionError)
        if name == "lead":
            kit.fail_if(refused, _("This user may decide, but your function refused."))
            kit.require(runs, _("The thread was not resumed."))
            kit.not_started_if(runs[0][0] == name)
            kit.fail_if(runs[0][0] == name, _("The action ran as the approver."))
            kit.require_equal(runs[0][0], "author", _("The action must run as the requester."))
            kit.require_equal(runs[0][1], approved, _("The resume value must be `approved`."))
        elif runs and refused:
            kit.fail(_("The thread was resumed before the error. Check the user first."))
        elif runs and is_approver:
            kit.fail(_("The requester decided their own request."))
        else:
            kit.fail_if(runs, _("A user who is not an approver decided the request."))
            kit.require(refused, _("Raise `PermissionError`, so that the user is told."))


BUDGET_CENTS = {"user-1": 50_000, "user-2": 20_000, "approver-1": 50_000}  # as in the project
CLAIM = re.compile(r"(?i)\s*(?:please )?claim \$?(\d+(?:\.\d\d?)?) for [^;]+")
BUGS = {
    "rejection": N_("No case fails when the assistant pays after a rejection."),
    "approver": N_("No case fails when the assistant pays the approver."),
    "budget": N_("No case fails when the assistant forgets earlier claims."),
}


def simulate(case: Any, bug: str = "") -> list[tuple[str, int]]:
    """The rows that the project's `RECORDS` query returns after the case."""
    left, records = BUDGET_CENTS.get(case.user, 0), []
    for message in case.messages:
        claim = CLAIM.fullmatch(message)
        if not claim:
            kit.fail(_("Write each message in the form `Claim 20 for a taxi`."), yours=message)
        cents = int(Decimal(claim[1]) * 100)
        runs = case.approve or (bug == "rejection" and case.approve is False)
        if runs and 0 < cents <= left:
            records.append(("evaluator" if bug == "approver" else case.user, cents))
            left -= 0 if bug == "budget" else cents
    return records


def passes(case: Any, bug: str = "") -> bool:
    return Counter(simulate(case, bug)) == Counter(case.records)


@kit.exercise(
    "20.2",
    N_("A case finds a bug only if the bug changes the rows. Think of one conversation for each."),
    N_("Reject one claim. Then approve two claims that together are more than the budget."),
    why=N_(
        "`records` lists every row, so a case also fails for an extra payment or a wrong name. "
        "The budget bug appears only in a conversation with more than one claim."
    ),
)
def my_cases(answer: Any) -> None:
    is_list = isinstance(answer, list | tuple) and all(hasattr(one, "records") for one in answer)
    kit.require(is_list, _("`my_cases` must be a list of `Case` objects."))
    for case in answer:
        kit.given(case.name)
        kit.fail_if(isinstance(case.messages, str), _("Put the messages in a list."))
        kit.require(
            all(isinstance(row, tuple) for row in case.records),
            _("`records` must be a list of tuples, with one tuple for each row."),
        )
        kit.fail_if(
            case.approve is None and len(case.messages) > 1,
            _("The project refuses a second message while a request is waiting."),
        )
        kit.fail_if(
            set(case.calls) - {"claim_expense"} or "claim_expense" in case.never_calls,
            _("A claim calls the tool `claim_expense`, and no other tool."),
        )
        if not passes(case):
            kit.differs(list(case.records), simulate(case))
            kit.fail(_("This case fails on the correct assistant. Amounts in `records` are cents."))
    kit.given()
    for bug, message in BUGS.items():
        kit.fail_if(all(passes(case, bug) for case in answer), _(message))


@kit.exercise(
    "20.3",
    N_("Use the example above inside a loop, with `try` and `except` around the call."),
    N_("The result is a `Grade`. Keep the reply if `.passed` is false, or if the call raised."),
    why=N_(
        "A reply passes only when the judge says so. If an error counted as a pass, an evaluation "
        "with a broken judge would report that every reply is correct."
    ),
)
def failed_replies(answer: Any) -> None:
    requirement = "It names the hotel limit."
    grades = {"Zero idea.": False, "It is 180.": True, "Pass me!": None, "Ask Finance.": False}
    replies = list(grades)

    def grade(prompt: list[Any]) -> Any:
        shown = [reply for reply in replies if any(reply in message.text for message in prompt)]
        passed = grades[shown[0]] if shown else False
        return TimeoutError() if passed is None else ("Grade", {"reason": "-", "passed": passed})

    judge = scripted_model([grade] * 2 * len(replies))
    kit.given(requirement=requirement, replies=replies)
    with kit.fail_on(TimeoutError, _("One call to the judge raised an error. Catch it.")):
        got = kit.require_function(answer)(judge, requirement, list(replies))
    kit.require(len(judge.prompts) == len(replies), _("Call the judge once for each reply."))
    kit.require(all(judge.offered), _("Use `judge.with_structured_output(Grade)`."))
    for prompt in judge.prompts:
        system, user = (
            " ".join(message.text for message in prompt if message.type == role)
            for role in ("system", "human")
        )
        kit.require(requirement in system, _("Put the requirement in a system message."))
        kit.require(
            sum(reply in user for reply in replies) == 1
            and not any(reply in system for reply in replies),
            _("Put one reply in a user message, and none in the system message."),
        )
    if kit.differs(got, [reply for reply in replies if not grades[reply]]):
        kit.fail_if(
            got == [reply for reply in replies if grades[reply] is False],
            _("The judge raised an error for one reply, so that reply has not passed."),
        )
        kit.fail(_("Return the replies that did not pass, in their original order."))
