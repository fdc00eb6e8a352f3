"""Chat(graph, config): a chat window on any graph with `messages`."""

import getpass
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import ipywidgets as widgets
from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.types import Interrupt
from markupsafe import Markup

from helpers.approvals import AmbiguousPause, Approvals, Decision, NotWaiting
from helpers.approvals.answers import verdict_of
from helpers.approvals.default_database import UnknownSaver
from helpers.graphs.conversation import Conversation, identity
from helpers.graphs.drafts import Drafts
from helpers.graphs.event_loop import in_thread
from helpers.graphs.internals import merge_configs
from helpers.graphs.running import Graph, call
from helpers.graphs.stopping import Stopped, clean_up, raise_if_stopped, stoppable
from helpers.graphs.thread_status import BREAKPOINT
from helpers.graphs.value_text import as_text, shortened
from helpers.language import _
from helpers.views.approval_card import ApprovalCard
from helpers.views.composer import Composer
from helpers.views.fields import FieldValues, SubmitButton
from helpers.views.markup import code, html, join, note, without_math
from helpers.views.panel import Panel, error_note
from helpers.views.transcript import message_html

PAGE = 40  # messages drawn, so that a turn costs the same in a long thread
FRAME_SECONDS = 0.05  # between two drawings while a turn runs


class Chat(Panel):
    """A chat window on a thread. Build it again, in any process, and the history is back.

    `state` holds other keys for the thread's first turn. `suggestions` are messages that one click
    sends. `options` such as `context=` go to every run, resumed ones too. `reviewer` and `db` are
    as for `ApprovalCard`.

        >>> from langchain.agents import create_agent
        >>> from helpers import scripted_model
        >>> chat = Chat(create_agent(scripted_model(["Hello."]))).send("Hi")
        >>> [message.text for message in chat.messages]
        ['Hi', 'Hello.']
    """

    def __init__(
        self,
        graph: Graph,
        config: RunnableConfig | None = None,
        *,
        state: Mapping[str, Any] | None = None,
        suggestions: Iterable[str] = (),
        reviewer: str = "",
        db: str | Path | None = None,
        **options: Any,
    ) -> None:
        self._drafts = Drafts(self._draw_soon)
        progress = {"on_custom_event": self._drafts.on_progress}
        config = merge_configs(config, {"callbacks": [self._drafts], "configurable": progress})
        self._thread = Conversation(graph, config, state or {}, options)
        self._reviewer, self._db = reviewer, db
        self.error: BaseException | None = None
        self.card: ApprovalCard | None = None
        self._waiting: list[Interrupt] = []  # as the window shows them
        self._decisions: dict[object, list[Markup]] = {}  # by the message that they follow
        self._rejected: set[str] = set()
        self._rows: dict[int, tuple[BaseMessage, Markup]] = {}
        self._most_shown, self._is_busy, self._drawing = PAGE, False, threading.Lock()
        self._timer: threading.Timer | None = None
        self._log, self._draft, self._status = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._earlier = SubmitButton(_("Show earlier messages"), self._show_earlier)
        self._cards, self._composer = widgets.VBox(), Composer(self._turn, suggestions)
        # The outer box is laid out in reverse, which keeps it scrolled to the newest message.
        log = widgets.VBox([widgets.VBox([self._earlier, self._log, self._draft])])
        log.add_class("course-log")
        super().__init__([log, self._cards, self._status, self._composer])
        self._refresh()

    @property
    def messages(self) -> list[BaseMessage]:
        """The conversation, as the graph's state holds it."""
        return self._thread.messages

    def send(self, *texts: str) -> Self:
        """Send each text as if it were typed. An error is shown and kept in `.error`, not raised."""
        with stoppable():
            for text in texts:
                self._turn(text, lambda: None)
                self._raise_if_interrupted()
        return self

    async def asend(self, *texts: str) -> Self:
        """As `send`, but other tasks on the event loop also run while a sync graph works."""
        with stoppable():
            return await in_thread(lambda: self.send(*texts))

    def decide(self, answer: Any) -> Self:
        """Answer the one question that the window shows, as `Command(resume=answer)` would."""
        if len(self._waiting) != 1:
            message = _("The chat showed {count} waiting interrupts. `decide` answers exactly one.")
            message = message.format(count=len(self._waiting))
            self._refresh()
            raise NotWaiting(message)
        thread, reviewer = self._thread, self._reviewer or getpass.getuser()
        error: BaseException | None = None
        try:
            with stoppable():
                approvals = self._approvals or Approvals(thread.graph)  # which says why not
                approvals.decide(
                    thread.config, self._waiting[0].id, answer, reviewer=reviewer, **thread.options
                )
        except (Exception, KeyboardInterrupt) as failure:
            error = failure
        self._drop_card()
        self._after_decision(error)
        self._raise_if_interrupted()
        return self

    def _raise_if_interrupted(self) -> None:
        if isinstance(self.error, KeyboardInterrupt):
            raise self.error

    def _turn(self, text: str, on_accepted: Callable[[], None]) -> None:
        thread, is_refused = self._thread, False
        self.error, self._status.value, self._is_busy = None, "", True
        try:
            self._draw()
            thread.require_usable()
            with self._approvals.lock(thread.config) if self._approvals else nullcontext():
                raise_if_stopped()  # while it waited for the lock
                self._read()
                if not (is_refused := bool(self._waiting)):
                    on_accepted()
                    self._drop_card()
                    thread.say(text, self._on_step, self._rejected)
        except (Exception, KeyboardInterrupt, Stopped) as error:
            shown = KeyboardInterrupt() if isinstance(error, Stopped) else error
            clean_up(lambda: self._refresh(shown))
        else:
            if thread.is_interrupted:
                self._refresh()
            else:  # the turn's own events have brought the state up to date
                self._show_idle()
        if is_refused:
            refusal = _("Not sent, because the approval above needs an answer first: {text}")
            self._status.value = note(refusal.format(text=text), "warn")
        self.save_still()

    @cached_property
    def _approvals(self) -> Approvals | None:
        """None if decisions have no place. The card then says so, when one is needed."""
        graph = self._thread.graph
        try:
            return Approvals(graph, self._db) if graph.checkpointer else None
        except UnknownSaver:
            return None

    def _read(self) -> None:
        """Catch up with the thread, and note who decided what this window was showing."""
        thread = self._thread
        if self._approvals:
            now = self._approvals.read(thread.config)
            for asked in self._waiting:
                if (decision := now.decisions.get(asked.id)) and (shown := self._last_shown()):
                    notes = self._decisions.setdefault(identity(shown), [])
                    notes.append(_decision_note(decision, asked))
            self._rejected = {k for k, d in now.decisions.items() if verdict_of(d.answer) is False}
            thread.catch_up(now.state)
            self._waiting = now.waiting
        elif thread.graph.checkpointer:
            thread.catch_up(snapshot := call(thread.graph, "get_state", thread.config))
            self._waiting = list(snapshot.interrupts)

    def _last_shown(self) -> BaseMessage | None:
        return next(reversed(self._thread.subgraph_messages or self.messages), None)

    def _refresh(self, error: BaseException | None = None) -> None:
        """Show the thread as it is stored, with a card if it waits for a person."""
        thread = self._thread
        try:
            thread.require_usable()
            self._read()
        except Exception as failure:
            error = error or failure
        self.error, self._status.value = error, error_note(error) if error else ""
        if isinstance(error, KeyboardInterrupt):
            self._composer.stops += 1
        if not thread.snapshot:
            if thread.is_interrupted:
                message = _(
                    "The graph has no checkpointer, so it cannot resume after an interrupt."
                )
                self._status.value = note(message, "bad")
        elif not thread.snapshot.tasks:
            self._drop_card()
        elif self.card:  # after a failure too, when it offers to finish the run
            self.card.refresh()
        elif thread.is_interrupted:
            self.card = ApprovalCard(
                thread.graph,
                thread.config,
                reviewer=self._reviewer,
                db=self._db,
                on_change=lambda: self._after_decision(self.card.error if self.card else None),
                **thread.options,
            )
            self._cards.children = (self.card,)
        self._show_idle()

    def _after_decision(self, error: BaseException | None) -> None:
        card = self.card
        self._refresh(error)
        if self.card and (card is self.card or isinstance(error, AmbiguousPause)):  # it says so too
            self._status.value = ""
        elif card and card.printed:
            self._status.value += note(code(card.printed))
        self.save_still()

    def _drop_card(self) -> None:
        self.card, self._cards.children = None, ()

    def _show_earlier(self, _shown: FieldValues) -> None:
        self._most_shown *= 2
        self._draw()

    def _show_idle(self) -> None:
        self._is_busy = False
        self._drafts.clear()
        self._drafts.progress.clear()
        self._draw()

    def _on_step(self) -> None:
        self._drafts.clear()
        self._draw_soon()

    def _draw_soon(self) -> None:
        raise_if_stopped()  # a stopped run that ends late must not bring the busy sign back
        with self._drawing:
            self._is_busy = True
            if not self._timer:
                self._timer = threading.Timer(FRAME_SECONDS, self._draw)
                self._timer.start()

    def _draw(self) -> None:
        with self._drawing:
            if self._timer:
                self._timer.cancel()
            self._timer = None
            every = [*self._thread.values.get("messages", []), *self._thread.subgraph_messages]
            start = max(0, len(every) - self._most_shown)
            rows, parts = {}, []
            for number, message in enumerate(convert_to_messages(every[start:]), start):
                known = self._rows.get(number)
                rows[number] = known if known and known[0] == message else (message, _row(message))
                parts += [rows[number][1], *self._decisions.get(identity(message), ())]
            self._rows = rows
            self._earlier.layout.display = None if start else "none"
            self._log.value = _block(parts)
            drafts = [*map(_row, self._drafts.messages()), _busy_note(self._drafts.progress.copy())]
            self._draft.value = _block(drafts) if self._is_busy else ""


def _decision_note(decision: Decision, asked: Interrupt) -> Markup:
    """Several questions can follow one message, so the note says which one was decided."""
    if (text := decision.describe(asked)) != str(decision):
        return note(text)
    question = ", ".join(asked.value["next"]) if asked.id.startswith(BREAKPOINT) else asked.value
    return note(html("{} {}", text, code(_plain(question))))


def _busy_note(progress: Iterable[object]) -> Markup:
    lines = join(html("<div>{}</div>", _plain(event)) for event in progress)
    return note(html('{}<progress aria-hidden="true"></progress> {}', lines, _("Working…")))


def _plain(value: object) -> str:
    return shortened(value) if isinstance(value, str) else as_text(value)


def _block(rows: list[Markup]) -> str:
    return without_math(join(rows)) if rows else ""


def _row(message: BaseMessage) -> Markup:
    tint = ";background-color:rgba(128,128,128,0.12)" if message.type == "human" else ""
    style = f"padding:1px 10px;border-radius:6px{tint}"
    return html('<div style="{}">{}</div>', style, message_html(message, as_markdown=True))
