"""Subgraphs, Send and multi-agent systems."""

import operator
from functools import partial
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.config import get_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import get_runtime

from helpers import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal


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
        state = kit.Run(checkout.compile(), {"weight": weight, "rate": 20, "charges": goods}).state
        if differs(state["charges"], [*goods, 3 * weight]):
            if state["charges"][: 2 * len(goods)] == goods * 2:
                if not kit.has_input_schema(answer):
                    fail(_("The goods are charged twice: `StateGraph` got no `input_schema=`."))
                fail(_("The goods are charged twice. Keep `charges` out of the input."))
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
    errors={
        "^ConnectionError": N_("One courier's `ConnectionError` ended the run. Catch it."),
        "^KeyError: '(weight|couriers)'": N_(
            "`{}` is missing. Is it in the state class, and in each `Send`?"
        ),
    },
)
def build_quotes(answer: Any) -> None:
    down = ConnectionError()
    judge_quotes(answer, {"air": 30, "van": 8, "sea": 12}, best="van")
    judge_quotes(answer, {"van": 9, "sea": 7, "air": 7, "truck": 7}, best="sea")
    judge_quotes(answer, {"air": down, "van": 5, "bike": 0}, best="bike")
    judge_quotes(answer, {"air": down}, best=None)
    judge_quotes(answer, {}, best=None)
    hidden = _("A bug in `ask` was hidden. Catch only `ConnectionError`.")
    with kit.must_raise(ZeroDivisionError, hidden):
        judge_quotes(answer, {"air": ZeroDivisionError(), "van": 5}, best="van")


def judge_quotes(answer: Any, prices: dict[str, Any], best: str | None) -> None:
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
    graph = kit.require_built_graph(answer, ask)
    run = kit.Run(graph, {"couriers": list(prices), "weight": parcel_weight})
    require_equal(sorted(asked), sorted(prices), _("Each courier should be asked exactly once."))
    if len(tasks) < len(prices) or len(steps) > 1:
        fail(_("The couriers were asked one after another. Make one `Send` for each."))
    if not (prices or "best" in run.state):
        fail(_("With no couriers there is no `Send`. Route to the node that writes `best`."))
    if differs(got := run.require_key("best"), best):
        if best and prices.get(str(got)) == prices[best]:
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
    dollars = {"C-1": 49, "C-2": 50, "C-3": 300, "C-4": 75, "C-5": 90, "C-6": 49.5, "C-7": 60}
    amounts = {id: kit.money(amount) for id, amount in dollars.items()}
    payments, waiting = [], {}
    graph = kit.require_built_graph(answer, lambda id, amount: payments.append((id, amount)))
    claims = [{"id": id, "amount": amount} for id, amount in amounts.items()]
    run = kit.Run(kit.require_checkpointer(graph), {"claims": claims})
    for interrupt in run.interrupts:
        shown = interrupt.value if isinstance(interrupt.value, dict) else {}
        if (shown.get("id"), shown.get("amount")) not in amounts.items():
            fail(_("Call `interrupt` with a dict that has the claim's `id` and `amount`."))
        waiting[shown["id"]] = interrupt.id
    if differs(sorted(waiting), ["C-2", "C-3", "C-4", "C-5", "C-7"]):
        fail_if(len(waiting) == 1, _("Only one claim is waiting. Give each claim its own `Send`."))
        fail(_("Every claim of $50 or more should be waiting, and no other."))
    held_up = _("A claim is not paid yet. It must not wait for others.")
    kit.require_unpaid([payment for payment in payments if payment[0] in waiting])
    if differs(sorted(payments), [(id, amounts[id]) for id in ("C-1", "C-6")]):
        require(payments, held_up)
        fail(_("Call `pay(id, amount)` once for each claim under $50, with its id and amount."))
    for id, reply in (("C-4", True), ("C-3", False), ("C-5", "no"), ("C-7", 1), ("C-2", True)):
        given(id=id, amount=amounts[id], resume=reply)
        payments.clear()
        run.resume({waiting[id]: reply})
        fail_if(reply is True and not payments, held_up)
        if payments and reply is not True:
            kit.require_no_findings(graph, "edge-beside-goto", "unread-answer")
        kit.require_paid_if_approved(payments, (id, amounts[id]), reply)
    given()
    if differs(paid := sorted(run.state.get("paid", ())), ["C-1", "C-2", "C-4", "C-6"]):
        require(
            paid, _("`paid` is empty. Declare it in both states, and write it in the subgraph.")
        )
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

    subagents = {name: subagent(name, seen) for name in ("tax", "post")}
    graph = kit.require_built_graph(answer, choose, subagents)
    run = kit.Run(kit.require_checkpointer(graph))
    # A model can say anything, and must not be able to steer the run to the graph's other nodes.
    other_nodes = sorted(set(graph.nodes) - {START, "tax", "post"})
    for script, workers in (  # what `choose` returns in a turn, and the subagents that must run
        (["tax", "post"], ["tax", "post"]),
        (["post"] * 9, ["post"] * 3),  # over the limit
        *(([name, "tax"], []) for name in ("nobody", *other_nodes)),  # not a subagent
        (["tax", "post", "tax"], ["tax", "post", "tax"]),  # exactly the limit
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
TURNS = {  # the handoffs that the models make, and the agents whose models must then be called
    "first turn": ([], ["front"]),
    "one handoff": (["orders"], ["front", "orders"]),
    "the last agent starts": ([], ["orders"]),
    "two handoffs": (["front", "billing"], ["orders", "front", "billing"]),
    "back to the front": (["front"], ["billing", "front"]),
    "a third handoff": (["orders", "front", "billing"], ["front", "orders", "front"]),
    "after the apology": (["billing", "front"], ["front", "billing", "front"]),
    "with extra calls": (["orders", "front"], ["front", "orders", "front"]),
}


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
        extra: list[Any] = [("made_up", {})] if case == "with extra calls" else []
        return [*extra, (f"transfer_to_{plan.pop(0)}", {})] if plan else f"{name} {turn}"

    models = {name: scripted_model([partial(reply, name)] * 50) for name in MAY_CALL}
    run = kit.Run(kit.require_checkpointer(kit.require_built_graph(answer, models)))
    for turn, (case, (handoffs, speakers)) in enumerate(TURNS.items(), start=1):
        given({_("turn number"): turn, _("handoffs to"): handoffs})
        plan[:], spoke[:] = handoffs, []
        run.say()
        if differs(spoke, speakers):
            if spoke[:1] != speakers[:1]:
                fail_wrong_start(case, spoke)
            if spoke == speakers[: len(spoke)]:
                if case == "with extra calls":
                    fail(_("The turn ended early: another tool call was counted as a handoff too."))
                fail(_("The turn ended early. Allow two handoffs in every turn."))
            if case == "a third handoff" and len(spoke) > len(speakers):
                fail(
                    _(
                        "A model was called after the third handoff. Print your count before `invoke`."
                    )
                )
            fail(_("These are not the agents whose models should be called in this turn."))
        kit.require_paired_calls(run.messages)
        last = run.messages[-1]
        if last.type != "ai" or last.tool_calls or not last.text:
            fail(_("The turn should end with an `AIMessage` that has text."))
        if case != "a third handoff" and last.text != f"{speakers[-1]} {turn}":
            fail(_("The agent's answer is not the last message of the history."))


def fail_wrong_start(case: str, spoke: list[str]) -> None:
    if case == "first turn":
        fail(_("`front` did not start. Check the router's default, and nodes defined in a loop."))
    require(spoke, _("No model was called. Does your count include earlier turns?"))
    if case == "after the apology":
        fail(_("The turn after the apology must start with `front`. Set `active` to it."))
    fail(_("The turn began with the wrong agent. Update `active`, and route by it."))
