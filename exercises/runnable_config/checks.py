"""RunnableConfig."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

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
            message = _("LangGraph passed no config. Write exactly `config: RunnableConfig`.")
            raise Wrong(message) from None
        raise


@exercise(
    "2.1",
    hints=(
        N_('Your own values sit one level down, in config["configurable"].'),
        N_('Use config["configurable"].get("currency", "USD").'),
    ),
    why=N_(
        "The price is data, so it is state. The currency is the caller's choice, so it is config."
    ),
)
def price_tag(answer: Any) -> None:
    try:
        plain = _run_node(answer, {"price": 7}).get("label")
    except KeyError:
        raise Wrong(
            _("With no currency in the config, your node fails. Use .get with a default.")
        ) from None
    expect({}, plain, "7 USD", _('With no currency in the config, the label should end in "USD".'))
    for currency in ("KRW", "CAD"):
        got = _run_node(answer, {"price": 9}, currency=currency).get("label")
        untouched(got == "9 USD")
        expect(
            {"currency": currency},
            got,
            f"9 {currency}",
            _('Read the currency from config["configurable"].'),
        )


@exercise(
    "2.2",
    hints=(
        N_(
            "A missing value and an unknown value are different cases. Only the first has a default."
        ),
        N_("After reading `speed`, add: if speed not in DAYS: raise ValueError(...)."),
    ),
    why=N_("Nothing checks `configurable` for you. A typo that raises is found in a minute."),
)
def estimate(answer: Any) -> None:
    for settings, days in (({"speed": "express"}, 1), ({"speed": "standard"}, 5), ({}, 5)):
        try:
            got = _run_node(answer, {}, **settings).get("days")
        except ValueError as error:
            got = error
        expect(settings, got, days, _("A known speed, or none at all, must still work."))
    try:
        got = _run_node(answer, {}, speed="overnight").get("days")
    except ValueError as error:
        if "overnight" not in str(error):
            raise Wrong(_("Good, it raises. Now put the unknown value in the message.")) from None
        return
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
            "In the node, read runtime.context.name and runtime.context.card[-4:]. Return only `receipt`."
        ),
    ),
    why=N_(
        "Context is never written to a checkpoint, so the card number is gone when the run ends."
    ),
)
def till(answer: Any) -> None:
    if compiled(answer).context_schema is None:
        raise Wrong(_("The graph has no context_schema, so nothing says what its context holds."))
    for name, card, price in (
        ("guest-3", "0000111122229876", 31),
        ("guest-8", "0000333344440042", 5),
    ):
        context = {"name": name, "card": card}
        state = Run(answer, {"price": price}, context).state
        if card in repr(state):
            raise Wrong(
                _("The whole card number is in the state, which a checkpointer would save.")
            )
        expected = f"{name} paid {price} with card {card[-4:]}"
        expect(
            context,
            state.get("receipt"),
            expected,
            _("The receipt is not worded as the task asks."),
        )
