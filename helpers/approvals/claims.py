"""Write the decision down first, then resume: the one who writes first is the one who decides."""

import json
import re
from pathlib import Path
from typing import Any

import fastjsonschema  # jsonschema takes two seconds to import beside Jupyter's extras
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import is_invalid_resume
from langgraph.types import Command, Interrupt, StateSnapshot
from pydantic_core import to_jsonable_python

from helpers.approvals.beside import beside
from helpers.approvals.database import Database, connect, now
from helpers.approvals.errors import AlreadyDecided, ApprovalError, InvalidAnswer, NotWaiting
from helpers.approvals.records import Bookkeeper, Decision
from helpers.graphs.running import caller
from helpers.language import _

_TABLE = """CREATE TABLE course_decisions (
    thread_id TEXT, interrupt_id TEXT, answer TEXT NOT NULL, reviewer TEXT NOT NULL,
    at TEXT NOT NULL, PRIMARY KEY (thread_id, interrupt_id))"""


class Approvals:
    """Answers each pause of a graph once, however many people or processes try.

        >>> approvals = Approvals(graph)
        >>> (pause,) = approvals.waiting(config)
        >>> approvals.decide(config, pause.id, True, reviewer="day shift")

    Decisions are kept beside the graph's checkpoints, unless `db` names another place.
    """

    def __init__(
        self,
        graph: Any,
        db: str | Path | Database | None = None,
        *,
        bookkeeper: Bookkeeper | None = None,
    ) -> None:
        if not hasattr(graph, "checkpointer"):
            message = _("Give a compiled graph, not a {kind}: builder.compile(...) or desk.graph.")
            raise ApprovalError(message.format(kind=type(graph).__name__))
        if not isinstance(graph.checkpointer, BaseCheckpointSaver):
            raise ApprovalError(_("The graph has no checkpointer, so its pauses cannot resume."))
        self._bookkeeper = bookkeeper or (graph.config or {}).get("configurable", {}).get(
            "bookkeeper"
        )
        if self._bookkeeper:
            db = self._bookkeeper.db
        elif not isinstance(db, Database):
            db = connect(db) if db else beside(graph.checkpointer)
        self._call, self._db = caller(graph), db.prepare("approvals", [[_TABLE]])

    def state(self, config: Any) -> StateSnapshot:
        state = self._call("get_state", _latest(config))
        if state.created_at is None:
            message = _("There is no thread {thread!r}. Check the id, and run the graph first.")
            raise NotWaiting(message.format(thread=_thread(config)))
        return state

    def decisions(self, config: Any) -> dict[str, Decision]:
        """The thread's decisions by interrupt id, oldest first."""
        query = (
            "SELECT interrupt_id, answer, reviewer, at FROM course_decisions WHERE thread_id = ?"
        )
        rows = self._db.run(f"{query} ORDER BY at", _thread(config))
        return {key: Decision(key, json.loads(answer), who, at) for key, answer, who, at in rows}

    def waiting(self, config: Any) -> list[Interrupt]:
        """The thread's pauses that nobody has decided."""
        decided = self.decisions(config)
        return [pause for pause in self.state(config).interrupts if pause.id not in decided]

    def decide(
        self,
        config: Any,
        interrupt_id: str,
        answer: Any,
        *,
        reviewer: str,
        **options: Any,
    ) -> Any:
        """Claim one pause, resume the run and return its result.

        `options` such as `context=` go to `invoke`.
        """
        thread, bookkeeper = _thread(config), getattr(self._db, "bookkeeper", None)
        with self._db.lock(thread):
            if earlier := self.decisions(config).get(interrupt_id):
                raise AlreadyDecided(earlier)
            pause = _pause(self.state(config), interrupt_id)
            answer = _validated(answer, pause, reviewer)
            with self._db.transaction() as sql:
                row = (thread, interrupt_id, json.dumps(answer), reviewer.strip(), now())
                sql("INSERT INTO course_decisions VALUES (?, ?, ?, ?, ?)", *row)
                if self._bookkeeper:
                    decision = Decision(interrupt_id, answer, *row[3:])
                    self._bookkeeper.claimed(sql, thread, pause, decision)
                elif bookkeeper:
                    bookkeeper.claimed(sql, thread, answer)
            values = self._resume(config, {interrupt_id: answer}, options)
            if self._bookkeeper:
                self._bookkeeper.settled(thread, self.state(config))
            elif bookkeeper:
                bookkeeper.resumed(values)
            return values

    def finish(self, config: Any, **options: Any) -> StateSnapshot:
        """Carry on a run that a crash or an error cut short, with the decisions already made."""
        with self._db.lock(_thread(config)):
            state, decided = self.state(config), self.decisions(config)
            if answers := {p.id: decided[p.id].answer for p in state.interrupts if p.id in decided}:
                self._resume(config, answers, options)
            elif state.tasks and not state.interrupts:
                self._call("invoke", None, _latest(config), durability="sync", **options)
            state = self.state(config)
            if self._bookkeeper:
                self._bookkeeper.settled(_thread(config), state)
            return state

    def _resume(self, config: Any, answers: dict[str, Any], options: dict[str, Any]) -> Any:
        try:
            command: Command[Any] = Command(resume=answers)
            return self._call("invoke", command, _latest(config), durability="sync", **options)
        except Exception as error:
            # A Pydantic validator refused what the JSON Schema allowed: the pause is open again.
            # After any other error the claim stays, because LangGraph keeps the answer too.
            if not is_invalid_resume(error):
                raise
            with self._db.transaction() as sql:
                for key in answers:
                    where = "WHERE thread_id = ? AND interrupt_id = ?"
                    sql(f"DELETE FROM course_decisions {where}", _thread(config), key)
            raise InvalidAnswer(_("The answer does not fit: {why}").format(why=error)) from error


def _thread(config: Any) -> str:
    if "thread_id" not in config.get("configurable", {}):
        raise NotWaiting(_('The config needs a thread: {"configurable": {"thread_id": ...}}.'))
    return str(config["configurable"]["thread_id"])


def _latest(config: Any) -> Any:
    """Without a pinned checkpoint, which would fork the thread and run the pause again."""
    kept = {
        k: v for k, v in config.get("configurable", {}).items() if not k.startswith("checkpoint_")
    }
    return {**config, "configurable": {**kept, "thread_id": _thread(config)}}


def _pause(state: StateSnapshot, interrupt_id: str) -> Interrupt:
    for pause in state.interrupts:
        if pause.id == interrupt_id:
            return pause
    if not state.tasks:
        raise NotWaiting(_("This thread has finished, so there is nothing to decide."))
    raise NotWaiting(_("This question is out of date: the thread has moved on. Look at it again."))


def _validated(answer: Any, pause: Interrupt, reviewer: str) -> Any:
    if not isinstance(reviewer, str) or not reviewer.strip():
        raise InvalidAnswer(_("A decision needs the reviewer's name."))
    try:
        answer = to_jsonable_python(answer)
        if answer is None:
            raise ValueError(_("it is empty"))
        if isinstance(pause.response_schema, dict):
            fastjsonschema.validate(
                pause.response_schema, answer, use_default=False, use_formats=False
            )
    except ValueError as error:
        why = re.sub(r"^data\W", "", str(error))
        raise InvalidAnswer(_("The answer does not fit: {why}").format(why=why)) from None
    return answer
