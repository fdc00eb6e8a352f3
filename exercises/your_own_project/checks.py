"""Your own project."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from types import SimpleNamespace
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from helpers import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal


@dataclass
class Context:
    user: str


def decide_as(answer: Any, name: str, is_approver: bool, approved: bool) -> tuple[list[Any], bool]:
    """The user and the resume value of each action that ran, and whether the answer refused."""
    runs = []

    def pay(state: MessagesState, runtime: Runtime[Context]) -> None:
        runs.append((getattr(runtime.context, "user", None), interrupt("?")))

    given(requester="author", user=name, is_approver=is_approver, approved=approved)
    builder = StateGraph(MessagesState, context_schema=Context).add_node(pay).add_edge(START, "pay")
    graph = builder.compile(checkpointer=InMemorySaver())
    (waiting,) = kit.Run(graph, context=Context("author"), thread_id="trip").say().interrupts
    request = {"thread_id": "trip", "interrupt_id": waiting.id, "requester": "author"}
    user = SimpleNamespace(name=name, is_approver=is_approver)
    result = kit.outcome(PermissionError, answer, graph, request, user, approved)
    return runs, isinstance(result, PermissionError)


@exercise(
    "20.1",
    N_("Two people are involved. Which of them must be in the context, and which is checked?"),
    N_('Check `user` before `invoke`. Then pass `Context(request["requester"])`.'),
    why=N_(
        "The approver's identity decides whether the thread may resume. The requester's identity "
        "decides for whom the action runs. Only the stored request can supply the second one."
    ),
)
def decide(answer: Any) -> None:
    kit.require_function(answer)
    for approved in (True, False):
        runs, is_refused = decide_as(answer, "lead", is_approver=True, approved=approved)
        fail_if(is_refused, _("This user may decide, but your function refused."))
        require(runs, _("The thread was not resumed."))
        user, resume_value = runs[0]
        require(user, _("The run had no user. Pass `context=Context(...)`, with a name inside."))
        fail_if(user == "lead", _("The action ran as the approver."))
        require_equal(user, "author", _("The action must run as the requester."))
        require_equal(resume_value, approved, _("The resume value must be `approved`."))
    for name, approved in product(("clerk", "author"), (True, False)):
        runs, is_refused = decide_as(answer, name, is_approver=name == "author", approved=approved)
        if runs:
            fail_if(is_refused, _("The thread was resumed before the error. Check the user first."))
            fail_if(
                name == "author",
                _("A user whose `.name` is the requester's may neither approve nor reject."),
            )
            fail(_("A user who is not an approver decided the request."))
        require(is_refused, _("Raise `PermissionError`, so that the user is told."))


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
            fail(_("Write each message in the form `Claim 20 for a taxi`."), yours=message)
        cents = int(Decimal(claim[1]) * 100)
        runs = case.approve or (bug == "rejection" and case.approve is False)
        if runs and 0 < cents <= left:
            records.append(("evaluator" if bug == "approver" else case.user, cents))
            left -= 0 if bug == "budget" else cents
    return records


def passes(case: Any, bug: str = "") -> bool:
    return Counter(simulate(case, bug)) == Counter(case.records)


@exercise(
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
    require(is_list, _("`my_cases` must be a list of `Case` objects."))
    for case in answer:
        given(case.name)
        fail_if(isinstance(case.messages, str), _("Put the messages in a list."))
        if not all(isinstance(row, tuple) for row in case.records):
            fail(_("`records` must be a list of tuples, with one tuple for each row."))
        if case.approve is None and len(case.messages) > 1:
            fail(_("The project refuses a second message while a request is waiting."))
        if set(case.calls) - {"claim_expense"} or "claim_expense" in case.never_calls:
            fail(_("A claim calls the tool `claim_expense`, and no other tool."))
        if not passes(case) and differs(list(case.records), simulate(case)):
            fail(_("This case fails on the correct assistant. Amounts in `records` are cents."))
    given()
    for bug, message in BUGS.items():
        fail_if(all(passes(case, bug) for case in answer), _(message))


@exercise(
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
    given(requirement=requirement, replies=replies)
    with kit.fail_on(TimeoutError, _("One call to the judge raised an error. Catch it.")):
        got = kit.require_function(answer)(judge, requirement, list(replies))
    require(len(judge.prompts) == len(replies), _("Call the judge once for each reply."))
    require(all(judge.offered), _("Use `judge.with_structured_output(Grade)`."))
    for prompt in judge.prompts:
        system = " ".join(kit.texts(kit.of_type("system", prompt)))
        user = " ".join(kit.texts(kit.of_type("human", prompt)))
        require(requirement in system, _("Put the requirement in a system message."))
        if sum(reply in user for reply in replies) != 1 or any(each in system for each in replies):
            fail(_("Put one reply in a user message, and none in the system message."))
    if differs(got, [reply for reply in replies if not grades[reply]]):
        if got == [reply for reply in replies if grades[reply] is False]:
            fail(_("The judge raised an error for one reply, so that reply has not passed."))
        if got == replies:
            fail(_("Every reply is in your list. Does `except` hide a bug? Print the error."))
        if got == [reply for reply in replies if grades[reply] is None]:
            fail(_("A reply that the judge failed is missing. Test the `Grade`'s `.passed`."))
        fail(_("Return the replies that did not pass, in their original order."))
