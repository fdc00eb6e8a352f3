"""Start here."""

from typing import Any

from helpers.course.judging import exercise, expect, update
from helpers.language import N_, _


@exercise(
    "0.1",
    hints=(
        N_("Replace the line `sign = ...` with a function that starts `def sign(state):`."),
        N_('The old answer is `state["answer"]`. Add to it, and return `{"answer": ...}`.'),
    ),
    why=N_("A node is an ordinary function. It reads the state and returns what should change."),
)
def sign(answer: Any) -> None:
    signature = _(" (Support desk)")
    for text in (_("We open at nine."), _("It is in stock.")):
        state = {"question": "?", "answer": text}
        got = update(answer, state)
        signed = str(got.get("answer"))
        expect(
            state,
            got,
            {"answer": text + signature},
            _("The signature is not as the task words it. Compare the spaces and the brackets."),
            ("answer" not in got, _("The dict needs the key `answer`.")),
            (len(got) > 1, _("Return only the key that changes, which is `answer`.")),
            (text not in signed, _('The old answer is lost. Start from `state["answer"]`.')),
        )
