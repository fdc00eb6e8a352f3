"""Inbox(desk): the reviewer's view of a desk."""

import ipywidgets as widgets

from helpers.approvals import AlreadyDecided
from helpers.desk import Desk, Ticket, TicketError
from helpers.language import N_, _
from helpers.views.markup import code, html, note, table
from helpers.views.panel import Panel, button, error_note

PAGE = 5
AUDIT_ROWS = 50
_ACTIONS = (
    N_("submitted"),
    N_("waiting"),
    N_("approved"),
    N_("rejected"),
    N_("refunded"),
    N_("replied"),
    N_("escalated"),
    N_("recovered"),
)  # for the catalogue


def _tickets(tickets: list[Ticket]) -> str:
    rows = ((t.ticket_id, t.money or "", code(t.text)) for t in tickets)
    return table([_("Ticket"), _("Refund"), _("Text")], rows)


class Inbox(Panel):
    def __init__(self, desk: Desk, reviewer: str = "") -> None:
        self.desk, self._offset = desk, 0
        self.rows: list[_Row] = []
        # Notes by ticket id, which outlive a refresh or a page turn.
        self.drafts: dict[str, str] = {}
        self.reviewer = widgets.Text(reviewer, description=_("Your name"))
        self._list, self._position = widgets.VBox(), widgets.HTML()
        self._audit, self._unfinished, self.message = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.previous = button(_("Previous"), lambda: self.show(self._offset - PAGE))
        # Tickets decided on this page have left the queue, and must not be counted as passed.
        self.next = button(_("Next"), lambda: self.show(self._offset + self._undecided()))
        self.recover = button(_("Finish these runs"), self._recover, "warning")
        self.recover.layout.align_self = "flex-start"
        paging = widgets.HBox([self.previous, self.next, self._position])
        pages = [widgets.VBox([self._list, paging]), self._audit]
        self._tabs = widgets.Tab([*pages, widgets.VBox([self._unfinished, self.recover])])
        self.refresh = button(_("Refresh"), lambda: self.show(self._offset))
        super().__init__([widgets.HBox([self.reviewer, self.refresh]), self._tabs, self.message])
        self.show(0)

    def _undecided(self) -> int:
        return sum(not row.approve.disabled for row in self.rows)

    def show(self, offset: int) -> None:
        self.drafts |= {row.ticket.ticket_id: row.note.value for row in self.rows}
        try:
            total = self.desk.count("waiting")
            self._offset = max(0, offset if offset < total else total - PAGE)
            self.rows = [_Row(ticket, self) for ticket in self.desk.pending(PAGE, self._offset)]
            self._list.children, end = self.rows, self._offset + len(self.rows)
            self.previous.disabled, self.next.disabled = self._offset == 0, end >= total
            position = _("{first} to {last} of {total}") if total else _("Nothing is waiting.")
            self._position.value = position.format(first=self._offset + 1, last=end, total=total)
            self.update_records()
        except Exception as error:
            self.message.value = error_note(error)

    def update_records(self) -> None:
        entries = reversed(self.desk.audit(last=AUDIT_ROWS))
        rows = (
            (e.at[:19].replace("T", " "), e.ticket_id, e.actor, _(e.action), code(e.reason))
            for e in entries
        )
        trail = table([_("Time (UTC)"), _("Ticket"), _("Who"), _("Action"), _("Why")], rows)
        self._audit.value = html('<div style="max-height:360px;overflow:auto">{}</div>', trail)
        cut_short = self.desk.unfinished(AUDIT_ROWS)
        self._unfinished.value = _tickets(cut_short) if cut_short else _("No run was cut short.")
        self.recover.disabled = not cut_short
        self._tabs.titles = (
            _("Waiting ({count})").format(count=self.desk.count("waiting")),
            _("Audit trail"),
            _("Cut short ({count})").format(count=self.desk.count("unfinished")),
        )

    def _recover(self) -> None:
        try:
            count = len(self.desk.recover())
            self.message.value = note(_("Runs finished: {count}").format(count=count), "good")
        except Exception as error:
            self.message.value = error_note(error)
        self.show(self._offset)

    def still(self) -> str:
        waiting = _tickets([row.ticket for row in self.rows])
        return note(html("<b>{}</b>{}", self._tabs.titles[0], waiting), "warn")


class _Row(widgets.VBox):
    """Stays in place once decided, so that a double click cannot land on the next ticket."""

    def __init__(self, ticket: Ticket, inbox: Inbox) -> None:
        self.ticket, self._inbox = ticket, inbox
        why = _("Held for review because {reason}").format(reason=ticket.reason)
        text = code(ticket.text, 600)
        heading = html("<b>{} · {}</b> · {}<br>{}", ticket.ticket_id, ticket.money, why, text)
        self.note = widgets.Text(
            inbox.drafts.get(ticket.ticket_id, ""), placeholder=_("Note (optional)")
        )
        self.approve = button(_("Approve"), lambda: self._decide(True), "success")
        self.reject = button(_("Reject"), lambda: self._decide(False), "danger")
        self.message = widgets.HTML()
        controls = widgets.HBox([self.approve, self.reject, self.note])
        super().__init__([widgets.HTML(note(heading, "warn")), controls, self.message])
        self.layout.margin = "0 0 10px 0"

    def _decide(self, approved: bool) -> None:
        if self.approve.disabled:
            return
        reviewer, is_closed = self._inbox.reviewer.value, True
        try:
            ticket = self._inbox.desk.decide(
                self.ticket.ticket_id, approved=approved, reviewer=reviewer, note=self.note.value
            )
            done = _("Refunded {money}.") if approved else _("Rejected. Nothing was paid.")
            self.message.value = note(done.format(money=ticket.money), "good")
        except AlreadyDecided as error:
            self.message.value = note(error, "warn")
        except Exception as error:
            self.message.value, is_closed = error_note(error), not isinstance(error, TicketError)
        self.approve.disabled = self.reject.disabled = self.note.disabled = is_closed
        self._inbox.update_records()
