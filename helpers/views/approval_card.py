"""ApprovalCard(graph, config): a form for each pause of a thread."""

import getpass
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from langchain_core.runnables import RunnableConfig
from langgraph.types import Interrupt

from helpers.approvals import AlreadyDecided, ApprovalError, Approvals, Decision
from helpers.approvals.records import clock
from helpers.graphs.running import Graph
from helpers.language import _
from helpers.views.fields import Field, Shown, SubmitButton
from helpers.views.markup import html, join, note
from helpers.views.panel import Panel, button, error_note
from helpers.views.questions import Question, show, value_table


class ApprovalCard(Panel):
    """Holds nothing itself: build it again, in any process, and a waiting approval is back.

    `reviewer` fills in the name. `options` such as `context=` go to the resumed run, and `db` is
    as for `Approvals`. A view that shows the outcome itself passes `on_change`, which is called
    after each click that reached the thread; `error` is then what the resumed run raised, or None.
    """

    def __init__(
        self,
        graph: Graph,
        config: RunnableConfig,
        *,
        reviewer: str = "",
        db: str | Path | None = None,
        on_change: Callable[[], object] | None = None,
        **options: Any,
    ) -> None:
        self._config, self._options, self._on_change = config, options, on_change
        self._reviewer, self._failed = reviewer, set[str]()
        self.error: BaseException | None = None
        self.questions: dict[str, Question] = {}
        self.status, self._list = widgets.HTML(), widgets.VBox()
        self.name = Field(_("Your name"), reviewer or getpass.getuser())
        self.finish_button = button(_("Finish the run"), self._finish, "warning")
        self.withdraw_button = SubmitButton(_("Withdraw the answer"), self._withdraw, [self.name])
        row, self._signature = (
            widgets.HBox([self.finish_button, self.withdraw_button]),
            widgets.VBox(),
        )
        super().__init__([self._list, self.status, self._signature, row])
        for control in row.children:
            show(control, False)
        try:
            self._approvals = Approvals(graph, db)
        except Exception as error:
            self.status.value = error_note(error)
        else:
            self.refresh()

    def refresh(self) -> None:
        """Read the thread again."""
        try:
            self._draw()
        except Exception as error:
            self.status.value = error_note(error)
        self.save_still()

    def _draw(self) -> None:
        approvals, config = self._approvals, self._config
        state, failed = approvals.state(config), approvals.failed(config)
        last = {decision.interrupt_id: decision for decision in approvals.history(config)}
        decided = {key: decision for key, decision in last.items() if not decision.withdrawn_at}
        waiting = {pause.id for pause in state.interrupts} - decided.keys()
        for pause in state.interrupts:
            if pause.id not in self.questions and (pause.id in waiting or pause.id in failed):
                self.questions[pause.id] = self._question(pause)
        for key, question in self.questions.items():
            if key in decided:
                _close(question, decided[key])
            elif key not in waiting:
                question.set_open(False, _("This question is no longer waiting."), "quiet")
            elif why := approvals.ambiguity(config, key):
                question.set_open(False, _("This cannot be decided safely."), "bad")
                question.message.value = note(why, "bad")
            else:
                question.set_open(True, _("Approval needed"), "warn")
                if key in last and not question.message.value:
                    question.message.value = note(last[key])
        # New questions go below the old, so a double click cannot land on the next one.
        self._list.children = tuple(self.questions.values())
        self._failed, is_cut_short = set(failed), bool(failed or (state.tasks and not waiting))
        show(self.finish_button, is_cut_short)
        show(self.withdraw_button, bool(failed))
        self._signature.children = (self.name,) if failed else ()
        earlier = [d for key, d in list(decided.items())[-1:] if key not in self.questions]
        notes = [note(decision) for decision in earlier if not waiting]
        errors = failed.values() or [task.error for task in state.tasks if task.error]
        if self.error:
            notes.append(error_note(self.error))
        elif is_cut_short:
            notes += [note(error, "bad") for error in errors]
        if is_cut_short:
            stopped = _("The run stopped before its end. Next to run: {nodes}.")
            nodes = dict.fromkeys(state.next or [task.name for task in state.tasks])
            notes.append(note(stopped.format(nodes=", ".join(nodes)), "warn"))
        elif not waiting and not self._on_change:
            values = value_table(state.values, whole=False)
            notes.append(note(html("<b>{}</b>{}", _("The run has finished."), values), "good"))
        self.status.value = join(notes)

    def _question(self, pause: Interrupt) -> Question:
        return Question(pause, self._reviewer, self.name.value, self._decide)

    def _decide(self, question: Question, answer: Any, reviewer: str) -> None:
        refusal, self.error = "", None
        try:
            self._approvals.decide(
                self._config, question.pause.id, answer, reviewer=reviewer, **self._options
            )
        except AlreadyDecided as error:
            refusal = note(error, "warn")
        except ApprovalError as error:
            refusal = error_note(error)
        except (Exception, KeyboardInterrupt) as error:
            self.error = error
        self._changed()
        question.message.value = refusal

    def _finish(self) -> None:
        self._attempt(lambda: self._approvals.finish(self._config, **self._options))

    def _withdraw(self, shown: Shown) -> None:
        name = shown[self.name]
        self._attempt(
            lambda: [
                self._approvals.withdraw(self._config, key, reviewer=name) for key in self._failed
            ]
        )

    def _attempt(self, action: Callable[[], object]) -> None:
        self.error = None
        try:
            action()
        except (Exception, KeyboardInterrupt) as error:
            self.error = error
        self._changed()

    def _changed(self) -> None:
        self.refresh()
        if self._on_change:
            self._on_change()


def _close(question: Question, decision: Decision) -> None:
    heading = str(decision)
    if isinstance(decision.answer, dict) and repr(decision.answer) in heading:  # shown as a table
        heading = _("{reviewer} answered at {at}.")
        heading = heading.format(reviewer=decision.reviewer, at=clock(decision.at))
    question.set_open(False, heading, "quiet", decision.answer)
