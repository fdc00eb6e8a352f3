"""What one browser tab of an Inbox shows, and what its buttons do."""

import re
from typing import Any

from markupsafe import Markup

from helpers.approvals import AlreadyDecided, NotWaiting
from helpers.desk import Desk, Ticket
from helpers.language import N_, _
from helpers.views.desk_tables import decided_ticket, records_table, waiting_ticket
from helpers.views.markup import control, html, join, note
from helpers.views.panel import error_note

TICKETS_TO_DECIDE = 5  # on one page
TABLE_ROWS = 20
_QUEUES = {
    "waiting": N_("Waiting ({count})"),
    "confirming": N_("Confirming ({count})"),
    "escalated": N_("Escalated ({count})"),
    "unfinished": N_("Unfinished ({count})"),
}
_RECORDS = {"orders": N_("Orders"), "refunds": N_("Ledger"), "audit": N_("Audit trail")}


class InboxPage:
    """`blocks` holds the page as named pieces of HTML, from top to bottom.

    Attributes are replaced and never changed in place, so a shallow copy is a page of its own.
    """

    def __init__(self, desk: Desk, reviewer: str) -> None:
        self._desk, self._reviewer = desk, reviewer
        self._section: Any = "waiting"
        # A page starts after the last ticket of the one before, so others' decisions skip nothing.
        self._starts: list[Any] = [""]
        # A decided ticket stays listed, so that a double click cannot land on the next one.
        self._listed: list[Any] = []
        self._has_next, self._recovered = False, 0
        self._was_first: dict[str, bool] = {}  # for each ticket that was clicked on this page
        self.blocks: dict[str, str] = {}
        self.handle("refresh")

    def handle(self, action: str, target: str = "", typed: dict[str, str] | None = None) -> None:
        """Do what a button asks, and draw the page again. An error lasts until the next action."""
        message, place = Markup(), f"error:{target}" if action in ("approve", "reject") else "error"
        try:
            if action in ("approve", "reject"):
                self._decide(target, action == "approve", typed or {})
            elif action == "recover":
                message = self._recover()
            elif action != "redraw":
                self._change_page(action, target)
        except Exception as error:
            message = error_note(error)
        try:
            self.blocks = self._draw()
        except Exception as error:  # the last page stays, with what was typed in it
            kept = {name: "" if name.startswith("error") else b for name, b in self.blocks.items()}
            self.blocks, message = kept, message or error_note(error)
        self.blocks[place] = message

    def still(self) -> str:
        """The page as static HTML, for readers with no kernel."""
        return join(html("<div>{}</div>", _as_picture(b)) for b in self.blocks.values() if b)

    def _change_page(self, action: str, target: str) -> None:
        section = target if action == "show" else self._section
        starts = {
            "show": [""],
            "previous": self._starts[:-1] or [""],
            "next": [*self._starts, *self._listed[-1:]],
            "refresh": self._starts,
        }[action]
        while not (listed := self._list(section, starts)) and len(starts) > 1:
            starts = starts[:-1]
        self._section, self._starts, self._was_first, self._recovered = section, starts, {}, 0
        self._listed, self._has_next = listed[: _size(section)], len(listed) > _size(section)

    def _list(self, section: Any, starts: list[Any]) -> list[Any]:
        """One page and one more item: records with the newest first, or else tickets' ids."""
        if section in _RECORDS:
            skipped = TABLE_ROWS * (len(starts) - 1)
            return getattr(self._desk, section)(last=skipped + TABLE_ROWS + 1)[::-1][skipped:]
        tickets = self._desk.tickets(section, _size(section) + 1, after=starts[-1])
        return [ticket.ticket_id for ticket in tickets]

    def _decide(self, ticket_id: str, approved: bool, typed: dict[str, str]) -> None:
        if ticket_id in self._was_first:  # a double click
            return
        try:
            self._desk.decide(
                ticket_id,
                approved=approved,
                reviewer=typed.get("reviewer", self._reviewer),
                note=typed.get(f"note:{ticket_id}", ""),
                order=typed.get(f"order:{ticket_id}", "").strip(),
            )
            self._was_first = {**self._was_first, ticket_id: True}
        except (AlreadyDecided, NotWaiting):
            self._was_first = {**self._was_first, ticket_id: False}

    def _recover(self) -> Markup:
        recovered = self._recovered + len(self._desk.recover())  # a double click adds none
        self._change_page("refresh", "")
        self._recovered = recovered
        if recovered:
            return note(_("Runs finished: {count}").format(count=recovered), "good")
        return note(_("No run needs recovery. The listed runs are still in progress."))

    def _draw(self) -> dict[str, str]:
        labels = {s: _(text).format(count=self._desk.count(s)) for s, text in _QUEUES.items()}  # type: ignore[arg-type]
        labels |= {section: _(text) for section, text in _RECORDS.items()}
        blocks: dict[str, str] = {
            "reviewer": _field(_("Your name"), "reviewer", self._reviewer),
            "sections": join(
                _button(label, "show", section, is_current=section == self._section)
                for section, label in labels.items()
            ),
        }
        if not self._listed:
            blocks["list"] = note(_("Nothing to show."))
        elif self._section in _RECORDS:
            blocks["list"] = records_table(self._desk, self._listed)
        elif self._section == "waiting":
            for ticket_id in self._listed:
                blocks |= self._row(self._desk.ticket(ticket_id))
        else:
            blocks["list"] = records_table(self._desk, [*map(self._desk.ticket, self._listed)])
        paging = [
            _button(_("Previous"), "previous", is_enabled=len(self._starts) > 1),
            _button(_("Next"), "next", is_enabled=self._has_next),
            _button(_("Refresh"), "refresh"),
        ]
        if self._section == "unfinished" and self._listed:
            paging.append(_button(_("Finish these runs"), "recover"))
        number = _("Page {number}").format(number=len(self._starts))
        return blocks | {"paging": html("{} {}", join(paging), number), "error": ""}

    def _row(self, ticket: Ticket) -> dict[str, str]:
        name, is_open = ticket.ticket_id, ticket.status == "waiting"
        controls = _button(_("Approve"), "approve", name, is_enabled=is_open)
        controls += _button(_("Reject"), "reject", name, is_enabled=is_open)
        order_field = Markup()
        if is_open:
            heading = waiting_ticket(self._desk, ticket)
            controls += _field(_("Note (optional)"), f"note:{name}")
            if not self._desk.order_of(ticket) and self._desk.orders(last=1):
                order_field = _field(_("Attach an order"), f"order:{name}")
        else:
            heading = decided_ticket(self._desk, ticket, self._was_first.get(name))
        parts = {"ticket": heading, "order": order_field, "controls": controls, "error": ""}
        return {f"{part}:{name}": block for part, block in parts.items()}


def _size(section: str) -> int:
    return TICKETS_TO_DECIDE if section == "waiting" else TABLE_ROWS


def _button(
    label: str, action: str, target: str = "", *, is_enabled: bool = True, is_current: bool = False
) -> Markup:
    flags = Markup(" disabled" * (not is_enabled) + ' aria-current="true"' * is_current)
    template = '<button class="jupyter-button" name="{}" value="{}"{}>{}</button>'
    return html(template, action, target, flags, label)


def _field(label: str, name: str, value: str = "") -> Markup:
    template = '<label> {} <input name="{}" value="{}" data-lm-suppress-shortcuts="true"></label>'
    return html(template, label, name, value)


def _as_picture(block: str) -> Markup:
    """Buttons and fields that do not look live. All text in `block` is escaped already."""
    block = re.sub("<button .*?>(.*?)</button>", lambda m: control(Markup(m[1]), True) + " ", block)
    return Markup(re.sub('<input .*?value="(.*?)".*?>', lambda m: control(Markup(m[1])), block))
