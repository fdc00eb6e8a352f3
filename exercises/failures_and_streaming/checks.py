"""Retries, async and streaming."""

import asyncio
import inspect
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.errors import NodeTimeoutError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy

from helpers import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal


class UnplannedError(Exception):
    """An error that no task plans for, and that the default policy would retry."""


NOT_AWAITED = N_("The result contains a coroutine. An `await` is missing.")
NOT_RETRIED = N_("This error was not retried. Add its class to `retry_on`.")
RETRIED = N_("This error was retried. List only the two transient errors in `retry_on`.")
NO_GOTO = N_(
    "The next node did not run. A failed node's edges are not followed, so the handler must "
    "return `Command(goto=...)`."
)
SWALLOWED = N_("An unexpected error was caught, which would hide a bug. Raise it again.")
ERRORS = {
    r"missing 1 required positional argument: '(?:e|\w*err\w*|exc\w*|failure)'": N_(
        "The handler needs the parameter `error: NodeError`, with that name and that annotation."
    ),
    r"retry_on must be|isinstance\(\) arg 2": N_(
        "Give the error classes as a tuple, with no parentheses after their names."
    ),
    r"'NodeError' object has no attribute": N_("The exception itself is in `error.error`."),
    r"exceptions must derive from|No active exception": N_(
        "To raise the exception again from a handler, write `raise error.error`."
    ),
    r"not supported between .*'coroutine'": NOT_AWAITED,
    r"only supported for async nodes": N_("A node with `timeout=` must be an `async def`."),
    r"min\(\) .*empty": N_("`min` fails on an empty list. Handle the case with no price."),
    r"unhashable type: 'list'": N_(
        "A list was passed where separate items are needed. Add `*` in `asyncio.gather`."
    ),
    r"Expected dict, got A-7": N_("The graph's input is a dict, with a list under `messages`."),
    r"tuple indices must be integers": N_(
        'A tuple was read as if it were a dict. A part is a dict only with `version="v2"`, and '
        'the data of a `"messages"` part is a pair.'
    ),
    r"\b(?:NoneType|Handle)\b.* can't be .*await": N_(
        "A function that is not async was awaited. `stream_writer` needs no `await`."
    ),
    r"async_generator": N_("Loop over `astream(...)` with `async for`, and do not await it."),
    r"__aiter__ method, got generator": N_("`async for` needs `astream`, and not `stream`."),
    r"No synchronous function": N_("The graph has async nodes, so it needs `astream`."),
    r"KeyError: 'progress'": N_("Not every custom event has `progress`. Test for the key first."),
}


def attempt_times(policy: RetryPolicy, kind: type[Exception]) -> list[float]:
    """When each attempt starts, at a node that keeps raising `kind`."""
    times = []

    async def node(state: MessagesState) -> None:
        times.append(kit.now())
        if len(times) < 10:
            raise kind()

    given(kind.__name__)
    builder = StateGraph(MessagesState).add_node(node, retry_policy=policy._replace(jitter=False))
    kit.outcome(kind, kit.AsyncRun(builder.add_edge(START, "node").compile()).say)
    return times


@exercise(
    "15.1",
    N_("You need four of the fields in the table. Which factor turns 2 into 6?"),
    N_("`retry_on` takes a tuple of classes, and `max_attempts` counts the first attempt."),
    why=N_(
        "Only the two transient errors are retried. Four attempts have three waits between them, "
        "and each wait is three times as long as the one before."
    ),
    errors=ERRORS,
)
def policy(answer: Any) -> None:
    fail_if(answer is RetryPolicy, _("This is the class. Call it: `RetryPolicy(...)`."))
    require(isinstance(answer, RetryPolicy), _("This check needs a `RetryPolicy(...)`."))
    for kind in (ConnectionError, TimeoutError, ConnectionResetError):
        times = attempt_times(answer, kind)
        if differs(len(times), 4):
            require(len(times) == 1, _("Make four attempts. `max_attempts` includes the first."))
            if isinstance(answer.retry_on, type):
                fail(_("`retry_on` has only one class. Put both in a tuple, and do not use `or`."))
            if callable(answer.retry_on) and answer.retry_on is not RetryPolicy().retry_on:
                fail(_("Your function gets the error, not its class. Test it with `isinstance`."))
            fail(_(NOT_RETRIED))
    if differs(waits := [round(end - start, 3) for start, end in pairwise(times)], [2, 6, 18]):
        require(waits[0] == 2, _("The first wait is not 2 seconds. See `initial_interval`."))
        fail(_("The waits do not grow by the correct factor. See `backoff_factor`."))
    for other in (PermissionError, KeyError, ValueError, Exception):
        require_equal(len(attempt_times(answer, other)), 1, _(RETRIED))


class Bank:
    """Raises each of `errors` in turn. One that is a lost reply comes after the payment."""

    def __init__(self, errors: Sequence[type[Exception]] = ()) -> None:
        self.errors, self.calls, self.payments = list(errors), 0, dict[Any, Any]()

    def pay(self, amount: Any, key: Any) -> None:
        self.calls += 1
        kind = self.errors.pop(0) if self.errors else None
        if kind in (None, ConnectionError, TimeoutError):
            self.payments.setdefault(key, amount)
        if kind:
            raise kind()


@exercise(
    "15.2",
    N_("You need a node that pays, a policy and a handler on it, and a node that notifies."),
    N_(
        "Make the key from `ticket_id` alone. In the handler, choose the status with "
        "`isinstance(error.error, ...)`, raise any other error again, and return a `Command` that"
        " goes to the node that notifies."
    ),
    why=N_(
        'The idempotency key makes the retries safe. If the status is `"unknown"`, you can run '
        "the ticket again: with the same key, the bank pays only if it has not paid yet."
    ),
    errors=ERRORS,
)
def refunder(answer: Any) -> None:
    for errors in ([], [ConnectionError], [TimeoutError, ConnectionError]):
        judge_refund(answer, errors, calls=len(errors) + 1, status="paid")
    judge_refund(answer, [PermissionError], calls=1, status="refused")
    for no_answer in (ConnectionError, TimeoutError):
        judge_refund(answer, [no_answer] * 3, calls=3, status="unknown")
    for bug in (UnplannedError, KeyError, FileNotFoundError):
        judge_refund(answer, [bug], calls=1, status=None)
    bank, tickets = Bank(), [("T-7", kit.money(25)), ("T-8", kit.money(25)), ("T-7", kit.money(30))]
    given(tickets)
    for ticket_id, amount in tickets:
        kit.AsyncRun(answer(bank, lambda status: None), {"ticket_id": ticket_id, "amount": amount})
    if differs(paid := list(bank.payments.values()), [kit.money(25)] * 2):
        shares_key = len(paid) < 2 or paid == [kit.money(25), kit.money(30)]
        fail_if(shares_key, _("Two different tickets had the same key."))
        fail(_("A ticket that was run again was paid again. Make the key from `ticket_id` alone."))


def judge_refund(answer: Any, errors: list[Any], calls: int, status: str | None) -> None:
    """With no `status`, the bank's error must come out of the run."""
    bank, told = Bank(errors), list[Any]()
    given({_("bank.pay raises"): [kind.__name__ for kind in errors]})
    graph = kit.require_built_graph(answer, bank, told.append)
    ticket = {"ticket_id": "T-7", "amount": kit.money(25)}
    run = kit.outcome(tuple(errors), kit.AsyncRun, graph, ticket)
    paid = list(bank.payments.values())
    if len(paid) > 1:
        fail(_("The bank paid twice, because the attempts did not have the same key."), yours=paid)
    if differs(bank.calls, calls):
        require(bank.calls, _("`bank.pay` was never called."))
        require(errors, _("The bank was called again after it had succeeded."))
        fail_if(calls == 1, _(RETRIED))
        fail_if(bank.calls == 1, _(NOT_RETRIED))
        fail(_("The number of calls to the bank is wrong. Make at most three attempts."))
    if status is None:
        require(isinstance(run, Exception), _(SWALLOWED))
        require_equal(told, [], _("`notify` was called, although the run failed."))
        return
    if isinstance(run, Exception):
        fail(_("This error should have become a status. A handler tests `error.error`."), yours=run)
    if differs(run.require_key("status"), status):
        if status == "unknown":
            fail(_('No answer came, so you cannot know whether the bank paid. Say `"unknown"`.'))
        fail(_("The run ended with the wrong `status`."))
    due = [] if status == "refused" else [ticket["amount"]]
    require_equal(paid, due, _("That is not the ticket's amount."))
    if differs(told, [status]):
        fail_if(not told and status != "paid", _(NO_GOTO))
        fail(_("`notify` must be called once, with the status."))


def require_places(got: Any, expected: list[str], starts: list[float]) -> None:
    """`starts` has the time of each question to the courier."""
    places = got if isinstance(got, list) else [got]
    fail_if(any(map(inspect.isawaitable, places)), _(NOT_AWAITED))
    if differs(got, expected):
        if sorted(map(str, places)) == sorted(expected):
            fail(_("The order of the places is wrong."))
        fail(_("The places must be a list, with the courier's answer for each order."))
    fail_if(len(starts) > len(expected), _("A parcel was looked up more than once."))
    fail_if(len(set(starts)) > 1, _("Ask about all the parcels concurrently. Use `gather`."))


@exercise(
    "15.3",
    N_("Write a small `async def` that locates one order. Then run it for all of them."),
    N_(
        "For one order, await `asyncio.to_thread(parcel_of, order_id)` and then `place_of`. Pass "
        "one such coroutine for each order to `asyncio.gather`."
    ),
    why=N_(
        "The blocking call runs on another thread, so the event loop can serve other "
        "customers. The waits overlap, and the results keep the order of the ids."
    ),
    errors={
        "'str' object is not callable": N_(
            "Pass the function to `to_thread` without calling it, and then its argument."
        ),
        r"\bstr\b.* can't be .*await": N_("`parcel_of` is not async, so it cannot be awaited."),
        **ERRORS,
    },
)
def locate(answer: Any) -> None:
    locate = kit.require_async_function(answer)
    blocked, starts = list[bool](), list[float]()  # an entry for each call of the two functions

    def parcel_of(order_id: str) -> str:
        blocked.append(kit.is_on_event_loop())
        return f"P-{order_id}"

    async def place_of(parcel_id: Any) -> str:
        if inspect.iscoroutine(parcel_id):
            parcel_id.close()
            fail(_("`place_of` got a coroutine in place of an id. An `await` is missing."))
        starts.append(kit.now())
        await asyncio.sleep(10 / len(starts))  # the first to be asked is the last to answer
        return f"van {parcel_id}"

    for order_ids in (["C-3", "C-1", "C-4", "C-2"], ["C-9"], []):
        given(order_ids)
        blocked[:], starts[:] = [], []
        got = kit.run_async(locate(list(order_ids), parcel_of, place_of))
        fail_if(any(blocked), _("`parcel_of` was called on the event loop, and blocked it."))
        fail_if(len(blocked) > len(order_ids), _("An order was looked up more than once."))
        places = list(got) if isinstance(got, tuple) else got
        require_places(places, [f"van P-{id}" for id in order_ids], starts)


@exercise(
    "15.4",
    N_(
        "Give each courier an async node with an edge from `START`, a `timeout=` and an "
        "`error_handler=`. Each node adds its price to `prices`."
    ),
    N_(
        "The handler raises any error except `NodeTimeoutError` and `ConnectionError`, and "
        'returns `Command(goto="choose")`. `min(prices, default=None)` accepts an empty list.'
    ),
    why=N_(
        "Both couriers are asked at once, and each has its own timeout. So a slow or failed"
        " courier does not cost you the other's price."
    ),
    errors=ERRORS,
)
def quoter(answer: Any) -> None:
    # Each courier is the seconds that it takes, and its price or the class of its error.
    cheap, dear, down = (0.2, 9), (0.1, 14), (0.1, ConnectionError)
    just_in_time, just_late = (1.9, 9), (2.1, 9)
    for one, other, best in (
        (cheap, dear, 9),
        ((0.1, 11), (0.2, 14), 11),  # this time the lower price arrives first
        (just_in_time, dear, 9),
        (just_late, dear, 14),
        (down, cheap, 9),
        ((60, 9), down, None),
        ((0.1, UnplannedError), cheap, UnplannedError),
        ((0.2, KeyError), dear, KeyError),
    ):
        judge_quote(answer, post=one, express=other, best=best)
        judge_quote(answer, post=other, express=one, best=best)


def judge_quote(answer: Any, post: Any, express: Any, best: Any) -> None:
    asked, starts, case = [], set(), list[str]()

    def courier(name: str, seconds: float, result: Any) -> Any:
        async def ask(weight: Any) -> Any:
            asked.append((name, weight))
            starts.add(kit.now())
            await asyncio.sleep(seconds)
            if isinstance(result, type):
                raise result()
            return result

        shown = {"name": name, "result": getattr(result, "__name__", result), "seconds": seconds}
        case.append(_("{name}: {result} after {seconds} seconds").format(**shown))
        return ask

    graph = kit.require_built_graph(answer, courier("post", *post), courier("express", *express))
    given(case)
    is_bug = isinstance(best, type)
    planned = best if is_bug else (ConnectionError, NodeTimeoutError, TimeoutError)
    run = kit.outcome(planned, kit.AsyncRun, graph, {"weight": 7})
    state = {} if isinstance(run, Exception) else run.state
    if any(map(inspect.isawaitable, [state.get("best"), *state.get("prices", ())])):
        fail(_(NOT_AWAITED))
    if differs(sorted(asked), [("express", 7), ("post", 7)]):
        fail(_("Each courier must be asked exactly once, with the `weight`."))
    require(len(starts) == 1, _("Ask both couriers concurrently, not one after the other."))
    if is_bug:
        require(isinstance(run, Exception), _(SWALLOWED))
        return
    if isinstance(run, Exception):
        fail(_("Ignore a courier after a `NodeTimeoutError` or a `ConnectionError`."), yours=run)
    late = [price for seconds, price in (post, express) if seconds > 2]
    fail_if("best" not in state and (late or ConnectionError in (post[1], express[1])), _(NO_GOTO))
    if differs(run.require_key("best"), best):
        fail_if(state["best"] in late, _("A price that took more than 2 seconds was used."))
        if 1.9 in (post[0], express[0]):
            fail(_("A price that arrived within 2 seconds was ignored."))
        fail(_("`best` is not the lowest price that came in time, or `None` if none did."))


SECRET = "password=swordfish"


def nested_agent(heard: list[Any], failure: Exception | None) -> Any:
    """An agent two graphs deep. It takes a second after each thing that it streams."""

    async def triage(state: MessagesState, runtime: Runtime) -> None:
        heard.append(kit.outline(state["messages"]))
        runtime.stream_writer({"progress": "1/2"})
        await scripted_model(["private"]).ainvoke("?")
        await asyncio.sleep(1)

    async def greet(state: MessagesState) -> None:
        await scripted_model(["A-7:"]).ainvoke("?")
        await asyncio.sleep(1)

    async def tools(state: MessagesState, runtime: Runtime) -> dict[str, Any]:
        runtime.stream_writer({"debug": "private"})
        await scripted_model(["private"]).ainvoke("?")
        runtime.stream_writer({"progress": "2/2"})
        await asyncio.sleep(1)
        return {"messages": [ToolMessage("private", tool_call_id="1")]}

    async def model(state: MessagesState) -> dict[str, Any]:
        reply = await scripted_model(["3 kg"]).ainvoke("?")
        await asyncio.sleep(1)
        if failure:
            raise failure
        return {"messages": [reply]}

    team = kit.graph_of(agent=kit.graph_of(tools=tools, model=model).compile()).compile()
    return kit.graph_of(triage=triage, model=greet, team=team).compile()


@exercise(
    "15.5",
    N_(
        "Loop with `async for` over `graph.astream(...)`, with two modes, `subgraphs=True` and "
        '`version="v2"`. Put the whole loop in a `try`.'
    ),
    N_(
        'Branch on `part["type"]`. For `"messages"`, unpack `piece, source = part["data"]`, and '
        'test `piece.text` and `source["langgraph_node"]`. Send `"error"` from the `except`, and '
        '`"done"` from an `else`.'
    ),
    why=N_(
        "Only the listed items are sent, so a new node or event stays private. The customer "
        "always learns how the run ended. A real server would also log the exception."
    ),
    errors=ERRORS,
)
def relay(answer: Any) -> None:
    for failure in (None, ConnectionError(SECRET), UnplannedError(SECRET)):
        given(failure or "A-7?")
        judge_relay(kit.require_async_function(answer), failure)


def judge_relay(relay: Any, failure: Exception | None) -> None:
    heard, sent, times, calls, caught = list[Any](), list[Any](), [], [], []

    async def deliver(kind: str, text: Any) -> None:
        sent.append((kind, text))
        times.append(kit.now())

    def send(kind: str, text: Any) -> Any:
        caught.append(sys.exception())
        calls.append(deliver(kind, text))
        return calls[-1]

    try:
        kit.run_async(relay(nested_agent(heard, failure), "A-7?", send))
    except Exception as error:
        if error is failure:
            fail(_('The run raised, and so did `relay`. Catch it, and send `"error"`.'))
        raise
    finally:
        for call in calls:
            call.close()
    # The learner's `except` also catches their own mistakes, which would then pass for the run's.
    if mistake := next((error for error in caught if error and error is not failure), None):
        raise mistake
    fail_if(len(sent) < len(calls), _("`send` was called but not awaited, so nothing was sent."))
    kinds = [kind for kind, _text in sent]
    if not failure and "error" in kinds:
        fail(_('`"error"` was sent, but the graph did not fail. Print what you caught.'))
    require_equal(heard, [["human: A-7?"]], _("Run the graph once, with `text` as its message."))
    fail_if(SECRET in str(sent), _("The error's text was sent, and it contained a password."))
    outer = [("progress", "1/2"), ("word", "A-7:")]
    inner = [("progress", "2/2"), ("word", "3 "), ("word", "kg")]
    if differs(news := [item for item in sent if item[0] not in ("done", "error")], outer + inner):
        fail_if("private" in str(news), _("Something private was sent. Send only what is listed."))
        if outer[0] in news and not any(item in news for item in inner):
            fail(_("Nothing came from inside the subgraphs. See `subgraphs=`."))
        require("progress" in kinds, _('No progress was sent. It comes in the mode `"custom"`.'))
        require("word" in kinds, _('No words were sent. They come in the mode `"messages"`.'))
        fail_if(("word", "") in news, _("A piece with no text was sent. Skip those."))
        fail_if(("progress", None) in news, _("Skip the events that have no `progress`."))
        fail(_("Send each progress text and each piece's text once, as the table says."))
    fail_if(len(set(times[:4])) < 4, _("The parts were sent late. Send each when it arrives."))
    if differs(kinds, [*(kind for kind, _text in news), "error" if failure else "done"]):
        fail(_('End with one `"done"` if the run succeeded, or else with one `"error"`.'))
    last_text = sent[-1][1]
    if failure and not (isinstance(last_text, str) and last_text.strip()):
        fail(_('`"error"` needs a text. Write an apology.'))
    require(failure or last_text == "", _('The text of `"done"` is the empty string.'))


SECONDS = {"C-3": 5, "C-1": 2, "C-4": 9, "C-2": 7}  # how long the courier takes over each


async def listen(graph: Any, order_ids: list[str]) -> tuple[list[Any], list[int]]:
    """A run's custom events, and the second at which each came."""
    events, times, input = [], [], {"order_ids": list(order_ids)}
    stream = graph.astream(input, kit.new_thread(), stream_mode="custom", subgraphs=True)
    async for _namespace, event in stream:
        events.append(event)
        times.append(round(kit.now()))
    return events, times


@exercise(
    "15.6",
    N_("One async node is enough, with a parameter `runtime`. Start from your `locate`."),
    N_(
        "Inside the node, make an empty list and a small `async def` for one order. It awaits "
        "`place_of`, appends to the list, calls `runtime.stream_writer` with the list's length, "
        "and returns the place. Run it for all the orders with `asyncio.gather`."
    ),
    why=N_(
        "A custom event is sent while the node runs, but an update is sent only at its end. The "
        "count is created inside the node, so each run has its own."
    ),
    errors=ERRORS,
)
def locator(answer: Any) -> None:
    starts: list[float] = []

    async def place_of(order_id: str) -> str:
        starts.append(kit.now())
        await asyncio.sleep(SECONDS[order_id])
        return f"van {order_id}"

    graph = kit.require_built_graph(answer, place_of)
    for order_ids in (list(SECONDS), ["C-4", "C-1"]):
        given(order_ids)
        starts.clear()
        places = kit.AsyncRun(graph, {"order_ids": list(order_ids)}).require_key("places")
        require_places(places, [f"van {id}" for id in order_ids], starts)
        (events, times), count = kit.run_async(listen(graph, order_ids)), len(order_ids)
        expected = [{"progress": f"{n}/{count}"} for n in range(1, count + 1)]
        if differs(events, expected):
            require(events, _("No custom event came. Send one with `runtime.stream_writer`."))
            if not all(isinstance(event, dict) and "progress" in event for event in events):
                fail(_("Each event must be a dict with the key `progress`."))
            require(len(events) == count, _("Send one event for each answer, and no others."))
            if events[0] == {"progress": f"{len(SECONDS) + 1}/{count}"}:
                fail(_("The count continued from an earlier run. Create it inside the node."))
            if sorted(events, key=str) == expected:
                fail(_("The orders were numbered by their position. Count answers as they arrive."))
            fail(_("Each event must give the number of answers so far, and the number of orders."))
        due = sorted(SECONDS[id] for id in order_ids)
        given(_("The seconds after which the courier answers: {seconds}").format(seconds=due))
        if differs(times, due):
            fail_if(times[0] < due[0], _("An event came before its answer. Send it after `await`."))
            fail(_("The events were sent late. Send each as soon as its own answer arrives."))

    async def two_at_once() -> list[Any]:
        runs = await asyncio.gather(listen(graph, order_ids), listen(graph, order_ids))
        return [heard for heard, _times in runs]

    given(_("Two runs at once, with two orders each"))
    if differs(kit.run_async(two_at_once()), [events, events]):
        fail(_("Concurrent runs share one count. Create it inside the node."))
