"""What a learner has solved, failed and looked up. It stays on their machine and holds no code."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from helpers.language import _
from helpers.settings import work_file

LOG = "progress-v2.jsonl"  # a line for each event, appended, so that two kernels can share it
SOLVED_V1 = "solved-v1"  # format 1: a folder with an empty file for each solved exercise
Kind = Literal["solved", "failed", "solution"]


class Event(NamedTuple):
    time: float
    exercise: str
    kind: Kind

    def line(self) -> str:
        # The line break comes first, so that a line which a power cut left unfinished harms no other.
        return "\n" + json.dumps(self._asdict())


def record(exercise: str, kind: Kind) -> None:
    try:
        with work_file(LOG).open("a", encoding="utf-8") as log:
            log.write(Event(time.time(), exercise, kind).line())
    except (OSError, ValueError) as error:  # a read-only folder, or a `.env` that cannot be read
        print(_("Your progress could not be saved. {error}").format(error=error))


def events_in(path: Path) -> list[Event]:
    """The events of one log, or of a folder such as `.course` in both formats."""
    if path.is_dir():
        marks = [Event(0, mark.name, "solved") for mark in path.glob(f"{SOLVED_V1}/*")]
        return marks + (events_in(path / LOG) if (path / LOG).exists() else [])
    events = []
    for line in path.read_text("utf-8-sig", errors="replace").splitlines():
        with suppress(ValueError, LookupError, TypeError):
            found = json.loads(line)
            events.append(Event(float(found["time"]), str(found["exercise"]), found["kind"]))
    return events


def own_events() -> list[Event]:
    return events_in(work_file(LOG).parent)


class Progress:
    """One learner's events, for the exercises `ids`, which are in the order of the course."""

    def __init__(self, events: Iterable[Event], ids: Sequence[str]) -> None:
        self.ids, place = ids, {id: number for number, id in enumerate(ids)}
        known = (event for event in events if event.exercise in place)
        self.events = sorted(known, key=lambda event: (event.time, place[event.exercise]))
        self.solved = {e.exercise for e in self.events if e.kind == "solved"}
        self.saw_solution = {e.exercise for e in self.events if e.kind == "solution"}
        self.failures = Counter(e.exercise for e in self.events if e.kind == "failed")

    @property
    def current(self) -> str:
        """The exercise that was tried last, or once that is solved the next unsolved one."""
        start = self.ids.index(self.events[-1].exercise) if self.events else 0
        return next((id for id in [*self.ids[start:], *self.ids] if id not in self.solved), "")
