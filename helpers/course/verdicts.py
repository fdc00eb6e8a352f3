"""What `check` and the code under `exercises/` have in common: an exercise, and its verdicts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from traceback import FrameSummary
from typing import Any

from helpers.graphs.stopping import is_users
from helpers.language import _

Rows = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Exercise:
    id: str
    judge: Callable[[Any], Rows]  # returns the rows to show next to "solved", or raises `Wrong`
    hints: tuple[str, ...]
    why: str
    seconds: float


class Wrong(Exception):
    def __init__(self, diagnosis: str, rows: Rows = (), transcript: str = "") -> None:
        self.diagnosis, self.rows, self.transcript = diagnosis, rows, transcript


def learners_line(frames: Iterable[FrameSummary]) -> Rows:
    """A row with the innermost line that the learner wrote, if there is one."""
    own = [frame for frame in frames if is_users(frame.filename)]
    label = _("Line {number}, in {name}")
    return [(label.format(number=f.lineno, name=f.name), f.line or "") for f in own[-1:]]
