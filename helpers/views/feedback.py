"""What `check`, `hint`, `solution`, `progress` and `doctor` show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from helpers.views.markup import Tone, code, html, join, note, prose, table

_VALUE_FOLD_AT = 300  # characters: most states in an exercise are shown whole


@dataclass
class Feedback:
    heading: str
    tone: Tone
    paragraphs: Sequence[str] = ()
    rows: Sequence[tuple[str, str]] = ()
    source: str = ""

    @property
    def passed(self) -> bool:
        return self.tone == "good"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        rows = (f"{label}: {value}" for label, value in self.rows)
        return "\n".join(filter(None, [self.heading, *self.paragraphs, *rows, self.source]))

    def show(self) -> Self:
        """Show it now, wherever in the cell the call stands."""
        body = html(
            "<b>{}</b>{}{}{}",
            prose(self.heading),
            join(html("<div>{}</div>", prose(text)) for text in self.paragraphs),
            table([], ((label, code(value, _VALUE_FOLD_AT)) for label, value in self.rows))
            if self.rows
            else "",
            html('<pre style="margin:8px 0">{}</pre>', self.source) if self.source else "",
        )
        shown = {"text/plain": repr(self), "text/html": str(note(body, self.tone))}
        if InteractiveShell.initialized():
            display(shown, raw=True)
        else:
            print(self)
        return self

    def _ipython_display_(self) -> None:
        """Shown already, so as a cell's last value it adds nothing."""
