"""Debugging agents."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.store.base import Op, Result
from langgraph.store.memory import InMemoryStore

from helpers import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

USER = kit.Login("customer-7")


@exercise(
    "18.1",
    N_("Look at the first message of the prompt. Where may a prompt safely begin?"),
    N_(
        'Add `start_on="human"`. If that gives an empty list, return the messages from the last `HumanMessage` on.'
    ),
    why=N_("A call and its result are in one turn, so cutting between turns keeps them together."),
)
def recent(answer: Any) -> None:
    a, b, c = map(kit.result_for, "abc")
    history: list[Any] = [HumanMessage("1"), AIMessage("1")]
    history += [HumanMessage("2"), kit.calling("a", "b"), a, b, AIMessage("2")]
    history += (newest := [HumanMessage("3"), kit.calling("c"), c])
    for most, length in ((5, 3), (7, 3), (8, 8), (9, 8), (10, 10), (3, 3), (2, 3), (1, 3)):
        given(most=most, messages=kit.outline(history))
        got = list(kit.require_pure_call(answer, history, most))
        if not got and most > len(newest):
            fail(_('No turn was found. A turn starts at a message whose `.type` is `"human"`.'))
        require(got, _("The prompt is empty. The newest turn must stay, however long it is."))
        if differs(kit.outline(got), kit.outline(history[-length:])):
            if got[0].type == "tool":
                fail(_("The prompt starts with a result whose call was removed."))
            fail_if(got[0].type == "ai", _("The prompt starts in the middle of a turn."))
            if len(got) < len(newest):
                fail(_("Part of the newest turn is missing. Keep all of it, even over the limit."))
            if len(got) < length == most:
                fail(_("One more turn would fit. A prompt of exactly `most` messages is allowed."))
            if len(got) > max(most, length):
                fail(_("With the older turn, the prompt is over the limit."))
            fail(_("Keep as many of the newest whole turns as fit, in their order."))


@exercise(
    "18.2",
    N_("Two functions read only `.tool_calls`. Both must also read `.invalid_tool_calls`."),
    N_(
        'Let `wants_tools` go to `"tools"` if either list has a call. In `run_tools`, add a '
        "second loop that makes an error result for each of `.invalid_tool_calls`."
    ),
    why=N_("An invalid call gets an error result, so the model can try again."),
    errors={
        re.escape(f"input_value={kit.UNREADABLE_ARGUMENTS!r}"): N_(
            "An invalid call was run. Only give it an error result."
        )
    },
)
def build_stock_agent(answer: Any) -> None:
    for good, bad in (([], ["x"]), (["a"], []), (["a", "b"], ["x", "y"])):
        reply = kit.calling(*good, unreadable=bad)
        given(kit.outline([reply]))
        model = scripted_model([reply, kit.calling("z"), "!"])
        run = kit.Run(kit.require_built_graph(answer, model)).say()
        if len(model.prompts) == 1:
            fail(_("The run ended before the model's second call. Look at the router."))
        if not (model.prompts and all(model.offered)):
            fail(_("Call the `model` that is passed in, with the tool bound."))
        results = kit.of_type("tool", model.prompts[1])
        got = sorted((result.tool_call_id, result.status) for result in results)
        if differs(got, [(id, "success") for id in good] + [(id, "error") for id in bad]):
            if sum(id in bad for id, _status in got) == 1 < len(bad):
                fail(_("Only one invalid call got a result. A message can have several."))
            fail_if(len(got) < len(good + bad), _("A call has no result. Go through both lists."))
            fail(_('Each call needs one result with its id. Invalid calls need `status="error"`.'))
        kit.require_text(*results)
        if not all("12" in result.text for result in results if result.status == "success"):
            fail(_("A valid call must still get what the tool returns."))
        if differs(kit.outline(run.messages[-2:]), ["tool: z", "ai: !"]):
            fail(_("The loop must continue until the model replies with text."))


@exercise(
    "18.3",
    N_("Both calls run in one super-step. What does a key need to accept two updates?"),
    N_("Make it `Annotated[list, operator.add]`, and let the tool write only `[item]`."),
    why=N_("Each call returns only its own item, and the reducer combines them."),
)
def build_shopper(answer: Any) -> None:
    replies, basket = list[Any](), list[str]()
    run = kit.Run(kit.require_built_graph(answer, kit.queued_model(replies)))
    for items in (["rug", "pen"], ["pen"], ["cup", "cup", "rug"]):
        given(items)
        replies[:] = [[("add_to_basket", {"item": item}) for item in items], "!"]
        basket += items
        if differs(got := run.say().state.get("basket", []), basket):
            if "".join(map(str, got)) == "".join(basket):
                fail(_("The item was split into letters. Put it in brackets: `[item]`."))
            if len(got) > len(basket):
                fail(_("The tool returns the old items too, so they are duplicated."))
            fail_if(len(got) < len(basket), _("An item was lost. Keep one entry for every call."))
            fail(_("The basket should list the items in the order of the calls."))


@exercise(
    "18.4",
    N_("The tool must know about earlier rejections. Where can it store them?"),
    N_(
        "Give the agent a `state_schema` with a list `refused` that has a reducer. On a "
        "rejection, pass `refused=[order_id]` to `result_of`. Check that list before "
        "`interrupt()`."
    ),
    why=N_("The rejection is in the thread's state, so the tool can refuse a retry by itself."),
)
def build_refunder(answer: Any) -> None:
    paid, replies = list[Any](), list[Any]()
    model = kit.queued_model(replies)

    def build() -> Any:
        return kit.require_built_graph(answer, model, lambda *refund: paid.append(refund))

    def turn(run: kit.Run, order: str, amount: int, decision: object, otherwise: str) -> None:
        """One call to `refund`. With no decision, the reviewer must not be asked."""
        given(order_id=order, amount=(amount := int(kit.money(amount))), resume=decision)
        replies[:], paid[:] = [("refund", {"order_id": order, "amount": amount}), "!"], []
        run.say()
        if replies and not run.interrupted:
            fail(_("The agent stopped before the model could reply. Is a limit too low?"))
        kit.require_unpaid(paid)
        require_equal(run.interrupted, decision is not None, otherwise, _("The run is interrupted"))
        if run.interrupted:
            run.require_interrupted(order, amount).resume(decision)
        kit.require_paid_if_approved(paid, (USER.customer, order, amount), decision)
        if run.require_results()[-1].status != ("success" if paid else "error"):
            fail(_('Tell the model what happened, with `status="error"` for a rejection.'))

    run = kit.Run(build(), context=USER)
    again = _("The reviewer is asked again about an order that they rejected.")
    if set(run.graph.output_channels) <= {"messages", "structured_response"}:
        no_key = _("If you store rejections in a state key, pass its class as `state_schema=`.")
        again = f"{again} {no_key}"
    must_ask = _("This order has not been rejected, so the reviewer must be asked.")
    elsewhere = _("Another conversation was affected too. Store rejections in the state.")
    not_saved = _("A restart loses the rejection, because it is stored outside the state.")
    turn(run, "B-1", 70, False, must_ask)
    turn(run, "B-1", 69, None, again)
    turn(run, "B-2", 30, True, must_ask)
    turn(run, "B-2", 25, "no", must_ask)
    turn(run, "B-1", 70, None, _("A later rejection replaced an earlier one. Keep them all."))
    turn(kit.Run(run.graph, context=USER), "B-1", 70, True, elsewhere)
    turn(run.restart(build()), "B-2", 20, None, not_saved)
    given(_("A model that keeps asking for a tool"))
    replies[:] = [("refund", {"order_id": "B-1", "amount": 70})] * 5 + ["!"]
    run.say()
    require_equal(6 - len(replies), 3, _("Keep the limit of three model calls in a run."))


class Manuals(InMemoryStore):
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
    N_("Print `found`. Which product are those pages about?"),
    N_('Each product has its own namespace. Search `("manuals", product)`.'),
    why=N_("The search covers only that product's pages, so other manuals cannot affect it."),
)
def read_manual(answer: Any) -> None:
    pages: dict[str, Iterable[int]] = {"desk": range(1, 20), "rug": (90, 40, 70, 30), "pen": (55,)}
    store = Manuals(pages)
    cases = [("rug", "5", [30, 40]), ("rug", "99", [90, 70]), ("pen", "5", [55]), ("cup", "5", [])]
    for product, question, best in cases:
        given(args := {"product": product, "question": question})
        store.searches.clear()
        result = kit.call_tool(kit.require_tool(answer), args, store=store)
        got = [int(number) for number in re.findall(r"#(\d+)", result.text)]
        found = [page for search in store.searches for page in search]
        if best and not store.searches:
            fail(_("Search `runtime.store`. The check's agent has manuals of its own."))
        if len(found) > 2:
            fail(_("The tool fetched more than two pages. Search only one product's pages."))
        if differs(got, best):
            if set(got) - set(pages.get(product, ())):
                fail(_("A page is from another product's manual."))
            require(found, _('The search found nothing. The pages are in `("manuals", product)`.'))
            if any(getattr(page, "namespace", page)[-1] != product for page in found):
                fail(_("The search still returns other products' pages. Filter in the search."))
            fail_if(len(got) < len(best), _("The product has more pages than the tool returned."))
            fail(_("Search with the question, and return the two most similar pages, best first."))
        kit.require_text(result)


@exercise(
    "18.6",
    N_("What does the parent get back from `tidy`, and what does its reducer do with that?"),
    N_(
        "Call `tidy.invoke(state)` in a node of your own. Return a `RemoveMessage` for each "
        "message whose id is not in the result."
    ),
    why=N_("A message leaves the parent only when a `RemoveMessage` reaches its reducer."),
)
def build_tidy_chat(answer: Any) -> None:
    ran, model = [], scripted_model(["x", "b", "x", "c"])

    def drop_marked(state: MessagesState) -> dict[str, Any]:
        ran.append(True)
        replies = kit.of_type("ai", state["messages"])
        return {"messages": [RemoveMessage(reply.id) for reply in replies if reply.text == "x"]}

    given(_("A `tidy` that deletes every reply whose text is x"))
    tidy = kit.graph_of(drop_marked=drop_marked).compile()
    run = kit.Run(kit.require_built_graph(answer, model, tidy))
    for text in "12x4":  # the customer's x is kept, so words do not tell messages apart
        run.say(text)
    require(ran and model.prompts, _("Run the `tidy` that is passed in, and then the model."))
    prompt, stored = kit.outline(model.prompts[-1]), kit.outline(run.messages)
    kept = ["human: 1", "human: 2", "ai: b", "human: x", "human: 4"]
    lost = _("Every message that `tidy` keeps must stay, in its order, from turn to turn.")
    if differs(prompt, kept):
        if not prompt:
            fail(_("Every message was deleted. Look for each id among the ids that `tidy` kept."))
        if set(prompt) == {"ai: x"}:
            fail(_("The condition is reversed. Delete the messages that `tidy` did not keep."))
        if "ai: x" in prompt and len(prompt) < len(kept) + 2:
            fail(_("The wrong messages are deleted. Compare ids, not positions or texts."))
        if "ai: x" in prompt:
            fail(_("The messages that `tidy` deletes are still in the prompt."))
        fail(lost)
    if differs(stored, [*kept, "ai: c"]):
        if "ai: x" in stored:
            fail(_("The deleted messages are still stored. Return a `RemoveMessage` for each."))
        fail(lost)


@exercise(
    "18.7",
    N_("Which agent's model calls `refund`, and which agent has the middleware?"),
    N_("Move the middleware to `billing`. It uses the front agent's checkpointer."),
    why=N_("The approval is in the agent that has the tool, so it covers every call."),
)
def build_team(answer: Any) -> None:
    cases = (("B-1", 70, True), ("B-2", 15, False), ("B-3", 900, True), ("B-4", 35, "no"))
    calls = [("refund", {"order_id": order, "amount": kit.money(n)}) for order, n, _yes in cases]
    approved = [order for order, _dollars, decision in cases if decision is True]
    front = scripted_model([("ask_billing", {"request": "?"}), "!"] * 2)
    billing, paid = scripted_model(["#1", *calls, "#2"]), list[Any]()
    graph = kit.require_built_graph(answer, front, billing, lambda *refund: paid.append(refund))
    if not graph.checkpointer:
        fail(_("Keep the checkpointer on the front agent. The subagent uses it too."))
    run = kit.Run(graph, context=USER).say()
    if run.interrupted:
        fail(_("A question with no refund needed approval. Only `refund` may interrupt."))
    if not (front.prompts and front.prompts[-1][-1].text == "#1"):
        fail(_("`ask_billing` must still return the subagent's last reply."))
    run.say()
    kit.require_unpaid(paid)
    for order, dollars, decision in cases:
        given(order_id=order, amount=(amount := kit.money(dollars)), resume=decision)
        if not run.interrupted:
            fail(_("Each call to `refund` must interrupt the parent's run, and this one did not."))
        if run.require_interrupted(order, amount).requests:
            run.resume_with_decisions(
                lambda call: kit.APPROVE if call.args["order_id"] in approved else kit.REJECT
            )
        else:
            run.resume_or_refuse(decision)
        kit.require_paid_if_approved(paid, (USER.customer, order, amount), decision)
        paid.clear()
    kit.require_text(*kit.of_type("tool", billing.prompts[-1]))


@exercise(
    "18.8",
    N_("Two calls wait for each other only if they use the same lock. Which calls should?"),
    N_(
        "Keep a dict of locks in `build_inbox`, outside `receive`. Put `ainvoke` inside `async "
        "with locks.setdefault(thread_id, asyncio.Lock()):`."
    ),
    why=N_("Each run starts from the previous run's checkpoint, so no message is lost."),
    errors={
        "^TimeoutError": N_("A message waits forever. Is the lock released after an error?"),
        "Lock' object does not support the context manager|__enter__": N_(
            "Waiting for this lock is async. Write `async with`, and not `with`."
        ),
    },
)
def build_inbox(answer: Any) -> None:
    # A message's first letter is its thread. The run of a2 fails, and a4 comes after a1's reply.
    given(sent := ["a1", "b1", "a2", "a3", "b2", "a4"])
    running, jumped, threads_at_once = list[str](), list[str](), list[int]()

    async def echo(state: MessagesState) -> dict[str, Any]:
        text = state["messages"][-1].text
        if text[0] in running:
            jumped.append(text)
        running.append(text[0])
        threads_at_once.append(len(set(running)))
        await asyncio.sleep(1)
        running.remove(text[0])
        if text == "a2":
            raise ConnectionError
        return {"messages": [AIMessage(f"{text}!")]}

    async def send_all() -> list[Any]:
        receive = kit.require_function(kit.require_function(answer)(graph))
        early = [asyncio.ensure_future(receive(text[0], text)) for text in sent[:-1]]
        await asyncio.wait(early[:1], timeout=60)
        every = asyncio.gather(*early, receive("a", "a4"), return_exceptions=True)
        return await asyncio.wait_for(every, timeout=60)

    graph = kit.graph_of(echo=echo).compile(checkpointer=InMemorySaver())
    replies = kit.run_async(send_all())
    for reply in replies:
        if isinstance(reply, Exception) and not isinstance(reply, ConnectionError):
            raise reply
    if jumped == ["a4"]:
        fail(_("A message that came later did not wait. Keep the lock while messages are waiting."))
    if jumped:
        fail(_("Two runs on one thread still run at the same time. They need the same lock."))
    got = [type(reply).__name__ if isinstance(reply, Exception) else reply for reply in replies]
    if differs(got, ["a1!", "b1!", "ConnectionError", "a3!", "b2!", "a4!"]):
        fail(_("Each message must get its own reply, or the error of its own run."))
    if 2 not in threads_at_once:
        fail(_("A customer waits for another conversation. Give each its own lock."))
    stored = graph.get_state({"configurable": {"thread_id": "a"}}).values.get("messages", [])
    if differs(kit.texts(stored), ["a1", "a1!", "a2", "a3", "a3!", "a4", "a4!"]):
        fail(_("The thread should hold all of its messages, in order."))


@exercise(
    "18.9",
    N_("Print each piece's `.id`. Where does the last one come from?"),
    N_("Set `answer.name`, and return `answer` itself. Or give the new message `id=answer.id`."),
    why=N_("The returned message has the id of the streamed one, so it is not sent again."),
)
def build_speaker(answer: Any) -> None:
    given(reply := "one two three")
    model = scripted_model([reply] * 2)
    graph = kit.require_built_graph(answer, model)
    first, *others = kit.Run(graph).say().messages
    if first.type == "ai":
        fail(_("The reply replaced the customer's message, since it has that message's id."))
    if differs([(m.type, m.name, m.text) for m in others], [("ai", "support", reply)]):
        fail(_('The reply must be stored once, with the `name` `"support"`.'))
    stream = graph.stream({"messages": "?"}, kit.new_thread(), stream_mode="messages")
    pieces = [piece.text for piece, _source in stream]
    require(len(model.prompts) == 2, _("Call the `model` that is passed in, once."))
    if differs("".join(pieces), reply):
        fail_if(reply in pieces, _("The reply still comes twice: the node returns a new id."))
        fail(_("The customer should get the whole reply, once."))
    fail_if(reply in pieces, _("The reply comes all at once. Stream it piece by piece."))


@exercise(
    "18.10",
    N_("On resume, which lines run again, and what does a finished task return?"),
    N_("Let the task return the price, and build the list from each `.result()`."),
    why=N_("The prices are saved as task results, so the resumed run adds up the same numbers."),
)
def build_returns(answer: Any) -> None:
    asked, paid, prices = list[str](), list[Any](), dict[str, float]()

    def price_of(item: str) -> float:
        asked.append(item)
        return prices[item]

    def build() -> Any:
        return kit.require_built_graph(answer, price_of, lambda *refund: paid.append(refund))

    graph = build()
    for decision in (True, False, "no", True):
        claim = {"ticket": f"T-{decision}", "items": ["pen", "rug", "pen"]}
        prices.update(pen=kit.money(4), rug=kit.money(300))
        asked[:], paid[:] = [], []
        run = kit.Run(graph, claim)
        kit.require_unpaid(paid)
        if differs(sorted(asked), ["pen", "pen", "rug"]):
            fail(_("Look up the price of each entry once, for each claim."))
        if str(kit.money(304)) in str(run.payloads):
            fail(_("The total is too low. An item that is listed twice must count twice."))
        run.require_interrupted(kit.money(308))
        prices.update(pen=kit.money(5))
        run.restart(build()).resume(decision)  # a list outside the entrypoint does not survive this
        if len(asked) > 3:
            fail(_("The prices were looked up again on resume. Do that inside a task."))
        if paid == [(claim["ticket"], 0)]:
            fail(_("The prices were lost on resume. Only a task's return value is saved."), paid)
        kit.require_paid_if_approved(paid, (claim["ticket"], kit.money(308)), decision)


@exercise(
    "18.11",
    N_("Go through the messages once, and keep a list of the ids that are waiting."),
    N_(
        "A `ToolMessage` removes its id from the list, or is an orphan. At any other message, and"
        " at the end, the list should be empty. An `AIMessage` then adds the ids of its valid and"
        " invalid calls."
    ),
    why=N_("These rules hold for any agent, so you can check every test and every stored thread."),
)
def audit(answer: Any) -> None:
    def judge(messages: list[Any], faults: str, rule: str) -> None:
        given(kit.outline(messages))
        with kit.fail_on((IndexError, AttributeError), rule, when=not messages or rule == use_text):
            got = kit.require_pure_call(answer, messages)
        if not isinstance(got, set | frozenset):
            fail(_("Return a set of names. An empty set is `set()`."))
        require_equal(sorted(got), faults.split(), rule)

    use_text = _("A message's `.content` may be a list of blocks. Read its `.text`.")
    is_a_call = _("An invalid call counts as a call.")
    asks, says, a, b = HumanMessage("?"), AIMessage("!"), kit.result_for("a"), kit.result_for("b")
    call, both, blank = kit.calling("a"), kit.calling("a", "b"), AIMessage(" \n")
    invalid, mixed = kit.calling(unreadable=["a"]), kit.calling("a", unreadable=["b"])
    judge([asks, says], "", _("A question and its answer have no faults."))
    judge([asks, call, a, says], "", _('A result\'s `.tool_call_id` is the `"id"` of its call.'))
    judge([asks, both, b, a, says], "", _("Results may come in any order."))
    judge([asks, call, a, call, a, says], "", _("A later message may use an id again."))
    judge([asks, invalid, a, says], "", is_a_call)
    judge([asks, invalid, says], "unanswered", is_a_call)
    judge([asks, mixed, a, b, says], "", _("One message may have both valid and invalid calls."))
    judge([asks, both, a, says], "unanswered", _("Every call needs its own result."))
    judge([asks, call, a, call, says], "unanswered", _("Every call needs its own result."))
    judge([a, asks, says], "orphan", _("This result matches no waiting call."))
    judge([asks, call, a, a, says], "orphan", _("A second result for one call is an orphan."))
    judge([asks, call, asks, a, says], "orphan unanswered", _("This result came too late."))
    judge([asks, AIMessage("")], "silent", _("A reply with no calls needs text."))
    judge([asks, blank, asks, says], "silent", _("A reply with only white space is silent too."))
    judge([HumanMessage(""), says], "", _("Only an `AIMessage` can be silent."))
    judge([asks, says, asks], "unfinished", _("The last message must be the agent's reply."))
    judge([asks, call, a], "unfinished", _("The last message must be the agent's reply."))
    judge([asks, call], "unanswered unfinished", _("A call at the very end has two faults."))
    judge([asks, invalid], "unanswered unfinished", is_a_call)
    judge([], "", _("An empty conversation has no faults."))
    judge([asks, AIMessage([{"type": "text", "text": "!"}])], "", use_text)
    judge([asks, AIMessage([{"type": "text", "text": " "}])], "silent", use_text)
