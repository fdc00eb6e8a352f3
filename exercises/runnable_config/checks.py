"""RunnableConfig."""

import re
from dataclasses import is_dataclass
from typing import Any, TypedDict, is_typeddict

from langgraph.errors import InvalidUpdateError
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.language import N_, _


class _Order(TypedDict, total=False):
    price: int
    label: str
    days: Any


def _run_node(node: Any, state: dict[str, Any], **configurable: Any) -> dict[str, Any]:
    builder = StateGraph(_Order).add_node("node", function(node), input_schema=_Order)
    try:
        return Run(builder.add_edge(START, "node").compile(), state, **configurable).state
    except TypeError as error:
        if "positional argument" in str(error):
            message = _(
                "LangGraph passed no config. Name the parameter `config`, with no annotation or with `RunnableConfig`."
            )
            raise Wrong(message) from None
        raise


@exercise(
    "2.1",
    hints=(
        N_('Your own values sit one level down, in `config["configurable"]`.'),
        N_('Use `config["configurable"].get("currency", "USD")`.'),
    ),
    why=N_(
        "The price is data, so it is state. The currency is the caller's choice, so it is config."
    ),
)
def price_tag(answer: Any) -> None:
    try:
        plain = _run_node(answer, {"price": 7}).get("label")
    except KeyError as error:
        if error.args != ("currency",):
            raise
        raise Wrong(
            _("With no currency in the config, your node fails. Use `.get` with a default.")
        ) from None
    expect(
        {},
        plain,
        "7 USD",
        _('With no currency in the config, the label should be the price and "USD".'),
    )
    for currency in ("KRW", "CAD"):
        got = _run_node(answer, {"price": 9}, currency=currency).get("label")
        untouched(got == "9 USD")
        expect(
            {"currency": currency},
            got,
            f"9 {currency}",
            _("The label should be the price, a space and the caller's currency."),
            (got == "9 USD", _('Read the currency from `config["configurable"]`.')),
        )


@exercise(
    "2.2",
    hints=(
        N_(
            "A missing value and an unknown value are different cases. Only the first has a default."
        ),
        N_(
            "After reading `speed`, add `if speed not in DAYS:` and under it `raise ValueError(...)`."
        ),
    ),
    why=N_("Nothing checks `configurable` for you. A typo that raises is found in a minute."),
)
def estimate(answer: Any) -> None:
    for settings, days in (({"speed": "express"}, 1), ({"speed": "standard"}, 5), ({}, 5)):
        try:
            got = _run_node(answer, {}, **settings).get("days")
        except (ValueError, KeyError) as error:
            got = error
        expect(settings, got, days, _("A known speed, or none at all, must still work."))
    for unknown in ("overnight", "expres"):
        try:
            got = _run_node(answer, {}, speed=unknown).get("days")
        except KeyError:
            raise Wrong(_("An unknown speed raises a `KeyError`. Raise a `ValueError`.")) from None
        except InvalidUpdateError:
            raise Wrong(_("The node returns its complaint. Only `raise` stops the run.")) from None
        except ValueError as error:
            if re.search(rf"\b{unknown}\b", str(error), re.ASCII):  # a Korean particle may follow
                continue
            raise Wrong(_("Good, it raises. Now put the unknown value in the message.")) from None
        untouched(got == 5)
        raise Wrong(
            _("The node returned instead of raising, so the run carries on as if all were well.")
        )


@exercise(
    "2.3",
    hints=(
        N_(
            "Follow the `Caller` example: a dataclass, `context_schema=`, and a `runtime` argument."
        ),
        N_(
            "In the node, read `runtime.context.name` and `runtime.context.card[-4:]`. Return only `receipt`."
        ),
    ),
    why=N_(
        "Context is never written to a checkpoint, so the card number is gone when the run ends."
    ),
)
def till(answer: Any) -> None:
    if compiled(answer).context_schema is None:
        raise Wrong(_("The graph has no `context_schema`, so nothing says what its context holds."))
    kind = answer.context_schema
    if not (is_dataclass(kind) or is_typeddict(kind) or issubclass(kind, BaseModel)):
        raise Wrong(_("The context class needs `@dataclass` on the line above it."))
    for name, card, price in (
        ("guest-3", "0000111122229876", 31),
        ("guest-8", "0000333344440042", 5),
    ):
        context = {"name": name, "card": card}
        try:
            state = Run(answer, {"price": price}, context).state
        except TypeError as error:
            if "__init__" not in str(error):
                raise
            message = _("The context must be a `@dataclass` with the fields `name` and `card`.")
            raise Wrong(message) from None
        if card in repr(state):
            raise Wrong(
                _("The whole card number is in the state, which a checkpointer would save.")
            )
        wording = _("{name} paid {price} with card {digits}")
        expected = wording.format(name=name, price=price, digits=card[-4:])
        expect(
            context,
            state.get("receipt"),
            expected,
            _("The receipt is not worded as the task asks."),
            ("receipt" not in state, _("No node wrote `receipt`. Return it in an update.")),
            (
                card[-4:] not in str(state.get("receipt")),
                _("The receipt lacks the card's last four digits, which are `card[-4:]`."),
            ),
            (
                card[-5:] in str(state.get("receipt")),
                _("The receipt shows more than four digits. The last four are `card[-4:]`."),
            ),
        )
