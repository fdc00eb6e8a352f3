"""Tools and the agent loop."""

import re
from copy import deepcopy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from helpers import scripted_model
from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal


def parameters_of(tool: BaseTool) -> dict[str, Any]:
    return convert_to_openai_tool(tool)["function"]["parameters"]


def choices(schema: dict[str, Any]) -> list[str]:
    return sorted(word for part in schema.get("anyOf", [schema]) for word in part.get("enum", ()))


@exercise(
    "11.1",
    N_("The function needs a decorator, a docstring and two annotations."),
    N_('Under `@tool`, take `speed: Literal["standard", "express"], abroad: bool = False`.'),
    why=N_(
        "The types tell the model what it may send, and the tool refuses anything else before your code runs."
    ),
)
def delivery_days(answer: Any) -> None:
    not_started_if(callable(answer) and not isinstance(answer, BaseTool))
    parameters = parameters_of(kit.require_tool(answer))
    arguments, required = parameters["properties"], parameters.get("required", ())
    require_equal(sorted(arguments), ["abroad", "speed"], _("Keep the two arguments."))
    if not answer.description.strip():
        fail(_("The tool has no description. Say in its docstring what it does."))
    if differs(choices(arguments["speed"]), ["express", "standard"]):
        if "const" in arguments["speed"]:
            fail(
                _(
                    "The `Literal` holds only one string. Give it both words, each in its own quotes."
                )
            )
        fail(
            _(
                "The model is not told the two words that `speed` may be. Annotate it with `Literal`."
            )
        )
    if "speed" not in required:
        fail(_("`speed` has a default, so the model may leave it out. Remove the default."))
    require_equal(arguments["abroad"].get("type"), "boolean", _("Annotate `abroad` as `bool`."))
    fail_if("abroad" in required, _("`abroad` is no longer optional. Keep its default, `False`."))
    for speed, more, days in (
        ("standard", {}, 5),
        ("express", {}, 1),
        ("express", {"abroad": True}, 8),
    ):
        given(speed=speed, **more)
        got = answer.invoke({"speed": speed, **more})
        if re.findall(r"-?\d+", str(got)) != [str(days)]:  # a model reads a text just as well
            require_equal(got, days, _("The tool should count as the function did."))


@exercise(
    "11.2",
    N_("Start from the loop in `run_tools`. Put the `try` inside it, around one call."),
    N_(
        'Test `call["name"] not in tools` first. Around `invoke`, write `except (ToolException, '
        "ValidationError) as error`, and use `str(error)` as the text."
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

    def count(id: str, shelf: Any) -> ToolCall:
        return kit.tool_call(id, "count_stock", shelf=shelf)

    def results_of(*calls: ToolCall) -> Any:
        given([f"{call['id']}: {call['name']}({call['args']})" for call in calls])
        message = AIMessage("", tool_calls=list(calls))
        return kit.require_function(answer)(message, {"count_stock": count_stock})

    for call, status, words in (
        (count("b", 3), "success", "#3"),
        (kit.tool_call("b", "order_pizza"), "error", "order_pizza"),
        (count("b", "top"), "error", "valid integer"),
        (count("b", 0), "error", refusal),
    ):
        ran.clear()
        try:
            got = results_of(count("a", 1), call, count("c", 2))
        except (ToolException, ValidationError) as error:
            if status == "error":
                fail(
                    _(
                        "A `{error}` got out, so no call has a result. Catch it. One `except` "
                        "takes several classes as a tuple: `except (ToolException, "
                        "ValidationError)`."
                    ),
                    error=type(error).__name__,
                )
            raise
        except (KeyError, AttributeError):
            if call["name"] != "count_stock":
                fail(
                    _(
                        "A made-up tool ends the run. If its name is not in `tools`, write the "
                        "error result and go on to the next call, without looking it up."
                    )
                )
            raise
        not_started_if(got == [])
        kit.require_messages(got, ToolMessage)
        if differs([result.tool_call_id for result in got], ["a", "b", "c"]):
            if len(got) < 3:
                fail(_("A call has no result. Every call needs one, whatever the others do."))
            fail_if(len(got) > 3, _("A call has more than one result."))
            fail(_('Each result needs the `"id"` of its own call, in the order of the calls.'))
        if differs([result.status for result in got], ["success", status, "success"]):
            if not ran:
                fail(_("No tool ran. Use the parameter `tools`, and `invoke` with the arguments."))
            fail(_('Give `status="error"` to each failure, and to nothing else.'))
        for text, wanted in zip(kit.texts(got), ("#1", words, "#2"), strict=True):
            if wanted not in text:
                fail(
                    _("The model cannot tell what happened: the text lacks `{words}`."),
                    words=wanted,
                    yours=text,
                )
        fail_if(len(ran) != len(set(ran)), _("A tool ran twice for one call."))
    require_equal(results_of(), [], _("With no calls, return an empty list."))
    for shelf in (8, 9):
        got = kit.outcome((KeyError, ValueError), results_of, count("a", shelf))
        if not isinstance(got, Exception):
            fail(
                _(
                    "A bug inside the tool was caught too, so nobody would hear of it. Catch only"
                    " `ToolException` and `ValidationError`."
                )
            )


# The wording is free, so only a plain claim is caught, and only if no word of doubt stands by it.
SAYS_NOTHING_HAPPENED = re.compile(
    r"(not|n't|never) (been )?(run|ran|execut|happen)|nothing (has )?(happened|changed|was done)"
    r"|(실행|처리|수행)[되하]지 (않|못)|아무 ?(일|것)도",
    re.I,
)
SAYS_IT_IS_UNKNOWN = re.compile(
    r"\b(may|might|whether|if)\b|know|sure|clear|수도|알 수 없|모[릅르]|여부", re.I
)


@exercise(
    "11.3",
    N_("Go through the history twice. The first time, collect the ids that have a result."),
    N_(
        "Then copy each message to a new list. Straight after an `AIMessage`, append a "
        "`ToolMessage` for each of its calls whose id you did not collect."
    ),
    why=N_(
        "A result has to stand right behind its call. The reducer could only append it at the "
        "end, which is why we mend the prompt and not the stored history."
    ),
    errors={
        "^AttributeError: .*tool_call": N_(
            "Only an `AIMessage` has `.tool_calls`, and only a `ToolMessage` has `.tool_call_id`."
            " Test the message's `.type` first."
        )
    },
)
def mend(answer: Any) -> None:
    asks, says = HumanMessage("?"), AIMessage("!")
    a, b, c, d = map(kit.calling, "abcd")
    for history in (
        [asks, a, asks],
        [asks, a, kit.result_for("a"), says, asks],
        [asks, kit.calling("a", "b", "c"), kit.result_for("b"), asks],
        [asks, a, asks, b, kit.result_for("b"), c, asks, says, asks, d],
        [asks, a, says, asks],
        [asks, a, b, kit.result_for("b"), says],
        [],
    ):
        given(kit.outline(history))
        got, dangling = (
            kit.require_messages(kit.require_pure_call(answer, history)),
            kit.unpaired_ids(history),
        )
        not_started_if(got == history and dangling)
        added = [result for result in kit.of_type("tool", got) if result not in history]
        ids, mended = sorted(result.tool_call_id for result in added), kit.outline(got)
        if [m for m in got if m not in added] != history:
            fail(_("Keep every message, in its order."), yours=mended)
        if set(dangling) - set(ids) == {"d"}:
            fail(
                _("A call still has no result: the one at the very end, which no message follows."),
                yours=mended,
            )
        if set(dangling) - set(ids):
            fail(_("A call still has no result. Look at each call's own id."), yours=mended)
        if ids != dangling:
            fail(_("A result was added for a call that already has one."), yours=mended)
        if kit.unpaired_ids(got):
            fail(
                _("A result is in the wrong place. It belongs right after its call."), yours=mended
            )
        kit.require_text(*added)
        for result in added:
            require(result.status == "error", _('Give a new result `status="error"`.'))
            if SAYS_NOTHING_HAPPENED.search(result.text) and not SAYS_IT_IS_UNKNOWN.search(
                result.text
            ):
                fail(
                    _(
                        "The result claims that nothing happened, but the tool may have run. Say that this is unknown."
                    ),
                    yours=result.text,
                )


def require_arguments(name: str, offered: list[str], allowed: list[str]) -> None:
    if differs(offered, allowed, name):
        if "runtime" in offered:
            fail(_("The model is offered `runtime`. Annotate it as `ToolRuntime`."))
        if re.search("customer|login", str(offered)):
            fail(_("The model can still choose the customer. Take that from `runtime.context`."))
        fail(_("The model is offered other arguments than the task asks for."))


@exercise(
    "11.4",
    N_("Look at how the second `find_my_order` learns who is asking."),
    N_("Take only `runtime: ToolRuntime[Login]`, and read `runtime.context.customer`."),
    why=N_("The model has no argument in which to name a customer, so a lie has no way in."),
)
def list_orders(answer: Any) -> None:
    not_started_if(list(kit.require_tool(answer).args) == ["customer"])
    require_arguments(answer.name, sorted(parameters_of(answer).get("properties", ())), [])
    similar_ids = {"12": list[str](), "": []}  # longer and shorter than a real id
    for number, ids in {"1": ["A-1001", "A-1002"], "2": ["A-2001"], "3": [], **similar_ids}.items():
        given(customer := f"customer-{number}")
        text = kit.call_tool(answer, {}, customer).text
        if differs(sorted(re.findall(r"A-\d+", text)), ids):
            if number in similar_ids:
                fail(
                    _(
                        "A customer with a similar id got these orders. Compare whole ids, with `==`."
                    )
                )
            fail_if(text == "null", _("The tool gave back `None`. Is its `return` missing?"))
            fail(
                _("These are not the orders of the login. Compare with `runtime.context.customer`.")
            )


NOT_PYDANTIC = N_("`Complaint` is not a Pydantic class. Write `class Complaint(BaseModel)`.")


@exercise(
    "11.5",
    N_("Follow `Enquiry`. The model reads the text, and plain code makes the decision."),
    N_(
        "Call `model.with_structured_output(Complaint).invoke(text)`. Then look at "
        "`ORDERS.get(complaint.order_id)`: it may be `None`, or another customer's."
    ),
    why=N_(
        "The model turns words into fields. The records and the login then decide what those fields are worth."
    ),
    errors={"'dict' object has no attribute '(?:order_id|problem)'": NOT_PYDANTIC},
)
def triage(answer: Any) -> None:
    judge_triage(answer, "customer-1", "A-1001", "broken", "returns")
    judge_triage(answer, "customer-2", "A-2001", "late", "courier")
    judge_triage(answer, "customer-1", "A-1002", "other", "person")
    judge_triage(answer, "customer-1", "A-1002", "late", "courier")
    judge_triage(answer, "customer-1", None, "broken", "ask")
    judge_triage(answer, "customer-1", "A-7777", "late", "ask")
    judge_triage(answer, "customer-1", "A-2001", "broken", "ask")
    judge_triage(answer, "customer-2", "A-1001", "other", "ask")


def judge_triage(answer: Any, customer: str, order_id: Any, problem: str, route: str) -> None:
    text = _("Something is wrong with what I ordered.")

    def fill_in(prompt: list[BaseMessage]) -> dict[str, Any]:
        if not model.offered[-1]:
            fail(_("The model was asked for words. Use `with_structured_output(Complaint)`."))
        fields = model.offered[-1][-1]["parameters"].get("properties", {})
        # A plain class shows only the arguments of `object.__init__`.
        fail_if(fields.keys() <= {"args", "kwargs"}, _(NOT_PYDANTIC))
        if differs(sorted(fields), ["order_id", "problem"]):
            fail(_("The class that the model is given must have just these two fields."))
        if differs(choices(fields["problem"]), ["broken", "late", "other"]):
            fail(_("The model is not told the three words that `problem` may be. Use `Literal`."))
        if text not in " ".join(kit.texts(prompt)):
            fail(_("The model was not sent the customer's text."))
        return {"order_id": order_id, "problem": problem}

    given(customer=customer, order_id=order_id, problem=problem)
    model = scripted_model([fill_in] * 3)
    try:
        got = kit.require_function(answer)(model, text, customer)
    except (KeyError, TypeError, ValidationError) as error:
        if isinstance(error, ValidationError) and order_id is None:
            fail(_("`order_id` does not allow `None`. Write `str | None`."))
        if order_id in (None, "A-7777"):
            fail(
                _('The model gave the id `{id}`, which is not in `ORDERS`. Return `"ask"`.'),
                id=order_id,
            )
        raise
    not_started_if(got == "person" and not model.prompts)
    require(len(model.prompts) == 1, _("Call `model`, the one that is passed in, exactly once."))
    if differs(got, route):
        if route == "ask":
            fail(_("That is not one of this customer's orders. Check it in `ORDERS`."))
        fail(_("The complaint went to the wrong place."))


PARCELS = {
    "P-41": {"customer": "customer-4", "place": "Daegu"},
    "P-42": {"customer": "customer-4", "place": "Osaka"},
    "P-51": {"customer": "customer-5", "place": "Toronto"},
}
REFUSAL_ENDED_RUN = N_(
    "A parcel that the customer does not have ended the run. Raise `ToolException`, and have the "
    "agent turn that into an error result."
)


def track(parcel_id: str) -> tuple[str, dict[str, str]]:
    return "track_parcel", {"parcel_id": parcel_id}


@exercise(
    "11.6",
    N_("Define both tools inside the function, so that they can read `parcels`."),
    N_(
        "Give each tool `runtime: ToolRuntime[Login]`, and raise one `ToolException` for both "
        "refusals. Then follow `support`: two middleware, the context and a checkpointer."
    ),
    why=N_(
        "Whatever the model asks for, it reaches only this customer's parcels, every call gets a "
        "result, and the turn comes to an end."
    ),
    errors={
        "^ToolException": REFUSAL_ENDED_RUN,
        "^GraphRecursionError": N_(
            "The step limit ended the run with an error. Count the model's calls."
        ),
    },
)
def build_tracker(answer: Any) -> None:
    queue, runs = list[Any](), dict[str, kit.Run]()
    model = kit.queued_model(queue)
    agent = kit.require_built_graph(answer, model, deepcopy(PARCELS))

    def turn(customer: str, *replies: Any) -> list[Any]:
        """The tool results of one turn, on this customer's thread."""
        given(customer=customer, model=replies)
        queue[:] = [*replies, "!"]
        user = {"customer": customer} if agent.context_schema else kit.Login(customer)
        run = runs.setdefault(customer, kit.Run(agent, context=user))
        earlier = len(run.messages) if agent.checkpointer else 0
        is_refused = replies in ((track("P-51"),), (track("P-99"),))
        with kit.fail_on(Exception, _(REFUSAL_ENDED_RUN), when=is_refused):
            messages = run.say().messages
        if kit.unpaired_ids(messages):
            fail(_("The turn ended on a call with no result. Stop after the tools have run."))
        kit.require_called(model)
        if queue and len(replies) <= 1:
            if replies and messages[-1].type == "tool":
                fail(_("The results never went back to the model. Close the loop."))
            fail(_("The model was stopped early. The limit is for one turn, not the thread."))
        return kit.of_type("tool", messages[earlier:])

    turn("customer-6")
    offered = kit.offered_tools(model)
    if differs(sorted(offered), ["list_parcels", "track_parcel"]):
        fail(_("The model must be offered these two tools, under these names."))
    require_arguments("list_parcels", offered["list_parcels"], [])
    require_arguments("track_parcel", offered["track_parcel"], ["parcel_id"])
    for customer in ("customer-4", "customer-5", "customer-6"):
        own = [id for id, parcel in PARCELS.items() if parcel["customer"] == customer]
        listed, *results = turn(customer, [("list_parcels", {}), *map(track, own)])
        if differs(sorted(re.findall(r"P-\d+", listed.text)), own):
            fail(_("`list_parcels` should give the login's ids in `parcels`."))
        for id, result in zip(own, results, strict=True):
            if PARCELS[id]["place"] not in result.text or result.status == "error":
                fail(
                    _("`track_parcel` did not give the place of the customer's own parcel."),
                    yours=result.text,
                )
    (theirs,) = turn("customer-4", track("P-51"))
    if "Toronto" in theirs.text:
        fail(_("customer-4 was told where customer-5's parcel is. Check whose it is."))
    (unknown,) = turn("customer-4", track("P-99"))
    if not (theirs.status == unknown.status == "error"):
        fail(_('A refusal must be a result with `status="error"`. Raise `ToolException`.'))
    if differs(theirs.text.replace("P-51", "P-99"), unknown.text):
        fail(_("The two refusals differ, so a customer can tell which ids exist."))
    if len(kit.of_type("human", model.prompts[-1])) < 3:
        fail(_("The model is not sent the earlier turns. Is there a checkpointer?"))
    for _turn in range(2):  # the second turn has its own four calls
        before = len(model.prompts)
        turn("customer-5", *[track("P-51")] * 6)
        given(_("A model that keeps asking for a tool"))
        if differs(len(model.prompts) - before, 4):
            fail(_("The model should be called four times in each turn, and then no more."))
