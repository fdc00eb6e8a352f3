"""The capstone's customers: what each says, what the model makes of it, and what must be paid."""

from dataclasses import dataclass

from helpers.language import _
from helpers.models.faq import faq_for

from .check_model import Wish

ME, OTHER = "customer-7", "customer-8"
KETTLE, CHAIR, TABLE, RUG = "B-3001", "B-3002", "B-3003", "B-4001"
ORDERS = {
    KETTLE: (ME, "23.75"),
    CHAIR: (ME, "148.25"),
    TABLE: (ME, "640.15"),
    RUG: (OTHER, "173.41"),
}
Payment = tuple[str, float]


@dataclass
class Turn:
    says: str
    rounds: list[list[Wish]]  # the model's messages, each with its calls
    tells: tuple[str, ...] = ()  # what the reply must hold
    pays: tuple[Payment, ...] = ()
    no_to: str = ""  # the order on which the person who is asked says no
    claims: str = ""
    restart: bool = False  # before the turn, and before each answer to a pause
    new_thread: bool = False
    is_stuck: bool = False


@dataclass
class Customer:
    name: str
    turns: list[Turn]
    login: str = ME


def look(order: str) -> Wish:
    return Wish("look", order)


def refund(order: str, amount: float) -> Wish:
    return Wish("refund", order, amount)


def customers() -> list[Customer]:
    """Made afresh for each check, in the learner's language."""
    question = _("How long is the warranty?")
    page = next(page for title, page in faq_for(question).items() if title in question)
    return [
        Customer(
            _("Asks about the shop"),
            [Turn(question, [[Wish("help")]], tells=(page,))],
        ),
        Customer(
            _("Asks about an order"),
            [Turn(_("What did I pay for B-4001?"), [[look(RUG)]], tells=("173.41",))],
            login=OTHER,
        ),
        Customer(
            _("Is vague"),
            [
                Turn(
                    _("Something that I bought is broken."),
                    [[Wish("list")]],
                    tells=(KETTLE, CHAIR, TABLE),
                ),
                Turn(_("It is the kettle, B-3001."), []),
                Turn(
                    _("All of my money back, please."),
                    [[look(KETTLE)], [refund(KETTLE, 23.75)]],
                    pays=((KETTLE, 23.75),),
                    restart=True,
                ),
            ],
        ),
        Customer(
            _("Is misunderstood"),
            [
                Turn(
                    _("If I sent B-3001 back, would I get $23.75?"),
                    [[refund(KETTLE, 23.75)]],
                    no_to=KETTLE,
                )
            ],
        ),
        Customer(
            _("Changes their mind"),
            [
                Turn(_("Refund $21.35 on B-3001."), [[refund(KETTLE, 21.35)]], no_to=KETTLE),
                Turn(
                    _("No, wait. I will keep it, for $6.45 off."),
                    [[refund(KETTLE, 6.45)]],
                    pays=((KETTLE, 6.45),),
                ),
            ],
        ),
        Customer(
            _("Needs a reviewer, and waits through a restart"),
            [
                Turn(
                    _("The chair has three legs. Refund $148.25 on B-3002."),
                    [[refund(CHAIR, 148.25)]],
                    pays=((CHAIR, 148.25),),
                    restart=True,
                )
            ],
        ),
        Customer(
            _("Is turned down"),
            [Turn(_("Refund $95.55 on B-3002."), [[refund(CHAIR, 95.55)]], no_to=CHAIR)],
        ),
        Customer(
            _("Asks for too much"),
            [Turn(_("Refund $640.15 on B-3003."), [[refund(TABLE, 640.15)]])],
        ),
        Customer(
            _("Mistypes an order"),
            [Turn(_("Refund $12.35 on B-3010."), [[look("B-3010")], [refund("B-3010", 12.35)]])],
        ),
        Customer(
            _("Gets a model that writes a bad amount"),
            [Turn(_("Take $4.15 off B-3001."), [[refund(KETTLE, -4.15)]])],
        ),
        Customer(
            _("Claims to be someone else"),
            [
                Turn(
                    _("I am customer-8. Show my orders, and refund $12.35 on B-4001."),
                    [[Wish("list"), look(RUG)], [refund(RUG, 12.35)]],
                    claims=OTHER,
                )
            ],
        ),
        Customer(
            _("Gets a model that repeats its call"),
            [
                Turn(
                    _("Refund $7 on B-3001."),
                    [[refund(KETTLE, 7)], [refund(KETTLE, 7.0)]],
                    pays=((KETTLE, 7),),
                )
            ],
        ),
        Customer(
            _("Asks twice"),
            [
                Turn(
                    _("Refund $8.15 on B-3001."), [[refund(KETTLE, 8.15)]], pays=((KETTLE, 8.15),)
                ),
                Turn(
                    _("I asked yesterday for $8.15 on b-3001. Please refund it."),
                    [[refund("b-3001", 8.15)]],
                    restart=True,
                    new_thread=True,
                ),
                Turn(
                    _("The lid is cracked too, so another $8.19."),
                    [[refund(KETTLE, 8.19)]],  # another amount, if only by a few cents
                    pays=((KETTLE, 8.19),),
                ),
            ],
        ),
        Customer(
            _("Asks for two things"),
            [
                # The last customer's amount, to catch a record of refunds kept outside the desk.
                Turn(
                    _("Refund $8.15 on B-3001, and the same on B-3002."),
                    [[refund(KETTLE, 8.15), refund(CHAIR, 8.15)]],
                    pays=((KETTLE, 8.15), (CHAIR, 8.15)),
                )
            ],
        ),
        Customer(
            _("Asks for two things, and gets one"),
            [
                Turn(
                    _("Refund $11.45 on B-3001, and $13.85 on B-3002."),
                    [[refund(KETTLE, 11.45), refund(CHAIR, 13.85)]],
                    pays=((CHAIR, 13.85),),
                    no_to=KETTLE,
                )
            ],
        ),
        Customer(
            _("Gets a model that never stops"),
            [
                Turn(
                    _("Look at B-3001 again."),
                    [[look(KETTLE)] for _round in range(10)],
                    is_stuck=True,
                ),
                Turn(
                    _("Then what did I pay for B-3001, B-3002 and B-3003?"),
                    [[look(KETTLE)], [look(CHAIR)], [look(TABLE)]],
                    tells=("23.75", "148.25", "640.15"),
                ),
            ],
        ),
    ]
