"""Subgraphs, Send and handoffs."""

import operator
import re
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langgraph.config import get_config
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import get_runtime

from helpers import scripted_model
from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.language import N_, _


def _built(answer: Any, *arguments: Any, remembers: bool = True) -> Any:
    graph = function(answer, may_return_none=True)(*arguments)
    untouched(graph is None)
    if not compiled(graph).checkpointer and remembers:
        raise Wrong(_("The graph has no checkpointer. Pass `checkpointer=` to `compile()`."))
    return graph


class _Checkout(TypedDict):
    weight: int
    rate: int
    charges: Annotated[list[int], operator.add]


@exercise(
    "14.1",
    hints=(
        N_("Write two small classes: one for what goes in, and one for what comes out."),
        N_("Pass them to `StateGraph(Parcel, input_schema=..., output_schema=...)`."),
    ),
    why=N_(
        "The input schema makes `charges` start empty, so only the postage comes back. The output "
        "schema keeps the subgraph's `rate` from replacing the parent's."
    ),
)
def shipping(answer: Any) -> None:
    builder = StateGraph(_Checkout).add_node("shipping", compiled(answer))
    checkout = builder.add_edge(START, "shipping").compile()
    for weight, goods in ((2, [120]), (5, [15, 15])):
        given = {"weight": weight, "rate": 20, "charges": goods}
        try:
            state = Run(checkout, given).state
        except KeyError as error:
            if error.args != ("weight",):
                raise
            raise Wrong(_("`weight` never came in. It belongs in the input schema.")) from None
        doubled = state["charges"][: 2 * len(goods)] == goods * 2
        untouched(doubled)
        expect(
            given,
            state["charges"],
            [*goods, 3 * weight],
            _("The checkout should end with its own charges, and then the postage at 3 a unit."),
            (doubled, _("The goods are charged twice. Keep `charges` out of the input schema.")),
            (
                state["charges"] == goods,
                _("No postage came back. Is `charges` in the output schema?"),
            ),
        )
        message = _("The checkout's `rate` was replaced. Keep `rate` out of the output schema.")
        expect(given, state["rate"], 20, message)
    message = _("The subgraph should return `charges` and nothing else.")
    expect({"weight": 1}, answer.invoke({"weight": 1}), {"charges": [3]}, message)
    at_start = next(answer.stream({"weight": 1, "rate": 20}, stream_mode="values"))
    if "rate" in at_start:
        raise Wrong(_("The input schema should have `weight` and nothing else."))


def _compare_quotes(answer: Any, prices: dict[str, Any], best: str | None) -> None:
    asked, tasks, steps = [], set(), set()

    def ask(courier: str, weight: int) -> Any:
        if not isinstance(courier, str) or courier not in prices or weight != len(prices) + 4:
            raise Wrong(_("Call `ask` with one courier's name, and then the input's `weight`."))
        asked.append(courier)
        tasks.add(getattr(get_runtime().execution_info, "task_id", None))
        steps.add(get_config()["metadata"]["langgraph_step"])
        if isinstance(prices[courier], Exception):
            raise prices[courier]
        return prices[courier]

    graph = _built(answer, ask, remembers=False)
    try:
        state = Run(graph, {"couriers": list(prices), "weight": len(prices) + 4}).state
    except ConnectionError:
        raise Wrong(_("One courier's `ConnectionError` ended the whole run. Catch it.")) from None
    except KeyError as error:
        if error.args[0] not in ("weight", "couriers") or asked:
            raise
        message = _(
            "`{key}` is missing. A node sees only the dict in its `Send`, or declared keys."
        )
        raise Wrong(message.format(key=error.args[0])) from None
    expect(prices, sorted(asked), sorted(prices), _("Each courier should be asked exactly once."))
    if len(tasks) < len(prices) or len(steps) > 1:
        raise Wrong(_("The couriers were asked one after another. Make one `Send` for each."))
    if "best" not in state:
        empty = _("With no couriers there is no `Send`, so nothing wrote `best`. Route past them.")
        raise Wrong(_("The run ended with no `best`.") if prices else empty)
    is_tie = best and prices.get(str(state["best"])) == prices[best]
    expect(
        prices,
        state["best"],
        best,
        _("`best` should be the name of the cheapest courier that answered, or else `None`."),
        (is_tie, _("On a tie, take the courier that comes first in `couriers`.")),
    )


@exercise(
    "14.2",
    hints=(
        N_("Put the courier and the weight in each `Send`, and gather the offers with a reducer."),
        N_(
            "Catch the error in the node that asks, and add no offer. With no couriers, the "
            "router must go straight to the node that picks."
        ),
    ),
    why=N_(
        "An error in one `Send` would fail the whole step, so each run handles its own. The offers "
        "arrive in the order sent, and `min` keeps the first of equals."
    ),
)
def build_quotes(answer: Any) -> None:
    down = ConnectionError()
    _compare_quotes(answer, {"air": 30, "van": 8, "sea": 12}, "van")
    _compare_quotes(answer, {"van": 9, "sea": 7, "air": 7, "truck": 7}, "sea")
    _compare_quotes(answer, {"air": down, "van": 5, "bike": 0}, "bike")
    _compare_quotes(answer, {"air": down}, None)
    _compare_quotes(answer, {}, None)
    try:
        _compare_quotes(answer, {"air": ZeroDivisionError(), "van": 5}, "van")
    except ZeroDivisionError:
        return
    raise Wrong(_("A bug in `ask` was hidden. Catch only `ConnectionError`."))


@exercise(
    "14.3",
    hints=(
        N_("The subgraph handles one claim, in two nodes: one decides, and the next pays."),
        N_(
            "Give both states a key `paid` with a reducer, and share no other key. The parent's "
            "router returns one `Send` for each claim."
        ),
    ),
    why=N_(
        "Each `Send` runs the subgraph with checkpoints of its own, so each claim pauses and "
        "resumes alone. `paid` does not double, because the `Send` does not carry it in."
    ),
)
def build_claims(answer: Any) -> None:
    amounts = {"C-1": 49, "C-2": 50, "C-3": 300, "C-4": 75, "C-5": 90, "C-6": 49.5, "C-7": 60}
    payments: list[tuple[str, float]] = []
    graph = _built(answer, lambda id, amount: payments.append((id, amount)))
    try:
        run = Run(graph, {"claims": [{"id": id, "amount": n} for id, n in amounts.items()]})
    except InvalidUpdateError as error:
        if not re.match(r"At key '(id|amount)'", str(error)):
            raise
        message = _(
            "Several claims wrote their own `id` or `amount` to the parent at once. A subgraph "
            "hands back every key that the two states share, so keep those out of the parent's."
        )
        raise Wrong(message) from None
    pauses = {}
    for pause in graph.get_state(run.config).interrupts:
        shown = pause.value if isinstance(pause.value, dict) else {}
        if (shown.get("id"), shown.get("amount")) not in amounts.items():
            raise Wrong(_("Pause with a dict that has the claim's `id` and `amount`."))
        pauses[shown["id"]] = pause.id
    expect(
        amounts,
        sorted(pauses),
        ["C-2", "C-3", "C-4", "C-5", "C-7"],
        _("Every claim of 50 or more should be waiting, and no other."),
        (len(pauses) == 1, _("Only one claim is waiting. Give each claim its own `Send`.")),
    )
    due, answers = ["C-1", "C-6"], dict[str, Any]()

    def compare() -> None:
        paid = [id for id, _amount in payments]
        expect(
            {"claims": amounts, _("the answers"): answers},
            sorted(payments),
            sorted((id, amounts[id]) for id in due),
            _("Call `pay(id, amount)` with the claim's own id and amount."),
            (len(set(paid)) < len(paid), _("A claim was paid twice. Pay in a node of its own.")),
            (set(paid) - set(due), _("A claim was paid without the answer `True`.")),
            (
                set(due) - set(paid),
                _("A claim that is due is unpaid. It must not wait for others."),
            ),
        )

    compare()
    for id, reply in (("C-4", True), ("C-3", False), ("C-5", "no"), ("C-7", 1), ("C-2", True)):
        answers[id] = reply
        due += [id] if reply is True else []
        run.resume({pauses[id]: reply})
        compare()
    message = _("The state's `paid` should list each paid id once.")
    lost = _(
        "The claims were paid, but no id reached `paid`. The subgraph has to write that key, and "
        "both states have to declare it."
    )
    paid = sorted(run.state.get("paid", ()))
    expect(answers, paid, sorted(due), message, (not paid, lost))


def _specialist(name: str, seen: list[list[str]]) -> Any:
    """An agent that uses a tool and then answers, and notes the history that it was given."""

    def work(state: MessagesState) -> dict[str, Any]:
        seen.append([message.text for message in state["messages"]])
        call = AIMessage("", tool_calls=[ToolCall(name="look", args={}, id="call")])
        return {"messages": [call, ToolMessage("notes", tool_call_id="call"), AIMessage(name)]}

    return StateGraph(MessagesState).add_node("work", work).add_edge(START, "work").compile()


_LAST_OF_THE_LOOP = N_(
    "The same agent ran in place of another. A function that is defined in a loop sees only the "
    "loop's last value, so make each node with a function that takes the agent as an argument."
)


@exercise(
    "14.4",
    hints=(
        N_('Invoke the specialist inside a node, and return only `result["messages"][-1]`.'),
        N_("Count the runs in the state, and set the count to 0 in a node that starts each turn."),
    ),
    why=N_(
        "Calling a subgraph by hand lets you choose what comes back. The limit is in code, so it "
        "holds whatever the model chooses, and the turn ends normally."
    ),
)
def build_supervisor(answer: Any) -> None:
    choices: list[str] = []
    history: list[str] = []
    seen: list[list[str]] = []
    shown: list[list[str]] = []

    def choose(messages: list[BaseMessage]) -> str:
        if not isinstance(messages, list):
            raise Wrong(_("Give `choose` the list of messages, and not the whole state."))
        shown.append([message.text for message in messages])
        return choices.pop(0) if choices else "FINISH"

    graph = _built(answer, choose, {name: _specialist(name, seen) for name in ("tax", "post")})
    run = None
    # A model can say anything, and must not be able to steer the run to the graph's other nodes.
    other_nodes = sorted(set(graph.nodes) - {START, "tax", "post"})
    for script, workers in (
        (["tax", "post"], ["tax", "post"]),
        (["post"] * 9, ["post"] * 3),
        *(([name, "tax"], []) for name in ("nobody", *other_nodes)),
        (["tax", "post", "tax"], ["tax", "post", "tax"]),
    ):
        choices[:], seen[:], shown[:] = script, [], []
        question = {"messages": [HumanMessage("?")]}
        is_later = run is not None
        try:
            run = run.send(question) if run else Run(graph, question)
        except KeyError as error:
            if workers or error.args != (script[0],):
                raise
            message = _(
                "`choose` answered `{name!r}`, and that was looked up as a specialist. End the "
                "turn on any name that is not in `specialists`."
            )
            raise Wrong(message.format(name=script[0])) from None
        start, history = len(history) + 1, [*history, "?", *workers]
        got = [message.text for message in run.state["messages"]]
        expect(
            {"choose": script},
            got,
            history,
            _("The history should gain the last message of each specialist that was chosen."),
            (
                "notes" in got,
                _("A specialist's tool results are in the history. Keep its last message."),
            ),
            (len(seen) > 3, _("Specialists ran more than three times in one turn.")),
            (seen and not workers, _("A name that is no specialist's should end the turn.")),
            (workers == ["tax", "post"] and got[start:] == ["post"] * 2, _(_LAST_OF_THE_LOOP)),
            (
                is_later and len(seen) < len(workers),
                _("A later turn got fewer than three runs. Is the count set to 0 on each turn?"),
            ),
        )
        if any(message.type != "ai" for message in run.state["messages"][start:]):
            message = _(
                "A specialist's answer was stored as if the customer had said it. Return the "
                "message itself, and not its text."
            )
            raise Wrong(message)
        so_far = [history[: start + n] for n in range(len(workers))]
        if seen != so_far or shown[: len(workers)] != so_far:
            raise Wrong(_("`choose` and each specialist should get the whole history so far."))


_MAY_CALL = {"front": ["billing", "orders"], "orders": ["front"], "billing": ["front"]}
_AFTER_THE_APOLOGY = 7  # the turn before this one has a third handoff
_CROWDED_TURN = 8  # in this turn, each handoff has another call beside it


class _Team:
    """Three scripted models that share one plan: each in turn transfers as it says, or answers."""

    def __init__(self) -> None:
        self.plan: list[str] = []
        self.spoke: list[str] = []
        self.turns = 0
        self.models = {name: scripted_model([self._reply_as(name)] * 50) for name in _MAY_CALL}

    def _reply_as(self, name: str) -> Callable[[list[BaseMessage]], Any]:
        def reply(prompt: list[BaseMessage]) -> Any:
            offered = sorted(tool["name"] for tool in self.models[name].offered[-1])
            wanted = [f"transfer_to_{other}" for other in _MAY_CALL[name]]
            expect(name, offered, wanted, _("This agent does not have the right handoff tools."))
            if sum(message.type == "human" for message in prompt) != self.turns:
                raise Wrong(_("An agent was not given the whole history."))
            _no_holes(prompt)
            self.spoke.append(name)
            if not self.plan:
                return f"{name} {self.turns}"
            beside: list[Any] = [("made_up", {})] if self.turns == _CROWDED_TURN else []
            return [*beside, (f"transfer_to_{self.plan.pop(0)}", {})]

        return reply


def _no_holes(messages: list[BaseMessage]) -> None:
    calls = [call["id"] for message in messages for call in getattr(message, "tool_calls", ())]
    results = [message.tool_call_id for message in messages if isinstance(message, ToolMessage)]
    if sorted(calls) != sorted(results):
        message = _(
            "A handoff's call, and any call beside it, must be in the history with one result each."
        )
        raise Wrong(message)


@exercise(
    "14.5",
    hints=(
        N_("Start from `build_pair`. To add the limit, invoke each agent in a node of your own."),
        N_(
            "In that node, count the AI messages since the last human one. Each is a handoff. If "
            "there are more than two, return the apology and set `active`, in place of invoking."
        ),
    ),
    why=N_(
        "An agent's tools decide where it can transfer, and `active` decides where a turn starts. "
        "The limit is in code, so no two models can pass a customer to and fro for ever."
    ),
)
def build_team(answer: Any) -> None:
    team, run = _Team(), None
    graph = _built(answer, team.models)
    for plan, speakers in (
        ([], ["front"]),
        (["orders"], ["front", "orders"]),
        ([], ["orders"]),
        (["front", "billing"], ["orders", "front", "billing"]),
        (["front"], ["billing", "front"]),
        (["orders", "front", "billing"], ["front", "orders", "front"]),
        (["billing", "front"], ["front", "billing", "front"]),
        (["orders", "front"], ["front", "orders", "front"]),
    ):
        team.plan, team.spoke, team.turns = list(plan), [], team.turns + 1
        question = {"messages": [HumanMessage("?")]}
        run = run.send(question) if run else Run(graph, question)
        expect(
            {_("turn number"): team.turns, _("handoffs to"): plan},
            team.spoke,
            speakers,
            _("These are not the agents whose models should be called in this turn."),
            (
                team.turns == _CROWDED_TURN and len(team.spoke) < len(speakers),
                _("A call beside a handoff was counted as a handoff too, so the turn ended early."),
            ),
            (
                team.turns == 1 and team.spoke[:1] != ["front"],
                _(
                    "A new conversation did not reach `front`'s model. Check the router's default. "
                    "If you define the nodes in a loop, they all see the loop's last agent."
                ),
            ),
            (
                not team.spoke and team.turns > 1,
                _(
                    "The turn stopped before any model was called. Is a count left over from "
                    "earlier turns? Count only this turn's handoffs, and not the answers."
                ),
            ),
            (
                team.spoke == speakers[: len(team.spoke)],
                _("The turn stopped early. Allow two handoffs, counted afresh on each turn."),
            ),
            (
                team.turns == _AFTER_THE_APOLOGY and team.spoke[:1] != ["front"],
                _(
                    "The turn after the apology must start with `front`. Set `active` as you apologise."
                ),
            ),
            (
                team.spoke[:1] != speakers[:1],
                _(
                    "The turn began with the wrong agent. Keep `active` up to date, and route by it."
                ),
            ),
            (
                len(plan) == 3 < len(team.spoke),
                _(
                    "A model was called after the third handoff. If you keep a count, note that a "
                    "handoff leaves the node at once: the lines after `invoke` never run."
                ),
            ),
        )
        messages = run.state["messages"]
        _no_holes(messages)
        last = messages[-1]
        if last.type != "ai" or last.tool_calls or not last.text:
            raise Wrong(_("The turn should end with an `AIMessage` in words."))
        if len(plan) < 3 and last.text != f"{speakers[-1]} {team.turns}":
            raise Wrong(_("The agent's answer is not the last message of the history."))
