"""ApprovalCard(graph, config): a form for each interrupt of a thread."""

import getpass
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from langchain_core.runnables import RunnableConfig
from langgraph.types import Interrupt

from helpers.approvals import AlreadyDecided, ApprovalError, Approvals, Decision
from helpers.approvals.open_questions import OpenQuestions
from helpers.approvals.records import utc_time
from helpers.graphs.running import Graph
from helpers.language import _
from helpers.views.fields import Field, FieldValues, SubmitButton
from helpers.views.interrupt_view import InterruptView, show, value_table
from helpers.views.markup import REVIEWED_FOLD_AT, code, html, join, note
from helpers.views.panel import Panel, error_note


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
        self._graph, self._db = graph, db
        self._config, self._options, self._on_change = config, options, on_change
        self._reviewer, self._failed, self.printed = reviewer, set[str](), ""
        self.error: BaseException | None = None
        self.questions: dict[str, InterruptView] = {}
        self.status, self._list = widgets.HTML(), widgets.VBox()
        self.name = Field(_("Your name"), reviewer or getpass.getuser())
        self.finish_button = SubmitButton(_("Finish the run"), self._finish, style="warning")
        self.withdraw_button = SubmitButton(_("Withdraw the answer"), self._withdraw, [self.name])
        row = widgets.HBox([self.finish_button, self.withdraw_button])
        super().__init__([self.name, self._list, self.status, row])
        for control in (self.name, *row.children):
            show(control, False)
        self.refresh()

    @cached_property
    def _approvals(self) -> Approvals:
        """Opened on first use, so that `refresh` shows a failure to open it, and tries again."""
        return Approvals(self._graph, self._db)

    def refresh(self) -> None:
        """Read the thread again."""
        try:
            thread = self._approvals.read(self._config)
            thread.require_thread()
            self._draw_questions(thread)
            self._draw_status(thread)
        except Exception as error:
            self.status.value = error_note(error)
        self.save_still()

    def _draw_questions(self, thread: OpenQuestions) -> None:
        waiting, values = {asked.id for asked in thread.waiting}, thread.state.values
        for asked in thread.state.interrupts:
            if asked.id in waiting or asked.id in thread.failed:
                self._add(asked)
        withdrawn = {decision.interrupt_id: decision for decision in thread.history}
        for key, view in self.questions.items():
            view.follow(values.get("messages", []) if isinstance(values, dict) else [])
            decision = thread.decisions.get(key)
            if decision and decision.question in (None, _question(view.asked)):
                _close(view, decision)
            elif key not in waiting:
                view.set_open(False, _("This question is no longer waiting."), "quiet")
            elif why := thread.ambiguity(key):
                view.set_open(False, _("This cannot be decided safely."), "bad")
                view.message.value = note(why, "bad")
            else:
                view.set_open(True, _("Approval needed"), "warn")
                if key in withdrawn and withdrawn[key].question in (None, _question(view.asked)):
                    view.message.value = view.message.value or note(withdrawn[key])
        needs_name = any(self.questions[key].name is self.name for key in waiting)
        show(self.name, needs_name or bool(thread.failed))

    def _add(self, asked: Interrupt) -> None:
        """A new question goes below the old ones, so that a double click cannot land on it."""
        if old := self.questions.get(asked.id):
            if _question(old.asked) == _question(asked):
                return
            old.set_open(False, _("This question has changed. The new one is below."), "bad")
        self.questions[asked.id] = InterruptView(asked, self.name, self._reviewer, self._decide)
        self._list.children += (self.questions[asked.id],)

    def _draw_status(self, thread: OpenQuestions) -> None:
        state, self._failed = thread.state, set(thread.failed)
        is_unfinished = bool(self._failed or (state.tasks and not thread.waiting))
        show(self.finish_button, is_unfinished)
        show(self.withdraw_button, bool(self._failed))
        last = [d for key, d in list(thread.decisions.items())[-1:] if key not in self.questions]
        notes = [note(decision) for decision in last if not thread.waiting]
        if self.printed:
            notes.append(
                note(html("<b>{}</b><br>{}", _("Printed"), code(self.printed, REVIEWED_FOLD_AT)))
            )
        if self.error:
            notes.append(error_note(self.error))
        elif is_unfinished:
            errors = thread.failed.values() or [task.error for task in state.tasks if task.error]
            notes += [note(error, "bad") for error in errors]
        if is_unfinished:
            stopped = _("The run stopped before its end. Next to run: {nodes}.")
            nodes = dict.fromkeys(state.next or [task.name for task in state.tasks])
            notes.append(note(stopped.format(nodes=", ".join(nodes)), "warn"))
        elif not thread.waiting and not self._on_change:
            values = value_table(state.values, whole=False)
            notes.append(note(html("<b>{}</b>{}", _("The run has finished."), values)))
        self.status.value = join(notes)

    def _decide(self, view: InterruptView, answer: Any, reviewer: str) -> None:
        refusal, self._reviewer = "", reviewer

        def decide() -> None:
            nonlocal refusal
            try:
                self._approvals.decide(
                    self._config, view.asked.id, answer, reviewer=reviewer, **self._options
                )
            except ApprovalError as error:
                refusal = note(error, "warn" if isinstance(error, AlreadyDecided) else "bad")

        self._attempt(decide)
        view.message.value = refusal
        self.save_still()

    def _finish(self, _shown: FieldValues) -> None:
        self._attempt(lambda: self._approvals.finish(self._config, **self._options))

    def _withdraw(self, shown: FieldValues) -> None:
        def withdraw() -> None:
            for key in self._failed:
                self._approvals.withdraw(self._config, key, reviewer=shown[self.name])

        self._attempt(withdraw)

    def _attempt(self, action: Callable[[], object]) -> None:
        """Jupyter shows neither the errors nor the printing of a click, so the card does."""
        self.error, printed = None, io.StringIO()
        try:
            with redirect_stdout(printed):
                action()
        except (Exception, KeyboardInterrupt) as error:
            self.error = error
        self.printed += printed.getvalue()
        self.refresh()
        if self._on_change:
            self._on_change()


def _question(asked: Any) -> str:
    return str(asked.id.question)


def _close(view: InterruptView, decision: Decision) -> None:
    heading = str(decision)
    if view.calls or (isinstance(decision.answer, dict) and repr(decision.answer) in heading):
        heading = _("{reviewer} answered at {at}.")  # the answer itself is shown below
        heading = heading.format(reviewer=decision.reviewer, at=utc_time(decision.at))
    view.set_open(False, heading, "quiet", decision.answer)
