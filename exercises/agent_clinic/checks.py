"""Agent clinic. A case counts as not started for as long as it shows its first symptom."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.base import Op, Result
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import ValidationError

from helpers import scripted_model
from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.language import N_, _


@dataclass
class _Login:
    customer: str


_LOGIN = _Login("customer-7")
_UNREADABLE = '{"item":'


def _asking(text: str = "?") -> dict[str, Any]:
    return {"messages": [HumanMessage(text)]}


def _calls(*ids: str, unreadable: Sequence[str] = ()) -> AIMessage:
    good = [{"name": "count_stock", "args": {"item": _("mug")}, "id": id} for id in ids]
    bad = [{"name": "count_stock", "args": _UNREADABLE, "id": id} for id in unreadable]
    return AIMessage("", tool_calls=good, invalid_tool_calls=bad)


def _result(id: str) -> ToolMessage:
    return ToolMessage("!", tool_call_id=id)


def _outline(messages: Sequence[BaseMessage]) -> list[str]:
    """Each message in brief: who spoke, and the ids of the calls that it makes or answers."""

    def brief(message: BaseMessage) -> str:
        if isinstance(message, ToolMessage):
            return f"tool {message.tool_call_id}"
        if isinstance(message, AIMessage):
            good = [_("call {id}").format(id=call["id"]) for call in message.tool_calls]
            bad = [
                _("unreadable call {id}").format(id=call["id"])
                for call in message.invalid_tool_calls
            ]
            return "ai " + (" + ".join(good + bad) or repr(message.content))
        return message.type

    return [brief(message) for message in messages]


def _pauses(graph: Any, run: Run) -> list[Any]:
    return [pause.value for pause in graph.get_state(run.config).interrupts]


def _expect_shown(pauses: list[Any], *facts: object) -> None:
    if not all(str(fact) in str(pauses) for fact in facts):
        message = _("The reviewer must be shown what they are approving: {facts}.")
        raise Wrong(message.format(facts=", ".join(map(str, facts))), [(_("Yours"), str(pauses))])


@exercise(
    "18.1",
    hints=(
        N_("Look at the first message of the prompt. Where may a prompt safely begin?"),
        N_(
            'Add `start_on="human"`. If that gives an empty list, return the messages from the '
            "last `HumanMessage` on."
        ),
    ),
    why=N_("A call and its result are in one turn, so a cut between turns never parts them."),
)
def recent(answer: Any) -> None:
    turns: list[list[BaseMessage]] = [
        [HumanMessage("1"), AIMessage("1")],
        [HumanMessage("2"), _calls("a", "b"), _result("a"), _result("b"), AIMessage("2")],
        [HumanMessage("3"), _calls("c"), _result("c")],
    ]
    history = [message for turn in turns for message in turn]
    for most, length in ((5, 3), (7, 3), (8, 8), (9, 8), (10, 10), (3, 3), (2, 3), (1, 3)):
        given = list(history)
        got = list(function(answer)(given, most))
        if given != history:
            raise Wrong(_("The list that was passed in has changed. Build a new one."))
        first = got[0].type if got else None
        untouched(first == "tool" and most == 5)
        expect(
            {"most": most, "messages": _outline(history)},
            _outline(got),
            _outline(history[-length:]),
            _("Keep as many of the newest whole turns as fit, in their order."),
            (not got, _("The prompt is empty. The newest turn must stay, however long it is.")),
            (first == "tool", _("The prompt opens with a result whose call was cut off.")),
            (first == "ai", _("The prompt opens in the middle of a turn.")),
            (
                len(got) < len(turns[-1]),
                _("The newest turn was cut short. Keep all of it, even over the limit."),
            ),
            (
                len(got) < length == most,
                _("One more turn would fit. A prompt of exactly `most` messages is allowed."),
            ),
            (len(got) > max(most, length), _("An older turn takes the prompt over the limit.")),
        )


@exercise(
    "18.2",
    hints=(
        N_("Two functions read only `.tool_calls`. Both have to learn of the other list."),
        N_(
            'Let `wants_tools` go to `"tools"` if either list has a call. In `run_tools`, add a '
            "second loop that makes an error result for each of `.invalid_tool_calls`."
        ),
    ),
    why=N_("An unreadable call is a failed call. Once it has a result, the model can try again."),
)
def build_stock_agent(answer: Any) -> None:
    for good, bad in (([], ["x"]), (["a"], []), (["a", "b"], ["x", "y"])):
        reply = _calls(*good, unreadable=bad)
        model = scripted_model([reply, _calls("z"), "!"])
        try:
            state = Run(compiled(function(answer)(model)), _asking()).state
        except ValidationError as error:
            if error.errors()[0]["input"] != _UNREADABLE:
                raise
            message = _("An unreadable call was run. It has no usable arguments: only answer it.")
            raise Wrong(message) from None
        if len(model.prompts) == 1:
            untouched(bad)
            raise Wrong(_("The run ended before the model's second call. Look at the router."))
        if not model.prompts or not all(model.offered):
            raise Wrong(_("Call the `model` that is passed in, with the tool bound."))
        results = [message for message in model.prompts[1] if isinstance(message, ToolMessage)]
        expect(
            _outline([reply]),
            sorted((result.tool_call_id, result.status) for result in results),
            [(id, "success") for id in good] + [(id, "error") for id in bad],
            _('Each call needs one result with its id, and an unreadable one `status="error"`.'),
            (
                sum(result.tool_call_id in bad for result in results) == 1 < len(bad),
                _("Only one unreadable call got a result. A message can hold several."),
            ),
            (len(results) < len(good + bad), _("A call has no result. Go through both lists.")),
        )
        if not all(result.text for result in results):
            raise Wrong(_("Give the result a text, for the model to read."))
        if any(result.text == "None" for result in results):
            raise Wrong(_("A result says only `None`. Write a text that says what is wrong."))
        if not all("12" in result.text for result in results if result.status == "success"):
            raise Wrong(_("A good call must still get what the tool returns."))
        ending = _("The loop must go on until the model answers in words.")
        expect(_outline([reply]), _outline(state["messages"][-2:]), ["tool z", "ai '!'"], ending)


@exercise(
    "18.3",
    hints=(
        N_("Both calls run in one step. What does a key need to take two values at once?"),
        N_("Make it `Annotated[list, operator.add]`, and let the tool write only `[item]`."),
    ),
    why=N_("Each call reports only its own item, and the reducer puts them together."),
)
def build_shopper(answer: Any) -> None:
    turns = (["rug", "pen"], ["pen"], ["cup", "cup", "rug"])
    calls = [[("add_to_basket", {"item": item}) for item in turn] for turn in turns]
    model = scripted_model([reply for turn in calls for reply in (turn, "!")])
    graph, run, wanted = compiled(function(answer)(model)), None, list[str]()
    for turn in turns:
        try:
            run = run.send(_asking()) if run else Run(graph, _asking())
        except InvalidUpdateError as error:
            untouched("one value per step" in str(error))
            raise
        wanted += turn
        got = run.state.get("basket", [])
        expect(
            turn,
            got,
            wanted,
            _("The basket should list the items in the order of the calls."),
            (len(got) > len(wanted), _("The tool returns the old items too, so they are doubled.")),
            (len(got) < len(wanted), _("An item was lost. Keep one entry for every call.")),
        )


@exercise(
    "18.4",
    hints=(
        N_("The tool has to know of earlier refusals before it pauses. Where can it keep them?"),
        N_(
            "Give the agent a `state_schema` with a list `refused` that has a reducer. On a no, "
            "pass `refused=[order_id]` to `result_of`. Test that list above `interrupt()`."
        ),
    ),
    why=N_(
        "The refusal is part of the thread's state, and code reads it. The model may ask as often "
        "as it likes, and nobody is troubled."
    ),
)
def build_refunder(answer: Any) -> None:
    paid, replies = [], list[Any]()
    model = scripted_model([lambda _prompt: replies.pop(0)] * 99)

    def build() -> Any:
        return compiled(function(answer)(model, lambda *refund: paid.append(refund)))

    def turn(run: Run | None, order: str, amount: int, verdict: object, otherwise: str) -> Run:
        """One call to `refund`. With no verdict, the reviewer must not be asked."""
        replies[:] = [("refund", {"order_id": order, "amount": amount}), "!"]
        paid.clear()
        if run:
            run = Run(graph, _asking(), _LOGIN, **run.config["configurable"])
        run = run or Run(graph, _asking(), _LOGIN)
        if replies and not run.paused:
            raise Wrong(_("The agent stopped before the model could reply. Is a limit too low?"))
        expect(order, paid, [], _("Money moved before anyone had approved it."))
        untouched(run.paused and verdict is None)
        said = {True: _("The run pauses"), False: _("The run does not pause")}
        expect(order, said[run.paused], said[verdict is not None], otherwise)
        if run.paused:
            _expect_shown(_pauses(graph, run), order, amount)
            run.resume(verdict)
        due = [(_LOGIN.customer, order, amount)] if verdict is True else []
        expect(
            {"resume": verdict}, paid, due, _("Pay once after the answer `True`, and only then.")
        )
        result = [message for message in run.state["messages"] if message.type == "tool"][-1]
        if result.status != ("success" if due else "error") or result.text == "null":
            raise Wrong(_('Tell the model what happened, with `status="error"` for a refusal.'))
        return run

    graph = build()
    again = _("The reviewer is asked again about an order that they have refused.")
    if set(graph.output_channels) <= {"messages", "structured_response"}:
        again += " " + _(
            "The agent's state has no key for refusals. A key that a tool writes is dropped, "
            "unless its class is passed as `state_schema=`."
        )
    open_still = _("This order has not been refused, so the reviewer must be asked.")
    run = turn(None, "B-1", 70, False, open_still)
    turn(run, "B-1", 69, None, again)
    turn(run, "B-2", 30, True, open_still)
    turn(run, "B-2", 25, "no", open_still)
    turn(run, "B-1", 70, None, _("A later refusal has wiped out an earlier one. Keep them all."))
    turn(None, "B-1", 70, True, _("Another conversation was refused too. Keep this in the state."))
    graph = build().copy({"checkpointer": graph.checkpointer})
    turn(run, "B-2", 20, None, _("A restart loses the refusal, since it is outside the state."))
    replies[:] = [("refund", {"order_id": "B-1", "amount": 70})] * 5 + ["!"]
    run.send(_asking())
    limit = _("Keep the limit of three model calls in a run.")
    expect(_("A model that keeps asking for a tool"), 6 - len(replies), 3, limit)


class _Manuals(InMemoryStore):
    """A text is a number, and near numbers are near texts. It notes what each search found."""

    def __init__(self, pages: dict[str, Iterable[int]]) -> None:
        def embed(texts: Sequence[str]) -> list[list[float]]:
            return [[float(re.sub(r"\D", "", text) or 0), 100] for text in texts]

        super().__init__(index={"embed": embed, "dims": 2, "fields": ["text"]})
        self.searches: list[list[Any]] = []
        for product, numbers in pages.items():
            for n in numbers:
                self.put(("manuals", product), str(n), {"product": product, "text": f"#{n}"})

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        results = super().batch(ops)
        self.searches += [result for result in results if isinstance(result, list)]
        return results


@exercise(
    "18.5",
    hints=(
        N_("Print `found`. Whose pages are they?"),
        N_('Each product has its own namespace. Search `("manuals", product)`.'),
    ),
    why=N_("The search looks only at that product's pages, so no other manual can crowd them out."),
)
def read_manual(answer: Any) -> None:
    if not isinstance(answer, BaseTool):
        raise Wrong(_("This is not a tool. Put `@tool` on the line above `def`."))
    pages: dict[str, Iterable[int]] = {"desk": range(1, 20), "rug": (90, 40, 70, 30), "pen": (55,)}
    store = _Manuals(pages)
    builder = StateGraph(MessagesState).add_node("tools", ToolNode([answer]))
    graph = builder.add_edge(START, "tools").compile(store=store)
    for product, question, best in (
        ("rug", "5", [30, 40]),
        ("rug", "99", [90, 70]),
        ("pen", "5", [55]),
        ("cup", "5", []),
    ):
        given, store.searches = {"product": product, "question": question}, []
        asked = AIMessage("", tool_calls=[{"name": answer.name, "args": given, "id": "a"}])
        text = Run(graph, {"messages": [asked]}).state["messages"][-1].text
        got = [int(number) for number in re.findall(r"#(\d+)", text)]
        untouched(best and not got)
        found = [page for search in store.searches for page in search]
        if best and not store.searches:
            raise Wrong(_("Search `runtime.store`. The check's agent has manuals of its own."))
        if len(found) > 2:
            raise Wrong(_("The tool took more than two pages from the store. Narrow the search."))
        expect(
            given,
            got,
            best,
            _("These are not the two nearest pages, best first. Search with the question."),
            (set(got) - set(pages.get(product, ())), _("A page is from another product's manual.")),
            (not found, _('The search found nothing. The pages are in `("manuals", product)`.')),
            (
                any(getattr(page, "namespace", page)[-1] != product for page in found),
                _("Other products' pages still take the two places. Narrow the search itself."),
            ),
            (len(got) < len(best), _("The product has more pages than the tool gave back.")),
        )
        if not text:
            raise Wrong(_("Give the result a text, for the model to read."))


@exercise(
    "18.6",
    hints=(
        N_("What does the parent get back from `tidy`, and what does its reducer do with that?"),
        N_(
            "Call `tidy.invoke(state)` in a node of your own. Return a `RemoveMessage` for each "
            "message whose id is not in the result."
        ),
    ),
    why=N_("The parent's reducer is told of each deletion, so it makes them in its own history."),
)
def build_tidy_chat(answer: Any) -> None:
    ran = []

    def drop_marked(state: MessagesState) -> dict[str, Any]:
        ran.append(True)
        marked = [m for m in state["messages"] if (m.type, m.text) == ("ai", "x")]
        return {"messages": [RemoveMessage(str(message.id)) for message in marked]}

    tidy = StateGraph(MessagesState).add_node(drop_marked).add_edge(START, "drop_marked").compile()
    model = scripted_model(["x", "b", "x", "c"])
    run = Run(compiled(function(answer)(model, tidy)), _asking("1"))
    for text in "2x4":  # the customer's x is kept, so words do not tell messages apart
        run.send(_asking(text))
    if not ran or not model.prompts:
        raise Wrong(_("Run the `tidy` that is passed in, and then the model."))
    prompt, stored = (
        [f"{message.type} {message.text}" for message in messages]
        for messages in (model.prompts[-1], run.state["messages"])
    )
    untouched("ai x" in prompt)
    given = _("A `tidy` that deletes each x of the model's")
    kept = ["human 1", "human 2", "ai b", "human x", "human 4"]
    lost = _("Every message that `tidy` keeps must stay, in its order, from turn to turn.")
    others = _("The wrong messages are deleted. Compare ids, and not places or texts.")
    unseen = _("The messages that `tidy` deletes are still in the prompt. The parent is not told.")
    unsaved = _(
        "The prompt is right, but the deleted messages are still stored. Only a `RemoveMessage` "
        "that reaches the parent deletes one there."
    )
    is_mixed_up = "ai x" in prompt and len(prompt) < len(kept) + 2
    everything = _("Every message was deleted. Look for each id among the ids that `tidy` kept.")
    inverted = _("The test is the wrong way round. Delete what is missing from `tidy`'s result.")
    expect(
        given,
        prompt,
        kept,
        lost,
        (not prompt, everything),
        (set(prompt) == {"ai x"}, inverted),
        (is_mixed_up, others),
        ("ai x" in prompt, unseen),
    )
    expect(given, stored, [*kept, "ai c"], lost, ("ai x" in stored, unsaved))


def _decision(pause: Any, verdict: object) -> Any:
    """The answer, in the form that the middleware or else a bare `interrupt()` expects."""
    decision = {"type": "approve" if verdict is True else "reject"}
    if isinstance(pause, dict) and "action_requests" in pause:
        return {"decisions": [decision]}
    return decision if isinstance(pause, dict) and "tool_call_id" in pause else verdict


@exercise(
    "18.7",
    hints=(
        N_("Which agent's model calls `refund`, and which agent has the middleware?"),
        N_("Move the middleware to `billing`. Its pause travels up, and it needs no checkpointer."),
    ),
    why=N_("The gate is in the agent that holds the tool, so no way to that tool goes around it."),
)
def build_team(answer: Any) -> None:
    paid = []
    refunds = (("B-1", 70, True), ("B-2", 15, False), ("B-3", 900, True), ("B-4", 35, "no"))
    front = scripted_model([("ask_billing", {"request": "?"}), "!"] * 2)
    calls = [("refund", {"order_id": order, "amount": amount}) for order, amount, _yes in refunds]
    billing = scripted_model(["#1", *calls, "#2"])
    graph = compiled(function(answer)(front, billing, lambda *refund: paid.append(refund)))
    if not graph.checkpointer:
        raise Wrong(_("Keep the checkpointer on the front agent. It saves billing's pauses too."))
    run = Run(graph, _asking(), _LOGIN)
    if run.paused:
        raise Wrong(_("A plain question was put to the reviewer. Nothing but `refund` may pause."))
    if not front.prompts or front.prompts[-1][-1].text != "#1":
        raise Wrong(_("The front agent must still get billing's last words from `ask_billing`."))
    run.send(_asking())
    due: list[tuple[str, str, int]] = []
    for order, amount, verdict in refunds:
        untouched(paid and not due)
        expect(order, paid, due, _("Money moved before anyone had approved it."))
        if not (pauses := _pauses(graph, run)):
            raise Wrong(_("A call to `refund` did not pause. Does billing still have the tool?"))
        _expect_shown(pauses, order, amount)
        try:
            run.resume(_decision(pauses[0], verdict))
        except ValidationError:  # a `response_schema` may refuse the word outright
            run.resume(False)
        due += [(_LOGIN.customer, order, amount)] if verdict is True else []
        truthy = _('The answer `"no"` counts as true in Python. Compare with `is True`.')
        diagnosis = _("Pay once after a yes, and never after a no.")
        expect({order: verdict}, paid, due, diagnosis, (verdict == "no", truthy))
    if any(message.text == "null" for message in billing.prompts[-1]):
        raise Wrong(_("Give the result a text, for the model to read."))


@exercise(
    "18.8",
    hints=(
        N_("Two calls wait for each other only if they use the same lock. Which calls should?"),
        N_(
            "Keep a dict of locks in `build_inbox`, outside `receive`. Put `ainvoke` inside "
            "`async with locks.setdefault(thread_id, asyncio.Lock()):`."
        ),
    ),
    why=N_("Each run starts from the checkpoint that the one before it left, so none is lost."),
)
def build_inbox(answer: Any) -> None:
    running: list[str] = []
    together: set[str] = set()  # for each moment, the conversations that had a run under way
    jumped: list[str] = []  # the messages that began while their conversation had a run

    async def echo(state: MessagesState) -> dict[str, Any]:
        text = state["messages"][-1].text
        if text[0] in running:
            jumped.append(text)
        running.append(text[0])
        together.add("".join(sorted(running)))
        await asyncio.sleep(0.03)
        running.remove(text[0])
        if text == "a2":
            raise ConnectionError
        return {"messages": [AIMessage(f"{text}!")]}

    builder = StateGraph(MessagesState).add_node(echo).add_edge(START, "echo")
    graph = builder.compile(checkpointer=InMemorySaver())
    texts = ["a1", "b1", "a2", "a3", "b2", "a4"]

    async def play() -> list[Any]:
        receive = function(function(answer)(graph))
        early = [asyncio.ensure_future(receive(text[0], text)) for text in texts[:-1]]

        async def late() -> Any:
            await early[0]  # the first has its reply, and others are still waiting
            return await receive("a", "a4")

        sent = asyncio.gather(*early, late(), return_exceptions=True)
        return await asyncio.wait_for(sent, timeout=3)

    try:
        replies = asyncio.run(play())
    except TimeoutError:
        raise Wrong(_("A message waits for ever. Is the lock let go after an error?")) from None
    for reply in replies:
        if re.search("Lock' object does not support the context manager|__enter__", str(reply)):
            raise Wrong(_("Waiting for this lock is async. Write `async with`, and not `with`."))
        if isinstance(reply, Exception) and not isinstance(reply, ConnectionError):
            raise reply
    if jumped == ["a4"]:
        raise Wrong(
            _(
                "A message that came later did not wait its turn. Keep a conversation's lock for "
                "as long as any message is waiting for it."
            )
        )
    if jumped:
        untouched(True)
        raise Wrong(_("Two runs on one thread still go at the same time. They need the same lock."))
    expect(
        texts,
        [type(reply).__name__ if isinstance(reply, Exception) else reply for reply in replies],
        ["a1!", "b1!", "ConnectionError", "a3!", "b2!", "a4!"],
        _("Return each message's own reply, and let an error through."),
    )
    if "ab" not in together:
        raise Wrong(_("A customer waits for another conversation. Give each its own lock."))
    stored = graph.get_state({"configurable": {"thread_id": "a"}}).values.get("messages", [])
    order = _("The thread should hold all of its messages, in order.")
    due = ["a1", "a1!", "a2", "a3", "a3!", "a4", "a4!"]
    expect(texts, [message.text for message in stored], due, order)


@exercise(
    "18.9",
    hints=(
        N_("Print each piece's `.id`. Where does the last one come from?"),
        N_(
            "Set `answer.name`, and return `answer` itself. Or give the new message `id=answer.id`."
        ),
    ),
    why=N_("The returned message has the id of the streamed one, so it is not sent again."),
)
def build_speaker(answer: Any) -> None:
    reply = "one two three"
    model = scripted_model([reply] * 2)
    graph = compiled(function(answer)(model))
    first, *others = Run(graph, _asking()).state["messages"]
    if first.type == "ai":
        raise Wrong(_("The reply replaced the customer's message, since it has that message's id."))
    stored = [(message.type, message.name, message.text) for message in others]
    named = _('The reply must be stored once, with the `name` `"support"`.')
    expect(reply, stored, [("ai", "support", reply)], named)
    config = {"configurable": {"thread_id": str(uuid4())}}
    pieces = [piece.text for piece, _at in graph.stream(_asking(), config, stream_mode="messages")]
    if len(model.prompts) != 2:
        raise Wrong(_("Call the `model` that is passed in, once."))
    untouched("".join(pieces) == reply * 2)
    expect(
        reply,
        "".join(pieces),
        reply,
        _("The customer should get the whole reply, once."),
        (reply in pieces, _("The reply still comes twice: the node returns a new id.")),
    )
    if reply in pieces:
        raise Wrong(_("The reply comes all at once. Stream it piece by piece."))


@exercise(
    "18.10",
    hints=(
        N_("On resume, which lines run again, and what does a finished task give back?"),
        N_("Let the task return the price, and build the list from each `.result()`."),
    ),
    why=N_("The prices are saved as results, so the resumed run adds up the very same numbers."),
)
def build_returns(answer: Any) -> None:
    asked, paid, prices = [], [], dict[str, int]()

    def price_of(item: str) -> int:
        asked.append(item)
        return prices[item]

    graph = compiled(function(answer)(price_of, lambda *refund: paid.append(refund)))
    for verdict in (True, False, "no", True):
        claim = {"ticket": f"T-{verdict}", "items": ["pen", "rug", "pen"]}
        prices.update(pen=4, rug=300)
        asked.clear()
        paid.clear()
        run = Run(graph, claim)
        expect(claim, paid, [], _("Money moved before anyone had approved it."))
        each = _("Look up the price of each entry once, for each claim.")
        expect(claim, sorted(asked), ["pen", "pen", "rug"], each)
        shown = _pauses(graph, run)
        if "304" in str(shown):
            raise Wrong(_("The total is short. An item that is listed twice must count twice."))
        _expect_shown(shown, 308)
        prices.update(pen=5)
        # A restart as well, which a list kept outside the entrypoint does not survive.
        again = answer(price_of, lambda *refund: paid.append(refund))
        again = again.copy({"checkpointer": graph.checkpointer})
        Run(again, Command(resume=verdict), **run.config["configurable"])
        if len(asked) > 3:
            raise Wrong(_("The prices were looked up again on resume. Do that inside a task."))
        is_lost = paid == [(claim["ticket"], 0)]
        untouched(is_lost)
        expect(
            {"resume": verdict},
            paid,
            [(claim["ticket"], 308)] if verdict is True else [],
            _("Pay once after the answer `True`, and only then."),
            (is_lost, _("The prices did not outlast the pause. Only a task's result is saved.")),
        )


@exercise(
    "18.11",
    hints=(
        N_("Go through the messages once, and keep a list of the ids that are waiting."),
        N_(
            "A `ToolMessage` takes its id off the list, or is an orphan. At any other message, and "
            "at the end, the list should be empty. An `AIMessage` then fills it from both its lists."
        ),
    ),
    why=N_(
        "These rules hold for any agent and any wording, so one function can guard every test "
        "and every stored thread."
    ),
)
def audit(answer: Any) -> None:
    def in_blocks(text: str) -> AIMessage:
        return AIMessage([{"type": "text", "text": text}])

    use_text = _("A message's `.content` may be a list of blocks. Read its `.text`.")
    asks, says, a, b = HumanMessage("?"), AIMessage("!"), _result("a"), _result("b")
    call, garbled, mixed = _calls("a"), _calls(unreadable=["a"]), _calls("a", unreadable=["b"])
    cases: tuple[tuple[list[BaseMessage], str, str], ...] = (
        ([asks, says], "", _("A question and its answer are sound.")),
        ([asks, _calls("a", "b"), b, a, says], "", _("Results may come in any order.")),
        ([asks, call, a, call, a, says], "", _("A later message may use an id again.")),
        ([asks, garbled, a, says], "", _("An unreadable call counts as a call.")),
        ([asks, garbled, says], "unanswered", _("An unreadable call counts as a call.")),
        ([asks, mixed, a, b, says], "", _("One message may have calls in both of its lists.")),
        ([asks, _calls("a", "b"), a, says], "unanswered", _("Every call needs its own result.")),
        ([asks, call, a, call, says], "unanswered", _("Every call needs its own result.")),
        ([a, asks, says], "orphan", _("This result answers no call that is waiting.")),
        ([asks, call, a, a, says], "orphan", _("A second result for one call is an orphan.")),
        ([asks, call, asks, a, says], "orphan unanswered", _("This result came too late.")),
        ([asks, AIMessage("")], "silent", _("A reply with no calls needs words.")),
        ([asks, AIMessage(" \n"), asks, says], "silent", _("Mere white space is silence too.")),
        ([HumanMessage(""), says], "", _("Only an `AIMessage` can be silent.")),
        ([asks, says, asks], "unfinished", _("The last word must be the agent's reply.")),
        ([asks, call, a], "unfinished", _("The last word must be the agent's reply.")),
        ([asks, call], "unanswered unfinished", _("A call at the very end has two faults.")),
        ([asks, garbled], "unanswered unfinished", _("An unreadable call counts as a call.")),
        ([], "", _("An empty conversation has no faults.")),
        ([asks, in_blocks("!")], "", use_text),
        ([asks, in_blocks(" ")], "silent", use_text),
    )
    for messages, faults, rule in cases:
        given = list(messages)
        try:
            got = function(answer)(given)
        except (IndexError, AttributeError) as error:
            if messages and rule != use_text:
                raise
            rows = [(_("Given"), str(_outline(messages))), (_("Error"), repr(error))]
            raise Wrong(rule, rows) from None
        if not isinstance(got, set | frozenset):
            raise Wrong(_("Return a set of words. An empty one is `set()`."))
        if given != messages:
            raise Wrong(_("The list that was passed in has changed. Build a new one."))
        expect(_outline(messages), sorted(got), faults.split(), rule)
