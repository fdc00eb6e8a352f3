"""What is known so far about the answer that is being checked."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from helpers.course.verdicts import Rows


@dataclass
class Attempt:
    is_async: bool  # whether every `Run` awaits its graph
    named_case: Rows = ()  # from `given`
    latest_input: Rows = ()  # what the kit last gave the answer
    difference: Rows = ()  # from `differs`
    graph: Any = None  # the one that ran last
    unfinished_steps: list[list[str]] = field(default_factory=list)  # of a run that raised
    silent_mistakes: list[str] = field(default_factory=list)
    # Of the latest run only: such a route ends a run, which may have been right in an earlier one.
    unknown_routes: list[str] = field(default_factory=list)

    @property
    def case(self) -> Rows:
        """What a failure shows first."""
        return self.named_case or self.latest_input


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")


class NeedsAsync(BaseException):
    """The graph runs only when awaited. This is no `Exception`, so that no check catches it."""
