"""ApprovalCard(graph, config): a form for each pause of a thread."""

import getpass
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from langgraph.types import Interrupt

from helpers.approvals import AlreadyDecided, Approvals, InvalidAnswer
from helpers.graphs.recording import as_text
from helpers.language import _
from helpers.views.answer_form import AnswerForm
from helpers.views.markup import code, html, join, note, table
from helpers.views.panel import Panel, button, error_note


def _fields(heading: str, value: Any) -> str:
    items = value.items() if isinstance(value, dict) else [("", value)]
    rows = (
        (key, code(item if isinstance(item, str) else as_text(item), 600)) for key, item in items
    )
    return html("<b>{}</b>{}", heading, table([], rows))


class ApprovalCard(Panel):
    """Holds nothing itself: build it again, in any process, and a waiting approval is back.

    `options` such as `context=` go to the resumed run. `db` is as for `Approvals`.
    """

    def __init__(
        self,
        graph: Any,
        config: Any,
        *,
        reviewer: str = "",
        db: str | Path | None = None,
        **options: Any,
    ) -> None:
        self._config, self._options = config, options
        self._reviewer = reviewer or getpass.getuser()
        self.questions: dict[str, _Question] = {}
        self.status, self._list = widgets.HTML(), widgets.VBox()
        self.finish_button = button(
            _("Finish the run"), lambda: self._update(finish=True), "warning"
        )
        self.finish_button.layout.display, self.finish_button.layout.align_self = (
            "none",
            "flex-start",
        )
        super().__init__([self._list, self.status, self.finish_button])
        try:
            self._approvals = Approvals(graph, db)
            self._refresh()
        except Exception as error:
            self.status.value = error_note(error)

    def _refresh(self) -> None:
        state, decided = (
            self._approvals.state(self._config),
            self._approvals.decisions(self._config),
        )
        waiting = [pause for pause in state.interrupts if pause.id not in decided]
        for pause in waiting:
            if pause.id not in self.questions:
                self.questions[pause.id] = _Question(pause, self)
        # New questions go below the old, so a double click cannot land on the next one.
        self._list.children = tuple(self.questions.values())
        is_cut_short = bool(state.tasks) and not waiting
        self.finish_button.layout.display = None if is_cut_short else "none"
        earlier = join(
            note(d) for key, d in list(decided.items())[-1:] if key not in self.questions
        )
        if is_cut_short:
            self.status.value = earlier + note(_("The run stopped before its end."), "warn")
        elif waiting:
            self.status.value = ""
        else:
            self.status.value = earlier + note(
                _fields(_("The run has finished."), state.values), "good"
            )

    def decide(self, question: "_Question", answer: Any) -> None:
        signed = answer.get("reviewer") if isinstance(answer, dict) else None
        reviewer = signed if signed and isinstance(signed, str) else self._reviewer
        try:
            self._approvals.decide(
                self._config, question.pause.id, answer, reviewer=reviewer, **self._options
            )
            question.lock(note(self._approvals.decisions(self._config)[question.pause.id]))
        except InvalidAnswer as error:
            question.message.value = error_note(error)
        except AlreadyDecided as error:
            question.lock(note(error, "warn"))
        except Exception as error:
            question.lock(error_note(error))
        self._update()

    def _update(self, *, finish: bool = False) -> None:
        try:
            if finish:
                self._approvals.finish(self._config, **self._options)
            self._refresh()
        except Exception as error:
            self.status.value = error_note(error)

    def still(self) -> str:
        return "".join([*(q.request.value for q in self.questions.values()), self.status.value])


class _Question(widgets.VBox):
    def __init__(self, pause: Interrupt, card: ApprovalCard) -> None:
        self.pause, self._card = pause, card
        self.request = widgets.HTML(note(_fields(_("Approval needed"), pause.value), "warn"))
        schema = pause.response_schema
        self.form = AnswerForm(schema if isinstance(schema, dict) else None)
        self.buttons = [button(_("Send"), lambda: self._send(None), "primary")]
        if self.form.verdict is not None:
            self.buttons = [
                button(_("Approve"), lambda: self._send(True), "success"),
                button(_("Reject"), lambda: self._send(False), "danger"),
            ]
        self.message = widgets.HTML()
        super().__init__([self.request, self.form, widgets.HBox(self.buttons), self.message])

    def _send(self, approved: bool | None) -> None:
        if self.buttons[0].disabled:  # a second click may already be on its way
            return
        if blank := self.form.blank():
            self.message.value = note(_("Fill in: {fields}").format(fields=", ".join(blank)), "bad")
        else:
            self._card.decide(self, self.form.answer(approved))

    def lock(self, message: str) -> None:
        self.message.value = message
        for control in (*self.buttons, *self.form.fields.values()):
            control.disabled = True
