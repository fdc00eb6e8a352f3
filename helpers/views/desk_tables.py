"""A desk's tickets, orders and records as HTML."""

from collections.abc import Sequence

from markupsafe import Markup

from helpers.approvals.storage import to_the_second
from helpers.desk import Desk
from helpers.desk.records import AuditEntry, Money, Order, Refund, Ticket
from helpers.language import N_, _
from helpers.views.markup import REVIEWED_FOLD_AT, Tone, code, html, join, note, table

ORDERS_OFFERED = 5  # the customer's newest, for a ticket that names none
_VERDICTS = {"approved": N_("Approved by {name}."), "rejected": N_("Rejected by {name}.")}
_OUTCOMES = {
    "refunded": N_("Refunded {money}."),
    "rejected": N_("Nothing was paid."),
    "unfinished": N_("The run has not finished. See the Unfinished page."),
}
_NOT_PAID = N_("Not paid, and escalated: {reason}.")


def waiting_ticket(desk: Desk, ticket: Ticket) -> Markup:
    """All that a reviewer needs to decide a ticket."""
    why = _("Held for review because {reason}").format(reason=ticket.reason)
    return _ticket(ticket, why, _payable(desk, ticket), "warn")


def decided_ticket(desk: Desk, ticket: Ticket, was_first: bool | None) -> Markup:
    """Who decided what, from the audit trail. `was_first` is None if this reader did not click."""
    lines: list[str] = []
    if was_first is False:
        lines.append(html("<b>{}</b>", _("Your click came too late, and was not recorded.")))
    outcome = _(_OUTCOMES.get(ticket.status, _NOT_PAID)).format(
        money=ticket.money, reason=ticket.reason
    )
    verdicts = [entry for entry in desk.audit(ticket.ticket_id) if entry.action in _VERDICTS]
    for entry in verdicts[-1:]:
        outcome = f"{_(_VERDICTS[entry.action]).format(name=entry.actor)} {outcome}"
        if entry.reason:
            lines.append(_("{name}'s note: {note}").format(name=entry.actor, note=entry.reason))
    lines.append(_order(ticket, desk.order_of(ticket)))
    is_as_asked = was_first and ticket.status in ("refunded", "rejected")
    tone: Tone = "good" if is_as_asked else "quiet" if was_first is None else "bad"
    return _ticket(ticket, outcome, lines, tone)


def _ticket(ticket: Ticket, state: str, lines: list[str], tone: Tone) -> Markup:
    template = '<div style="overflow-wrap:anywhere"><b>{} · {}</b> · {}{}{}</div>'
    details = join(html("<div>{}</div>", line) for line in lines)
    text = code(ticket.text, REVIEWED_FOLD_AT)
    body = html(template, ticket.ticket_id, ticket.money, state, details, text)
    return html('<div style="margin-top:12px">{}</div>', note(body, tone))


def _payable(desk: Desk, ticket: Ticket) -> list[str]:
    """The ticket's order, or the orders that could be attached, and what the customer has left."""
    order = desk.order_of(ticket)
    lines: list[str] = [_order(ticket, order)]
    if not desk.orders(last=1):
        return lines
    if not (customer := order.customer if order else ticket.customer):
        return [*lines, _("Attach an order before you approve, or the ticket is escalated unpaid.")]
    if not order:
        lines += [f"{o.order_id}: {o.history}" for o in desk.orders(customer, last=ORDERS_OFFERED)]
    balance = desk.balance(customer, currency := ticket.currency or "USD")
    if balance.unlinked or not order:
        message = _("This customer has {left} left in all. Refunded without an order: {unlinked}.")
        left, unlinked = Money(balance.left, currency), Money(balance.unlinked, currency)
        lines.append(message.format(left=left, unlinked=unlinked))
    return lines


def records_table(desk: Desk, records: Sequence[Ticket | Order | Refund | AuditEntry]) -> Markup:
    """Records of one kind."""
    cells = [_cells(desk, record) for record in records]
    return table(cells[0], (row.values() for row in cells))


def _cells(desk: Desk, row: Ticket | Order | Refund | AuditEntry) -> dict[str, object]:
    if isinstance(row, Ticket):
        start = {_("Ticket"): _name(row.ticket_id), _("Refund"): row.money or ""}
        whose = {f"{_('Order')} · {_('Customer')}": _order(row, desk.order_of(row))}
        return {**start, _("Text"): code(row.text), **whose, _("Why"): row.reply or row.reason}
    if isinstance(row, Order):
        names = {_("Order"): _name(row.order_id), _("Customer"): _name(row.customer)}
        return {**names, _("Refunds"): _wrapped(row.history)}
    start = {_("Time (UTC)"): to_the_second(row.at), _("Ticket"): _name(row.ticket_id)}
    if isinstance(row, Refund):
        return {**start, _("Order"): _name(row.order or ""), _("Refund"): row.money}
    who = {_("Who"): _name(row.who), _("Action"): _(row.action)}
    return {**start, **who, _("Why"): code(row.reason)}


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
