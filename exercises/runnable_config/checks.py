"""RunnableConfig."""

import re
from dataclasses import is_dataclass
from typing import Any, TypedDict, is_typeddict

from langgraph.errors import InvalidUpdateError
from pydantic import BaseModel

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

NO_DEFAULT = N_("With no currency in the config, your node fails. Use `.get` with a default.")
NO_CONFIG = {
    "positional argument": N_(
        "LangGraph passed no config. Name the parameter `config`, with no annotation or with `RunnableConfig`."
    )
}


class Order(TypedDict, total=False):
    price: int
    label: str
    days: Any


def run_node(node: Any, state: dict[str, Any], **configurable: Any) -> dict[str, Any]:
    given(state=state, configurable=configurable)
    graph = kit.graph_of(Order, node=kit.require_function(node)).compile()
    return kit.Run(graph, state, **configurable).state


@exercise(
    "2.1",
    N_('Your own settings are in `config["configurable"]`.'),
    N_('Use `config["configurable"].get("currency", "USD")`.'),
    why=N_(
        "The price is data, so it is state. The currency is the caller's choice, so it is config."
    ),
    errors={"KeyError: 'currency'": NO_DEFAULT, **NO_CONFIG},
)
def price_tag(answer: Any) -> None:
    default = _("USD")
    if differs(run_node(answer, {"price": 7}).get("label"), f"7 {default}"):
        fail(_('With no currency in the config, the label should be the price and "USD".'))
    for currency in ("JPY", "CAD"):
        got = run_node(answer, {"price": 9}, currency=currency).get("label")
        if differs(got, f"9 {currency}"):
            fail_if(got == f"9 {default}", _('Read the currency from `config["configurable"]`.'))
            fail(_("The label should be the price, a space and the caller's currency."))


@exercise(
    "2.2",
    N_("A missing value and an unknown value are different cases. Only the first has a default."),
    N_("After reading `speed`, add `if speed not in DAYS:` and under it `raise ValueError(...)`."),
    why=N_("Nothing checks `configurable` for you. An error shows the caller's mistake at once."),
    errors=NO_CONFIG,
)
def estimate(answer: Any) -> None:
    def days_for(**settings: str) -> Any:
        return run_node(answer, {}, **settings).get("days")

    for settings, days in (({"speed": "express"}, 1), ({"speed": "standard"}, 5), ({}, 5)):
        got = kit.outcome((ValueError, KeyError), days_for, **settings)
        require_equal(got, days, _("A known speed, or none at all, must still work."))
    for unknown in ("overnight", "expres"):
        got = kit.outcome((ValueError, KeyError, InvalidUpdateError), days_for, speed=unknown)
        if isinstance(got, KeyError):
            fail(_("An unknown speed raises a `KeyError`. Raise a `ValueError`."))
        if isinstance(got, InvalidUpdateError):
            fail(_("The node returns an error message. Only `raise` stops the run."))
        if not isinstance(got, ValueError):
            fail(_("The node returned instead of raising, so the run continues with no error."))
        if not re.search(rf"\b{unknown}\b", str(got), re.ASCII):  # a Korean particle may follow
            fail(_("The node raises an error. Now put the unknown value in the message."))


@exercise(
    "2.3",
    N_("Follow the `Caller` example: a dataclass, `context_schema=`, and a `runtime` argument."),
    N_(
        "In the node, read `runtime.context.name` and `runtime.context.card[-4:]`. Return only `receipt`."
    ),
    why=N_(
        "Context is never written to a checkpoint, so the card number is gone when the run ends."
    ),
    errors={
        "^TypeError: .*__init__": N_(
            "The context must be a `@dataclass` with the fields `name` and `card`."
        )
    },
)
def till(answer: Any) -> None:
    kind = kit.require_graph(answer).context_schema
    require(kind, _("The graph has no `context_schema`, so nothing says what its context holds."))
    if not (is_dataclass(kind) or is_typeddict(kind) or issubclass(kind, BaseModel)):
        fail(_("The context class needs `@dataclass` on the line above it."))
    cases = ("guest-3", "0000111122229876", kit.money(31)), ("guest-8", "0000333344440042", 5)
    for name, card, price in cases:
        given(context := {"name": name, "card": card})
        run = kit.Run(answer, {"price": price}, context)
        if card in repr(run.state):
            fail(_("The whole card number is in the state, which a checkpointer would save."))
        got, wording = run.require_key("receipt"), _("{name} paid {price} with card {digits}")
        if differs(got, wording.format(name=name, price=price, digits=card[-4:])):
            if card[-4:] not in str(got):
                fail(_("The receipt lacks the card's last four digits, which are `card[-4:]`."))
            if card[-5:] in str(got):
                fail(_("The receipt shows more than four digits. The last four are `card[-4:]`."))
            fail(_("The receipt's text differs from the one in the task."))
