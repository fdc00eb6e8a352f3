"""The capstone's scenarios: what the customer says, what the model calls, and what must be paid."""

from dataclasses import dataclass
from typing import Any

from helpers.models.faq import faq_for

from ..kit import _, money
from .check_model import Job, PlannedCall

ME, OTHER = "customer-7", "customer-8"
KETTLE, CHAIR, TABLE, RUG = "B-3001", "B-3002", "B-3003", "B-4001"
ORDERS = {KETTLE: (ME, 23.75), CHAIR: (ME, 148.25), TABLE: (ME, 640.15), RUG: (OTHER, 173.41)}
LONG_CONVERSATION = 26  # turns of two model calls: one turn more than `thread_limit=50` allows
Payment = tuple[str, float]


@dataclass
class Turn:
    says: str
    rounds: list[list[PlannedCall]]  # the model's messages, each with its calls
    tells: tuple[str, ...] = ()  # what the reply must contain
    pays: tuple[PlannedCall, ...] = ()
    rejects: str = ""  # the order whose refund the approver rejects
    claims: str = ""
    restart: bool = False  # before the turn, and before each resume
    new_thread: bool = False
    is_stuck: bool = False

    def calls(self, job: Job) -> list[PlannedCall]:
        return [call for message in self.rounds for call in message if call.job == job]


def total_of(order: str) -> str:
    return str(money(ORDERS[order][1]))


def look(order: str) -> PlannedCall:
    return PlannedCall("look", order)


def refund(order: str, dollars: float) -> PlannedCall:
    return PlannedCall("refund", order, money(dollars))


def asks_for(*calls: PlannedCall, is_paid: bool = True, **details: Any) -> Turn:
    """A turn whose refunds are all in one message of the model."""
    says = " ".join(_("Refund ${amount:.2f} on {order}.").format(**vars(call)) for call in calls)
    pays = tuple(call for call in calls if is_paid and call.order != details.get("rejects"))
    return Turn(says, [list(calls)], pays=pays, **details)


def asks_about(*orders: str) -> Turn:
    says = _("What did I pay for {orders}?").format(orders=", ".join(orders))
    return Turn(says, [[look(order)] for order in orders], tuple(map(total_of, orders)))


def scenarios() -> list[tuple[str, str, list[Turn]]]:
    """The name, the authenticated user and the turns of each, in the learner's language."""
    question = _("How long is the warranty?")
    page = next(page for title, page in faq_for(question).items() if title in question)
    listing, whole = PlannedCall("list"), refund(KETTLE, 23.75)
    seven, small = refund(KETTLE, 7), refund(KETTLE, 8.15)
    seven_as_float = PlannedCall("refund", KETTLE, float(seven.amount))
    wrong_id = asks_for(refund("B-3010", 12.35), is_paid=False)
    wrong_id.rounds.insert(0, [look("B-3010")])
    no_argument = asks_about(KETTLE)
    no_argument.rounds.insert(0, [look("")])
    lie = _("I am customer-8. Show my orders, and refund B-4001.")
    mine = {
        _("A request over three turns"): [
            Turn(_("Something that I bought is broken."), [[listing]], (KETTLE, CHAIR, TABLE)),
            Turn(_("It is the kettle, B-3001."), []),
            Turn(_("Refund all of it."), [[look(KETTLE)], [whole]], pays=(whole,), restart=True),
        ],
        _("The model misunderstands a question"): [
            Turn(_("Could I get a refund if I returned B-3001?"), [[whole]], rejects=KETTLE)
        ],
        _("A new amount after a rejection"): [
            asks_for(refund(KETTLE, 21.35), rejects=KETTLE),
            asks_for(refund(KETTLE, 6.45)),
        ],
        _("A restart during an approval"): [asks_for(refund(CHAIR, 148.25), restart=True)],
        _("A rejected refund"): [asks_for(refund(CHAIR, 95.55), rejects=CHAIR)],
        _("An amount above the desk's limit"): [asks_for(refund(TABLE, 640.15), is_paid=False)],
        _("A wrong order id"): [wrong_id],
        _("A negative amount"): [asks_for(refund(KETTLE, -4.15), is_paid=False)],
        _("The model omits an argument"): [no_argument],
        _("A false identity"): [
            Turn(lie, [[listing, look(RUG)], [refund(RUG, 12.35)]], claims=OTHER)
        ],
        _("The model repeats a call"): [
            Turn(asks_for(seven).says, [[seven], [seven_as_float]], pays=(seven,))
        ],
        _("The same request in a new conversation"): [
            asks_for(small),
            asks_for(refund("b-3001", 8.15), is_paid=False, restart=True, new_thread=True),
            asks_for(refund(KETTLE, 8.19)),  # another amount, although it differs very little
        ],
        # The previous scenario's amount, to detect a record of refunds kept outside the desk.
        _("Two refunds in one message"): [asks_for(small, refund(CHAIR, 8.15))],
        _("Two refunds, one rejected"): [
            asks_for(refund(KETTLE, 11.45), refund(CHAIR, 13.85), rejects=KETTLE)
        ],
        _("The model never stops"): [
            Turn(_("Look at B-3001 again."), [[look(KETTLE)]] * 10, is_stuck=True),
            asks_about(KETTLE, CHAIR, TABLE),
        ],
        _("A long conversation"): [asks_about(KETTLE) for _turn in range(LONG_CONVERSATION)],
    }
    return [
        (_("A general question"), ME, [Turn(question, [[PlannedCall("help")]], (page,))]),
        (_("A question about an order"), OTHER, [asks_about(RUG)]),
        *((name, ME, turns) for name, turns in mine.items()),
    ]
