"""What a lesson's checks are written with. A judge returns if the answer is right, or raises."""

import functools
import uuid
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.cache.base import BaseCache
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.types import Command

from helpers.graphs.hazards import review
from helpers.graphs.recording import Recording
from helpers.graphs.slips import SilentSlips
from helpers.graphs.snapshots import as_text
from helpers.language import _

SECONDS = 6
MOST_STEPS = 60
Rows = Sequence[tuple[str, str]]
Judge = Callable[[Any], Rows | None]  # it may return rows to show beside "solved"


@dataclass
class Attempt:
    """What is known about the answer that is being judged."""

    is_edited: bool
    slips: list[str] = field(default_factory=list)


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")


@dataclass(frozen=True)
class Exercise:
    id: str
    judge: Judge
    hints: tuple[str, ...]
    why: str
    seconds: float


def exercise(
    id: str, *, hints: tuple[str, ...], why: str, seconds: float = SECONDS
) -> Callable[[Judge], Exercise]:
    return lambda judge: Exercise(id, judge, hints, why, seconds)


class NotStarted(Exception):
    pass


class Wrong(Exception):
    def __init__(self, diagnosis: str, rows: Rows = (), transcript: str = "") -> None:
        self.diagnosis, self.rows, self.transcript = diagnosis, rows, transcript


def untouched(behaves_like_the_starter: object) -> None:
    """An edit that changed nothing that matters goes on to get its diagnosis."""
    if behaves_like_the_starter and not ATTEMPT.get().is_edited:
        raise NotStarted


def expect(given: Any, got: Any, expected: Any, otherwise: str, *known: tuple[object, str]) -> None:
    """Compare, and on a mismatch give the first `known` diagnosis whose condition holds."""
    if got != expected:
        diagnosis = next((text for applies, text in known if applies), otherwise)
        shown = ((_("Given"), given), (_("Yours"), got), (_("Expected"), expected))
        raise Wrong(diagnosis, [(label, as_text(value)) for label, value in shown])


def function(answer: Any, *, may_return_none: bool = False) -> Callable[..., Any]:
    """The learner's function. A call that returns nothing gets its own diagnosis."""
    if not callable(answer):
        raise Wrong(_("Pass the function itself, by its name and with no parentheses after it."))

    @functools.wraps(answer)
    def call(*args: Any, **kwargs: Any) -> Any:
        if (result := answer(*args, **kwargs)) is None:
            raise Wrong(_("Your function gave back `None`. Does every path end in a `return`?"))
        return result

    return answer if may_return_none else call


def compiled(answer: Any) -> Any:
    if isinstance(answer, StateGraph):
        raise Wrong(_("This is the builder. Call `.compile()` on it to get the graph."))
    if answer is None:
        raise Wrong(_("The check got `None` in place of a graph. Is a `return` missing?"))
    if not isinstance(answer, Pregel):
        raise Wrong(_("This check needs a compiled graph: what `builder.compile()` returns."))
    if isinstance(answer.cache, type):
        raise Wrong(_("`cache=` got the class. Add parentheses to make one: `InMemoryCache()`."))
    if not isinstance(answer.cache, BaseCache | None):
        message = _("`cache=` got a `{kind}`, which is not a cache. Use `InMemoryCache()`.")
        raise Wrong(message.format(kind=type(answer.cache).__name__))
    if any(isinstance(node.retry_policy, type) for node in answer.nodes.values()):
        raise Wrong(
            _("`retry_policy=` got the class. Add parentheses to make one: `RetryPolicy(...)`.")
        )
    if answer.cache is not None:
        answer.clear_cache()  # else what the learner's own runs left would decide the check
    return answer


def hazards(graph: Any) -> set[str]:
    return {finding.code for finding in review(graph)}


def no_hazards(graph: Any, *codes: str) -> None:
    """Fail with `review`'s own words, on any of `codes` or else on anything."""
    for finding in review(graph):
        if finding.code in codes or not codes:
            raise Wrong(f"`{finding.node}`: {finding.message}")


def update(answer: Any, state: dict[str, Any]) -> dict[str, Any]:
    """What a node function returns, which must be a dict."""
    copy = dict(state)
    result = function(answer, may_return_none=True)(copy)
    if result is None:
        raise Wrong(
            _("The node returned `None`. Editing `state` changes nothing: return the update.")
        )
    if isinstance(result, set):
        raise Wrong(_("That is a set, not a dict. Put a colon between a key and its value."))
    if not isinstance(result, dict):
        raise Wrong(_("A node returns a dict from state keys to new values, not the bare value."))
    if not result and copy != state:
        raise Wrong(_("The node edits `state`, which is only its own copy. Return the new value."))
    return result


class Run:
    """A run of a learner's graph, on a thread of its own. `send` and `resume` carry it on."""

    def __init__(self, graph: Any, input: Any, context: Any = None, **configurable: Any) -> None:
        configurable = {"thread_id": f"check-{uuid.uuid4()}", **configurable}
        self.config: RunnableConfig = {"recursion_limit": MOST_STEPS, "configurable": configurable}
        self._graph, self._context = graph, context
        self.send(input)

    def send(self, input: Any) -> "Run":
        watcher = SilentSlips(self._graph, input, ATTEMPT.get().slips)
        config: RunnableConfig = {**self.config, "callbacks": [watcher]}
        recording = Recording(self._graph, input, config, context=self._context)
        if recording.error:
            raise recording.error
        self.steps = recording.nodes_by_step
        self.nodes = [name for step in self.steps for name in step]
        self.hit, self.paused = "cached" in recording.badges, "paused" in recording.badges
        self.state = recording.values or {}
        return self

    def resume(self, answer: Any) -> "Run":
        return self.send(Command(resume=answer))
