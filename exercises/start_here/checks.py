"""Start here."""

from typing import Any

from .. import kit
from ..kit import N_, _, differs, exercise, fail, require


@exercise(
    "0.1",
    N_("Replace the line `sign = ...` with a function that starts `def sign(state):`."),
    N_('The old answer is `state["answer"]`. Add to it, and return `{"answer": ...}`.'),
    why=N_("A node is an ordinary function. It reads the state and returns what should change."),
)
def sign(answer: Any) -> None:
    for text in (_("We open at nine."), _("It is in stock.")):
        got = kit.require_update(answer, {"question": "?", "answer": text})
        if differs(got, {"answer": text + _(" (Support desk)")}):
            require("answer" in got, _("The dict needs the key `answer`."))
            require(len(got) == 1, _("Return only the key that changes, which is `answer`."))
            if text not in str(got["answer"]):
                fail(_('The old answer is lost. Start from `state["answer"]`.'))
            fail(_("The signature differs from the task's. Compare the spaces and the brackets."))
