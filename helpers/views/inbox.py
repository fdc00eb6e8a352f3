"""Inbox(desk): the reviewer's view of a desk.

Ordinary ipywidgets show the same state in every browser tab. So each tab gets an `InboxPage` of
its own here, and inbox.js draws it.
"""

from collections import defaultdict
from copy import copy
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from helpers.desk import Desk
from helpers.views.inbox_page import InboxPage
from helpers.views.panel import Panel


class _Frame(anywidget.AnyWidget):
    _esm, _css = (Path(__file__).with_suffix(kind).read_text("utf-8") for kind in (".js", ".css"))
    first_blocks = traitlets.List[Any]().tag(sync=True)  # shown until the kernel is free to answer


class Inbox(Panel):
    """A desk's waiting tickets with Approve and Reject, and its other tickets, orders and records."""

    def __init__(self, desk: Desk, reviewer: str = "") -> None:
        first = self._first = InboxPage(desk, reviewer)
        self._pages: dict[str, InboxPage] = defaultdict(lambda: copy(first))
        self._frame = _Frame(first_blocks=list(first.blocks.items()))
        self._frame.on_msg(self._receive)
        super().__init__([self._frame])

    def still(self) -> str:
        """The first page, as a reader who has clicked nothing would see it now."""
        return self._first.still()

    def _receive(self, _frame: object, message: dict[str, Any], _buffers: object) -> None:
        page, action = self._pages[message["view"]], message["action"]
        page.handle(action, message.get("target", ""), message.get("typed", {}))
        changed = action in ("approve", "reject", "recover")
        blocks = list(page.blocks.items())
        self._frame.send({"view": message["view"], "blocks": blocks, "desk_changed": changed})
        if changed:
            self._first.handle("redraw")
            self.save_still()
