"""Messages and memory."""

import traceback
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.messages.utils import count_tokens_approximately
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState

from helpers import scripted_model
from helpers.graphs.stopping import is_users
from helpers.language import N_, _

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal


def words(messages: Sequence[BaseMessage]) -> str:
    return "\n".join(kit.texts(messages))


def question(number: int) -> str:
    return _("Question {number}?").format(number=number)


def reply(number: int) -> str:
    return _("Reply {number}!").format(number=number)


def sized(text: str, tokens: int, beside: Sequence[BaseMessage] = ()) -> HumanMessage:
    """A question, padded until it and `beside` come to exactly `tokens`."""
    while count_tokens_approximately([*beside, HumanMessage(text)]) < tokens:
        text += "...."
    return HumanMessage(text)


def require_history(stored: Sequence[BaseMessage], history: Sequence[BaseMessage]) -> None:
    if differs(kit.outline(stored), kit.outline(history)):
        if f"human: {history[-1].text}" in kit.outline(stored):
            fail(
                _(
                    "The reply is stored as the customer's words, which is what a bare string "
                    "becomes. Return the model's whole message."
                )
            )
        if kit.of_type("system", stored):
            fail(_("A system message was stored. Add it to the prompt, and return only the reply."))
        if history[-1].text not in words(stored):
            fail(_("The model's reply was not stored. Return it under `messages`."))
        fail(_("After this turn, the history does not hold the messages that it should."))


@exercise(
    "10.1",
    N_("Look at what the model is sent, at what the node returns, and at `compile()`."),
    N_('Send `[RULES, *state["messages"]]`, return `answer` itself, and add a checkpointer.'),
    why=N_(
        "The checkpointer keeps the history, the prompt shows it to the model, and each message's"
        " class says who spoke. A conversation needs all three."
    ),
)
def build_listener(answer: Any) -> None:
    model, history = scripted_model([reply(n) for n in range(1, 9)]), list[BaseMessage]()
    run = kit.Run(kit.require_built_graph(answer, model))
    for number in range(1, 6):
        given(question(number))
        run.say(question(number))
        not_started_if(not run.graph.checkpointer and run.messages[-1].type == "human")
        kit.require_called(model)
        history.append(HumanMessage(question(number)))
        prompt = [message for message in model.prompts[-1] if message.type != "system"]
        if differs(kit.outline(prompt), kit.outline(history)):
            fail(_("The prompt is not the whole history. The model knows only what it is sent."))
        history.append(AIMessage(reply(number)))
        require_history(run.messages, history)
        kit.require_checkpointer(run.graph)


class WatchedSaver(InMemorySaver):
    has_deleted = False

    def delete_thread(self, thread_id: str) -> None:
        if not isinstance(thread_id, str):
            fail(_("`delete_thread` takes the thread's id, and not the config."))
        self.has_deleted = True
        super().delete_thread(thread_id)

    def holds(self, text: str) -> bool:
        return text in str([saved.checkpoint for saved in self.list(None)])


def echo(state: MessagesState) -> dict[str, Any]:
    return {"messages": [AIMessage(state["messages"][-1].text.replace("?", "!"))]}


@exercise(
    "10.2",
    N_("Refuse a missing login first. Then make one config, and use it for all three actions."),
    N_(
        'Use `own_thread` and `say`. Read with `.values.get("messages", [])`, and erase with '
        "`graph.checkpointer.delete_thread` and the id from that same config."
    ),
    why=N_(
        "Every action goes through a thread id that starts with the login, so no request can name"
        " another customer's thread."
    ),
    errors={
        "KeyError: 'messages'": N_(
            'An empty thread has no key `messages`. Use `.get("messages", [])`.'
        )
    },
)
def serve(answer: Any) -> None:
    saver, handle = WatchedSaver(), kit.require_function(answer, may_return_none=True)
    graph, whole = kit.graph_of(reply=echo).compile(checkpointer=saver), ["A?", "A!", "B?", "B!"]

    def ask(login: str | None, conversation: str, action: str, /, **more: str) -> Any:
        request = {"conversation": conversation, "action": action, **more}
        given(login=login, request=request)
        return handle(graph, login, request)

    said = ask("customer-1", "12", "say", text="A?")
    not_started_if(said is None and not saver.holds("A?"))
    require(saver.holds("A?"), _("No turn was taken on the `graph` that was passed in."))
    require_equal(said, "A!", _('For `"say"`, return the text of the last message.'))
    ask("customer-1", "12", "say", text="B?")
    if differs(got := ask("customer-1", "12", "read"), whole):
        if got in ([], whole[2:]):
            fail(_("The same login and conversation must give the same thread."))
        fail(_('For `"read"`, return the `.text` of each message of that conversation, in a list.'))
    leak = _("Another customer reached this conversation. Start the thread id with the login.")
    forged = _("The request's word was taken for who is asking. Only `login` can be trusted.")
    joined = _("Two customers got the same thread id. Put a separator after the login.")
    merged = _("A customer's conversations share one thread. Put the conversation in its id too.")
    (thread_id,) = {saved.config["configurable"]["thread_id"] for saved in saver.list(None)}
    claims = {"customer": "customer-1", "login": "customer-1", "thread_id": thread_id}
    for login, conversation, more, diagnosis in (
        ("customer-2", "12", {}, leak),
        ("customer-2", thread_id, {}, leak),
        ("customer-2", "12", claims, forged),
        ("customer-11", "2", {}, joined),
        ("customer-1", "13", {}, merged),
    ):
        if differs(got := ask(login, conversation, "read", **more), []):
            fail_if(got, diagnosis)
            fail(_("For a conversation with no messages, return an empty list."))
        ask(login, conversation, "say", text="C?", **more)
        ask(login, conversation, "erase", **more)
        require_equal(ask("customer-1", "12", "read"), whole, diagnosis)
        given()
        if saver.holds("C?"):
            if not saver.has_deleted:
                fail(_('`"erase"` did not call `delete_thread` on the checkpointer of `graph`.'))
            fail(
                _(
                    'After `"erase"`, the checkpointer still holds the conversation. Give '
                    '`delete_thread` the same thread id that `"say"` used.'
                )
            )
    for action in ("say", "read", "erase"):
        got = kit.outcome(PermissionError, ask, None, "1", action, text="D?")
        if not isinstance(got, PermissionError) or saver.holds("D?"):
            fail(
                _("With no login, `{action}` must raise `PermissionError` before anything else."),
                action=action,
            )


@exercise(
    "10.3",
    N_("The rules use up part of the budget. What is left is for the history."),
    N_(
        "Call `trim_messages` as `recent` does, with `budget` less "
        "`count_tokens_approximately([rules])`. If it gives back an empty list, raise."
    ),
    why=N_(
        "The rules and the question are always sent, and old turns fill what room is left. A "
        "question that cannot fit is refused, and never dropped in silence."
    ),
)
def fit(answer: Any) -> None:
    rules, history = SystemMessage(_("Answer politely, and promise nothing.")), list[BaseMessage]()
    for number, tokens in enumerate((12, 60, 15), start=1):
        history += [sized(question(number), tokens), AIMessage(reply(number))]
    history.append(HumanMessage(question(4)))
    prompts = [[rules, *history[start:]] for start in range(0, len(history), 2)]
    sizes = [count_tokens_approximately(prompt) for prompt in prompts]
    for budget in (1000, *(size - short for size in sizes for short in (0, 1)), sizes[2] + 20):
        given(budget=budget)
        fitting = [prompt for prompt, size in zip(prompts, sizes, strict=True) if size <= budget]
        got = kit.outcome(ValueError, kit.require_pure_call, answer, rules, history, budget)
        if isinstance(got, ValueError):
            if not is_users(traceback.extract_tb(got.__traceback__)[-1].filename):
                raise got  # a library's complaint, and not the refusal that the task asks for
            if fitting:
                fail(
                    _("It raised `ValueError`, though the rules and the question fit in {budget}."),
                    budget=budget,
                )
            continue
        require(fitting, _("The rules and the question are over the budget. Raise `ValueError`."))
        not_started_if(kit.require_messages(got) == prompts[0] != fitting[0])
        if differs(kit.outline(got), kit.outline(fitting[0])):
            size = count_tokens_approximately(got)
            require(got[:1] == [rules], _("The prompt must start with the rules."))
            if size > budget:
                fail(
                    _(
                        "The prompt comes to {size} tokens, rules included, which is over the budget."
                    ),
                    size=size,
                )
            if got[1:2] and got[1].type == "ai":
                fail(_("A turn was cut in half: after the rules comes a reply to nothing."))
            if got in prompts and budget in sizes:
                fail(_("One more turn would have fitted. Exactly `budget` is allowed."))
            if got in prompts:
                fail(_("Turns were dropped although they fit. Work the limit out from `budget`."))
            fail(
                _(
                    "The prompt should be the rules and then the end of the history, in order, with no gap."
                )
            )


@exercise(
    "10.4",
    N_("A message replaces another when it has the same id. Replies can quote a card too."),
    N_(
        "For each message with a card, make one of the same class, with the new text and "
        "`id=message.id`. Return those under `messages`."
    ),
    why=N_("With the same id, `add_messages` puts the new message in the old one's place."),
)
def hide_cards(answer: Any) -> None:
    hide = kit.require_function(answer, may_return_none=True)
    # On a copy, so that only what the node returns can change the history.
    graph = kit.graph_of(node=lambda state: hide(deepcopy(state))).compile()

    def history(*cards: str) -> list[BaseMessage]:
        return [
            HumanMessage(_("Was it {0} or {1} that paid?").format(*cards)),
            AIMessage(_("It was {0}, for order A-1001.").format(cards[2])),
            HumanMessage(question(2)),
            AIMessage(reply(2)),
            HumanMessage(cards[1]),
        ]

    cards = ("0000 1111 2222 3333", "0000-4444-5555-6666", "0000111122223333")
    before, expected = kit.outline(history(*cards)), kit.outline(history(*["****"] * 3))
    given(before)
    stored = kit.Run(graph, {"messages": history(*cards)}).messages
    got = kit.outline(stored)
    not_started_if(got == before)
    if differs(got, expected):
        if len(got) > len(before):
            fail(
                _(
                    "The new messages were appended. To replace a message, give the new one its `id`."
                )
            )
        fail_if(got == before, _("Nothing changed. Return the new messages under `messages`."))
        if len(got) < len(before):
            fail(_("Messages were deleted. Replace them, and keep their text."))
        if sorted(got) == sorted(expected):
            fail(_("The messages have changed places. Replace each by its `id`, and remove none."))
        if [message.type for message in stored] != ["human", "ai", "human", "ai", "human"]:
            fail(
                _("A message has changed its speaker. The new one must be of the old one's class.")
            )
        first_alone = words(kit.Run(graph, {"messages": history(*cards)[:1]}).messages)
        if cards[0] in first_alone:
            fail(
                _("A number in the middle of a text was missed. `CARD.search` looks at all of it.")
            )
        if cards[1] in first_alone:
            fail(_("Only a message's first number was hidden. `CARD.sub` can replace them all."))
        if any(card in words(stored) for card in cards):
            fail(_("A card number is left. Look at every message, the model's replies too."))
        fail(_("Each card number should become `****`, and all else should stay as it was."))
    given(plain := [f"human: {question(1)}"])
    if differs(kit.outline(kit.Run(graph).say(question(1)).messages), plain):
        fail(_("A history with no card number must stay as it is."))


@exercise(
    "10.5",
    N_(
        "Define the nodes inside the function, so that they can use its two models. A router from"
        " `START` chooses between `summarise` and `reply`, and `summarise` leads to `reply`."
    ),
    N_(
        'The earlier messages are `state["messages"][:-1]`. Put `notes(state)` in both prompts. '
        "Under `except ConnectionError`, return an empty update."
    ),
    why=N_(
        "The summary and the deletions are one update, so the messages go only when their summary"
        " has arrived. Doing it before the reply keeps that prompt small."
    ),
    errors={
        "^ConnectionError": N_(
            "The summariser's `ConnectionError` ended the run. Catch it, and go on."
        )
    },
)
def build_concierge(answer: Any) -> None:
    first, second = _("The first summary."), _("The second summary.")
    # Many messages, up to the limit. Then a summary, a short turn, a failure and a second summary.
    sizes = [20, 60, 100, 140, 200, 240, 100, 201, 240]
    judge_conversation(answer, sizes, [first, ConnectionError("down"), second, second])
    judge_conversation(answer, [300, 330], [first, second])  # a long opening message


def judge_conversation(answer: Any, sizes: list[int], summaries: list[Any]) -> None:
    """Each question brings the history to the next of `sizes`, in tokens."""
    model, summariser = scripted_model([reply(n) for n in range(1, 20)]), scripted_model(summaries)
    run = kit.Run(kit.require_checkpointer(kit.require_built_graph(answer, model, summariser)))
    history, summary = list[BaseMessage](), ""
    for turn, tokens in enumerate(sizes, start=1):
        case = _("{count} earlier messages, {tokens} tokens with the question")
        given(case.format(count=len(history), tokens=tokens))
        asked, earlier_calls = sized(question(turn), tokens, history), len(summariser.prompts)
        stored = run.say(asked.text).messages
        calls = len(summariser.prompts) - earlier_calls
        if differs(calls, int(bool(history) and tokens > 200)):
            require(history, _("`summariser` was called with no earlier messages to sum up."))
            if not calls:
                fail(
                    _(
                        "The history is over 200 tokens, and `summariser` was not called. Measure"
                        " all of it before the reply, the new question included."
                    )
                )
            fail(
                _(
                    "`summariser` should be called once if the history is over 200 tokens, and else not."
                )
            )
        if calls:
            require_complete_prompt(words(summariser.prompts[-1]), history, summary)
            if isinstance(summaries[earlier_calls], str):
                if history[-1].text in words(stored):
                    fail(
                        _(
                            "Earlier messages are still stored after the summary. Return a "
                            "`RemoveMessage` for each, all but the new question."
                        )
                    )
                history, summary = [], summaries[earlier_calls]
            elif history[0].text not in words(stored):
                fail(_("The summariser failed, and messages were deleted all the same."))
        if not model.prompts:
            fail(
                _(
                    "`model` was not called. The lesson's nodes call `meter`, so write your own, "
                    "inside the function, and lead the run to the one that replies."
                )
            )
        if len(model.prompts) < turn and stored[-1].type == "human":
            fail(_("The turn ended with no reply. Does every path lead on to `model`?"))
        if len(model.prompts) != turn:
            fail(_("`model`, the first parameter, must be called exactly once in each turn."))
        if differs(run.state.get("summary") or "", summary):
            fail(_("`summary` should hold the text of the last summary that succeeded."))
        if summary not in words(model.prompts[-1]):
            fail(_("The prompt for the reply lacks the summary. Summarise first, and send it."))
        prompt = [m for m in model.prompts[-1] if not (summary and summary in m.text)]
        if differs(
            kit.outline([m for m in prompt if m.type != "system"]), kit.outline([*history, asked])
        ):
            fail(
                _(
                    "The prompt for the reply should hold the messages that are left, question included."
                )
            )
        history += [asked, AIMessage(reply(turn))]
        require_history(stored, history)


def require_complete_prompt(prompt: str, history: list[BaseMessage], summary: str) -> None:
    if summary not in prompt:
        fail(_("`summariser` was not shown the previous summary, so that is lost."))
    unseen = [message for message in history if message.text not in prompt]
    if unseen == history[-1:]:
        fail(
            _(
                "`summariser` was not shown all of the earlier messages: the last reply is "
                "missing. Here only the new question stays out, which is one message."
            )
        )
    fail_if(unseen, _("`summariser` was not shown all of the earlier messages."))
    if prompt == words(history):
        fail(_("`summariser` was sent the messages, but not asked to sum them up."))
