"""Subgraphs, Send and handoffs."""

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
    N_("Write two small classes: one for what goes in, and one for what comes out."),
    N_("Pass them to `StateGraph(Parcel, input_schema=..., output_schema=...)`."),
    why=N_(
        "The input schema makes `charges` start empty, so only the postage comes back. The output"
        " schema keeps the subgraph's `rate` from replacing the parent's."
    ),
    errors={"KeyError: 'weight'": N_("`weight` never came in. It belongs in the input schema.")},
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
            if is_doubled:
                fail(_("The goods are charged twice. Keep `charges` out of the input schema."))
            if state["charges"] == goods:
                fail(_("No postage came back. Is `charges` in the output schema?"))
            fail(
                _("The checkout should end with its own charges, and then the postage at 3 a unit.")
            )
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
    N_("Put the courier and the weight in each `Send`, and gather the offers with a reducer."),
    N_(
        "Catch the error in the node that asks, and add no offer. With no couriers, the router "
        "must go straight to the node that picks."
    ),
    why=N_(
        "An error in one `Send` would fail the whole step, so each run handles its own. The "
        "offers arrive in the order sent, and `min` keeps the first of equals."
    ),
    errors={
        "^ConnectionError": N_("One courier's `ConnectionError` ended the whole run. Catch it.")
    },
)
def build_quotes(answer: Any) -> None:
    down = ConnectionError()
    judge_quotes(answer, {"air": 30, "van": 8, "sea": 12}, "van")
    judge_quotes(answer, {"van": 9, "sea": 7, "air": 7, "truck": 7}, "sea")
    judge_quotes(answer, {"air": down, "van": 5, "bike": 0}, "bike")
    judge_quotes(answer, {"air": down}, None)
    judge_quotes(answer, {}, None)
    with_bug = {"air": ZeroDivisionError(), "van": 5}
    if not kit.outcome(ZeroDivisionError, judge_quotes, answer, with_bug, "van"):
        fail(_("A bug in `ask` was hidden. Catch only `ConnectionError`."))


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

    given(prices)
    try:
        state = kit.Run(
            built(answer, ask), {"couriers": list(prices), "weight": parcel_weight}
        ).state
    except KeyError as error:
        if error.args[0] in ("weight", "couriers") and not asked:
            fail(
                _("`{key}` is missing. A node sees only the dict in its `Send`, or declared keys."),
                key=error.args[0],
            )
        raise
    require_equal(sorted(asked), sorted(prices), _("Each courier should be asked exactly once."))
    if len(tasks) < len(prices) or len(steps) > 1:
        fail(_("The couriers were asked one after another. Make one `Send` for each."))
    if not (prices or "best" in state):
        fail(_("With no couriers there is no `Send`, so nothing wrote `best`. Route past them."))
    require("best" in state, _("The run ended with no `best`."))
    if differs(state["best"], best):
        if best and prices.get(str(state["best"])) == prices[best]:
            fail(_("On a tie, take the courier that comes first in `couriers`."))
        fail(_("`best` should be the name of the cheapest courier that answered, or else `None`."))


@exercise(
    "14.3",
    N_("The subgraph handles one claim, in two nodes: one decides, and the next pays."),
    N_(
        "Give both states a key `paid` with a reducer, and share no other key. The parent's "
        "router returns one `Send` for each claim."
    ),
    why=N_(
        "Each `Send` runs the subgraph with checkpoints of its own, so each claim pauses and "
        "resumes alone. `paid` does not double, because the `Send` does not carry it in."
    ),
    errors={
        "^InvalidUpdateError: At key '(?:id|amount)'": N_(
            "Several claims wrote their own `id` or `amount` to the parent at once. A subgraph "
            "hands back every key that the two states share, so keep those out of the parent's."
        )
    },
)
def build_claims(answer: Any) -> None:
    amounts = {"C-1": 49, "C-2": 50, "C-3": 300, "C-4": 75, "C-5": 90, "C-6": 49.5, "C-7": 60}
    payments, waiting, due, answers = [], {}, ["C-1", "C-6"], dict[str, Any]()
    graph = kit.require_checkpointer(
        built(answer, lambda id, amount: payments.append((id, amount)))
    )
    given(amounts)
    run = kit.Run(graph, {"claims": [{"id": id, "amount": n} for id, n in amounts.items()]})
    for interrupt in run.interrupts:
        shown = interrupt.value if isinstance(interrupt.value, dict) else {}
        if (shown.get("id"), shown.get("amount")) not in amounts.items():
            fail(_("Pause with a dict that has the claim's `id` and `amount`."))
        waiting[shown["id"]] = interrupt.id
    if differs(sorted(waiting), ["C-2", "C-3", "C-4", "C-5", "C-7"]):
        fail_if(len(waiting) == 1, _("Only one claim is waiting. Give each claim its own `Send`."))
        fail(_("Every claim of 50 or more should be waiting, and no other."))

    def require_due_payments() -> None:
        given(claims=amounts, answers=answers)
        if differs(sorted(payments), sorted((id, amounts[id]) for id in due)):
            paid = {id for id, _amount in payments}
            if len(paid) < len(payments):
                fail(_("A claim was paid twice. Pay in a node of its own."))
            fail_if(paid - set(due), _("A claim was paid without the answer `True`."))
            if set(due) - paid:
                fail(_("A claim that is due is unpaid. It must not wait for others."))
            fail(_("Call `pay(id, amount)` with the claim's own id and amount."))

    require_due_payments()
    for id, reply in (("C-4", True), ("C-3", False), ("C-5", "no"), ("C-7", 1), ("C-2", True)):
        answers[id] = reply
        due += [id] if reply is True else []
        run.resume({waiting[id]: reply})
        require_due_payments()
    if differs(sorted(run.state.get("paid", ())), sorted(due)):
        if not run.state.get("paid"):
            fail(
                _(
                    "The claims were paid, but no id reached `paid`. The subgraph has to write "
                    "that key, and both states have to declare it."
                )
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
    N_('Invoke the specialist inside a node, and return only `result["messages"][-1]`.'),
    N_("Count the runs in the state, and set the count to 0 in a node that starts each turn."),
    why=N_(
        "Calling a subgraph by hand lets you choose what comes back. The limit is in code, so it "
        "holds whatever the model chooses, and the turn ends normally."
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
        try:
            got = kit.texts(run.say().messages)
        except KeyError as error:
            if not workers and error.args == (script[0],):
                fail(
                    _(
                        "`choose` answered `{name!r}`, and that was looked up as a specialist. "
                        "End the turn on any name that is not in `specialists`."
                    ),
                    name=script[0],
                )
            raise
        start, history = len(history) + 1, [*history, "?", *workers]
        if differs(got, history):
            if kit.of_type("tool", run.messages):
                fail(_("A specialist's tool results are in the history. Keep its last message."))
            fail_if(len(seen) > 3, _("Specialists ran more than three times in one turn."))
            fail_if(seen and not workers, _("A name that is no specialist's should end the turn."))
            if workers == ["tax", "post"] and got[start:] == ["post"] * 2:
                fail(
                    _(
                        "The same agent ran in place of another. A function that is defined in a "
                        "loop sees only the loop's last value, so make each node with a function "
                        "that takes the agent as an argument."
                    )
                )
            if start > 1 and len(seen) < len(workers):
                fail(
                    _("A later turn got fewer than three runs. Is the count set to 0 on each turn?")
                )
            fail(_("The history should gain the last message of each specialist that was chosen."))
        if any(message.type != "ai" for message in run.messages[start:]):
            fail(
                _(
                    "A specialist's answer was stored as if the customer had said it. Return the "
                    "message itself, and not its text."
                )
            )
        so_far = [history[: start + n] for n in range(len(workers))]
        if not (seen == so_far == shown[: len(workers)]):
            fail(_("`choose` and each specialist should get the whole history so far."))


MAY_CALL = {"front": ["billing", "orders"], "orders": ["front"], "billing": ["front"]}
AFTER_THE_APOLOGY = 7  # the turn before this one has a third handoff
CROWDED_TURN = 8  # in this turn, each handoff has another call beside it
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
    N_("Start from `build_pair`. To add the limit, invoke each agent in a node of your own."),
    N_(
        "In that node, count the AI messages since the last human one. Each is a handoff. If "
        "there are more than two, return the apology and set `active`, in place of invoking."
    ),
    why=N_(
        "An agent's tools decide where it can transfer, and `active` decides where a turn starts."
        " The limit is in code, so no two models can pass a customer to and fro for ever."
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
        beside: list[Any] = [("made_up", {})] if turn == CROWDED_TURN else []
        return [*beside, (f"transfer_to_{plan.pop(0)}", {})] if plan else f"{name} {turn}"

    models = {name: scripted_model([partial(reply, name)] * 50) for name in MAY_CALL}
    run = kit.Run(kit.require_checkpointer(built(answer, models)))
    for turn, (handoffs, speakers) in enumerate(TURNS, start=1):
        given({_("turn number"): turn, _("handoffs to"): handoffs})
        plan[:], spoke[:] = handoffs, []
        run.say()
        if differs(spoke, speakers):
            began_wrongly = spoke[:1] != speakers[:1]
            if turn == CROWDED_TURN and len(spoke) < len(speakers):
                fail(
                    _(
                        "A call beside a handoff was counted as a handoff too, so the turn ended early."
                    )
                )
            if turn == 1 and began_wrongly:
                fail(
                    _(
                        "A new conversation did not reach `front`'s model. Check the router's "
                        "default. If you define the nodes in a loop, they all see the loop's last"
                        " agent."
                    )
                )
            if not spoke:
                fail(
                    _(
                        "The turn stopped before any model was called. Is a count left over from "
                        "earlier turns? Count only this turn's handoffs, and not the answers."
                    )
                )
            if spoke == speakers[: len(spoke)]:
                fail(_("The turn stopped early. Allow two handoffs, counted afresh on each turn."))
            if turn == AFTER_THE_APOLOGY and began_wrongly:
                fail(
                    _(
                        "The turn after the apology must start with `front`. Set `active` as you apologise."
                    )
                )
            if began_wrongly:
                fail(
                    _(
                        "The turn began with the wrong agent. Keep `active` up to date, and route by it."
                    )
                )
            if len(handoffs) == 3 < len(spoke):
                fail(
                    _(
                        "A model was called after the third handoff. If you keep a count, note "
                        "that a handoff leaves the node at once: the lines after `invoke` never "
                        "run."
                    )
                )
            fail(_("These are not the agents whose models should be called in this turn."))
        kit.require_paired_calls(run.messages)
        last = run.messages[-1]
        if last.type != "ai" or last.tool_calls or not last.text:
            fail(_("The turn should end with an `AIMessage` in words."))
        if len(handoffs) < 3 and last.text != f"{speakers[-1]} {turn}":
            fail(_("The agent's answer is not the last message of the history."))
