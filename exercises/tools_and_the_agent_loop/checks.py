"""Tools and the agent loop."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from pydantic import ValidationError

from helpers import scripted_model
from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.course.supervising import diagnosis_of
from helpers.language import N_, _


@dataclass
class _Login:
    customer: str


def _call(id: str, name: str, **args: Any) -> ToolCall:
    return ToolCall(name=name, args=args, id=id)


def _as_tool(answer: Any) -> BaseTool:
    if not isinstance(answer, BaseTool):
        raise Wrong(_("This is not a tool. Put `@tool` on the line above `def`."))
    return answer


def _parameters(answer: BaseTool) -> dict[str, Any]:
    return convert_to_openai_tool(answer)["function"]["parameters"]


def _choices(schema: dict[str, Any]) -> list[str]:
    return sorted(word for part in schema.get("anyOf", [schema]) for word in part.get("enum", ()))


def _outline(messages: Sequence[BaseMessage]) -> list[str]:
    """Each message's type, with the ids of the calls that it makes or answers."""
    return [
        f"tool {message.tool_call_id}"
        if isinstance(message, ToolMessage)
        else " ".join([message.type, *(c["id"] for c in getattr(message, "tool_calls", ()))])
        for message in messages
    ]


def _holes(messages: Sequence[BaseMessage]) -> list[str | None]:
    """The ids of the calls whose results do not follow them."""
    holes: list[str | None] = []
    waiting: list[str | None] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            waiting = [id for id in waiting if id != message.tool_call_id]
        else:
            holes += waiting
            waiting = [call["id"] for call in getattr(message, "tool_calls", ())]
    return holes + waiting


@exercise(
    "11.1",
    hints=(
        N_("The function needs a decorator, a docstring and two annotations."),
        N_('Under `@tool`, take `speed: Literal["standard", "express"], abroad: bool = False`.'),
    ),
    why=N_(
        "The types tell the model what it may send, and the tool refuses anything else before "
        "your code runs."
    ),
)
def delivery_days(answer: Any) -> None:
    untouched(callable(answer) and not isinstance(answer, BaseTool))
    parameters = _parameters(_as_tool(answer))
    arguments = parameters["properties"]
    expect("delivery_days", sorted(arguments), ["abroad", "speed"], _("Keep the two arguments."))
    if not answer.description.strip():
        raise Wrong(_("The tool has no description. Say in its docstring what it does."))
    expect(
        "speed",
        _choices(arguments["speed"]),
        ["express", "standard"],
        _("The model is not told the two words that `speed` may be. Annotate it with `Literal`."),
        (
            "const" in arguments["speed"],
            _("The `Literal` holds only one string. Give it both words, each in its own quotes."),
        ),
    )
    if "speed" not in parameters.get("required", ()):
        raise Wrong(_("`speed` has a default, so the model may leave it out. Remove the default."))
    expect("abroad", arguments["abroad"].get("type"), "boolean", _("Annotate `abroad` as `bool`."))
    if "abroad" in parameters.get("required", ()):
        raise Wrong(_("`abroad` is no longer optional. Keep its default, `False`."))
    for given, days in (
        ({"speed": "standard"}, 5),
        ({"speed": "express"}, 1),
        ({"speed": "express", "abroad": True}, 8),
    ):
        got = answer.invoke(given)
        if re.findall(r"-?\d+", str(got)) != [str(days)]:  # a model reads a text just as well
            expect(given, got, days, _("The tool should count as the function did."))


@exercise(
    "11.2",
    hints=(
        N_("Start from the loop in `run_tools`. Put the `try` inside it, around one call."),
        N_(
            'Test `call["name"] not in tools` first. Around `invoke`, write '
            "`except (ToolException, ValidationError) as error`, and use `str(error)` as the text."
        ),
    ),
    why=N_(
        "Each call gets its own result, so the history has no hole and the model can put its "
        "mistake right. Errors that were not written for the model never reach it."
    ),
)
def run_calls(answer: Any) -> None:
    ran, refusal = [], _("That shelf is empty.")

    @tool
    def count_stock(shelf: int) -> str:
        """Count a shelf. Shelves 8 and 9 stand for bugs."""
        ran.append(shelf)
        failures = {0: ToolException(refusal), 8: KeyError("bug"), 9: ValueError("bug")}
        if shelf in failures:
            raise failures[shelf]
        return f"#{shelf}"

    def results_of(*calls: ToolCall) -> Any:
        return function(answer)(AIMessage("", tool_calls=list(calls)), {"count_stock": count_stock})

    first, last = _call("a", "count_stock", shelf=1), _call("c", "count_stock", shelf=2)
    for call, status, words in (
        (_call("b", "count_stock", shelf=3), "success", "#3"),
        (_call("b", "order_pizza"), "error", "order_pizza"),
        (_call("b", "count_stock", shelf="top"), "error", "valid integer"),
        (_call("b", "count_stock", shelf=0), "error", refusal),
    ):
        given = [f"{c['id']}: {c['name']}({c['args']})" for c in (first, call, last)]
        ran.clear()
        try:
            got = results_of(first, call, last)
        except (ToolException, ValidationError, KeyError, AttributeError) as error:
            if isinstance(error, ToolException | ValidationError) and status == "error":
                message = _(
                    "A `{error}` got out, so no call has a result. Catch it. One `except` takes "
                    "several classes as a tuple: `except (ToolException, ValidationError)`."
                )
                raise Wrong(message.format(error=type(error).__name__)) from None
            if call["name"] != "count_stock":
                message = _(
                    "A made-up tool ends the run. If its name is not in `tools`, write the error "
                    "result and go on to the next call, without looking it up."
                )
                raise Wrong(message) from None
            raise
        untouched(got == [])
        if not isinstance(got, list) or not all(isinstance(m, ToolMessage) for m in got):
            raise Wrong(_("Return a plain list, with a `ToolMessage` for each call."))
        expect(
            given,
            [result.tool_call_id for result in got],
            ["a", "b", "c"],
            _('Each result needs the `"id"` of its own call, in the order of the calls.'),
            (
                len(got) < 3,
                _("A call has no result. Every call needs one, whatever the others do."),
            ),
            (len(got) > 3, _("A call has more than one result.")),
        )
        expect(
            given,
            [result.status for result in got],
            ["success", status, "success"],
            _('Give `status="error"` to each failure, and to nothing else.'),
            (
                not ran,
                _("No tool ran. Use the parameter `tools`, and `invoke` with the arguments."),
            ),
        )
        for result, wanted in zip(got, ("#1", words, "#2"), strict=True):
            if wanted not in result.text:
                message = _("The model cannot tell what happened: the text lacks `{words}`.")
                raise Wrong(message.format(words=wanted), [(_("Yours"), result.text)])
        if len(ran) != len(set(ran)):
            raise Wrong(_("A tool ran twice for one call."))
    expect([], results_of(), [], _("With no calls, return an empty list."))
    for shelf in (8, 9):
        try:
            results_of(_call("a", "count_stock", shelf=shelf))
        except (KeyError, ValueError):
            continue
        raise Wrong(
            _(
                "A bug inside the tool was caught too, so nobody would hear of it. Catch only "
                "`ToolException` and `ValidationError`."
            )
        )


@exercise(
    "11.3",
    hints=(
        N_("Go through the history twice. The first time, collect the ids that have a result."),
        N_(
            "Then copy each message to a new list. Straight after an `AIMessage`, append a "
            "`ToolMessage` for each of its calls whose id you did not collect."
        ),
    ),
    why=N_(
        "A result has to stand right behind its call. The reducer could only append it at the "
        "end, which is why we mend the prompt and not the stored history."
    ),
)
def mend(answer: Any) -> None:
    def calls(*ids: str) -> AIMessage:
        return AIMessage("", tool_calls=[_call(id, "find_order") for id in ids])

    def result(id: str) -> ToolMessage:
        return ToolMessage("!", tool_call_id=id)

    asks, says = HumanMessage("?"), AIMessage("!")
    for history in (
        [asks, calls("a"), asks],
        [asks, calls("a"), result("a"), says, asks],
        [asks, calls("a", "b", "c"), result("b"), asks],
        [asks, calls("a"), asks, calls("b"), result("b"), calls("c"), asks, says, asks, calls("d")],
        [asks, calls("a"), says, asks],
        [asks, calls("a"), calls("b"), result("b"), says],
        [],
    ):
        given = list(history)
        try:
            got = function(answer)(given)
        except AttributeError as error:
            if "tool_call" not in str(error):
                raise
            message = _(
                "Only an `AIMessage` has `.tool_calls`, and only a `ToolMessage` has "
                "`.tool_call_id`. Test the message's `.type` first."
            )
            raise Wrong(message) from None
        if given != history:
            raise Wrong(_("The list that was passed in has changed. Build a new one."))
        if not isinstance(got, list) or not all(isinstance(m, BaseMessage) for m in got):
            raise Wrong(_("Return one flat list of messages."))
        untouched(got == history and _holes(history))
        added = [m for m in got if isinstance(m, ToolMessage) and m not in history]
        ids, holes = sorted(message.tool_call_id for message in added), _holes(history)
        for is_wrong, diagnosis in (
            ([m for m in got if m not in added] != history, _("Keep every message, in its order.")),
            (
                set(holes) - set(ids) == {"d"},
                _("A call still has no result: the one at the very end, which no message follows."),
            ),
            (set(holes) - set(ids), _("A call still has no result. Look at each call's own id.")),
            (ids != holes, _("A result was added for a call that already has one.")),
            (_holes(got), _("A result is in the wrong place. It belongs right after its call.")),
            (any(m.status != "error" for m in added), _('Give a new result `status="error"`.')),
            (not all(m.text for m in added), _("Give the result a text, for the model to read.")),
        ):
            if is_wrong:
                shown = ((_("Given"), history), (_("Yours"), got))
                raise Wrong(diagnosis, [(label, ", ".join(_outline(m))) for label, m in shown])


def _expect_arguments(name: str, parameters: dict[str, Any], allowed: list[str]) -> None:
    offered = sorted(parameters.get("properties", ()))
    expect(
        name,
        offered,
        allowed,
        _("The model is offered other arguments than the task asks for."),
        ("runtime" in offered, _("The model is offered `runtime`. Annotate it as `ToolRuntime`.")),
        (
            any("customer" in argument or "login" in argument for argument in offered),
            _("The model can still choose the customer. Take that from `runtime.context`."),
        ),
    )


@exercise(
    "11.4",
    hints=(
        N_("Look at how the second `find_my_order` learns who is asking."),
        N_("Take only `runtime: ToolRuntime[Login]`, and read `runtime.context.customer`."),
    ),
    why=N_("The model has no argument in which to name a customer, so a lie has no way in."),
)
def list_orders(answer: Any) -> None:
    untouched(list(_as_tool(answer).args) == ["customer"])
    _expect_arguments(answer.name, _parameters(answer), [])
    builder = StateGraph(MessagesState, context_schema=_Login).add_node("tools", ToolNode([answer]))
    graph = builder.add_edge(START, "tools").compile()
    lookalikes: dict[str, list[str]] = {"12": [], "": []}  # longer and shorter than a real id
    for customer, ids in {
        "1": ["A-1001", "A-1002"],
        "2": ["A-2001"],
        "3": [],
        **lookalikes,
    }.items():
        login = _Login(f"customer-{customer}")
        asked = {"messages": [AIMessage("", tool_calls=[_call("a", answer.name)])]}
        text = Run(graph, asked, login).state["messages"][-1].text
        expect(
            login.customer,
            sorted(re.findall(r"A-\d+", text)),
            ids,
            _("These are not the orders of the login. Compare with `runtime.context.customer`."),
            (
                customer in lookalikes,
                _("A customer with a similar id got these orders. Compare whole ids, with `==`."),
            ),
            (text == "null", _("The tool gave back `None`. Is its `return` missing?")),
        )


@exercise(
    "11.5",
    hints=(
        N_("Follow `Enquiry`. The model reads the text, and plain code makes the decision."),
        N_(
            "Call `model.with_structured_output(Complaint).invoke(text)`. Then look at "
            "`ORDERS.get(complaint.order_id)`: it may be `None`, or another customer's."
        ),
    ),
    why=N_(
        "The model turns words into fields. The records and the login then decide what those "
        "fields are worth."
    ),
)
def triage(answer: Any) -> None:
    text = _("Something is wrong with what I ordered.")
    for customer, order_id, problem, route in (
        ("customer-1", "A-1001", "broken", "returns"),
        ("customer-2", "A-2001", "late", "courier"),
        ("customer-1", "A-1002", "other", "person"),
        ("customer-1", "A-1002", "late", "courier"),
        ("customer-1", None, "broken", "ask"),
        ("customer-1", "A-7777", "late", "ask"),
        ("customer-1", "A-2001", "broken", "ask"),
        ("customer-2", "A-1001", "other", "ask"),
    ):
        fields = {"order_id": order_id, "problem": problem}

        def fill_in(prompt: list[BaseMessage], fields: dict[str, Any] = fields) -> dict[str, Any]:
            _judge_form(model.offered[-1])  # noqa: B023, since it is called in this same round
            if not any(text in message.text for message in prompt):
                raise Wrong(_("The model was not sent the customer's text."))
            return fields

        model = scripted_model([fill_in] * 3)
        try:
            got = function(answer)(model, text, customer)
        except AttributeError as error:
            if error.obj != fields:
                raise
            message = _(
                "The model's answer came as a dict, because `Complaint` is not a Pydantic class. "
                "Write `class Complaint(BaseModel)`."
            )
            raise Wrong(message) from None
        except (KeyError, TypeError, ValidationError) as error:
            if isinstance(error, ValidationError) and order_id is None:
                raise Wrong(_("`order_id` does not allow `None`. Write `str | None`.")) from None
            if order_id in (None, "A-7777"):
                message = _(
                    'The model gave the id `{id}`, which is not in `ORDERS`. Return `"ask"`.'
                )
                raise Wrong(message.format(id=order_id)) from None
            raise
        untouched(got == "person" and not model.prompts)
        if len(model.prompts) != 1:
            raise Wrong(_("Call `model`, the one that is passed in, exactly once."))
        expect(
            {"customer": customer, **fields},
            got,
            route,
            _("The complaint went to the wrong place."),
            (route == "ask", _("That is not one of this customer's orders. Check it in `ORDERS`.")),
        )


def _judge_form(offered: list[dict[str, Any]]) -> None:
    if not offered:
        raise Wrong(_("The model was asked for words. Use `with_structured_output(Complaint)`."))
    fields = offered[-1]["parameters"]["properties"]
    names = _("The class that the model is given must have just these two fields.")
    expect(offered[-1]["name"], sorted(fields), ["order_id", "problem"], names)
    choices = _("The model is not told the three words that `problem` may be. Use `Literal`.")
    expect("problem", _choices(fields["problem"]), ["broken", "late", "other"], choices)


_PARCELS = {
    "P-41": {"customer": "customer-4", "place": "Daegu"},
    "P-42": {"customer": "customer-4", "place": "Osaka"},
    "P-51": {"customer": "customer-5", "place": "Toronto"},
}


class _Tracker:
    """The learner's agent, with a model that makes whichever calls a turn gives it."""

    def __init__(self, build: Any) -> None:
        self.replies: list[Any] = []
        self.model = scripted_model([lambda _prompt: self.replies.pop(0)] * 100)
        self.graph = compiled(function(build)(self.model, deepcopy(_PARCELS)))
        self.runs: dict[str, Run] = {}

    def turn(self, customer: str, *replies: Any) -> list[Any]:
        """The turn's tool results."""
        self.replies, asked = [*replies, "!"], {"messages": [HumanMessage("?")]}
        login = {"customer": customer} if self.graph.context_schema else _Login(customer)
        try:
            run = self.runs.get(customer)
            run = self.runs[customer] = run.send(asked) if run else Run(self.graph, asked, login)
        except GraphRecursionError:
            message = _("The step limit ended the run with an error. Count the model's calls.")
            raise Wrong(message) from None
        except Exception as error:
            is_a_refusal = replies in ((_track("P-51"),), (_track("P-99"),))
            if isinstance(error, Wrong) or not (is_a_refusal or isinstance(error, ToolException)):
                raise
            message = _(
                "A parcel that the customer does not have ended the run. Raise `ToolException`, "
                "and have the agent turn that into an error result."
            )
            raise Wrong(message, diagnosis_of(error).rows) from None
        messages = run.state["messages"]
        if _holes(messages):
            raise Wrong(
                _("The turn ended on a call with no result. Stop after the tools have run.")
            )
        if not self.model.prompts:
            raise Wrong(
                _("The model that the check passed in was not called. Use the parameter `model`.")
            )
        if self.replies and messages[-1].type == "tool" and len(replies) == 1:
            raise Wrong(_("The results never went back to the model. Close the loop."))
        if self.replies and len(replies) <= 1:
            raise Wrong(
                _("The model was stopped early. The limit is for one turn, not the thread.")
            )
        start = max(n for n, message in enumerate(messages) if message.type == "human")
        return [message for message in messages[start:] if message.type == "tool"]


def _track(parcel_id: str) -> tuple[str, dict[str, str]]:
    return "track_parcel", {"parcel_id": parcel_id}


def _judge_tools(tracker: _Tracker) -> None:
    tracker.turn("customer-6")
    offered = {schema["name"]: schema["parameters"] for schema in tracker.model.offered[0]}
    names = _("The model must be offered these two tools, under these names.")
    expect("tools", sorted(offered), ["list_parcels", "track_parcel"], names)
    _expect_arguments("list_parcels", offered["list_parcels"], [])
    _expect_arguments("track_parcel", offered["track_parcel"], ["parcel_id"])
    for customer in ("customer-4", "customer-5", "customer-6"):
        own = [id for id, parcel in _PARCELS.items() if parcel["customer"] == customer]
        results = tracker.turn(customer, [("list_parcels", {}), *map(_track, own)])
        listed = sorted(re.findall(r"P-\d+", results[0].text))
        expect(customer, listed, own, _("`list_parcels` should give the login's ids in `parcels`."))
        for id, result in zip(own, results[1:], strict=True):
            if _PARCELS[id]["place"] not in result.text or result.status == "error":
                message = _("`track_parcel` did not give the place of the customer's own parcel.")
                raise Wrong(message, [(_("Given"), id), (_("Yours"), result.text)])
    (theirs,) = tracker.turn("customer-4", _track("P-51"))
    if "Toronto" in theirs.text:
        raise Wrong(_("customer-4 was told where customer-5's parcel is. Check whose it is."))
    (unknown,) = tracker.turn("customer-4", _track("P-99"))
    if {theirs.status, unknown.status} != {"error"}:
        raise Wrong(_('A refusal must be a result with `status="error"`. Raise `ToolException`.'))
    same = _("The two refusals differ, so a customer can tell which ids exist.")
    expect("P-51, P-99", theirs.text.replace("P-51", "P-99"), unknown.text, same)


@exercise(
    "11.6",
    hints=(
        N_("Define both tools inside the function, so that they can read `parcels`."),
        N_(
            "Give each tool `runtime: ToolRuntime[Login]`, and raise one `ToolException` for both "
            "refusals. Then follow `support`: two middleware, the context and a checkpointer."
        ),
    ),
    why=N_(
        "Whatever the model asks for, it reaches only this customer's parcels, every call gets "
        "a result, and the turn comes to an end."
    ),
)
def build_tracker(answer: Any) -> None:
    tracker = _Tracker(answer)
    _judge_tools(tracker)
    if sum(message.type == "human" for message in tracker.model.prompts[-1]) < 3:
        raise Wrong(_("The model is not sent the earlier turns. Is there a checkpointer?"))
    for _turn in range(2):  # the second turn has its own four calls
        before = len(tracker.model.prompts)
        tracker.turn("customer-5", *[_track("P-51")] * 6)
        calls = len(tracker.model.prompts) - before
        expect(
            _("A model that keeps asking for a tool"),
            calls,
            4,
            _("The model should be called four times in each turn, and then no more."),
        )
