"""Tool calling and the agent loop."""

import re
from copy import deepcopy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from helpers import scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal


def parameters_of(tool: BaseTool) -> dict[str, Any]:
    return convert_to_openai_tool(tool)["function"]["parameters"]


def choices(schema: dict[str, Any]) -> list[str]:
    return sorted(word for part in schema.get("anyOf", [schema]) for word in part.get("enum", ()))


@exercise(
    "11.1",
    N_("The function needs a decorator, a docstring and two annotations."),
    N_('Under `@tool`, take `speed: Literal["standard", "express"], abroad: bool = False`.'),
    why=N_("The types tell the model what it may send, and the tool rejects any other value."),
)
def delivery_days(answer: Any) -> None:
    parameters = parameters_of(kit.require_tool(answer))
    arguments, required = parameters["properties"], parameters.get("required", ())
    require_equal(sorted(arguments), ["abroad", "speed"], _("Keep the two arguments."))
    require(answer.description.strip(), _("The tool has no description. Write a docstring."))
    if differs(choices(speed := arguments["speed"]), ["express", "standard"]):
        fail_if("const" in speed, _("The `Literal` has only one string. Quote each word."))
        if "speed" not in required and not speed.keys() & {"type", "anyOf"}:
            fail(_("`speed` has a default and no type. A type follows a colon, and not `=`."))
        fail(_("The model is not told the two words that `speed` may be. Use `Literal`."))
    require("speed" in required, _("`speed` has a default, so it is optional. Remove the default."))
    require_equal(arguments["abroad"].get("type"), "boolean", _("Annotate `abroad` as `bool`."))
    fail_if("abroad" in required, _("`abroad` is no longer optional. Keep its default, `False`."))
    abroad = {"abroad": True}
    for speed, more, days in (("standard", {}, 5), ("express", {}, 1), ("express", abroad, 8)):
        given(speed=speed, **more)
        got = answer.invoke({"speed": speed, **more})
        if re.findall(r"-?\d+", str(got)) != [str(days)]:  # a model can also read a text
            require_equal(got, days, _("The tool must return the same days as the function did."))


NOT_CAUGHT = N_("This error was not caught. Give `except` both classes as a tuple.")
UNKNOWN_TOOL = N_("An unknown tool ends the run. Give it an error result without looking it up.")


@exercise(
    "11.2",
    N_("Start from the loop in `run_tools`. Put the `try` inside it, around one call."),
    N_('Test `call["name"] not in tools` first. Then catch `(ToolException, ValidationError)`.'),
    why=N_("Each call gets a result, and the model reads only errors that were written for it."),
)
def run_calls(answer: Any) -> None:
    ran, refusal = [], _("That shelf is empty.")

    @tool
    def count_stock(shelf: int) -> str:
        """Count a shelf. Shelves 8 and 9 simulate bugs."""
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
        (unknown := kit.tool_call("b", "order_pizza"), "error", "order_pizza"),
        (count("b", "top"), "error", "valid integer"),
        (count("b", 0), "error", refusal),
    ):
        ran.clear()
        with (
            kit.fail_on((ToolException, ValidationError), _(NOT_CAUGHT), when=status == "error"),
            kit.fail_on((KeyError, AttributeError), _(UNKNOWN_TOOL), when=call is unknown),
        ):
            got = kit.require_messages(results_of(count("a", 1), call, count("c", 2)), ToolMessage)
        if differs([result.tool_call_id for result in got], ["a", "b", "c"]):
            fail_if(len(got) < 3, _("A call has no result. Every call needs one."))
            fail_if(len(got) > 3, _("A call has more than one result."))
            fail(_('Each result needs the `"id"` of its own call, in the order of the calls.'))
        if differs([result.status for result in got], ["success", status, "success"]):
            require(ran, _("No tool ran. Use the parameter `tools`, and call `invoke`."))
            fail(_('Give `status="error"` to each failure, and to nothing else.'))
        for text, wanted in zip(kit.texts(got), ("#1", words, "#2"), strict=True):
            if wanted not in text:
                fail(_("The result must contain `{words}`."), words=wanted, yours=text)
        fail_if(len(ran) != len(set(ran)), _("A tool ran twice for one call."))
    require_equal(results_of(), [], _("With no calls, return an empty list."))
    hidden = _("A bug in the tool was hidden. Catch only `ToolException` and `ValidationError`.")
    for shelf in (8, 9):
        with kit.must_raise((KeyError, ValueError), hidden):
            results_of(count("a", shelf))


# The wording is free, so only a plain claim is caught, and only if it has no word of doubt.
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
    N_("Then copy each message. After an `AIMessage`, add a result for each id that has none."),
    why=N_("A result must follow its call. The reducer appends at the end, so we fix the prompt."),
    errors={"^AttributeError: .*tool_call": N_("Test the message's `.type` before you read this.")},
)
def mend(answer: Any) -> list[tuple[str, str]]:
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
        require_repaired(history, kit.require_messages(kit.require_pure_call(answer, history)))
    given()
    if kit.of_type("tool", answer([asks, kit.calling(unreadable=["e"]), asks])):
        return []
    return [(_("Still to add"), _("A call in `.invalid_tool_calls` needs a result too."))]


def require_repaired(history: list[Any], got: list[Any]) -> None:
    dangling, yours = kit.unpaired_ids(history), kit.outline(got)
    added = [result for result in kit.of_type("tool", got) if result not in history]
    ids = sorted(result.tool_call_id for result in added)
    kept, missing = [m for m in got if m not in added], set(dangling) - set(ids)
    require(kept == history, _("Keep every message, in its order."), yours=yours)
    fail_if(missing == {"d"}, _("The call at the very end still has no result."), yours=yours)
    fail_if(missing, _("A call still has no result. Look at each call's own id."), yours=yours)
    require(ids == dangling, _("A result was added for a call that already has one."), yours=yours)
    if kit.unpaired_ids(got):
        fail(_("A result is in the wrong place. Put it directly after its call."), yours=yours)
    kit.require_text(*added)
    for result in added:
        require(result.status == "error", _('Give a new result `status="error"`.'))
    for text in kit.texts(added):
        if SAYS_NOTHING_HAPPENED.search(text) and not SAYS_IT_IS_UNKNOWN.search(text):
            fail(_("This claims that nothing happened, but the tool may have run."), yours=text)


def require_arguments(name: str, offered: list[str], allowed: list[str]) -> None:
    if differs(offered, allowed, name):
        fail_if("runtime" in offered, _("The model sees `runtime`. Annotate it as `ToolRuntime`."))
        if re.search("customer|login", str(offered)):
            fail(_("The model can still choose the customer. Take it from `runtime.context`."))
        fail(_("The tool's arguments are not those that the task asks for."))


@exercise(
    "11.4",
    N_("Look at how `find_my_order` gets the authenticated user."),
    N_("Take only `runtime: ToolRuntime[Login]`, and read `runtime.context.customer`."),
    why=N_("The tool has no argument for the customer, so the model cannot choose another one."),
)
def list_orders(answer: Any) -> None:
    require_arguments(answer.name, sorted(parameters_of(answer).get("properties", ())), [])
    similar_ids = {"12": list[str](), "": []}  # longer and shorter than a real id
    for number, ids in {"1": ["A-1001", "A-1002"], "2": ["A-2001"], "3": [], **similar_ids}.items():
        given(customer := f"customer-{number}")
        text = kit.call_tool(answer, {}, customer).text
        if differs(sorted(re.findall(r"A-\d+", text)), ids):
            fail_if(number in similar_ids, _("A similar id matched. Compare whole ids, with `==`."))
            fail_if(text == "null", _("The tool returned `None`. Is its `return` missing?"))
            fail(_("These are not this user's orders. Compare with `runtime.context.customer`."))


NOT_PYDANTIC = N_("`Complaint` is not a Pydantic class. Write `class Complaint(BaseModel)`.")
NOT_OPTIONAL = N_("`order_id` does not allow `None`. Write `str | None`.")
NO_SUCH_ORDER = N_('This id is not in `ORDERS`. Return `"ask"`.')


@exercise(
    "11.5",
    N_("Follow `Enquiry`. The model reads the text, and your code makes the decision."),
    N_("Call `model.with_structured_output(Complaint).invoke(text)`, and then `ORDERS.get`."),
    why=N_("The model only extracts the fields. Your code checks them against the records."),
    errors={"'dict' object has no attribute '(?:order_id|problem)'": NOT_PYDANTIC},
)
def triage(answer: Any) -> None:
    check_route(answer, "customer-1", "A-1001", "broken", "returns")
    check_route(answer, "customer-2", "A-2001", "late", "courier")
    check_route(answer, "customer-1", "A-1002", "other", "person")
    check_route(answer, "customer-1", "A-1002", "late", "courier")
    check_route(answer, "customer-1", None, "broken", "ask")
    check_route(answer, "customer-1", "A-7777", "late", "ask")
    check_route(answer, "customer-1", "A-2001", "broken", "ask")
    check_route(answer, "customer-2", "A-1001", "other", "ask")


def check_route(answer: Any, customer: str, order_id: Any, problem: str, route: str) -> None:
    text = _("Something is wrong with what I ordered.")

    def fill_in(prompt: list[BaseMessage]) -> dict[str, Any]:
        require(model.offered[-1], _("The model was asked for text. Use `with_structured_output`."))
        fields = model.offered[-1][-1]["parameters"].get("properties", {})
        # A plain class shows only the arguments of `object.__init__`.
        fail_if(fields.keys() <= {"args", "kwargs"}, _(NOT_PYDANTIC))
        require_equal(sorted(fields), ["order_id", "problem"], _("Use exactly these two fields."))
        if differs(choices(fields["problem"]), ["broken", "late", "other"]):
            fail(_("The model is not told the three words that `problem` may be. Use `Literal`."))
        require(text in " ".join(kit.texts(prompt)), _("Send the customer's text to the model."))
        return {"order_id": order_id, "problem": problem}

    given(customer=customer, order_id=order_id, problem=problem)
    model = scripted_model([fill_in] * 3)
    with (
        kit.fail_on((KeyError, TypeError), _(NO_SUCH_ORDER), when=order_id in (None, "A-7777")),
        kit.fail_on(ValidationError, _(NOT_OPTIONAL), when=order_id is None),
    ):
        got = kit.require_function(answer)(model, text, customer)
    require(len(model.prompts) == 1, _("Call `model`, the one that is passed in, exactly once."))
    if differs(got, route):
        fail_if(route == "ask", _("That is not one of this customer's orders. Check `ORDERS`."))
        fail(_("The route is wrong for this `problem`."))


PARCELS = {
    "P-41": {"customer": "customer-4", "place": "Daegu"},
    "P-42": {"customer": "customer-4", "place": "Osaka"},
    "P-51": {"customer": "customer-5", "place": "Toronto"},
}
REFUSAL_ENDED_RUN = N_(
    "A parcel that the customer does not have ended the run. Raise `ToolException`, and turn it "
    "into an error result with `ToolErrorMiddleware`."
)


def track(parcel_id: str) -> tuple[str, dict[str, str]]:
    return "track_parcel", {"parcel_id": parcel_id}


@exercise(
    "11.6",
    N_("Define both tools inside the function, so that they can read `parcels`."),
    N_("Follow `find_my_order` for the tools, and `support` for the agent."),
    why=N_("The tools read only this user's parcels, every call gets a result, and the turn ends."),
    errors={
        "^ToolException": REFUSAL_ENDED_RUN,
        "^GraphRecursionError": N_("The recursion limit ended the run. Limit the model's calls."),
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
            kit.require_paired_calls(run.say().messages)
        kit.require_called(model)
        if queue and len(replies) <= 1:
            if replies and run.messages[-1].type == "tool":
                fail(_("The model never got the results. Add an edge from the tools to the model."))
            fail(_("The model was stopped early. The limit is for one turn, not the thread."))
        return kit.of_type("tool", run.messages[earlier:])

    turn("customer-6")
    offered = kit.offered_tools(model)
    require_equal(sorted(offered), ["list_parcels", "track_parcel"], _("Use these two tool names."))
    require_arguments("list_parcels", offered["list_parcels"], [])
    require_arguments("track_parcel", offered["track_parcel"], ["parcel_id"])
    for customer in ("customer-4", "customer-5", "customer-6"):
        own = [id for id, parcel in PARCELS.items() if parcel["customer"] == customer]
        listed, *results = turn(customer, [("list_parcels", {}), *map(track, own)])
        if differs(sorted(re.findall(r"P-\d+", listed.text)), own):
            fail(_("`list_parcels` must return the ids of this user's parcels."))
        for id, result in zip(own, results, strict=True):
            if PARCELS[id]["place"] not in result.text or result.status == "error":
                fail(_("`track_parcel` must return the parcel's place."), yours=result.text)
    (theirs,) = turn("customer-4", track("P-51"))
    fail_if("Toronto" in theirs.text, _("This is another customer's parcel. Check whose it is."))
    (unknown,) = turn("customer-4", track("P-99"))
    if not (theirs.status == unknown.status == "error"):
        fail(_('A refusal must be a result with `status="error"`. Raise `ToolException`.'))
    if differs(theirs.text.replace("P-51", "P-99"), unknown.text):
        fail(_("The two refusals differ, so a customer can learn which ids exist."))
    if len(kit.of_type("human", model.prompts[-1])) < 3:
        fail(_("The model is not sent the earlier turns. Is there a checkpointer?"))
    for _turn in range(2):  # the second turn has its own four calls
        before = len(model.prompts)
        turn("customer-5", *[track("P-51")] * 6)
        given(_("A model that keeps asking for a tool"))
        if differs(len(model.prompts) - before, 4):
            fail(_("Call the model four times, and then stop."))
