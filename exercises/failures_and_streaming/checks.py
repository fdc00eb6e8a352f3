"""Failures, async and streaming."""

import asyncio
import inspect
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolMessage
from langgraph.errors import NodeTimeoutError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy

from helpers import scripted_model
from helpers.course.judging import (
    ATTEMPT,
    MOST_STEPS,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    untouched,
)
from helpers.graphs.shape import shape_of
from helpers.graphs.slips import SilentSlips
from helpers.language import N_, _

from .clock import SkippingLoop, now, run


class UnplannedError(Exception):
    """An error that no task plans for, and that the default policy would retry."""


def _config(graph: Any, input: Any) -> dict[str, Any]:
    return {
        "recursion_limit": MOST_STEPS,
        "callbacks": [SilentSlips(graph, input, ATTEMPT.get().slips)],
        "configurable": {"thread_id": f"check-{uuid4()}"},
    }


def _outcome(graph: Any, input: Any, planned: Sequence[Any]) -> tuple[Any, Any]:
    """The final state, or else the exception if it is of a `planned` class."""
    try:
        return run(graph.ainvoke(input, _config(graph, input))) or {}, None
    except tuple(planned) as error:
        return {}, error
    except TypeError as error:
        if "required positional argument" in str(error) and _has_handler(graph, str(error)):
            message = _(
                "Your handler was not given the error. Its parameter must be written "
                "`error: NodeError`, with that name and that annotation."
            )
            raise Wrong(message) from None
        raise


def _has_handler(graph: Any, complaint: str) -> bool:
    """Whether `complaint` names a function that is one of the graph's error handlers."""
    handlers = [node.runnable for node in shape_of(graph).nodes.values() if node.is_error_handler]
    functions = [getattr(handler, "func", None) or handler.afunc for handler in handlers]
    return any(f"{getattr(found, '__name__', None)}()" in complaint for found in functions)


_WRAPPED = N_("A `NodeError` only holds the exception. The exception itself is `error.error`.")
_NOT_AWAITED = N_("The result holds work that has not been done. An `await` is missing.")
_ONE_BY_ONE = N_(
    "The courier was not asked about all the parcels at once. An `await` in a `for` loop "
    "waits for each before it starts the next."
)
_SWALLOWED = N_(
    "An error that the task does not plan for was swallowed, which would hide a bug. Raise it again."
)


_RAISE_IT = N_("To raise the exception again from a handler, write `raise error.error`.")
# Each pattern is looked for in the `repr` of an error that the learner's code caused.
_SLIPS = {
    r"retry_on must be|isinstance\(\) arg 2": N_(
        "Give the error classes as a tuple, with no parentheses after their names."
    ),
    r"'NodeError' object has no attribute": _WRAPPED,
    r"exceptions must derive from|No active exception": _RAISE_IT,
    r"not supported between .*'coroutine'": _NOT_AWAITED,
    r"only supported for async nodes": N_("A node with `timeout=` must be an `async def`."),
    r"concatenate list .not .int": N_("`prices` is a list, so put a new price in a list of one."),
    r"min\(\) .*empty": N_("No price came, and `min` fails on an empty list. Cover that case."),
    r"unhashable type: 'list'": N_(
        "A list stands where single items should. Does `asyncio.gather` lack its `*`?"
    ),
    r"Expected dict, got A-7": N_("The graph's input is a dict, with a list under `messages`."),
    r"tuple indices must be integers": N_(
        'A tuple was read as if it were a dict. A part is a dict only with `version="v2"`, and the '
        'data of a `"messages"` part is a pair.'
    ),
    r"object (NoneType|Handle) can't be used in 'await'|'(NoneType|Handle)' object can't be awa": N_(
        "A plain function was awaited. `runtime.stream_writer`, for one, needs no `await`."
    ),
    r"async_generator": N_("Loop over `astream(...)` with `async for`, and do not await it."),
    r"__aiter__ method, got generator": N_("`async for` needs `astream`, and not `stream`."),
    r"No synchronous function": N_("The graph has async nodes, so it needs `astream`."),
    r"KeyError\('progress'\)": N_("Not every custom event has `progress`. Test for the key first."),
}


@contextmanager
def _naming_slips() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Let go of unawaited work here, or Python warns of it later, under some other cell.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            traceback.clear_frames(error.__traceback__)
        if isinstance(error, Wrong):
            raise
        for pattern, meaning in _SLIPS.items():
            if re.search(pattern, repr(error)):
                raise Wrong(_(meaning), [(_("Error"), repr(error))]) from None
        raise


def _async_function(answer: Any) -> Callable[..., Any]:
    function(answer)
    if inspect.isasyncgenfunction(answer):
        raise Wrong(_("The check awaits your function, so it must not `yield`."))
    if not inspect.iscoroutinefunction(answer):
        raise Wrong(_("The check awaits your function, so define it with `async def`."))
    return answer


def _attempts_under(policy: RetryPolicy, kind: type[Exception]) -> list[float]:
    """When each attempt starts, at a node that always raises `kind`."""
    times: list[float] = []

    async def fail(state: MessagesState) -> None:
        times.append(now())
        if len(times) < 10:
            raise kind()

    builder = StateGraph(MessagesState)
    builder.add_node("fail", fail, retry_policy=policy._replace(jitter=False))
    _outcome(builder.add_edge(START, "fail").compile(), {"messages": []}, [kind])
    return times


def _why_not_retried(retry_on: Any) -> str:
    if isinstance(retry_on, type):
        return _(
            "This error was not retried: `retry_on` holds just one class. Name both in a tuple, "
            "with a comma between them. An `or` gives only the first."
        )
    if callable(retry_on) and retry_on is not RetryPolicy().retry_on:
        return _(
            "This error was not retried: your function did not return `True` for it. It is given "
            "the error itself, and not its class, so test that with `isinstance`."
        )
    return _("This error was not retried. Does `retry_on` cover it?")


@exercise(
    "15.1",
    hints=(
        N_("You need four of the fields in the table. What takes 2 to 6, and 6 to 18?"),
        N_("`retry_on` takes a tuple of classes, and `max_attempts` counts the first attempt."),
    ),
    why=N_(
        "Naming the errors retries the two that may go away, and lets everything else fail at "
        "once. Four attempts have three waits between them, each three times the last."
    ),
)
@_naming_slips()
def policy(answer: Any) -> None:
    if answer is RetryPolicy:
        raise Wrong(_("This is the class. Call it, with the fields in its parentheses."))
    if not isinstance(answer, RetryPolicy):
        raise Wrong(_("This check needs a policy: what `RetryPolicy(...)` returns."))
    untouched(answer == RetryPolicy())
    for kind in (ConnectionError, TimeoutError, ConnectionResetError):
        times = _attempts_under(answer, kind)
        expect(
            kind.__name__,
            len(times),
            4,
            _("That is not four attempts in all. `max_attempts` counts the first one too."),
            (len(times) == 1, _why_not_retried(answer.retry_on)),
        )
    waits = [round(later - earlier, 3) for earlier, later in pairwise(times)]
    expect(
        kind.__name__,
        waits,
        [2, 6, 18],
        _("The waits do not grow as they should. See `backoff_factor`."),
        (waits[0] != 2, _("The first wait is not 2 seconds. See `initial_interval`.")),
    )
    for other in (PermissionError, KeyError, ValueError, Exception):
        count = len(_attempts_under(answer, other))
        expect(other.__name__, count, 1, _("This error was retried, and only two kinds should be."))


class _Bank:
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


def _refund(answer: Any, errors: Sequence[type[Exception]], calls: int, status: str | None) -> None:
    bank, told = _Bank(errors), list[Any]()
    graph = compiled(function(answer)(bank, told.append))
    state, error = _outcome(graph, {"ticket_id": "T-7", "amount": 25}, errors)
    untouched(not bank.calls)
    given = {_("bank.pay raises"): [kind.__name__ for kind in errors]}
    paid = list(bank.payments.values())
    if len(paid) > 1:
        message = _("One ticket was paid more than once: its attempts did not have the same key.")
        expect(given, paid, [25], message)
    expect(
        given,
        bank.calls,
        calls,
        _("The bank was not called the right number of times. There are three attempts at most."),
        (not bank.calls, _("`bank.pay` was never called.")),
        (not errors, _("The bank was called again after it had succeeded.")),
        (calls == 1, _("This error was retried. Name the two that should be, in `retry_on`.")),
        (bank.calls == 1, _("This error was not retried. Does `retry_on` cover it?")),
    )
    if status is None:
        expect(given, type(error).__name__ if error else state, errors[0].__name__, _(_SWALLOWED))
        expect(given, told, [], _("`notify` was called, although the run failed."))
        return
    if error:
        message = _(
            "This error came out of the run, and should have become a status. In a handler, the "
            "exception to test is `error.error`."
        )
        expect(given, type(error).__name__, status, message)
    expect(
        given,
        state.get("status"),
        status,
        _("The run ended with the wrong `status`."),
        (
            status == "unknown" and "status" in state,
            _('No answer came, so you cannot know whether the bank paid. Say `"unknown"`.'),
        ),
    )
    expect(given, paid, [] if status == "refused" else [25], _("That is not the ticket's amount."))
    expect(
        given,
        told,
        [status],
        _("`notify` must be called once, with the status."),
        (
            not told and status != "paid",
            _(
                "`notify` was not called after the failure. A failed node's edges are not "
                "followed, so a handler needs a `Command` whose `goto` names the next node."
            ),
        ),
    )


@exercise(
    "15.2",
    hints=(
        N_("You need a node that pays, a policy and a handler on it, and a node that notifies."),
        N_(
            "Make the key from `ticket_id` alone. In the handler, choose the status with "
            "`isinstance(error.error, ...)`, raise any other error again, and return a `Command` "
            "that goes to the node that notifies."
        ),
    ),
    why=N_(
        "The key makes the retries safe. The handler tells a refusal, which is an answer, from "
        "silence, which is not. Someone can settle an unknown refund by running the ticket again: "
        "with the same key, that pays only if the bank had not."
    ),
)
@_naming_slips()
def refunder(answer: Any) -> None:
    _refund(answer, [], 1, "paid")
    _refund(answer, [ConnectionError], 2, "paid")
    _refund(answer, [TimeoutError, ConnectionError], 3, "paid")
    _refund(answer, [PermissionError], 1, "refused")
    _refund(answer, [ConnectionError] * 3, 3, "unknown")
    _refund(answer, [TimeoutError] * 3, 3, "unknown")
    for bug in (UnplannedError, KeyError, FileNotFoundError):
        _refund(answer, [bug], 1, None)
    bank, tickets = _Bank(), [("T-7", 25), ("T-8", 25), ("T-7", 30)]
    for ticket_id, amount in tickets:
        _outcome(answer(bank, lambda status: None), {"ticket_id": ticket_id, "amount": amount}, [])
    paid = list(bank.payments.values())
    expect(
        tickets,
        paid,
        [25, 25],
        _("A ticket that was run again was paid again. Make the key from `ticket_id` alone."),
        (len(bank.payments) < 2 or paid == [25, 30], _("Two different tickets had the same key.")),
    )


def _locate(answer: Any, order_ids: list[str]) -> None:
    loop, blocked, looked_up, starts = SkippingLoop(), list[str](), list[Any](), list[float]()

    def parcel_of(order_id: str) -> str:
        looked_up.append(order_id)
        if not loop.is_off_the_loop:
            blocked.append(order_id)
        return f"P-{order_id}"

    async def place_of(parcel_id: Any) -> str:
        if inspect.iscoroutine(parcel_id):
            parcel_id.close()
            raise Wrong(_("`place_of` got a coroutine in place of an id. An `await` is missing."))
        starts.append(loop.time())
        await asyncio.sleep(10 / len(starts))  # the first to be asked is the last to answer
        return f"van {parcel_id}"

    try:
        places = run(_async_function(answer)(list(order_ids), parcel_of, place_of), loop)
    except TypeError as error:
        if blocked and "'str' object is not callable" in str(error):
            message = _("Give `to_thread` the function and its argument apart, without calling it.")
            raise Wrong(message) from None
        if blocked and "str" in str(error) and "await" in str(error):
            raise Wrong(_("`parcel_of` is a plain function, so it cannot be awaited.")) from None
        raise
    is_serial = len(set(starts)) > 1
    untouched(blocked and is_serial)
    items = list(places) if isinstance(places, list | tuple) else places
    expected = [f"van P-{order_id}" for order_id in order_ids]
    found = items if isinstance(items, list) else [items]
    if any(map(inspect.isawaitable, found)):
        raise Wrong(_(_NOT_AWAITED))
    expect(
        order_ids,
        items,
        expected,
        _("Return a list with the place of each order's parcel."),
        (sorted(map(str, found)) == sorted(expected), _("The places are in the wrong order.")),
    )
    if blocked:
        raise Wrong(_("`parcel_of` was called on the event loop, and blocked it."))
    if len(looked_up) > len(order_ids) or len(starts) > len(order_ids):
        raise Wrong(_("An order or a parcel was looked up more than once."))
    if is_serial:
        raise Wrong(_(_ONE_BY_ONE))


@exercise(
    "15.3",
    hints=(
        N_("Write a small `async def` that locates one order. Then run it for all of them."),
        N_(
            "For one order, await `asyncio.to_thread(parcel_of, order_id)` and then `place_of`. "
            "Pass one such coroutine for each order to `asyncio.gather`."
        ),
    ),
    why=N_(
        "`to_thread` keeps the loop free for other customers, and `gather` lets this customer's "
        "waits overlap. It returns the results in the order given, whichever finished first."
    ),
)
@_naming_slips()
def locate(answer: Any) -> None:
    for order_ids in (["C-3", "C-1", "C-4", "C-2"], ["C-9"], []):
        _locate(answer, order_ids)


def _quote(answer: Any, post: tuple[float, Any], express: tuple[float, Any], best: Any) -> None:
    """Each courier is the seconds that it takes, and its price or the class of its error."""
    asked: list[tuple[str, Any, float]] = []

    def courier(name: str, seconds: float, result: Any) -> Callable[..., Any]:
        async def ask(weight: Any) -> Any:
            asked.append((name, weight, now()))
            await asyncio.sleep(seconds)
            if isinstance(result, type):
                raise result()
            return result

        return ask

    graph = compiled(function(answer)(courier("post", *post), courier("express", *express)))
    planned = [ConnectionError, NodeTimeoutError, TimeoutError, UnplannedError, KeyError]
    state, error = _outcome(graph, {"weight": 7}, planned)
    untouched(not asked and "best" not in state)
    both = {"post": post, "express": express}
    is_bug = isinstance(best, type)
    if error and not is_bug and isinstance(error, KeyError):
        raise error
    given = "; ".join(
        _("{name}: {result} after {seconds} seconds").format(
            name=name, result=getattr(result, "__name__", result), seconds=seconds
        )
        for name, (seconds, result) in both.items()
    )
    if any(map(inspect.isawaitable, [state.get("best"), *state.get("prices", ())])):
        raise Wrong(_(_NOT_AWAITED))
    expect(
        given,
        sorted((name, weight) for name, weight, _time in asked),
        [("express", 7), ("post", 7)],
        _("Each courier must be asked exactly once, with the `weight`."),
    )
    if asked[0][2] != asked[1][2]:
        raise Wrong(_("One courier was asked only after the other. Ask both at the same time."))
    if is_bug:
        expect(given, type(error).__name__ if error else state, best.__name__, _(_SWALLOWED))
        return
    if error:
        message = _(
            "This error came out of the run, and the courier should have been left out. A "
            "time-out is a `NodeTimeoutError`, and a handler finds it in `error.error`."
        )
        expect(given, type(error).__name__, best, message)
    late = [price for seconds, price in both.values() if seconds > 2]
    if "best" not in state:
        message = _("The run ended without setting `best`.")
        if late or ConnectionError in (post[1], express[1]):
            message = _(
                "After a failure, `best` was never set. A failed node's edges are not followed, "
                "and a join waits for it in vain, so a handler needs a `Command` with a `goto`."
            )
        expect(given, state, {"best": best}, message)
    expect(
        given,
        state["best"],
        best,
        _("`best` is not the lowest price that came in time, or `None` if none did."),
        (state["best"] in late, _("A price that took more than 2 seconds was used.")),
        (
            1.9 in (post[0], express[0]) and not late,
            _("A price that came within 2 seconds was left out."),
        ),
    )


@exercise(
    "15.4",
    hints=(
        N_(
            "Give each courier an async node with an edge from `START`, a `timeout=` and an "
            "`error_handler=`. Each node adds its price to `prices`."
        ),
        N_(
            "The handler raises again unless `error.error` is a `NodeTimeoutError` or a "
            '`ConnectionError`, and returns `Command(goto="choose")`. '
            "`min(prices, default=None)` copes with an empty list."
        ),
    ),
    why=N_(
        "The two nodes share a step, so their waits overlap, and each has a time-out of its own. "
        "Whether a node succeeds or its handler runs, `choose` comes next, and runs once."
    ),
)
@_naming_slips()
def quoter(answer: Any) -> None:
    _quote(answer, (0.2, 9), (0.1, 14), 9)
    _quote(answer, (0.1, 14), (0.2, 11), 11)
    _quote(answer, (1.9, 9), (0.1, 14), 9)
    _quote(answer, (0.1, 14), (1.9, 9), 9)
    _quote(answer, (2.1, 9), (0.1, 14), 14)
    _quote(answer, (0.1, 14), (2.1, 9), 14)
    _quote(answer, (0.1, ConnectionError), (0.2, 14), 14)
    _quote(answer, (0.2, 9), (0.1, ConnectionError), 9)
    _quote(answer, (60, 9), (0.1, ConnectionError), None)
    _quote(answer, (0.1, UnplannedError), (0.2, 14), UnplannedError)
    _quote(answer, (0.1, 9), (0.2, KeyError), KeyError)


_SECRET = "password=swordfish"


def _desk(heard: list[Any], failure: Exception | None) -> Any:
    """An agent two graphs deep. It takes a second after each thing that it streams."""

    async def triage(state: MessagesState, runtime: Runtime) -> None:
        heard.append([(message.type, message.text) for message in state["messages"]])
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

    team = _chain(agent=_chain(tools=tools, model=model))
    return _chain(triage=triage, model=greet, team=team)


def _chain(**nodes: Any) -> Any:
    builder = StateGraph(MessagesState).add_sequence(list(nodes.items()))
    return builder.add_edge(START, next(iter(nodes))).compile()


def _relay(answer: Any, failure: Exception | None) -> None:
    heard, sent, times, calls = list[Any](), list[Any](), list[float](), list[Any]()
    handling: list[BaseException | None] = []

    async def deliver(kind: str, text: Any) -> None:
        sent.append((kind, text))
        times.append(now())

    def send(kind: str, text: Any) -> Any:
        handling.append(sys.exception())
        calls.append(deliver(kind, text))
        return calls[-1]

    try:
        run(_async_function(answer)(_desk(heard, failure), "A-7?", send))
    except Exception as error:
        if error is not failure:
            raise
        raise Wrong(
            _('The run raised, and so did `relay`. Catch it, and send `"error"`.')
        ) from None
    finally:
        for call in calls:
            call.close()
    # The learner's `except` also catches their own slips, which would then pass for the run's.
    if slip := next((error for error in handling if error and error is not failure), None):
        raise slip
    if len(sent) < len(calls):
        raise Wrong(_("`send` was called but not awaited, so nothing was sent."))
    if not failure and any(kind == "error" for kind, _text in sent):
        raise Wrong(_('`"error"` was sent, but the graph did not fail. Print what you caught.'))
    message = _("Run the graph once, with `text` as its one human message.")
    expect("A-7?", heard, [[("human", "A-7?")]], message)
    if _SECRET in str(sent):
        raise Wrong(_("The error's text reached the customer, and it held a password."))
    kinds = [kind for kind, _text in sent]
    ending = [kind for kind in kinds if kind in ("done", "error")]
    news = [item for item in sent if item[0] not in ending]
    expected = [("progress", "1/2"), ("word", "A-7:")]  # these two come from the outer graph
    expected += [("progress", "2/2"), ("word", "3 "), ("word", "kg")]
    expect(
        "A-7?",
        news,
        expected,
        _("Send each progress text and each piece's text once, as the table says."),
        (
            "private" in str(news),
            _(
                "Something private reached the customer: another node's words, a tool's result, "
                "or an event that is not progress."
            ),
        ),
        (
            expected[0] in news and expected[2] not in news and expected[3] not in news,
            _("Nothing came from inside the subgraphs. See `subgraphs=`."),
        ),
        ("progress" not in kinds, _('No progress was sent. It comes in the mode `"custom"`.')),
        ("word" not in kinds, _('No words were sent. They come in the mode `"messages"`.')),
        (("word", "") in news, _("A piece with no text was sent. Skip those.")),
        (("progress", None) in news, _("An event with no `progress` was passed on. Skip those.")),
    )
    if len(set(times[:4])) < 4:
        raise Wrong(_("The parts were held back and sent together. Send each as it arrives."))
    last = "error" if failure else "done"
    message = _('End with one `"done"` if the run succeeded, or else with one `"error"`.')
    expect(repr(failure) if failure else "A-7?", kinds, [*(k for k, _t in expected), last], message)
    if failure and not (isinstance(sent[-1][1], str) and sent[-1][1].strip()):
        raise Wrong(_('`"error"` needs a text: an apology of your own.'))
    if not failure:
        expect("A-7?", sent[-1], ("done", ""), _('The text of `"done"` is the empty string.'))


@exercise(
    "15.5",
    hints=(
        N_(
            "Loop with `async for` over `graph.astream(...)`, with two modes, `subgraphs=True` and "
            '`version="v2"`. Put the whole loop in a `try`.'
        ),
        N_(
            'Branch on `part["type"]`. For `"messages"`, unpack `piece, source = part["data"]`, and '
            'test `piece.text` and `source["langgraph_node"]`. Send `"error"` from the `except`, '
            'and `"done"` from an `else`.'
        ),
    ),
    why=N_(
        "Only what is named gets through, so a new node or event stays private. The window always "
        "hears how the run ended. A real server would also write the exception to its own log."
    ),
)
@_naming_slips()
def relay(answer: Any) -> None:
    for failure in (None, ConnectionError(_SECRET), UnplannedError(_SECRET)):
        _relay(answer, failure)


_SECONDS = {"C-3": 5, "C-1": 2, "C-4": 9, "C-2": 7}  # how long the courier takes over each


async def _listen(graph: Any, input: Any) -> tuple[list[Any], list[int], dict[str, Any]]:
    """A run's custom events, the second at which each came, and its final state."""
    events, times, state = [], [], {}
    modes = ["custom", "values"]
    config = _config(graph, input)
    async for part in graph.astream(input, config, stream_mode=modes, subgraphs=True, version="v2"):
        if part["type"] == "custom":
            events.append(part["data"])
            times.append(round(now()))
        elif not part["ns"]:
            state = part["data"]
    return events, times, state


def _judge_events(order_ids: list[str], events: list[Any], times: list[int]) -> None:
    expected = [{"progress": f"{n}/{len(order_ids)}"} for n in range(1, len(order_ids) + 1)]
    expect(
        order_ids,
        events,
        expected,
        _("Each event should say how many answers have come in this run, and of how many."),
        (not events, _("No custom event came. Send one with `runtime.stream_writer`.")),
        (
            not all(isinstance(event, dict) and "progress" in event for event in events),
            _("Each event must be a dict with the key `progress`."),
        ),
        (len(events) != len(expected), _("Send one event for each answer, and no others.")),
        (
            events[:1] == [{"progress": f"{len(_SECONDS) + 1}/{len(order_ids)}"}],
            _(
                "The count went on from an earlier run. Start it inside the node, so that each "
                "run has its own."
            ),
        ),
        (
            sorted(events, key=str) == expected,
            _("The orders were numbered by their place in the list. Count answers as they come."),
        ),
    )
    due = sorted(_SECONDS[order_id] for order_id in order_ids)
    expect(
        _("The seconds after which the courier answers: {seconds}").format(seconds=due),
        times,
        due,
        _("The events were held back. Send each as soon as its own answer has come."),
        (times[0] < due[0], _("An event was sent before its answer. Send it after the `await`.")),
    )


@exercise(
    "15.6",
    hints=(
        N_("One async node is enough, with a parameter `runtime`. Start from your `locate`."),
        N_(
            "Inside the node, make an empty list and a small `async def` for one order. It awaits "
            "`place_of`, appends to the list, calls `runtime.stream_writer` with the list's "
            "length, and returns the place. Run it for all the orders with `asyncio.gather`."
        ),
    ),
    why=N_(
        "An event leaves while the node is still working, where an update has to wait for its "
        "end. The count is made inside the node, so each run has its own."
    ),
)
@_naming_slips()
def locator(answer: Any) -> None:
    asked: list[tuple[str, float]] = []

    async def place_of(order_id: str) -> str:
        asked.append((order_id, now()))
        await asyncio.sleep(_SECONDS[order_id])
        return f"van {order_id}"

    graph = compiled(function(answer)(place_of))
    for order_ids in (list(_SECONDS), ["C-4", "C-1"]):  # the second run must count afresh
        asked.clear()
        events, times, state = run(_listen(graph, {"order_ids": list(order_ids)}))
        places, expected = state.get("places"), [f"van {order_id}" for order_id in order_ids]
        found = places if isinstance(places, list) else [places]
        if any(map(inspect.isawaitable, found)):
            raise Wrong(_(_NOT_AWAITED))
        expect(
            order_ids,
            places,
            expected,
            _("`places` should be a list with the place of each order."),
            (sorted(map(str, found)) == sorted(expected), _("The places are in the wrong order.")),
        )
        if len(asked) > len(order_ids):
            raise Wrong(_("An order or a parcel was looked up more than once."))
        if len({time for _order_id, time in asked}) > 1:
            raise Wrong(_(_ONE_BY_ONE))
        _judge_events(order_ids, events, times)

    async def two_at_once() -> Any:
        return await asyncio.gather(*[_listen(graph, {"order_ids": ["C-4", "C-1"]}) for _n in "ab"])

    expect(
        _("Two runs at once, with two orders each"),
        [heard for heard, _times, _state in run(two_at_once())],
        [events, events],
        _("Runs that overlap share one count. Make it inside the node, so that each has its own."),
    )
