"""Chat(graph, config): a chat window on any graph with `messages`."""

import getpass
import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import anywidget
import ipywidgets as widgets
import traitlets
from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.types import Interrupt
from markupsafe import Markup

from helpers.approvals import AmbiguousPause, Approvals, NotWaiting
from helpers.graphs.conversation import Conversation, Drafts
from helpers.graphs.running import Graph
from helpers.language import _
from helpers.views.approval_card import ApprovalCard
from helpers.views.markup import control, html, join, note, without_math
from helpers.views.panel import Panel, button, error_note
from helpers.views.transcript import message_html

PAGE = 40  # messages drawn, so that a turn costs the same in a long thread
FRAME = 0.05  # seconds between two drawings while a turn runs


class Chat(Panel):
    """A chat window on a thread. Build it again, in any process, and the history is back.

    `state` holds other keys for the thread's first turn. `options` such as `context=` go to every
    run, resumed ones too. `reviewer` and `db` are as for `ApprovalCard`.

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
        reviewer: str = "",
        db: str | Path | None = None,
        **options: Any,
    ) -> None:
        self._drafts = Drafts(self._draw_soon)
        config = merge_configs(config, {"callbacks": [self._drafts]})
        self._thread = Conversation(graph, config, state or {})
        self._reviewer, self._db, self._options = reviewer, db, options
        self.error: BaseException | None = None
        self.card: ApprovalCard | None = None
        self._decisions: dict[str, tuple[BaseMessage, Markup]] = {}  # and the message before each
        self._rows: dict[int, tuple[BaseMessage, Markup]] = {}
        self._shown, self._drawing = PAGE, threading.Lock()
        self._timer: threading.Timer | None = None
        self._log, self._draft, self._status = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._earlier = button(_("Show earlier messages"), self._show_earlier)
        self._cards = widgets.VBox()
        # The outer box is laid out in reverse, which keeps it scrolled to the newest message.
        log = widgets.VBox([widgets.VBox([self._earlier, self._log, self._draft])])
        log.add_class("course-log")
        super().__init__([log, self._cards, self._status, _Composer(self._say)])
        self._settle()

    @property
    def messages(self) -> list[BaseMessage]:
        """The conversation, as the graph's state holds it."""
        return self._thread.messages

    def send(self, *texts: str) -> Self:
        """Send each text as if it were typed. An error is shown and kept in `.error`, not raised."""
        for text in texts:
            self._say(text, lambda _is_taken: None)
        return self

    def decide(self, answer: Any) -> Self:
        """Answer the one waiting pause from code, with what `Command(resume=...)` would carry."""
        self._settle()
        if len(waiting := self._waiting()) != 1:
            message = _("{count} pauses are waiting, and `decide` answers exactly one.")
            raise NotWaiting(message.format(count=len(waiting)))
        config, reviewer, error = self._thread.config, self._reviewer or getpass.getuser(), None
        try:
            self._approvals.decide(
                config, waiting[0].id, answer, reviewer=reviewer, **self._options
            )
        except Exception as failure:
            error = failure
        self._drop_card()
        self._after_decision(error)
        return self

    def _say(self, text: str, acknowledge: Callable[[bool], None]) -> None:
        self.error, self._status.value = None, ""
        is_taken = False
        try:
            self._thread.read()
            if is_taken := not self._waiting():
                acknowledge(True)
                self._drop_card()
                self._thread.say(text, self._on_step, **self._options)
            if self._thread.is_paused:
                self._settle()
            if not is_taken:
                refusal = _("Not sent, because the approval above needs an answer first: {text}")
                self._status.value = note(refusal.format(text=text), "warn")
        except (Exception, KeyboardInterrupt) as error:
            self._settle(error)
        if not is_taken:
            acknowledge(False)
        self._draw()
        self.save_still()

    @cached_property
    def _approvals(self) -> Approvals:
        return Approvals(self._thread.graph, self._db)

    def _waiting(self) -> list[Interrupt]:
        thread = self._thread
        return (
            self._approvals.waiting(thread.config) if thread.is_paused and thread.snapshot else []
        )

    def _settle(self, error: BaseException | None = None) -> None:
        """Show the thread as it is stored, with a card if it waits for a person."""
        thread = self._thread
        try:
            thread.read()
        except Exception as failure:
            error = error or failure
        self.error, self._status.value = error, error_note(error) if error else ""
        if not thread.snapshot:
            if thread.is_paused:
                message = _("The graph has no checkpointer, so its pauses cannot resume.")
                self._status.value = note(message, "bad")
        elif not thread.snapshot.tasks:
            self._drop_card()
        elif self.card:  # after a failure too, when it offers to finish the run
            self.card.refresh()
        elif thread.is_paused:
            self.card = ApprovalCard(
                thread.graph,
                thread.config,
                reviewer=self._reviewer,
                db=self._db,
                on_change=lambda: self._after_decision(self.card.error if self.card else None),
                **self._options,
            )
            self._cards.children = (self.card,)
        self._drafts.clear()
        self._draw()

    def _after_decision(self, error: BaseException | None) -> None:
        """Put who decided into the conversation, where the pause stood."""
        thread, card = self._thread, self.card
        asked = {pause.id for pause in thread.snapshot.interrupts} if thread.snapshot else set()
        for id, decision in self._approvals.decisions(thread.config).items():
            if id in asked and (last := thread.messages[-1:]):
                self._decisions[id] = (last[0], note(decision))
        self._settle(error)
        if self.card and (card is self.card or isinstance(error, AmbiguousPause)):  # it says so too
            self._status.value = ""
        self.save_still()

    def _drop_card(self) -> None:
        self.card, self._cards.children = None, ()

    def _show_earlier(self) -> None:
        self._shown *= 2
        self._draw()

    def _on_step(self) -> None:
        self._drafts.clear()
        self._draw_soon()

    def _draw_soon(self) -> None:
        with self._drawing:
            if not self._timer:
                self._timer = threading.Timer(FRAME, self._draw)
                self._timer.start()

    def _draw(self) -> None:
        with self._drawing:
            if self._timer:
                self._timer.cancel()
            self._timer = None
            every = self._thread.values.get("messages", [])
            start = max(0, len(every) - self._shown)
            rows, parts = {}, []
            for number, message in enumerate(convert_to_messages(every[start:]), start):
                known = self._rows.get(number)
                rows[number] = known if known and known[0] == message else (message, _row(message))
                parts.append(rows[number][1])
                parts += [who for after, who in self._decisions.values() if _same(after, message)]
            self._rows = rows
            self._earlier.layout.display = None if start else "none"
            self._log.value = _block(parts)
            self._draft.value = _block([_row(message) for message in self._drafts.messages()])


def _same(one: BaseMessage, other: BaseMessage) -> bool:
    return one.id == other.id if one.id else one == other  # a reviewer's edit keeps the id


def _block(rows: list[Markup]) -> str:
    return without_math(join(rows)) if rows else ""


def _row(message: BaseMessage) -> Markup:
    tint = ";background-color:rgba(128,128,128,0.12)" if message.type == "human" else ""
    style = f"padding:1px 10px;border-radius:6px{tint}"
    return html('<div style="{}">{}</div>', style, message_html(message))


class _Composer(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("composer.js").read_text("utf-8")
    _css = Path(__file__).with_name("chat.css").read_text("utf-8")
    label = traitlets.Unicode().tag(sync=True)
    action = traitlets.Unicode().tag(sync=True)

    def __init__(self, say: Callable[[str, Callable[[bool], None]], None]) -> None:
        super().__init__(label=_("Type a message"), action=_("Send"))
        self._say = say
        self.on_msg(self._on_typed)

    def _on_typed(self, _widget: object, typed: dict[str, str], _buffers: object) -> None:
        self._say(typed["text"], lambda taken: self.send({"id": typed["id"], "taken": taken}))

    def still(self) -> Markup:
        return html("{} {}", control(self.label), control(self.action, is_button=True))
