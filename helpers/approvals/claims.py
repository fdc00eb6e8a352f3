"""Record the decision first, then resume: the one who records first is the one who decides."""

import inspect
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import is_invalid_resume
from langgraph.graph import END
from langgraph.pregel import Pregel
from langgraph.types import Durability, Interrupt, StateSnapshot, StreamMode
from pydantic import ValidationError

from helpers.approvals import records
from helpers.approvals.database import connect
from helpers.approvals.default_database import database_of
from helpers.approvals.delivery import Delivery, TasksReordered
from helpers.approvals.errors import (
    AmbiguousPause,
    ApprovalError,
    InvalidAnswer,
    NotWaiting,
)
from helpers.approvals.open_questions import OpenQuestions, QuestionId
from helpers.approvals.records import AlreadyDecided, Bookkeeper, Decision
from helpers.approvals.storage import Database, now
from helpers.approvals.validation import checked, invalid_answer
from helpers.graphs.event_loop import in_thread
from helpers.graphs.internals import coerce_context
from helpers.graphs.running import Graph, call
from helpers.graphs.thread_status import BREAKPOINT, at_latest_checkpoint
from helpers.language import _

_OPTIONS = {*inspect.signature(Pregel.stream).parameters} - {"self", "input", "config", "kwargs"}
_CHOICES = {
    "durability": get_args(Durability),
    "version": ("v1", "v2"),
    "stream_mode": get_args(StreamMode),
}


class Approvals:
    """Answers each interrupt of a graph once, however many people or processes try.

        >>> from langgraph.checkpoint.memory import InMemorySaver
        >>> from langgraph.func import entrypoint
        >>> from langgraph.types import interrupt
        >>> graph = entrypoint(InMemorySaver())(lambda amount: amount if interrupt("Pay?") else 0)
        >>> config = {"configurable": {"thread_id": "T-1"}}
        >>> paused = graph.invoke(120, config)
        >>> approvals = Approvals(graph)
        >>> (asked,) = approvals.waiting(config)
        >>> approvals.decide(config, asked.id, True, reviewer="day shift")
        120

    Decisions are kept with the graph's checkpoints, unless `db` names another place or there is
    a `bookkeeper`. A graph can carry its own: see docs/approvals.md.
    """

    def __init__(
        self,
        graph: Graph,
        db: str | Path | Database | None = None,
        *,
        bookkeeper: Bookkeeper | None = None,
    ) -> None:
        if not isinstance(graph, Pregel):
            message = _("Pass a compiled graph, not a {kind}: builder.compile(...) or desk.graph.")
            raise ApprovalError(message.format(kind=type(graph).__name__))
        if not isinstance(graph.checkpointer, BaseCheckpointSaver):
            raise ApprovalError(
                _("The graph has no checkpointer, so it cannot resume after an interrupt.")
            )
        configured = (graph.config or {}).get("configurable", {})
        self._bookkeeper = bookkeeper or configured.get("bookkeeper")
        if self._bookkeeper:
            db = self._bookkeeper.db
        if not isinstance(db, Database):
            db = connect(db) if db else database_of(graph.checkpointer)
        self._graph, self._db = graph, db.prepare("approvals", records.upgrades(db))

    def lock(self, config: RunnableConfig) -> AbstractContextManager[bool]:
        """Hold this while you run the thread yourself, so that no decision runs at the same time."""
        return self._db.lock(_thread(config))

    def read(self, config: RunnableConfig) -> OpenQuestions:
        """The thread's questions and decisions, as they are now."""
        return OpenQuestions(
            self._graph, at_latest_checkpoint(config, _thread(config)), self._db.run
        )

    def state(self, config: RunnableConfig) -> StateSnapshot:
        """The thread's latest state. Its `interrupts` include a static breakpoint."""
        return self.read(config).state

    def history(self, config: RunnableConfig) -> list[Decision]:
        """All the thread's decisions, withdrawn ones too, oldest first."""
        return records.history(self._db.run, _thread(config))

    def decisions(self, config: RunnableConfig) -> dict[str, Decision]:
        """The thread's decisions that stand, by interrupt id, oldest first."""
        return records.standing(self.history(config))

    def waiting(self, config: RunnableConfig) -> list[Interrupt]:
        """The interrupts that nobody has decided. Each `id` also remembers its question."""
        return self.read(config).waiting

    def failed(self, config: RunnableConfig) -> dict[str, str]:
        """By interrupt id, the error of each node that failed on the answer to its own question."""
        return self.read(config).failed

    def ambiguity(self, config: RunnableConfig, interrupt_id: str) -> str | None:
        """Why `decide` would raise `AmbiguousPause` before it ran anything, if it would."""
        return self.read(config).ambiguity(interrupt_id)

    def decide(
        self,
        config: RunnableConfig,
        interrupt_id: str,
        answer: Any,
        *,
        reviewer: str,
        question: str | None = None,
        **options: Any,
    ) -> Any:
        """Record the answer to one interrupt, resume the run and return its result.

        `question` is the `id.question` of the interrupt that the reviewer saw. Pass it if the id
        has become a plain string, as in JSON. `options` such as `context=` go to `invoke`.
        """
        thread, options = _thread(config), self._checked(options)
        if question:
            interrupt_id = QuestionId.of(interrupt_id, question)
        with self.lock(config):
            questions = self._read_to_run(config)
            asked, reviewer = questions.answerable(interrupt_id), _name(reviewer)
            answer, shown = checked(answer, asked, reviewer), questions.fingerprint(asked)
            decision = Decision(str(asked.id), answer, reviewer, now(), question=shown)
            with self._db.transaction() as sql:
                if not records.claim(sql, thread, decision):
                    raise AlreadyDecided(records.standing(records.history(sql, thread))[asked.id])
                records.save_last_run(sql, thread, replace(questions.last_run, has_ended=False))
                if self._bookkeeper:
                    self._bookkeeper.claimed(sql, thread, asked, decision)
            due = questions.undelivered - questions.failed.keys() | {decision.interrupt_id}
            return self._resume(config, questions, due, options)

    def finish(self, config: RunnableConfig, **options: Any) -> StateSnapshot:
        """Continue a run after a crash or an error, with the decisions already made."""
        options = self._checked(options)
        with self.lock(config):
            questions = self._read_to_run(config)
            state, due = questions.state, questions.undelivered
            if due or (state.tasks and not state.interrupts):
                if why := questions.why_reordered():
                    raise AmbiguousPause(why)
                if node := questions.status.node_with_lost_route():
                    message = _(
                        "The router after {node} failed, and LangGraph would skip it and end "
                        "the run. Run that super-step again: graph.invoke(None, "
                        "graph.get_state(config).config)."
                    )
                    raise ApprovalError(message.format(node=node))
                self._save_last_run(config, replace(questions.last_run, has_ended=False))
                self._resume(config, questions, due, options)
            else:
                self._settle(config, state)
            return self.state(config)

    def withdraw(self, config: RunnableConfig, pause_id: str, *, reviewer: str) -> Decision:
        """Take back an answer on which the asking node failed, so that the question waits again."""
        reviewer = _name(reviewer)
        with self.lock(config):
            questions = self.read(config)
            if pause_id not in questions.failed:
                message = _(
                    "An answer can be withdrawn only if the node failed after it received that "
                    "answer."
                )
                raise NotWaiting(message)
            withdrawn = self._withdraw(config, questions.decisions[pause_id], reviewer)
            self._settle(config, questions.state)
            return withdrawn

    async def adecide(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> Any:
        """As `decide`. Async nodes run on the caller's event loop, and nothing blocks it."""
        return await in_thread(lambda: self.decide(config, *args, **kwargs))

    async def afinish(self, config: RunnableConfig, **options: Any) -> Any:
        """As `finish`. Async nodes run on the caller's event loop, and nothing blocks it."""
        return await in_thread(lambda: self.finish(config, **options))

    def _checked(self, options: dict[str, Any]) -> dict[str, Any]:
        """Raise now what `invoke` would raise only after a decision had been recorded."""
        options = {"durability": "sync"} | {k: v for k, v in options.items() if v is not None}
        for name, value in options.items():
            given = value if isinstance(value, list | tuple) and name == "stream_mode" else [value]
            if name not in _OPTIONS or any(
                v not in _CHOICES[name] for v in given if name in _CHOICES
            ):
                message = _("invoke does not take {name}={value!r}.")
                raise ApprovalError(message.format(name=name, value=value))
        coerce_context(self._graph.context_schema, options.get("context"))
        return options

    def _read_to_run(self, config: RunnableConfig) -> OpenQuestions:
        """Any resume would pass a breakpoint, so a stop that may be one becomes a question.

        A program with a bookkeeper starts its own runs, so there such a stop is a crash.
        """
        questions = self.read(config)
        questions.require_thread()
        if self._bookkeeper or not questions.may_be_at_breakpoint():
            return questions
        self._save_last_run(config, replace(questions.last_run, stop=questions.new_stop_id()))
        return self.read(config)

    def _resume(
        self, config: RunnableConfig, before: OpenQuestions, due: set[str], options: dict[str, Any]
    ) -> Any:
        decisions, latest = self.decisions(config), at_latest_checkpoint(config, _thread(config))
        stops = {key for key in due if key.startswith(BREAKPOINT)}
        if not all(decisions[key].answer for key in stops):
            call(self._graph, "update_state", latest, None, as_node=END)
            stops = due  # the run ends here, so no other answer is needed
        calls = before.last_run.task_calls
        delivery = Delivery(self._graph, before.status, decisions, due, calls)
        try:
            result = delivery.run(latest, options)
        except Exception as error:
            last_run = self.read(config).after_run(before, delivery, has_returned=False)
            self._save_last_run(config, last_run)
            if isinstance(error, ValidationError) and is_invalid_resume(error):
                raise self._refused_by_validator(config, due, error) from error
            if isinstance(error, TasksReordered):
                for key in due - stops - delivery.delivered:
                    self._withdraw(config, decisions[key], type(self).__name__)
                raise AmbiguousPause(str(error)) from error
            raise
        after = self.read(config)
        unused = due - stops - delivery.delivered
        for key in unused | after.decided_for_another_question():
            self._withdraw(config, decisions[key], type(self).__name__)
        self._save_last_run(config, after.after_run(before, delivery, has_returned=True))
        self._settle(config, after.state)
        if unused:
            raise AmbiguousPause(before.why_unused(unused.pop()))
        return result

    def _refused_by_validator(
        self, config: RunnableConfig, due: set[str], error: ValidationError
    ) -> InvalidAnswer:
        """A Pydantic validator refused what the JSON Schema allowed, so the question waits again."""
        if len(due) == 1 and (key := next(iter(due))) in self.failed(config):
            self.withdraw(config, key, reviewer=self.decisions(config)[key].reviewer)
        return invalid_answer(
            "; ".join(each["msg"].removeprefix("Value error, ") for each in error.errors())
        )

    def _withdraw(self, config: RunnableConfig, decision: Decision, by: str) -> Decision:
        decision = replace(decision, withdrawn_by=by, withdrawn_at=now())
        with self._db.transaction() as sql:
            records.mark_withdrawn(sql, _thread(config), decision)
            if self._bookkeeper:
                self._bookkeeper.withdrawn(sql, _thread(config), decision)
        return decision

    def _save_last_run(self, config: RunnableConfig, last_run: records.LastRun) -> None:
        with self._db.transaction() as sql:
            records.save_last_run(sql, _thread(config), last_run)

    def _settle(self, config: RunnableConfig, state: StateSnapshot) -> None:
        if self._bookkeeper:
            self._bookkeeper.settled(_thread(config), state)


def _thread(config: RunnableConfig) -> str:
    if "thread_id" not in config.get("configurable", {}):
        raise NotWaiting(_('The config needs a thread: {"configurable": {"thread_id": ...}}.'))
    return str(config["configurable"]["thread_id"])


def _name(reviewer: object) -> str:
    if not isinstance(reviewer, str) or not reviewer.strip():
        raise InvalidAnswer(_("A decision needs the reviewer's name."))
    return reviewer.strip()
