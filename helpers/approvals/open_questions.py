"""A thread's interrupts together with its decisions: which can be answered, and why not."""

from dataclasses import replace
from functools import cached_property
from typing import Self

from langchain_core.runnables import RunnableConfig
from langgraph.types import Interrupt

from helpers.approvals import records
from helpers.approvals.answers import may_approve
from helpers.approvals.delivery import REORDERED, Delivery, fingerprint
from helpers.approvals.errors import AmbiguousPause, NotWaiting
from helpers.approvals.storage import Sql
from helpers.graphs.running import Graph
from helpers.graphs.thread_status import BREAKPOINT, ThreadStatus
from helpers.language import N_, _

_SECOND_QUESTION = N_(
    "The node {node} asks again after an approval. A resume would run it from its first line,"
    " and repeat the approved action. Make each node or tool call interrupt only once: use "
    "one Send for each item, and retry only the action, not the approval. Then make the "
    "request again."
)
_SHARED_TOOL_NODE = N_(
    "The node {node} runs several tool calls in one task, so an answer could reach the wrong call "
    "and a tool could run twice. Give each call a Send of its own, as create_agent does."
)
_SHARED_SUBGRAPH = N_(
    "The parallel subgraph runs in {node} cannot be told apart, so an answer could reach the wrong "
    "one. Give each run a Send of its own, and compile the subgraph without checkpointer=True."
)
_BEHIND_BREAKPOINT = N_(
    "The thread is also stopped at a breakpoint, and any answer would continue past it. Decide "
    "the breakpoint first."
)


class QuestionId(str):
    """LangGraph's interrupt id, with the fingerprint of the question that was asked under it."""

    question: str

    @classmethod
    def of(cls, key: str, question: str) -> Self:
        made = cls(key)
        made.question = question
        return made


class OpenQuestions:
    """One look at a thread and at what is recorded about it."""

    def __init__(self, graph: Graph, config: RunnableConfig, sql: Sql) -> None:
        self._thread = config["configurable"]["thread_id"]
        self.status = ThreadStatus(graph, config)
        self._checkpoint_id = self.status.snapshot.config["configurable"].get("checkpoint_id", "")
        self.history = records.history(sql, self._thread)
        self.decisions = records.standing(self.history)
        self.last_run = records.last_run(sql, self._thread)
        interrupts = [*self._breakpoint(), *self.status.interrupts]
        self._asked = {asked.id: self.fingerprint(asked) for asked in interrupts}
        shown = (replace(i, id=QuestionId.of(i.id, self.fingerprint(i))) for i in interrupts)
        self.state = self.status.snapshot._replace(interrupts=tuple(shown))
        self.waiting = [i for i in self.state.interrupts if i.id not in self.decisions]

    def fingerprint(self, asked: Interrupt) -> str:
        """An edit to the waiting state makes a new question, even if the wording stays."""
        is_breakpoint = asked.id.startswith(BREAKPOINT)  # its state may load with new message ids
        return fingerprint([None if is_breakpoint else asked.value, self.status.edits])

    @cached_property
    def failed(self) -> dict[str, str]:
        """By id, the error of each task that failed on the decision about its own question."""
        decided = self._asked.keys() & self.decisions.keys()
        errors = {key: [task.status.error for task in self.status.askers(key)] for key in decided}
        return {key: str(found[0]) for key, found in errors.items() if found and all(found)}

    @property
    def undelivered(self) -> set[str]:
        """The ids that are decided and still asked. None may go while a breakpoint waits."""
        return set() if self._waits_at_breakpoint() else self._asked.keys() & self.decisions.keys()

    def require_thread(self) -> None:
        if self.state.created_at is None:
            message = _("There is no thread {thread!r}. Check the id, and run the graph first.")
            raise NotWaiting(message.format(thread=self._thread))

    def answerable(self, key: str) -> Interrupt:
        """The interrupt with this id, if it is still the question that the reviewer saw."""
        if earlier := self.decisions.get(key):
            raise records.AlreadyDecided(earlier)
        if not self.state.tasks:
            raise NotWaiting(_("This thread has finished, so there is nothing to decide."))
        if key not in self._asked:
            message = _(
                "This question is out of date, because the thread has already continued. Read the"
                " thread again."
            )
            raise NotWaiting(message)
        if why := self.ambiguity(key):
            raise AmbiguousPause(why)
        if isinstance(key, QuestionId) and key.question != self._asked[key]:
            raise NotWaiting(_("The question has changed, so nothing was run. Look at it again."))
        if not isinstance(key, QuestionId) and (self.status.edits or key in self.last_run.changed):
            message = _(
                "This id has been used for more than one question, so nothing was run. Get "
                "the question and its id from waiting()."
            )
            raise NotWaiting(message)
        return next(asked for asked in self.state.interrupts if asked.id == key)

    def ambiguity(self, key: str) -> str | None:
        """Why an answer to this interrupt is known to be unsafe, and how to fix the graph."""
        if why := self.why_reordered():
            return why
        if key.startswith(BREAKPOINT) or key not in self._asked:
            return None
        tasks = self.status.tasks_waiting_for(key)
        # A failed task's last resume value may be the answer to this very question.
        earlier = (t.resume_values[:-1] if t.status.error else t.resume_values for t in tasks)
        reasons = {
            _SHARED_TOOL_NODE: self.status.shares_a_tool_node(key),
            _SHARED_SUBGRAPH: self.status.shares_a_subgraph(key),
            _SECOND_QUESTION: any(may_approve(value) for values in earlier for value in values),
            _BEHIND_BREAKPOINT: self._waits_at_breakpoint(),
        }
        found = (_(why).format(node=self.status.node_of(key)) for why in reasons if reasons[why])
        return next(found, None)

    def why_reordered(self) -> str | None:
        """A run that was stopped for this may have acted on an approval, and a resume would again."""
        task = self.last_run.reordered.get(self._checkpoint_id)
        return task and _(REORDERED).format(task=task)

    def why_unused(self, key: str) -> str:
        """What to say if the next run does not take this answer."""
        message = _(
            "The node {node} did not ask the same question when it ran again, so the answer was "
            "not used. Look at the thread again. If this repeats, build the question from the "
            "state alone, and give parallel work one Send each."
        )
        return message.format(node=self.status.node_of(key))

    def decided_for_another_question(self) -> set[str]:
        decided = ((key, self.decisions[key]) for key in self._asked if key in self.decisions)
        return {key for key, d in decided if d.question not in (None, self._asked[key])}

    def may_be_at_breakpoint(self) -> bool:
        """Whether it stopped for no recorded reason, other than by a crash in a resumed run."""
        is_unexplained = self.status.has_unexplained_stop(self._asked, errors_count=True)
        if not self.last_run.has_ended or not is_unexplained or self._breakpoint():
            return False
        return not any(map(self.status.shares_a_subgraph, self._asked))  # that is refused anyway

    def new_stop_id(self) -> str:
        """Breakpoints inside one task share a checkpoint here, so a count tells them apart."""
        key = self.status.stop.id
        return f"{key}#{len(self.history)}" if key in self.decisions else key

    def after_run(
        self, before: "OpenQuestions", delivery: Delivery, *, has_returned: bool
    ) -> records.LastRun:
        """What to remember of the run between `before` and now."""
        known = {d.interrupt_id: d.question for d in self.history if d.question} | before._asked
        changed = [
            key
            for key, question in self._asked.items()
            if key in before.last_run.changed or known.get(key, question) != question
        ]
        waiting = self._asked.keys() - (delivery.delivered - set(changed))
        is_stopped = has_returned and self.status.has_unexplained_stop(waiting, errors_count=False)
        stop = self.new_stop_id() if is_stopped else "" if has_returned else self.last_run.stop
        calls = delivery.task_calls if self.state.tasks else {}
        has_ended = has_returned or any(task.error for task in self.state.tasks)
        reordered = {self._checkpoint_id: delivery.reordered} if delivery.reordered else {}
        return records.LastRun(has_ended, stop, changed, calls, reordered)

    def _breakpoint(self) -> list[Interrupt]:
        if not self.status.snapshot.next:
            return []
        if self.last_run.stop.partition("#")[0] == self.status.stop.id:
            return [replace(self.status.stop, id=self.last_run.stop)]
        return [self.status.stop] if self.status.is_at_breakpoint() else []

    def _waits_at_breakpoint(self) -> bool:
        return any(asked.id.startswith(BREAKPOINT) for asked in self.waiting)
