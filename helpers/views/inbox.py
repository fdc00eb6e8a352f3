"""Inbox(desk): the reviewer's view of a desk."""

from functools import partial

import ipywidgets as widgets

from helpers.approvals import AlreadyDecided, NotWaiting
from helpers.desk import Desk, Ticket
from helpers.language import N_, _
from helpers.views.desk_tables import held_ticket, records_table, tickets_table
from helpers.views.fields import Field, Shown, SubmitButton
from helpers.views.markup import note
from helpers.views.panel import Panel, button, error_note

PAGE = 5
TABLE_PAGE = 20
_QUEUES = {
    "waiting": N_("Waiting ({count})"),
    "confirming": N_("Confirming ({count})"),
    "escalated": N_("Escalated ({count})"),
    "unfinished": N_("Unfinished ({count})"),
}
_RECORDS = {"orders": N_("Orders"), "refunds": N_("Ledger"), "audit": N_("Audit trail")}


class Inbox(Panel):
    """A desk's waiting tickets with Approve and Reject, and its other tickets, orders and records."""

    def __init__(self, desk: Desk, reviewer: str = "") -> None:
        self.desk, self.reviewer = desk, Field(_("Your name"), reviewer)
        self.rows: list[_Row] = []
        self._drafts: dict[str, Field] = {}  # notes by ticket id, which outlive a page turn
        # A queue's page starts after the last ticket shown, so others' decisions skip nothing.
        self._starts, self._last, self._recovered = [""], "", 0
        self.tabs = {name: button("", partial(self.show, name)) for name in _QUEUES | _RECORDS}
        self._list, self._position, self.message = widgets.VBox(), widgets.HTML(), widgets.HTML()
        self.previous = button(_("Previous"), lambda: self._turn(self._starts[:-1] or [""]))
        self.next = button(_("Next"), lambda: self._turn([*self._starts, self._last]))
        self.refresh = button(_("Refresh"), lambda: self._turn(self._starts))
        self.recover = button(_("Finish these runs"), self._recover, "warning")
        tabs = widgets.HBox(list(self.tabs.values()), layout={"flex_flow": "row wrap"})
        paging = widgets.HBox(
            [self.previous, self.next, self.refresh, self.recover, self._position]
        )
        super().__init__([self.reviewer, tabs, self._list, paging, self.message])
        self.show("waiting")

    def show(self, tab: str) -> None:
        """Show the first page of one of `tabs`."""
        self._tab = tab
        self._turn([""])

    def _turn(self, starts: list[str]) -> None:
        self.message.value, self._recovered = "", 0
        self._draw(starts)

    def _draw(self, starts: list[str]) -> None:
        try:
            self._starts = starts
            while not (shown := self._page()) and len(self._starts) > 1:
                self._starts.pop()
            self._list.children = shown or [widgets.HTML(note(_("Nothing to show.")))]
            self.previous.disabled = len(self._starts) == 1
            self._position.value = _("Page {number}").format(number=len(self._starts))
            self.recover.layout.display = None if shown and self._tab == "unfinished" else "none"
        except Exception as error:
            self.message.value = error_note(error)
        self.update()

    def _page(self) -> list[widgets.Widget]:
        self.rows = []
        if self._tab in _RECORDS:  # newest first
            start = TABLE_PAGE * (len(self._starts) - 1)
            records = getattr(self.desk, self._tab)(last=start + TABLE_PAGE + 1)[::-1][start:]
            self.next.disabled = len(records) <= TABLE_PAGE
            return [widgets.HTML(records_table(records[:TABLE_PAGE]))] if records else []
        size = PAGE if self._tab == "waiting" else TABLE_PAGE
        tickets = self.desk.tickets(self._tab, size + 1, after=self._starts[-1])  # type: ignore[arg-type]
        self.next.disabled, tickets = len(tickets) <= size, tickets[:size]
        if not tickets:
            return []
        self._last = tickets[-1].ticket_id
        if self._tab != "waiting":
            return [widgets.HTML(tickets_table([(t, self.desk.order_of(t)) for t in tickets]))]
        for ticket in tickets:
            if ticket.ticket_id not in self._drafts:
                self._drafts[ticket.ticket_id] = Field(_("Note (optional)"))
            self.rows.append(_Row(ticket, self._drafts[ticket.ticket_id], self))
        return list(self.rows)

    def update(self) -> None:
        """Bring the counts, and the order beside each request, up to date."""
        try:
            for name, tab in self.tabs.items():
                count = self.desk.count(name) if name in _QUEUES else None  # type: ignore[arg-type]
                tab.description = _((_QUEUES | _RECORDS)[name]).format(count=count)
                tab.button_style = "primary" if name == self._tab else ""
            for row in self.rows:
                row.heading.value = held_ticket(row.ticket, self.desk.order_of(row.ticket))
        except Exception as error:
            self.message.value = error_note(error)
        self.save_still()

    def _recover(self) -> None:
        try:
            self._recovered += len(self.desk.recover())  # a double click adds none
            done = _("Runs finished: {count}").format(count=self._recovered)
            busy = _("No run was cut short. Any that are listed are still under way.")
            self.message.value = note(done, "good") if self._recovered else note(busy)
        except Exception as error:
            self.message.value = error_note(error)
        self._draw(self._starts)


class _Row(widgets.VBox):
    """Stays in place once decided, so that a double click cannot land on the next ticket."""

    def __init__(self, ticket: Ticket, draft: Field, inbox: Inbox) -> None:
        self.ticket, self.note, self._inbox = ticket, draft, inbox
        fields = [inbox.reviewer, self.note]
        self.approve = SubmitButton(_("Approve"), partial(self._decide, True), fields, "success")
        self.reject = SubmitButton(_("Reject"), partial(self._decide, False), fields, "danger")
        self.heading, self.message = widgets.HTML(), widgets.HTML()
        controls = widgets.HBox([self.approve, self.reject, self.note])
        super().__init__([self.heading, controls, self.message], layout={"margin": "6px 0"})

    def _decide(self, approved: bool, shown: Shown) -> None:
        inbox, is_closed = self._inbox, True
        reviewer, text = shown[inbox.reviewer], shown[self.note]
        try:
            ticket = inbox.desk.decide(
                self.ticket.ticket_id, approved=approved, reviewer=reviewer, note=text
            )
            if ticket.status == "escalated":
                message = _("Not paid, and escalated: {reason}.").format(reason=ticket.reason)
                self.message.value = note(message, "warn")
            else:
                done = _("Refunded {money}.") if approved else _("Rejected. Nothing was paid.")
                self.message.value = note(done.format(money=ticket.money), "good")
        except (AlreadyDecided, NotWaiting) as error:
            self.message.value = note(error, "warn")
        except Exception as error:
            self.message.value, is_closed = error_note(error), False
        self.approve.disabled = self.reject.disabled = self.note.disabled = is_closed
        inbox.update()
