"""Write the decision down first, then resume: the one who writes first is the one who decides."""

import asyncio
import copy
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, get_args

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import is_invalid_resume
from langgraph.pregel import Pregel
from langgraph.types import Durability, Interrupt, StateSnapshot, StreamMode
from pydantic import ValidationError

from helpers.approvals import records
from helpers.approvals.answers import checked, misfit
from helpers.approvals.beside import beside
from helpers.approvals.database import Database, connect, now
from helpers.approvals.errors import (
    AlreadyDecided,
    AmbiguousPause,
    ApprovalError,
    InvalidAnswer,
    NotWaiting,
)
from helpers.approvals.records import Bookkeeper, Decision
from helpers.graphs.pauses import BREAKPOINT, Pauses
from helpers.graphs.running import Graph
from helpers.language import _

_OPTIONS = {*inspect.signature(Pregel.stream).parameters} - {"self", "input", "config", "kwargs"}
_CHOICES = {
    "durability": get_args(Durability),
    "version": ("v1", "v2"),
    "stream_mode": get_args(StreamMode),
}


class Approvals:
    """Answers each pause of a graph once, however many people or processes try.

        >>> from langgraph.checkpoint.memory import InMemorySaver
        >>> from langgraph.func import entrypoint
        >>> from langgraph.types import interrupt
        >>> graph = entrypoint(InMemorySaver())(lambda amount: amount if interrupt("Pay?") else 0)
        >>> config = {"configurable": {"thread_id": "T-1"}}
        >>> paused = graph.invoke(120, config)
        >>> approvals = Approvals(graph)
        >>> (pause,) = approvals.waiting(config)
        >>> approvals.decide(config, pause.id, True, reviewer="day shift")
        120

    Decisions are kept beside the graph's checkpoints, unless `db` names another place or there is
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
            message = _("Give a compiled graph, not a {kind}: builder.compile(...) or desk.graph.")
            raise ApprovalError(message.format(kind=type(graph).__name__))
        if not isinstance(graph.checkpointer, BaseCheckpointSaver):
            raise ApprovalError(_("The graph has no checkpointer, so its pauses cannot resume."))
        self._books = bookkeeper or (graph.config or {}).get("configurable", {}).get("bookkeeper")
        if self._books:
            db = self._books.db
        if not isinstance(db, Database):
            db = connect(db) if db else beside(graph.checkpointer)
        self._pauses, self._db = Pauses(graph), db.prepare("approvals", records.upgrades(db))

    def state(self, config: RunnableConfig) -> StateSnapshot:
        """The thread's latest state. Its `interrupts` include a static breakpoint."""
        state = self._pauses.state(_latest(config))
        if state.created_at is None:
            message = _("There is no thread {thread!r}. Check the id, and run the graph first.")
            raise NotWaiting(message.format(thread=_thread(config)))
        return state

    def history(self, config: RunnableConfig) -> list[Decision]:
        """All the thread's decisions, withdrawn ones too, oldest first."""
        return records.history(self._db.run, _thread(config))

    def decisions(self, config: RunnableConfig) -> dict[str, Decision]:
        """The thread's decisions that stand, by interrupt id, oldest first."""
        return {d.interrupt_id: d for d in self.history(config) if not d.withdrawn_at}

    def waiting(self, config: RunnableConfig) -> list[Interrupt]:
        """The thread's pauses that nobody has decided."""
        decided = self.decisions(config)
        return [pause for pause in self.state(config).interrupts if pause.id not in decided]

    def failed(self, config: RunnableConfig) -> dict[str, str]:
        """By interrupt id, the error of each node that failed on a decision of its own pause."""
        decided, failures = self.decisions(config), self._pauses.failures(self.state(config))
        return {key: failure.error for key, failure in failures.items() if key in decided}

    def ambiguity(self, config: RunnableConfig, interrupt_id: str) -> str | None:
        """Why `decide` would raise `AmbiguousPause`, if it would."""
        return self._pauses.ambiguity(self.state(config), interrupt_id)

    def decide(
        self,
        config: RunnableConfig,
        interrupt_id: str,
        answer: Any,
        *,
        reviewer: str,
        **options: Any,
    ) -> Any:
        """Claim one pause, resume the run and return its result.

        `options` such as `context=` go to `invoke`.
        """
        thread, options = _thread(config), self._checked(options)
        with self._db.lock(thread):
            state = self.state(config)
            pause = self._answerable(config, state, interrupt_id)
            reviewer = _name(reviewer)
            decision = Decision(pause.id, checked(answer, pause, reviewer), reviewer, now())
            with self._db.transaction() as sql:
                if not records.claim(sql, thread, decision):
                    earlier = {d.interrupt_id: d for d in records.history(sql, thread)}
                    raise AlreadyDecided(earlier[pause.id])
                if self._books:
                    self._books.claimed(sql, thread, pause, decision)
            return self._resume(config, state, {pause.id: decision.answer}, options)

    def finish(self, config: RunnableConfig, **options: Any) -> StateSnapshot:
        """Carry on a run that a crash or an error cut short, with the decisions already made."""
        options = self._checked(options)
        with self._db.lock(_thread(config)):
            state = self.state(config)
            answers = self._undelivered(config, state)
            if answers or (state.tasks and not state.interrupts):
                if why := self._pauses.lost_route(state):
                    raise ApprovalError(why)
                self._resume(config, state, answers, options)
            else:
                self._settle(config, state)
            return self.state(config)

    def withdraw(self, config: RunnableConfig, pause_id: str, *, reviewer: str) -> Decision:
        """Take back an answer on which the pausing node failed, so that the question waits again."""
        thread, reviewer = _thread(config), _name(reviewer)
        with self._db.lock(thread):
            if pause_id not in self.failed(config):
                message = _("Only an answer on which the pausing node failed can be withdrawn.")
                raise NotWaiting(message)
            decision = self.decisions(config)[pause_id]
            decision = replace(decision, withdrawn_by=reviewer, withdrawn_at=now())
            with self._db.transaction() as sql:
                records.mark_withdrawn(sql, thread, decision)
                if self._books:
                    self._books.withdrawn(sql, thread, decision)
            self._settle(config, self.state(config))
            return decision

    async def adecide(
        self,
        config: RunnableConfig,
        interrupt_id: str,
        answer: Any,
        *,
        reviewer: str,
        **options: Any,
    ) -> Any:
        """As `decide`. Async nodes run on the caller's event loop, and nothing blocks it."""
        return await self._aside(
            lambda me: me.decide(config, interrupt_id, answer, reviewer=reviewer, **options)
        )

    async def afinish(self, config: RunnableConfig, **options: Any) -> StateSnapshot:
        """As `finish`. Async nodes run on the caller's event loop, and nothing blocks it."""
        return await self._aside(lambda me: me.finish(config, **options))

    async def _aside(self, work: Callable[[Self], Any]) -> Any:
        """Wait for locks on a thread of its own: the loop's pool is needed to run sync nodes."""
        me, pool = copy.copy(self), ThreadPoolExecutor(1)
        me._pauses = copy.copy(self._pauses)
        me._pauses.loop = asyncio.get_running_loop()
        future = pool.submit(copy_context().run, work, me)
        pool.shutdown(wait=False)
        return await asyncio.wrap_future(future)

    def _checked(self, options: dict[str, Any]) -> dict[str, Any]:
        options = {"durability": "sync"} | {k: v for k, v in options.items() if v is not None}
        for name, value in options.items():
            given = value if isinstance(value, list | tuple) and name == "stream_mode" else [value]
            if name not in _OPTIONS or any(
                v not in _CHOICES[name] for v in given if name in _CHOICES
            ):
                message = _("invoke does not take {name}={value!r}.")
                raise ApprovalError(message.format(name=name, value=value))
        self._pauses.check(options)
        return options

    def _answerable(self, config: RunnableConfig, state: StateSnapshot, key: str) -> Interrupt:
        pause = next((pause for pause in state.interrupts if pause.id == key), None)
        if pause is None:
            if earlier := self.decisions(config).get(key):
                raise AlreadyDecided(earlier)
            if not state.tasks:
                raise NotWaiting(_("This thread has finished, so there is nothing to decide."))
            message = _("This question is out of date: the thread has moved on. Look at it again.")
            raise NotWaiting(message)
        if why := self._pauses.ambiguity(state, key):
            raise AmbiguousPause(why)
        if (stop := state.interrupts[0]) is not pause and stop.id.startswith(BREAKPOINT):
            message = _("Any answer would also pass the breakpoint that waits. Settle that first.")
            raise AmbiguousPause(message)
        return pause

    def _undelivered(self, config: RunnableConfig, state: StateSnapshot) -> dict[str, Any]:
        """The recorded answers to questions still open. None may go while a breakpoint waits."""
        decided = self.decisions(config) if state.interrupts else {}
        if any(p.id.startswith(BREAKPOINT) and p.id not in decided for p in state.interrupts):
            return {}
        return {p.id: decided[p.id].answer for p in state.interrupts if p.id in decided}

    def _resume(
        self,
        config: RunnableConfig,
        state: StateSnapshot,
        answers: dict[str, Any],
        options: dict[str, Any],
    ) -> Any:
        while True:  # a node that starts again may ask a question that is already decided
            try:
                result = self._pauses.resume(state, _latest(config), answers, options)
            except ValidationError as error:
                if is_invalid_resume(error):
                    raise self._refused(config, answers, error) from error
                raise
            state, sent = self.state(config), answers
            failures = self._pauses.failures(state)
            answers = {
                k: v for k, v in self._undelivered(config, state).items() if k not in failures
            }
            if answers.keys() <= sent.keys():
                self._settle(config, state)
                return result

    def _refused(
        self, config: RunnableConfig, answers: dict[str, Any], error: ValidationError
    ) -> InvalidAnswer:
        """A Pydantic validator refused what the JSON Schema allowed, so the pause opens again."""
        if len(answers) == 1 and (key := next(iter(answers))) in self.failed(config):
            self.withdraw(config, key, reviewer=self.decisions(config)[key].reviewer)
        return misfit(
            "; ".join(each["msg"].removeprefix("Value error, ") for each in error.errors())
        )

    def _settle(self, config: RunnableConfig, state: StateSnapshot) -> None:
        if self._books:
            self._books.settled(_thread(config), state)


def _thread(config: RunnableConfig) -> str:
    if "thread_id" not in config.get("configurable", {}):
        raise NotWaiting(_('The config needs a thread: {"configurable": {"thread_id": ...}}.'))
    return str(config["configurable"]["thread_id"])


def _latest(config: RunnableConfig) -> RunnableConfig:
    """Without a pinned checkpoint, which would fork the thread and run the pause again."""
    kept = {
        k: v for k, v in config.get("configurable", {}).items() if not k.startswith("checkpoint_")
    }
    return {**config, "configurable": {**kept, "thread_id": _thread(config)}}


def _name(reviewer: object) -> str:
    if not isinstance(reviewer, str) or not reviewer.strip():
        raise InvalidAnswer(_("A decision needs the reviewer's name."))
    return reviewer.strip()
