"""What a lesson's checks are written with. A judge returns if the answer is right, or raises."""

import textwrap
import traceback
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.types import Command

from helpers.graphs.recording import Recording, as_text
from helpers.hazards import review
from helpers.locale import _

MOST_STEPS = 60
Judge = Callable[[Any], None]
IS_EDITED = ContextVar("is_edited", default=False)


@dataclass(frozen=True)
class Exercise:
    id: str
    judge: Judge
    hints: tuple[str, str]
    solution: str  # takes the starter's place in the notebook
    why: str


EXERCISES: dict[str, Exercise] = {}


def exercise(
    id: str, *, hints: tuple[str, str], solution: str, why: str
) -> Callable[[Judge], Judge]:
    def register(judge: Judge) -> Judge:
        EXERCISES[id] = Exercise(id, judge, hints, textwrap.dedent(solution).strip(), why)
        return judge

    return register


class NotStarted(Exception):
    pass


class Wrong(Exception):
    def __init__(self, diagnosis: str, rows: list[tuple[str, str]] | None = None) -> None:
        self.diagnosis, self.rows = diagnosis, rows or []


def untouched(behaves_like_the_starter: object) -> None:
    """An edit that changed nothing that matters goes on to get its diagnosis."""
    if behaves_like_the_starter and not IS_EDITED.get():
        raise NotStarted


def expect(given: Any, got: Any, expected: Any, otherwise: str, *known: tuple[object, str]) -> None:
    """Compare, and on a mismatch give the first `known` diagnosis whose condition holds."""
    if got != expected:
        diagnosis = next((text for applies, text in known if applies), otherwise)
        shown = ((_("Given"), given), (_("Yours"), got), (_("Expected"), expected))
        raise Wrong(diagnosis, [(label, as_text(value)) for label, value in shown])


def function(answer: Any) -> Any:
    if not callable(answer):
        raise Wrong(_("Pass the function itself, by its name and with no parentheses after it."))
    return answer


def compiled(answer: Any) -> Any:
    if isinstance(answer, StateGraph):
        raise Wrong(_("This is the builder. Call .compile() on it to get the graph."))
    if not isinstance(answer, Pregel):
        raise Wrong(_("This check needs a compiled graph: what builder.compile() returns."))
    if isinstance(answer.cache, type):
        raise Wrong(_("`cache=` got the class. Add parentheses to make a cache: InMemoryCache()."))
    if answer.cache is not None:
        answer.clear_cache()  # else what the learner's own runs left would decide the check
    return answer


def hazards(graph: Any) -> set[str]:
    return {finding.code for finding in review(graph)}


def no_hazards(graph: Any, *codes: str) -> None:
    """Fail with `review`'s own words, on any of `codes` or else on anything."""
    for finding in review(graph):
        if finding.code in codes or not codes:
            raise Wrong(f"{finding.node}: {finding.message}")


def update(answer: Any, state: dict[str, Any]) -> dict[str, Any]:
    """What a node function returns, which must be a dict."""
    result = function(answer)(dict(state))
    if result is None:
        raise Wrong(
            _("The node returned None. Editing `state` changes nothing: return the update.")
        )
    if not isinstance(result, dict):
        raise Wrong(_("A node returns a dict from state keys to new values, not the bare value."))
    return result


class Run:
    """A run of a learner's graph, on a thread of its own."""

    def __init__(self, graph: Any, input: Any, context: Any = None, **configurable: Any) -> None:
        configurable = {"thread_id": f"check-{uuid.uuid4()}", **configurable}
        self.config = {"recursion_limit": MOST_STEPS, "configurable": configurable}
        self._graph, self._context = graph, context
        self.send(input)

    def send(self, input: Any) -> "Run":
        recording = Recording(self._graph, input, self.config, context=self._context)
        if isinstance(recording.error, KeyError) and recording.error.args:
            self._explain(recording.error, input)
        if recording.error:
            raise recording.error
        self.steps = [
            sorted(r.path[-1] for r in s.runs.values()) for s in recording.steps if s.runs
        ]
        self.nodes = [name for step in self.steps for name in step]
        badges = {badge for s in recording.steps for r in s.runs.values() for badge in r.badges}
        self.hit, self.paused = "cached" in badges, "paused" in badges
        self.state = recording.values or {}
        return self

    def _explain(self, error: KeyError, input: Any) -> None:
        key = error.args[0]
        if traceback.extract_tb(error.__traceback__)[-1].filename.endswith("_branch.py"):
            message = _("A router returned {key!r}, which is not in its list of destinations.")
            raise Wrong(message.format(key=key))
        if isinstance(input, dict) and key in input and key not in self._graph.channels:
            message = _("Your state class does not declare {key!r}, so LangGraph dropped it.")
            raise Wrong(message.format(key=key))

    def resume(self, answer: Any) -> "Run":
        return self.send(Command(resume=answer))
