"""What is known so far about the answer that is being checked."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from helpers.course.verdicts import Rows


@dataclass
class Attempt:
    is_edited: bool
    is_async: bool  # whether every `Run` awaits its graph
    case: Rows = ()  # from `given`
    difference: Rows = ()  # from `differs`
    graph: Any = None  # the one that ran last
    silent_mistakes: list[str] = field(default_factory=list)


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")


class NeedsAsync(BaseException):
    """The graph runs only when awaited. This is no `Exception`, so that no check catches it."""
