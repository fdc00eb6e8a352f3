"""The lessons. Each notebook states its own number, title, minutes and needs."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers.shipped import EXERCISES, NOTEBOOKS

CHECK_LINE = re.compile(r'^check\("(\d+\.\d+)", \w+\)$', re.M)


def subfolder(code: str) -> str:
    return "" if code == "en" else code


def notebooks(code: str) -> list[Path]:
    """One edition's notebooks, in order."""
    return sorted((NOTEBOOKS / subfolder(code)).glob("[0-9]*.ipynb"))


@dataclass
class Lesson:
    path: Path

    @property
    def number(self) -> int:
        return int(self.path.name.partition("_")[0])

    @property
    def folder(self) -> Path:
        """Where its checks and solutions are."""
        return EXERCISES / self.path.stem.partition("_")[2]

    @cached_property
    def _notebook(self) -> dict[str, Any]:
        return json.loads(self.path.read_bytes())

    @property
    def cells(self) -> list[dict[str, Any]]:
        return self._notebook["cells"]

    @property
    def opening(self) -> str:
        return "".join(self.cells[0]["source"])

    @property
    def title(self) -> str:
        """Its first heading, such as "03 · Exact caching"."""
        return self.opening.partition("\n")[0].lstrip("# ")

    @property
    def teaches(self) -> str:
        """Its few words for the table of lessons."""
        if topics := self._notebook["metadata"].get("course", {}).get("teaches"):
            return topics
        raise ValueError(f'The metadata of {self.path.name} needs "course": {{"teaches": "..."}}.')

    @property
    def needs(self) -> list[str]:
        """The package's extras that it cannot run without."""
        return self._notebook["metadata"].get("course", {}).get("needs", [])

    @property
    def builds_on(self) -> list[int]:
        """The lessons that its first cell links to. Its core needs their cores."""
        return [int(number) for number in re.findall(r"\]\((\d+)_\w+\.ipynb", self.opening)]

    @property
    def starters(self) -> dict[str, str]:
        """Each exercise's id, and its cell as the learner finds it."""
        cells = (c for c in self.cells if "exercise" in c["metadata"].get("tags", ()))
        sources = ("".join(cell["source"]) for cell in cells)
        return {id: source for source in sources for id in CHECK_LINE.findall(source)}


def lessons(code: str = "en") -> list[Lesson]:
    return [Lesson(path) for path in notebooks(code)]


def exercise_ids() -> list[str]:
    """Every exercise, in the order in which a learner meets them."""
    return [id for lesson in lessons() for id in lesson.starters]


def sections(path: Path) -> list[tuple[str, str]]:
    """A file of solutions or attempts, as the text of each `# %%` line and the code below it."""
    parts = re.split(r"(?m)^# %% (.*)\n", path.read_text("utf-8"))
    return [(title, code.strip()) for title, code in zip(parts[1::2], parts[2::2], strict=True)]
