"""Requirements that many exercises share, each with one wording."""

import functools
import inspect
import re
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool
from langgraph.cache.base import BaseCache
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from helpers.graphs.value_text import as_text
from helpers.language import N_, _

from .attempt import ATTEMPT
from .errors import NO_CHECKPOINTER
from .requirements import differs, fail, fail_if, require, require_equal
from .structure import cache_policies

NOT_CALLED = N_("The method `{name}` was not called. Add parentheses: `.{name}()`.")


def require_function(answer: Any, *, may_return_none: bool = False) -> Callable[..., Any]:
    """The learner's function. A call that returns nothing gets its own diagnosis."""
    if isinstance(answer, Pregel):
        fail(_("Pass a function that builds the graph, not the graph itself."))
    if not callable(answer):
        fail(_("Pass the function itself, by its name and with no parentheses after it."))

    @functools.wraps(answer)
    def call(*args: Any, **kwargs: Any) -> Any:
        if (result := answer(*args, **kwargs)) is None:
            message = _(
                "Your function returned `None`. Each path must end in a `return` with a value. "
                "A method that changes a list in place, such as `reverse`, gives `None`."
            )
            fail(message)
        _require_evaluated(result)
        return result

    return answer if may_return_none else call


def _require_evaluated(result: Any) -> None:
    """Two slips give a value and no error: a method that is not called, and a missing `f`."""
    for value in result.values() if isinstance(result, dict) else [result]:
        if inspect.isbuiltin(value):
            fail(_(NOT_CALLED), name=value.__name__)
        if isinstance(value, str) and re.search(r"\{state[\[.]", value):
            fail(_("The braces were not filled in. Put `f` before the opening quote."), yours=value)


def require_async_function(answer: Any) -> Callable[..., Any]:
    require_function(answer)
    if inspect.isasyncgenfunction(answer):
        fail(_("The check awaits your function, so it must not `yield`."))
    if not inspect.iscoroutinefunction(answer):
        fail(_("The check awaits your function, so define it with `async def`."))
    return answer


def require_pure_call(answer: Any, *arguments: Any) -> Any:
    """What the function returns. It must leave its arguments as they were."""
    copies = deepcopy(arguments)
    result = require_function(answer)(*copies)
    if copies != arguments:
        fail(_("An argument that was passed in has changed. Build a new list or dict."))
    return result


def require_update(answer: Any, state: dict[str, Any]) -> dict[str, Any]:
    """What a node function returns, which must be a dict."""
    ATTEMPT.get().latest_input = [(_("Given"), as_text(state))]
    copy = dict(state)
    result = require_function(answer, may_return_none=True)(copy)
    if result is None:
        fail_if(copy == state, _("The node returned `None`. End it with `return` and the update."))
        fail(_("The node returned `None`. Editing `state` changes nothing: return the update."))
    if isinstance(result, set):
        fail(_("That is a set, not a dict. Put a colon between a key and its value."))
    if not isinstance(result, dict):
        fail(_("A node returns a dict from state keys to new values, not the bare value."))
    if not result and copy != state:
        fail(_("The node edits `state`, which is only its own copy. Return the new value."))
    require(result, _("The update is empty. Return the key that changes, with its new value."))
    _require_evaluated(result)
    return result


def require_graph(answer: Any) -> Any:
    """The compiled graph, with its cache emptied of what the learner's own runs left."""
    if isinstance(answer, StateGraph):
        fail(_("This is the builder. Call `.compile()` on it to get the graph."))
    fail_if(answer is None, _("The check got `None` in place of a graph. Is a `return` missing?"))
    if inspect.ismethod(answer):
        fail(_(NOT_CALLED), name=answer.__name__)
    if not isinstance(answer, Pregel):
        fail(_("This check needs a compiled graph: what `builder.compile()` returns."))
    if isinstance(answer.cache, type):
        fail(_("`cache=` got the class. Add parentheses to make one: `InMemoryCache()`."))
    if not isinstance(answer.cache, BaseCache | None):
        message = _("`cache=` got a `{kind}`, which is not a cache. Use `InMemoryCache()`.")
        fail(message, kind=type(answer.cache).__name__)
    if any(isinstance(node.retry_policy, type) for node in answer.nodes.values()):
        fail(_("`retry_policy=` got the class. Add parentheses to make one: `RetryPolicy(...)`."))
    if answer.cache is not None:
        answer.clear_cache()
    return answer


def require_built_graph(answer: Any, *arguments: Any) -> Any:
    """The compiled graph that the learner's function builds from `arguments`."""
    return require_graph(require_function(answer)(*arguments))


def require_checkpointer(graph: Any, passed_in: Any = None) -> Any:
    """The graph. It must have a checkpointer, and the one that was `passed_in` if there is one."""
    if passed_in is not None and graph.checkpointer is not passed_in:
        fail(
            _(
                "Use the `checkpointer` that is passed in. Threads that are saved elsewhere are lost at a restart."
            )
        )
    require(graph.checkpointer, _(NO_CHECKPOINTER))
    return graph


def require_cache(graph: Any, passed_in: Any = None) -> Any:
    """The graph. A cache policy needs a cache, and the one that was `passed_in` if there is one."""
    if passed_in is not None and graph.cache is not passed_in:
        fail(_("The graph does not use the given cache. Compile it with `cache=cache`."))
    if cache_policies(graph) and graph.cache is None:
        fail(
            _(
                "A node has a cache policy, but the graph has no cache. Pass `cache=` to `compile()`."
            )
        )
    return graph


def require_tool(answer: Any) -> BaseTool:
    require(
        isinstance(answer, BaseTool), _("This is not a tool. Put `@tool` on the line above `def`.")
    )
    fail_if("runtime" in answer.args, _("The model sees `runtime`. Annotate it as `ToolRuntime`."))
    return answer


def require_messages(value: Any, kind: type[BaseMessage] = BaseMessage) -> list[Any]:
    if not isinstance(value, list) or not all(isinstance(item, kind) for item in value):
        message = _("Return one flat list of messages, each of them a `{kind}`.")
        fail(message, kind=kind.__name__, yours=value)
    return value


def require_text(*results: BaseMessage) -> None:
    """Each tool result must say something. A tool that returns `None` gives the text "null"."""
    if any(result.text in ("", "null", "None") for result in results):
        fail(_("A tool result is empty or only `None`. Give it a text, for the model to read."))


def require_called(model: Any) -> None:
    if not model.prompts:
        fail(_("The model that the check passed in was not called. Use the parameter `model`."))


def require_unpaid(payments: list[Any], approved: list[Any] | None = None) -> None:
    """There must be no payment yet, except those that were `approved` earlier."""
    require_equal(payments, approved or [], _("Money was sent before anyone had approved it."))


def require_paid_if_approved(payments: list[Any], payment: Any, resume_value: object) -> None:
    """After the resume value `True`, `payment` must be the only one. Otherwise there is none."""
    if differs(payments, [payment] if resume_value is True else [], _("money sent")):
        fail_if_truthy_approves(resume_value, payments)
        if resume_value is not True:
            fail(_("The reviewer rejected it, but money was sent. Pay only after `True`."))
        if len(payments) == 1:
            if isinstance(payments[0], dict) and isinstance(payment, int | float):
                fail(_("The payment got the whole state. Write a node that passes it the amount."))
            fail(_("The payment has the wrong values. Use those of the approved request."))
        fail(_("An approved request must be paid exactly once."))


def fail_if_truthy_approves(resume_value: object, is_approved: object) -> None:
    if is_approved and resume_value and resume_value is not True:
        message = _("`{value!r}` is truthy, so it counts as an approval. Compare with `is True`.")
        fail(message, value=resume_value)
