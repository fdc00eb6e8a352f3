"""Subgraphs, Send and multi-agent systems."""

import operator
from functools import partial
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.config import get_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import get_runtime

from helpers import scripted_model
from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal


class Checkout(TypedDict):
    weight: int
    rate: int
    charges: Annotated[list[int], operator.add]


@exercise(
    "14.1",
    N_("Write two small classes: one for the input, and one for the output."),
    N_("Pass them to `StateGraph(Parcel, input_schema=..., output_schema=...)`."),
    why=N_(
        "The input schema makes `charges` start empty, so only the postage is returned. The output"
        " schema keeps the subgraph's `rate` from replacing the parent's."
    ),
    errors={"KeyError: 'weight'": N_("`weight` is missing. Add it to the input schema.")},
)
def shipping(answer: Any) -> None:
    checkout = StateGraph(Checkout).add_node("shipping", kit.require_graph(answer))
    checkout.add_edge(START, "shipping")
    for weight, goods in ((2, [120]), (5, [15, 15])):
        given(order := {"weight": weight, "rate": 20, "charges": goods})
        state = kit.Run(checkout.compile(), order).state
        is_doubled = state["charges"][: 2 * len(goods)] == goods * 2
        not_started_if(is_doubled)
        if differs(state["charges"], [*goods, 3 * weight]):
            fail_if(is_doubled, _("The goods are charged twice. Keep `charges` out of the input."))
            if state["charges"] == goods:
                fail(_("No postage was returned. Is `charges` in the output schema?"))
            fail(_("`charges` should hold the checkout's charges, and then `3 * weight`."))
        if differs(state["rate"], 20):
            fail(_("The checkout's `rate` was replaced. Keep `rate` out of the output schema."))
    given(weight=1)
    if differs(answer.invoke({"weight": 1}), {"charges": [3]}):
        fail(_("The subgraph should return `charges` and nothing else."))
    at_start = next(answer.stream({"weight": 1, "rate": 20}, stream_mode="values"))
    fail_if("rate" in at_start, _("The input schema should have `weight` and nothing else."))


def built(answer: Any, *arguments: Any) -> Any:
    graph = kit.require_function(answer, may_return_none=True)(*arguments)
    not_started_if(graph is None)
    return kit.require_graph(graph)


@exercise(
    "14.2",
    N_("Put the courier and the weight in each `Send`, and collect the prices with a reducer."),
    N_(
        "Catch the error in the node that calls `ask`, and add no price. With no couriers, the "
        "router must go straight to the node that writes `best`."
    ),
    why=N_(
        "An error in one `Send` would end the whole run, so the node catches it. The prices have "
        "the order of the `Send` objects, and `min` returns the first of equal values."
    ),
    errors={"^ConnectionError": N_("One courier's `ConnectionError` ended the run. Catch it.")},
)
def build_quotes(answer: Any) -> None:
    down = ConnectionError()
    check_quotes(answer, {"air": 30, "van": 8, "sea": 12}, "van")
    check_quotes(answer, {"van": 9, "sea": 7, "air": 7, "truck": 7}, "sea")
    check_quotes(answer, {"air": down, "van": 5, "bike": 0}, "bike")
    check_quotes(answer, {"air": down}, None)
    check_quotes(answer, {}, None)
    with_bug = {"air": ZeroDivisionError(), "van": 5}
    if not kit.outcome(ZeroDivisionError, check_quotes, answer, with_bug, "van"):
        fail(_("A bug in `ask` was hidden. Catch only `ConnectionError`."))


def check_quotes(answer: Any, prices: dict[str, Any], best: str | None) -> None:
    asked, tasks, steps, parcel_weight = [], set(), set(), len(prices) + 4

    def ask(courier: str, weight: int) -> Any:
        if not (isinstance(courier, str) and courier in prices and weight == parcel_weight):
            fail(_("Call `ask` with one courier's name, and then the input's `weight`."))
        asked.append(courier)
        tasks.add(getattr(get_runtime().execution_info, "task_id", None))
        steps.add(get_config()["metadata"]["langgraph_step"])
        if isinstance(prices[courier], Exception):
            raise prices[courier]
        return prices[courier]

    given(prices=prices)
    graph = built(answer, ask)
    try:
        state = kit.Run(graph, {"couriers": list(prices), "weight": parcel_weight}).state
    except KeyError as error:
        if (key := error.args[0]) in ("weight", "couriers") and not asked:
            fail(_("`{key}` is missing. Is it in the state class, and in each `Send`?"), key=key)
        raise
    require_equal(sorted(asked), sorted(prices), _("Each courier should be asked exactly once."))
    if len(tasks) < len(prices) or len(steps) > 1:
        fail(_("The couriers were asked one after another. Make one `Send` for each."))
    if not (prices or "best" in state):
        fail(_("With no couriers there is no `Send`. Route to the node that writes `best`."))
    require("best" in state, _("The run ended with no `best`."))
    if differs(state["best"], best):
        if best and prices.get(str(state["best"])) == prices[best]:
            fail(_("If prices are equal, take the courier that comes first in `couriers`."))
        fail(_("`best` should be the name of the cheapest courier that answered, or else `None`."))


@exercise(
    "14.3",
    N_("The subgraph handles one claim, in two nodes: one decides, and the next pays."),
    N_(
        "Give both states a key `paid` with a reducer, and share no other key. The parent's "
        "router returns one `Send` for each claim."
    ),
    why=N_(
        "Each `Send` runs the subgraph with its own checkpoints, so each claim is resumed "
        "separately. `paid` is not duplicated, because it is not in the `Send`'s dict."
    ),
    errors={
        "^InvalidUpdateError: At key '(?:id|amount)'": N_(
            "Several claims wrote their own `id` or `amount` to the parent at once. A subgraph "
            "returns every key that both states have, so remove these from the parent's state."
        )
    },
)
def build_claims(answer: Any) -> None:
    amounts = {"C-1": 49, "C-2": 50, "C-3": 300, "C-4": 75, "C-5": 90, "C-6": 49.5, "C-7": 60}
    amounts = {id: kit.money(amount) for id, amount in amounts.items()}
    payments, waiting, due, answers = [], {}, ["C-1", "C-6"], dict[str, Any]()
    graph = built(answer, lambda id, amount: payments.append((id, amount)))
    kit.require_checkpointer(graph)
    given(amounts)
    run = kit.Run(graph, {"claims": [{"id": id, "amount": n} for id, n in amounts.items()]})
    for interrupt in run.interrupts:
        shown = interrupt.value if isinstance(interrupt.value, dict) else {}
        if (shown.get("id"), shown.get("amount")) not in amounts.items():
            fail(_("Call `interrupt` with a dict that has the claim's `id` and `amount`."))
        waiting[shown["id"]] = interrupt.id
    if differs(sorted(waiting), ["C-2", "C-3", "C-4", "C-5", "C-7"]):
        fail_if(len(waiting) == 1, _("Only one claim is waiting. Give each claim its own `Send`."))
        fail(_("Every claim of $50 or more should be waiting, and no other."))

    def require_due_payments() -> None:
        given(claims=amounts, answers=answers)
        if differs(sorted(payments), sorted((id, amounts[id]) for id in due)):
            paid = {id for id, _amount in payments}
            fail_if(len(paid) < len(payments), _("A claim was paid twice. Pay in a separate node."))
            fail_if(paid - set(due), _("A claim was paid without the resume value `True`."))
            fail_if(set(due) - paid, _("A claim is not paid yet. It must not wait for others."))
            fail(_("Call `pay(id, amount)` with the claim's own id and amount."))

    require_due_payments()
    for id, reply in (("C-4", True), ("C-3", False), ("C-5", "no"), ("C-7", 1), ("C-2", True)):
        answers[id] = reply
        due += [id] if reply is True else []
        run.resume({waiting[id]: reply})
        require_due_payments()
    if differs(sorted(run.state.get("paid", ())), sorted(due)):
        if not run.state.get("paid"):
            fail(_("`paid` is empty. Declare it in both states, and write it in the subgraph."))
        fail(_("The state's `paid` should list each paid id once."))


def subagent(name: str, seen: list[list[str]]) -> Any:
    """An agent that uses a tool and then answers, and notes the history that it was given."""

    def work(state: MessagesState) -> dict[str, Any]:
        seen.append(kit.texts(state["messages"]))
        return {"messages": [kit.calling("a"), kit.result_for("a"), AIMessage(name)]}

    return kit.graph_of(work=work).compile()


@exercise(
    "14.4",
    N_('Invoke the subagent inside a node, and return only `result["messages"][-1]`.'),
    N_("Count the runs in the state, and set the count to 0 in a node that starts each turn."),
    why=N_(
        "A node that invokes a subgraph can choose what to return. Your code enforces the limit, "
        "whatever the model chooses, so the turn ends without an error."
    ),
)
def build_supervisor(answer: Any) -> None:
    choices, history, seen, shown = list[str](), list[str](), list[Any](), list[Any]()

    def choose(messages: list[BaseMessage]) -> str:
        if not isinstance(messages, list):
            fail(_("Give `choose` the list of messages, and not the whole state."))
        shown.append(kit.texts(messages))
        return choices.pop(0) if choices else "FINISH"

    graph = built(answer, choose, {name: subagent(name, seen) for name in ("tax", "post")})
    run = kit.Run(kit.require_checkpointer(graph))
    # A model can say anything, and must not be able to steer the run to the graph's other nodes.
    other_nodes = sorted(set(graph.nodes) - {START, "tax", "post"})
    for script, workers in (
        (["tax", "post"], ["tax", "post"]),
        (["post"] * 9, ["post"] * 3),
        *(([name, "tax"], []) for name in ("nobody", *other_nodes)),
        (["tax", "post", "tax"], ["tax", "post", "tax"]),
    ):
        given(choose=script)
        choices[:], seen[:], shown[:] = script, [], []
        unknown = _("That name is not a key of `subagents`, so it should end the turn.")
        with kit.fail_on(KeyError, unknown, when=not workers):
            got = kit.texts(run.say().messages)
        start, history = len(history) + 1, [*history, "?", *workers]
        if differs(got, history):
            if kit.of_type("tool", run.messages):
                fail(_("A subagent's tool results are in the history. Add only its last message."))
            fail_if(len(seen) > 3, _("Subagents ran more than three times in one turn."))
            fail_if(seen and not workers, unknown)
            if workers == ["tax", "post"] and got[start:] == ["post"] * 2:
                fail(_("The wrong subagent ran. Nodes defined in a loop all see its last value."))
            if start > 1 and len(seen) < len(workers):
                fail(_("A later turn ran too few subagents. Is the count set to 0 on each turn?"))
            fail(_("Add the last message of each chosen subagent to the history."))
        if any(message.type != "ai" for message in run.messages[start:]):
            fail(_("A reply was stored as a user's message. Return the message, and not its text."))
        so_far = [history[: start + n] for n in range(len(workers))]
        if not (seen == so_far == shown[: len(workers)]):
            fail(_("`choose` and each subagent should get the whole history so far."))


MAY_CALL = {"front": ["billing", "orders"], "orders": ["front"], "billing": ["front"]}
AFTER_THE_APOLOGY = 7  # the turn before this one has a third handoff
TURN_WITH_EXTRA_CALLS = 8  # in this turn, each handoff has another call beside it
TURNS = [  # the handoffs that the models make, and the agents whose models must then be called
    ([], ["front"]),
    (["orders"], ["front", "orders"]),
    ([], ["orders"]),
    (["front", "billing"], ["orders", "front", "billing"]),
    (["front"], ["billing", "front"]),
    (["orders", "front", "billing"], ["front", "orders", "front"]),
    (["billing", "front"], ["front", "billing", "front"]),
    (["orders", "front"], ["front", "orders", "front"]),
]


@exercise(
    "14.5",
    N_("Start from the lesson's `team`. To add the limit, invoke each agent in your own node."),
    N_(
        "In that node, count the AI messages since the last human one. Each is a handoff. If "
        "there are more than two, do not invoke the agent. Return the apology and set `active`."
    ),
    why=N_(
        "An agent's tools decide where it can transfer, and `active` decides where a turn starts."
        " Your code enforces the limit, so the handoffs cannot continue without end."
    ),
)
def build_team(answer: Any) -> None:
    plan, spoke = list[str](), list[str]()

    def reply(name: str, prompt: list[BaseMessage]) -> Any:
        """The three models share one plan. Each makes its next handoff, or else answers."""
        tools = [f"transfer_to_{other}" for other in MAY_CALL[name]]
        if differs(sorted(kit.offered_tools(models[name])), tools, name):
            fail(_("This agent does not have the right handoff tools."))
        if len(kit.of_type("human", prompt)) != turn:
            fail(_("An agent was not given the whole history."))
        kit.require_paired_calls(prompt)
        spoke.append(name)
        beside: list[Any] = [("made_up", {})] if turn == TURN_WITH_EXTRA_CALLS else []
        return [*beside, (f"transfer_to_{plan.pop(0)}", {})] if plan else f"{name} {turn}"

    models = {name: scripted_model([partial(reply, name)] * 50) for name in MAY_CALL}
    run = kit.Run(kit.require_checkpointer(built(answer, models)))
    for turn, (handoffs, speakers) in enumerate(TURNS, start=1):
        given({_("turn number"): turn, _("handoffs to"): handoffs})
        plan[:], spoke[:] = handoffs, []
        run.say()
        if differs(spoke, speakers):
            if spoke[:1] != speakers[:1]:
                fail_wrong_start(turn, spoke)
            if spoke == speakers[: len(spoke)]:
                if turn == TURN_WITH_EXTRA_CALLS:
                    fail(_("The turn ended early: another tool call was counted as a handoff too."))
                fail(_("The turn ended early. Allow two handoffs in every turn."))
            if len(handoffs) == 3 < len(spoke):
                fail(_("A model was called after the third handoff. Count before you invoke."))
            fail(_("These are not the agents whose models should be called in this turn."))
        kit.require_paired_calls(run.messages)
        last = run.messages[-1]
        if last.type != "ai" or last.tool_calls or not last.text:
            fail(_("The turn should end with an `AIMessage` that has text."))
        if len(handoffs) < 3 and last.text != f"{speakers[-1]} {turn}":
            fail(_("The agent's answer is not the last message of the history."))


def fail_wrong_start(turn: int, spoke: list[str]) -> None:
    if turn == 1:
        fail(_("`front` did not start. Check the router's default, and nodes defined in a loop."))
    require(spoke, _("No model was called. Does your count include earlier turns?"))
    if turn == AFTER_THE_APOLOGY:
        fail(_("The turn after the apology must start with `front`. Set `active` to it."))
    fail(_("The turn began with the wrong agent. Update `active`, and route by it."))
