"""Messages and memory."""

import traceback
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from helpers import scripted_model
from helpers.course.judging import Run, Wrong, compiled, exercise, expect, function, untouched
from helpers.graphs.stopping import is_users
from helpers.language import N_, _

_NO_CHECKPOINTER = N_(
    "The graph has no checkpointer, so each turn starts with an empty history. Pass "
    "`checkpointer=` to `compile()`."
)
_BARE_TEXT = N_(
    "The reply is stored as the customer's words, which is what a bare string becomes. Return the "
    "model's whole message."
)
_WRONG_MODEL = N_("The model that the check passed in was not called. Use the parameter `model`.")


def _lines(messages: Sequence[BaseMessage]) -> list[str]:
    return [f"{message.type}: {message.text.rstrip('.')}" for message in messages]


def _words(messages: Sequence[BaseMessage]) -> str:
    return "\n".join(message.text for message in messages)


def _question(number: int) -> str:
    return _("Question {number}?").format(number=number)


def _reply(number: int) -> str:
    return _("Reply {number}!").format(number=number)


def _sized(text: str, tokens: int, beside: Sequence[BaseMessage] = ()) -> HumanMessage:
    """A question, padded until it and `beside` come to exactly `tokens`."""
    while count_tokens_approximately([*beside, HumanMessage(text)]) < tokens:
        text += "...."
    return HumanMessage(text)


def _expect_history(stored: Sequence[BaseMessage], history: Sequence[BaseMessage]) -> None:
    expect(
        _lines(history[-2:-1]),
        _lines(stored),
        _lines(history),
        _("After this turn, the history does not hold the messages that it should."),
        (f"human: {history[-1].text}" in _lines(stored), _(_BARE_TEXT)),
        (
            any(message.type == "system" for message in stored),
            _("A system message was stored. Add it to the prompt, and return only the reply."),
        ),
        (
            history[-1].text not in _words(stored),
            _("The model's reply was not stored. Return it under `messages`."),
        ),
    )


@exercise(
    "10.1",
    hints=(
        N_("Look at what the model is sent, at what the node returns, and at `compile()`."),
        N_('Send `[RULES, *state["messages"]]`, return `answer` itself, and add a checkpointer.'),
    ),
    why=N_(
        "The checkpointer keeps the history, the prompt shows it to the model, and each message's "
        "class says who spoke. A conversation needs all three."
    ),
)
def build_listener(answer: Any) -> None:
    model = scripted_model([_reply(number) for number in range(1, 9)])
    graph = compiled(function(answer)(model))
    run = Run(graph, {"messages": [HumanMessage(_question(1))]})
    untouched(not graph.checkpointer and run.state["messages"][-1].type == "human")
    if not model.prompts:
        raise Wrong(_(_WRONG_MODEL))
    history: list[BaseMessage] = []
    for number in range(1, 6):
        history.append(HumanMessage(_question(number)))
        if number > 1:
            if not graph.checkpointer:
                raise Wrong(_(_NO_CHECKPOINTER))
            run.send({"messages": [HumanMessage(_question(number))]})
        expect(
            _question(number),
            _lines([message for message in model.prompts[-1] if message.type != "system"]),
            _lines(history),
            _("The prompt is not the whole history. The model knows only what it is sent."),
        )
        history.append(AIMessage(_reply(number)))
        _expect_history(run.state["messages"], history)


class _Saver(InMemorySaver):
    has_deleted = False

    def delete_thread(self, thread_id: str) -> None:
        self.has_deleted = True
        super().delete_thread(thread_id)


def _echo_bot() -> Any:
    def reply(state: MessagesState) -> dict[str, Any]:
        return {"messages": [AIMessage(state["messages"][-1].text.replace("?", "!"))]}

    builder = StateGraph(MessagesState).add_node("reply", reply).add_edge(START, "reply")
    return builder.compile(checkpointer=_Saver())


@exercise(
    "10.2",
    hints=(
        N_("Refuse a missing login first. Then make one config, and use it for all three actions."),
        N_(
            'Use `own_thread` and `say`. Read with `.values.get("messages", [])`, and erase with '
            "`graph.checkpointer.delete_thread` and the id from that same config."
        ),
    ),
    why=N_(
        "Every action goes through a thread id that starts with the login, so no request can name "
        "another customer's thread."
    ),
)
def serve(answer: Any) -> None:
    graph, handle = _echo_bot(), function(answer, may_return_none=True)

    def ask(login: str | None, conversation: str, action: str, /, **more: str) -> Any:
        return handle(graph, login, {"conversation": conversation, "action": action, **more})

    def stored() -> str:
        return str([saved.checkpoint for saved in graph.checkpointer.list(None)])

    def read(login: str, conversation: str, /, **more: str) -> Any:
        try:
            return ask(login, conversation, "read", **more)
        except KeyError as error:
            if error.args != ("messages",):
                raise
            message = _('An empty thread has no key `messages`. Use `.get("messages", [])`.')
            raise Wrong(message) from None

    said = ask("customer-1", "12", "say", text="A?")
    untouched(said is None and "A?" not in stored())
    expect(
        "say: A?",
        said,
        "A!",
        _('For `"say"`, return the text of the last message.'),
        ("A?" not in stored(), _("No turn was taken on the `graph` that was passed in.")),
    )
    ask("customer-1", "12", "say", text="B?")
    whole = ["A?", "A!", "B?", "B!"]
    expect(
        "read",
        got := read("customer-1", "12"),
        whole,
        _('For `"read"`, return the `.text` of each message of that conversation, in a list.'),
        (got in ([], whole[2:]), _("The same login and conversation must give the same thread.")),
    )
    leak = _("Another customer reached this conversation. Start the thread id with the login.")
    forged = _("The request's word was taken for who is asking. Only `login` can be trusted.")
    glued = _("Two customers got the same thread id. Put a separator after the login.")
    merged = _("A customer's conversations share one thread. Put the conversation in its id too.")
    (thread_id,) = {s.config["configurable"]["thread_id"] for s in graph.checkpointer.list(None)}
    claims = {"customer": "customer-1", "login": "customer-1", "thread_id": thread_id}
    for login, conversation, more, diagnosis in (
        ("customer-2", "12", {}, leak),
        ("customer-2", thread_id, {}, leak),
        ("customer-2", "12", claims, forged),
        ("customer-11", "2", {}, glued),
        ("customer-1", "13", {}, merged),
    ):
        given = {"login": login, "conversation": conversation, **more}
        got = read(login, conversation, **more)
        empty = _("For a conversation with no messages, return an empty list.")
        expect(given, got, [], empty, (got, diagnosis))
        ask(login, conversation, "say", text="C?", **more)
        try:
            ask(login, conversation, "erase", **more)
        except TypeError as error:
            if "unhashable" not in str(error):
                raise
            raise Wrong(_("`delete_thread` takes the thread's id, and not the config.")) from None
        expect(given, read("customer-1", "12"), whole, diagnosis)
        if "C?" in stored() and not graph.checkpointer.has_deleted:
            message = _('`"erase"` did not call `delete_thread` on the checkpointer of `graph`.')
            raise Wrong(message)
        if "C?" in stored():
            raise Wrong(
                _(
                    'After `"erase"`, the checkpointer still holds the conversation. Give '
                    '`delete_thread` the same thread id that `"say"` used.'
                )
            )
    for action in ("say", "read", "erase"):
        try:
            ask(None, "1", action, text="D?")
        except PermissionError:
            if "D?" not in stored():
                continue
        message = _("With no login, `{action}` must raise `PermissionError` before anything else.")
        raise Wrong(message.format(action=action))


@exercise(
    "10.3",
    hints=(
        N_("The rules use up part of the budget. What is left is for the history."),
        N_(
            "Call `trim_messages` as `recent` does, with `budget` less "
            "`count_tokens_approximately([rules])`. If it gives back an empty list, raise."
        ),
    ),
    why=N_(
        "The rules and the question are always sent, and old turns fill what room is left. A "
        "question that cannot fit is refused, and never dropped in silence."
    ),
)
def fit(answer: Any) -> None:
    rules = SystemMessage(_("Answer politely, and promise nothing."))
    history: list[BaseMessage] = []
    for number, tokens in enumerate((12, 60, 15), start=1):
        history += [_sized(_question(number), tokens), AIMessage(_reply(number))]
    history.append(HumanMessage(_question(4)))
    prompts = [[rules, *history[start:]] for start in range(0, len(history), 2)]
    sizes = [count_tokens_approximately(prompt) for prompt in prompts]
    for budget in (1000, *(size - short for size in sizes for short in (0, 1)), sizes[2] + 20):
        fitting = [prompt for prompt, size in zip(prompts, sizes, strict=True) if size <= budget]
        given, messages = {"budget": budget}, list(history)
        try:
            got = function(answer)(rules, messages, budget)
        except ValueError as error:
            if not is_users(traceback.extract_tb(error.__traceback__)[-1].filename):
                raise  # a library's complaint, and not the refusal that the task asks for
            if not fitting:
                continue
            message = _(
                "It raised `ValueError`, though the rules and the question fit in {budget}."
            )
            raise Wrong(message.format(budget=budget)) from None
        if messages != history:
            raise Wrong(_("The list that was passed in has changed. Build a new one."))
        if not fitting:
            raise Wrong(_("The rules and the question are over the budget. Raise `ValueError`."))
        if not isinstance(got, list) or not all(isinstance(m, BaseMessage) for m in got):
            raise Wrong(_("Return one flat list of messages. A star unpacks a list into another."))
        untouched(got == prompts[0] != fitting[0])
        size = count_tokens_approximately(got)
        over = _("The prompt comes to {size} tokens, rules included, which is over the budget.")
        expect(
            given,
            _lines(got),
            _lines(fitting[0]),
            _(
                "The prompt should be the rules and then the end of the history, in order, with no gap."
            ),
            (got[:1] != [rules], _("The prompt must start with the rules.")),
            (size > budget, over.format(size=size)),
            (
                got[1:2] and got[1].type == "ai",
                _("A turn was cut in half: after the rules comes a reply to nothing."),
            ),
            (got in prompts, _("One more turn would have fitted. Exactly `budget` is allowed.")),
        )


@exercise(
    "10.4",
    hints=(
        N_("A message replaces another when it has the same id. Replies can quote a card too."),
        N_(
            "For each message with a card, make one of the same class, with the new text and "
            "`id=message.id`. Return those under `messages`."
        ),
    ),
    why=N_("With the same id, `add_messages` puts the new message in the old one's place."),
)
def hide_cards(answer: Any) -> None:
    def history(*cards: str) -> list[BaseMessage]:
        return [
            HumanMessage(_("Was it {0} or {1} that paid?").format(*cards)),
            AIMessage(_("It was {0}, for order A-1001.").format(cards[2])),
            HumanMessage(_question(2)),
            AIMessage(_reply(2)),
            HumanMessage(cards[1]),
        ]

    cards = ("0000 1111 2222 3333", "0000-4444-5555-6666", "0000111122223333")
    hide = function(answer, may_return_none=True)
    # On a copy, so that only what the node returns can change the history.
    builder = StateGraph(MessagesState).add_node("node", lambda state: hide(deepcopy(state)))
    graph = builder.add_edge(START, "node").compile()
    before, expected = _lines(history(*cards)), _lines(history(*["****"] * 3))
    stored = Run(graph, {"messages": history(*cards)}).state["messages"]
    got = _lines(stored)
    untouched(got == before)
    alone = Run(graph, {"messages": history(*cards)[:1]}).state["messages"]
    expect(
        before,
        got,
        expected,
        _("Each card number should become `****`, and all else should stay as it was."),
        (
            len(got) > len(before),
            _("The new messages were appended. To replace a message, give the new one its `id`."),
        ),
        (got == before, _("Nothing changed. Return the new messages under `messages`.")),
        (len(got) < len(before), _("Messages were deleted. Replace them, and keep their text.")),
        (
            sorted(got) == sorted(expected),
            _("The messages have changed places. Replace each by its `id`, and remove none."),
        ),
        (
            [message.type for message in stored] != ["human", "ai", "human", "ai", "human"],
            _("A message has changed its speaker. The new one must be of the old one's class."),
        ),
        (
            cards[0] in _words(alone),
            _("A number in the middle of a text was missed. `CARD.search` looks at all of it."),
        ),
        (
            cards[1] in _words(alone),
            _("Only a message's first number was hidden. `CARD.sub` can replace them all."),
        ),
        (
            any(card in _words(stored) for card in cards),
            _("A card number is left. Look at every message, the model's replies too."),
        ),
    )
    plain = [HumanMessage(_question(1))]
    same = _("A history with no card number must stay as it is.")
    expect(
        _lines(plain),
        _lines(Run(graph, {"messages": plain}).state["messages"]),
        _lines(plain),
        same,
    )


class _Concierge:
    """A conversation with the learner's graph, beside what it should have stored."""

    def __init__(self, build: Any, summaries: list[Any]) -> None:
        self.model = scripted_model([_reply(number) for number in range(1, 20)])
        self.summariser = scripted_model(summaries)
        self.graph = compiled(function(build)(self.model, self.summariser))
        if not self.graph.checkpointer:
            raise Wrong(_(_NO_CHECKPOINTER))
        self.history: list[BaseMessage] = []
        self.summary, self.turns = "", 0
        self.run: Run | None = None

    def turn(self, tokens: int) -> None:
        """Ask a question that brings the history to `tokens`, and judge all that follows."""
        self.turns += 1
        question = _sized(_question(self.turns), tokens, self.history)
        calls, sent = len(self.summariser.prompts), {"messages": [question.model_copy()]}
        try:
            self.run = self.run.send(sent) if self.run else Run(self.graph, sent)
        except ConnectionError:
            message = _("The summariser's `ConnectionError` ended the run. Catch it, and go on.")
            raise Wrong(message) from None
        is_due = bool(self.history) and tokens > 200
        expect(
            _("{count} earlier messages, {tokens} tokens with the question").format(
                count=len(self.history), tokens=tokens
            ),
            len(self.summariser.prompts) - calls,
            int(is_due),
            _(
                "`summariser` should be called once if the history is over 200 tokens, and else not."
            ),
            (not self.history, _("`summariser` was called with no earlier messages to sum up.")),
            (
                is_due and len(self.summariser.prompts) == calls,
                _(
                    "The history is over 200 tokens, and `summariser` was not called. Measure all of "
                    "it before the reply, the new question included."
                ),
            ),
        )
        if is_due:
            self._fold(self.summariser.replies[calls], self.run.state)
        self.history.append(question)
        self._judge_reply(self.run.state)

    def _fold(self, summary: str | Exception, state: dict[str, Any]) -> None:
        prompt = _words(self.summariser.prompts[-1])
        if self.summary not in prompt:
            raise Wrong(_("`summariser` was not shown the previous summary, so that is lost."))
        unseen = [message for message in self.history if message.text not in prompt]
        if unseen == self.history[-1:]:
            raise Wrong(
                _(
                    "`summariser` was not shown all of the earlier messages: the last reply is "
                    "missing. Here only the new question stays out, which is one message."
                )
            )
        if unseen:
            raise Wrong(_("`summariser` was not shown all of the earlier messages."))
        if prompt == _words(self.history):
            raise Wrong(_("`summariser` was sent the messages, but not asked to sum them up."))
        if isinstance(summary, str):
            if self.history[-1].text in _words(state["messages"]):
                message = _(
                    "Earlier messages are still stored after the summary. Return a "
                    "`RemoveMessage` for each, all but the new question."
                )
                raise Wrong(message)
            self.history, self.summary = [], summary
        elif self.history[0].text not in _words(state["messages"]):
            raise Wrong(_("The summariser failed, and messages were deleted all the same."))

    def _judge_reply(self, state: dict[str, Any]) -> None:
        if not self.model.prompts:
            raise Wrong(
                _(
                    "`model` was not called. The lesson's nodes call `meter`, so write your own, "
                    "inside the function, and lead the run to the one that replies."
                )
            )
        if len(self.model.prompts) < self.turns and state["messages"][-1].type == "human":
            raise Wrong(_("The turn ended with no reply. Does every path lead on to `model`?"))
        if len(self.model.prompts) != self.turns:
            raise Wrong(
                _("`model`, the first parameter, must be called exactly once in each turn.")
            )
        expect(
            _question(self.turns),
            state.get("summary") or "",
            self.summary,
            _("`summary` should hold the text of the last summary that succeeded."),
        )
        prompt = self.model.prompts[-1]
        if self.summary not in _words(prompt):
            raise Wrong(
                _("The prompt for the reply lacks the summary. Summarise first, and send it.")
            )
        expect(
            _question(self.turns),
            _lines(
                [m for m in prompt if m.type != "system" and (self.summary or "\0") not in m.text]
            ),
            _lines(self.history),
            _(
                "The prompt for the reply should hold the messages that are left, question included."
            ),
        )
        self.history.append(AIMessage(_reply(self.turns)))
        _expect_history(state["messages"], self.history)


@exercise(
    "10.5",
    hints=(
        N_(
            "Define the nodes inside the function, so that they can use its two models. A router "
            "from `START` chooses between `summarise` and `reply`, and `summarise` leads to `reply`."
        ),
        N_(
            'The earlier messages are `state["messages"][:-1]`. Put `notes(state)` in both prompts. '
            "Under `except ConnectionError`, return an empty update."
        ),
    ),
    why=N_(
        "The summary and the deletions are one update, so the messages go only when their summary "
        "has arrived. Doing it before the reply keeps that prompt small."
    ),
)
def build_concierge(answer: Any) -> None:
    first, second = _("The first summary."), _("The second summary.")
    talk = _Concierge(answer, [first, ConnectionError("down"), second, second])
    for tokens in (20, 60, 100, 140, 200):  # many messages, and up to the limit
        talk.turn(tokens)
    for tokens in (240, 100, 201, 240):  # a summary, a quiet turn, a failure, a second summary
        talk.turn(tokens)
    talk = _Concierge(answer, [first, second])
    for tokens in (300, 330):  # a long opening message
        talk.turn(tokens)
