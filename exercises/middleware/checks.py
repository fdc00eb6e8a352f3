"""Middleware, guardrails and caching for agents."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    ModelRequest,
    ToolRetryMiddleware,
    wrap_tool_call,
)
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.runtime import Runtime

from helpers import SemanticIndex, scripted_model

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

MIDDLEWARE_ERRORS = {
    r"'\w+Request' object has no attribute 'context'": N_(
        "The context is in `request.runtime.context`."
    ),
    r"'NoneType' object has no attribute 'result'|Unsupported message type: <class 'NoneType'>": N_(
        "A middleware returned `None`. Write `return handler(request)`."
    ),
}
SYSTEM_PROMPT_ERRORS = {
    **MIDDLEWARE_ERRORS,
    r"^TypeError: .*NoneType": N_("This agent has no system prompt, so it is `None`."),
}


@dataclass
class Login(kit.Login):
    role: str = "member"


def require_middleware(value: Any) -> Any:
    if not isinstance(value, AgentMiddleware):
        fail(_("This is not middleware. Is a decorator missing above `def`?"), yours=value)
    return value


def require_middleware_list(value: Any) -> list[Any]:
    require(isinstance(value, list | tuple), _("Return a list of middleware."), yours=value)
    return [require_middleware(each) for each in value]


def agent_with(middleware: list[Any], model: Any, tools: Any = (), prompt: Any = None) -> Any:
    return create_agent(
        model, tools, system_prompt=prompt, middleware=middleware, checkpointer=InMemorySaver()
    )


def recording_tool(name: str, ran: list[str]) -> BaseTool:
    """A tool that adds its name to `ran`."""

    def record(query: str = "") -> str:
        ran.append(name)
        return name

    return tool(name, description=name)(record)


@exercise(
    "19.1",
    N_("Return one string, made from `request.system_prompt` and `request.runtime.context`."),
    N_('`request.system_prompt or ""` is an empty string when there is no system prompt.'),
    why=N_("The result replaces the system prompt, so it must include the agent's own prompt."),
    errors=SYSTEM_PROMPT_ERRORS,
)
def add_customer(answer: Any) -> None:
    for own_prompt in (_("You sell train tickets."), None):
        model = scripted_model(["!", "!"])
        agent = agent_with([require_middleware(answer)], model, prompt=own_prompt)
        for customer in ("customer-7", "customer-8"):
            given(system_prompt=own_prompt, customer=customer)
            kit.Run(agent, context=Login(customer)).say()
            prompt = model.prompts[-1][0].text
            if own_prompt and own_prompt not in prompt:
                fail(_("The agent's own prompt is missing. Read `request.system_prompt`."), prompt)
            if prompt == own_prompt:
                fail(_('Nothing was added. With `or`, use parentheses: `(a or "") + b`.'), prompt)
            if customer not in prompt:
                fail(_("The id is missing. Read `request.runtime.context.customer`."), prompt)
            fail_if("None" in prompt, _('The word "None" reached the model.'), yours=prompt)


@exercise(
    "19.2",
    N_("Define two functions inside yours, like `hide_refund` and `members_only`. Return both."),
    N_("In each of them, the permitted names are `allowed.get(request.runtime.context.role, [])`."),
    why=N_("Hiding a tool limits what the model is offered. Refusing limits what can run."),
    errors={
        **MIDDLEWARE_ERRORS,
        "^ToolException|^PermissionError": N_(
            'An error from middleware ends the run. Return a `ToolMessage` with `status="error"`.'
        ),
        "KeyError: 'visitor'": N_("This role is not in `allowed`. Use `.get` with an empty list."),
        "'NoneType' object has no attribute 'name'": N_(
            'For a tool that does not exist, `request.tool` is `None`. Use `request.tool_call["name"]`.'
        ),
    },
)
def make_guardrails(answer: Any) -> None:
    allowed = {"guest": ["track"], "clerk": ["cancel", "track"], "member": ["refund"]}
    middleware = require_middleware_list(kit.require_function(answer)(allowed))
    names, ran, replies = ["cancel", "refund", "track"], list[str](), list[Any]()
    model = kit.queued_model(replies)
    agent = agent_with(middleware, model, [recording_tool(name, ran) for name in names])
    for role in [*allowed, "visitor"]:
        permitted = allowed.get(role, [])
        for name in [*names, "unknown_tool"]:
            given(allowed=allowed, role=role, call=name)
            ran.clear()
            replies[:] = [(name, {}), "!"]
            result = kit.Run(agent, context=Login("customer-7", role)).say().require_results()[-1]
            if differs(offered := sorted(kit.offered_tools(model)), permitted):
                require(offered, _("The model got no tool. Compare each tool's `.name`."))
                if offered == names:
                    fail(_("The model got every tool. Pass `request.override(...)` to `handler`."))
                fail(_("Offer the model exactly the tools that `allowed` lists for this role."))
            if name in permitted:
                require_equal(ran, [name], _("A permitted call must run exactly once."))
                require_equal(result.text, name, _("Return the result that `handler` gives."))
            else:
                fail_if(ran, _("A forbidden tool ran. Refuse the call before you call `handler`."))
                require(result.status == "error", _('A refusal needs `status="error"`.'))


@exercise(
    "19.3",
    N_("A middleware can refuse or repeat only what comes after it in the list."),
    N_("`audit` must be repeated by `retry`, and `approval` must not be."),
    why=N_("A refused call stops first. Then the reviewer decides, and each attempt is recorded."),
)
def arrange(answer: Any) -> None:
    failures, attempts = [ConnectionError()], list[str]()

    @tool(description="refund")
    def refund() -> str:
        if failures:
            raise failures.pop()
        return "!"

    @wrap_tool_call
    def guardrail(request: Any, handler: Any) -> Any:
        if request.runtime.context.role == "member":
            return handler(request)
        return ToolMessage("!", tool_call_id=request.tool_call["id"], status="error")

    @wrap_tool_call
    def audit(request: Any, handler: Any) -> Any:
        attempts.append(request.tool_call["name"])
        return handler(request)

    approval = HumanInTheLoopMiddleware({"refund": True}, interrupt_mode="per_call")
    parts = [approval, audit, guardrail, ToolRetryMiddleware(initial_delay=0)]
    order = require_middleware_list(kit.require_function(answer)(*parts))
    if sorted(map(id, order)) != sorted(map(id, parts)):
        fail(_("Return each of the four parameters exactly once."))
    call: Any = ("refund", {})
    agent = agent_with(order, scripted_model([call, "!"] * 2), [refund])
    if kit.Run(agent, context=Login("customer-7", "guest")).say().interrupted:
        fail(_("The reviewer was asked about a call that `guardrail` refuses."))
    fail_if(attempts, _("`audit` recorded a refused call, which never reached the tool."))
    run = kit.Run(agent, context=Login("customer-7")).say()
    fail_if(attempts, _("`audit` recorded a call that was still waiting for approval."))
    if run.resume_with_decisions(lambda _request: kit.APPROVE).interrupted:
        fail(_("The tool failed once, and `retry` asked the reviewer again."))
    require_equal(len(attempts), 2, _("The tool ran twice, but `audit` did not record the retry."))


def model_request(customer: str, prompt: str | None, tools: list[str], texts: list[str]) -> Any:
    """A request whose messages alternate between the user and the model, and have new ids."""
    kinds = (HumanMessage, AIMessage)
    messages: Any = [kinds[n % 2](text, id=str(uuid4())) for n, text in enumerate(texts)]
    return ModelRequest(
        model=scripted_model([]),
        messages=messages,
        system_message=SystemMessage(prompt) if prompt else None,
        tools=[recording_tool(name, []) for name in tools],
        state={"messages": messages},
        runtime=Runtime(context=Login(customer)),
    )


@exercise(
    "19.4",
    N_("Make a list of the tools' `.name`, and a list of the messages' `.text`."),
    N_("Put the four parts in a tuple, and return its `repr`, as in lesson 03."),
    why=N_("The key has the user and all that the model reads, with each part kept separate."),
    errors=SYSTEM_PROMPT_ERRORS,
)
def safe_key(answer: Any) -> None:
    usual = {"customer": "customer-7", "prompt": "P", "tools": ["track"], "texts": ["a", "b", "c"]}

    def key(**changes: Any) -> Any:
        return kit.require_function(answer)(model_request(**{**usual, **changes}))

    require(isinstance(key(), str), _("Return a string. `repr` makes one from a tuple."))
    if key() != key():
        fail(_("Equal requests get different keys. Use only each `.text` and each `.name`."))
    history = _("Another conversation gets the same key. Include the text of every message.")
    prompt = _("Another system prompt gets the same key.")
    for part, value, message in [
        ("customer", "customer-8", _("Another customer gets the same key, and so the same reply.")),
        ("prompt", "Q", prompt),
        ("prompt", None, prompt),
        ("tools", ["refund"], _("A request with other tools gets the same key.")),
        *[("texts", list(texts), history) for texts in ("xbc", "axc", "abx", "cba")],
    ]:
        given(first=usual[part], second=value)
        fail_if(key(**{part: value}) == key(), message)
    for separator in ("", " ", "|", ",", ", ", ":", "\n"):
        first, second = [f"a{separator}b", "c", "d"], ["a", f"b{separator}c", "d"]
        given(first=first, second=second)
        if key(texts=first) == key(texts=second):
            fail(_("Joining the texts gives two conversations one key. Use `repr` of a tuple."))


@exercise(
    "19.5",
    N_("Use `@wrap_tool_call`, and read and write the cache as `cache_replies` does."),
    N_("Store only `result.text`. On a hit, return a new `ToolMessage` with the id of this call."),
    why=N_("A help page has no side effect and none of a user's words, so users can share it."),
    errors={
        **MIDDLEWARE_ERRORS,
        "KeyError: 'query'": N_("The model left out `query`. Run that call without the cache."),
        "^(?:Type|Value)Error: .*unpack": N_(
            'A full key is a pair such as `(("help",), key)`, and a value is `(text, seconds)`. '
            "`cache.get` takes a list of such keys."
        ),
        "^ValueError": N_("Catch the `ValueError`, and run the call without the cache."),
    },
    seconds=30,  # the embedding model may have to load
)
def make_help_cache(answer: Any) -> None:
    ran, replies, cache = list[str](), list[Any](), kit.WatchedCache()
    shipping = _("How long does shipping take?")
    paraphrase = _("How long does it take for shipping?")
    payment, private = _("Can I pay by card?"), _("Where is the parcel for Mina?")
    pages = {shipping: "page 1", paraphrase: "page 1", payment: "page 2"}

    @tool(description="search_help")
    def search_help(query: str) -> str:
        ran.append("search_help")
        if query not in pages:
            raise ToolException(f"? {query}")
        return pages[query]

    search_help.handle_tool_error = True
    middleware = require_middleware(kit.require_function(answer)(SemanticIndex(), cache))
    tools = [search_help, recording_tool("send_email", ran)]
    agent = agent_with([middleware], kit.queued_model(replies), tools)
    first, second = (kit.Run(agent, context=Login(f"customer-{n}")) for n in (7, 8))

    def runs_the_tool(run: kit.Run, name: str = "search_help", **args: str) -> bool:
        given(customer=run.context.customer, call=name, **args)
        ran.clear()
        replies[:] = [(name, args), "!"]
        if kit.unpaired_ids(run.say().messages):
            fail(_("A call got no result with its own id. On a hit, make a new `ToolMessage`."))
        text = run.require_results()[-1].text
        if name == "search_help" and args.get("query") in pages:
            require_equal(text, pages[args["query"]], _("The result must be this query's page."))
        fail_if(len(ran) > 1, _("The tool ran twice for one call. Call `handler` once."))
        return bool(ran)

    runs_the_tool(first, query=shipping)
    require(cache.ttls, _("Nothing was stored in the given `cache`."))
    require_equal(cache.ttls, [600], _("Store each page for 600 seconds."))
    fail_if(runs_the_tool(first, query=shipping), _("A repeated query ran the tool again."))
    if runs_the_tool(second, query=shipping):
        fail(_("Another user's query was a miss. Leave the user out of the key and the scope."))
    if runs_the_tool(second, query=paraphrase):
        fail(_("A paraphrase was a miss. Make the key with `index.resolve(query).key`."))
    runs_the_tool(second, query=payment)
    for run in (first, second):
        if not runs_the_tool(run, "send_email", query=shipping):
            fail(_("Another tool was answered from the cache, so its side effect did not happen."))
        if not runs_the_tool(run, query=private):
            fail(_("An error result was cached, so one user's words reached another's thread."))
    runs_the_tool(first, query=" ")
    runs_the_tool(first)
