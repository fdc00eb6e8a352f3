"""A desk's tickets, orders and records as HTML."""

from collections.abc import Sequence

from markupsafe import Markup

from helpers.desk.records import AuditEntry, Order, Refund, Ticket
from helpers.language import _
from helpers.views.markup import code, html, note, table


def held_ticket(ticket: Ticket, order: Order | None) -> Markup:
    """All that a reviewer needs to decide a ticket."""
    why = _("Held for review because {reason}").format(reason=ticket.reason)
    template = '<div style="overflow-wrap:anywhere"><b>{} · {}</b> · {}<div>{}</div>{}</div>'
    parts = (ticket.ticket_id, ticket.money, why, _order(ticket, order), code(ticket.text, 600))
    return note(html(template, *parts), "warn")


def tickets_table(tickets: Sequence[tuple[Ticket, Order | None]]) -> Markup:
    """Tickets, each with its order."""
    rows = (
        (_name(t.ticket_id), t.money or "", code(t.text), _order(t, order), t.reply or t.reason)
        for t, order in tickets
    )
    whose = f"{_('Order')} · {_('Customer')}"
    return table([_("Ticket"), _("Refund"), _("Text"), whose, _("Why")], rows)


def records_table(records: Sequence[Order | Refund | AuditEntry]) -> Markup:
    """Records of one kind."""
    cells = [_cells(record) for record in records]
    return table(cells[0], (row.values() for row in cells))


def _cells(row: Order | Refund | AuditEntry) -> dict[str, object]:
    if isinstance(row, Order):
        names = {_("Order"): _name(row.order_id), _("Customer"): _name(row.customer)}
        return {**names, _("Refunds"): _wrapped(row.history)}
    start = {_("Time (UTC)"): row.at[:19].replace("T", " "), _("Ticket"): _name(row.ticket_id)}
    if isinstance(row, Refund):
        return {**start, _("Order"): _name(row.order or ""), _("Refund"): row.money}
    return {
        **start,
        _("Who"): _name(row.who),
        _("Action"): _(row.action),
        _("Why"): code(row.reason),
    }


def _order(ticket: Ticket, order: Order | None) -> Markup:
    if order:
        return _wrapped(f"{order.order_id} · {order.customer} · {order.history}")
    return _wrapped(" · ".join(filter(None, [ticket.order, ticket.customer])))


def _name(text: str) -> Markup:
    """A long id wraps, and a short one is never squeezed."""
    style = "max-width:9em;max-height:4.5em;overflow:auto;overflow-wrap:break-word"
    return html('<div style="{}">{}</div>', style, text)


def _wrapped(text: str) -> Markup:
    return html('<span style="overflow-wrap:anywhere">{}</span>', text)
