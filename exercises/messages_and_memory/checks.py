"""Messages and short-term memory."""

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

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal


def joined_text(messages: Sequence[BaseMessage]) -> str:
    return "\n".join(kit.texts(messages))


def question(number: int) -> str:
    return _("Question {number}?").format(number=number)


def reply(number: int) -> str:
    return _("Reply {number}!").format(number=number)


def padded(text: str, tokens: int, history: Sequence[BaseMessage] = ()) -> HumanMessage:
    """A question, padded until it and `history` have exactly `tokens`."""
    while count_tokens_approximately([*history, HumanMessage(text)]) < tokens:
        text += "...."
    return HumanMessage(text)


def require_history(stored: Sequence[BaseMessage], history: Sequence[BaseMessage]) -> None:
    if differs(kit.outline(stored), kit.outline(history)):
        if f"human: {history[-1].text}" in kit.outline(stored):
            fail(_("The reply is stored as a `HumanMessage`. Return the message, not its text."))
        if kit.of_type("system", stored):
            fail(_("A system message was stored. Add it to the prompt, and return only the reply."))
        if history[-1].text not in joined_text(stored):
            fail(_("The model's reply was not stored. Return it under `messages`."))
        fail(_("After this turn, the history does not have the expected messages."))


@exercise(
    "10.1",
    N_("Look at the model's prompt, at what the node returns, and at `compile()`."),
    N_('Send `[RULES, *state["messages"]]`, return `answer` itself, and add a checkpointer.'),
    why=N_("The checkpointer stores the history, and each prompt sends all of it to the model."),
)
def build_listener(answer: Any) -> None:
    model, history = scripted_model([reply(n) for n in range(1, 9)]), list[BaseMessage]()
    run = kit.Run(kit.require_built_graph(answer, model))
    for number in range(1, 6):
        given(question(number))
        run.say(question(number))
        kit.require_called(model)
        history.append(HumanMessage(question(number)))
        prompt = [message for message in model.prompts[-1] if message.type != "system"]
        if differs(kit.outline(prompt), kit.outline(history)):
            fail(_("The prompt is not the whole history. The model knows only its prompt."))
        history.append(AIMessage(reply(number)))
        require_history(run.messages, history)
        kit.require_checkpointer(run.graph)


class WatchedSaver(InMemorySaver):
    has_deleted = False

    def delete_thread(self, thread_id: str) -> None:
        require(isinstance(thread_id, str), _("`delete_thread` takes the id, and not the config."))
        self.has_deleted = True
        super().delete_thread(thread_id)

    def holds(self, text: str) -> bool:
        return text in str([saved.checkpoint for saved in self.list(None)])


def echo(state: MessagesState) -> dict[str, Any]:
    return {"messages": [AIMessage(state["messages"][-1].text.replace("?", "!"))]}


@exercise(
    "10.2",
    N_("Refuse a missing user first. Then make one config, and use it for all three actions."),
    N_("Use `own_thread`, `say`, `graph.get_state` and `graph.checkpointer.delete_thread`."),
    why=N_("Every thread id depends on the user, so no request can name another user's thread."),
    errors={"KeyError: 'messages'": N_("An empty thread has no key `messages`. Use `.get`.")},
)
def serve(answer: Any) -> None:
    saver, handle = WatchedSaver(), kit.require_function(answer, may_return_none=True)
    graph, whole = kit.graph_of(reply=echo).compile(checkpointer=saver), ["A?", "A!", "B?", "B!"]

    def ask(user: str | None, conversation: str, action: str, /, **more: str) -> Any:
        request = {"conversation": conversation, "action": action, **more}
        given(user=user, request=request)
        return handle(graph, user, request)

    said = ask("customer-1", "12", "say", text="A?")
    require(saver.holds("A?"), _("No turn ran on the `graph` that was passed in."))
    require_equal(said, "A!", _('For `"say"`, return the text of the last message.'))
    ask("customer-1", "12", "say", text="B?")
    if differs(got := ask("customer-1", "12", "read"), whole):
        fail_if(got in ([], whole[2:]), _("The same user and conversation must get one thread."))
        fail(_('For `"read"`, return a list with the `.text` of each message.'))
    leak = _("Another customer reached this conversation. Start the thread id with `user`.")
    forged = _("The customer's identity came from the request. Only `user` can be trusted.")
    joined = _("Two customers got the same thread id. Put a separator after `user`.")
    merged = _("A customer's conversations share one thread. Put the conversation in its id too.")
    (thread_id,) = {saved.config["configurable"]["thread_id"] for saved in saver.list(None)}
    claims = dict.fromkeys(("customer", "login", "user"), "customer-1") | {"thread_id": thread_id}
    for user, conversation, more, diagnosis in (
        ("customer-2", "12", {}, leak),
        ("customer-2", thread_id, {}, leak),
        ("customer-2", "12", claims, forged),
        ("customer-11", "2", {}, joined),
        ("customer-1", "13", {}, merged),
    ):
        if differs(got := ask(user, conversation, "read", **more), []):
            fail(diagnosis if got else _("For an empty conversation, return an empty list."))
        ask(user, conversation, "say", text="C?", **more)
        ask(user, conversation, "erase", **more)
        require_equal(ask("customer-1", "12", "read"), whole, diagnosis)
        given()
        if saver.holds("C?"):
            require(saver.has_deleted, _("Call `delete_thread` on the checkpointer of `graph`."))
            fail(_('The checkpointer still holds the conversation. Delete the id from `"say"`.'))
    for action in ("say", "read", "erase"):
        got = kit.outcome(PermissionError, ask, None, "1", action, text="D?")
        if not isinstance(got, PermissionError) or saver.holds("D?"):
            fail(_("If `user` is `None`, raise `PermissionError` before you do anything else."))


@exercise(
    "10.3",
    N_("The rules use part of the budget. The rest is for the history."),
    N_("Follow `recent`. Subtract `count_tokens_approximately([rules])`, and raise if none fits."),
    why=N_("The rules and the question are always sent. Older turns use the remaining tokens."),
)
def fit(answer: Any) -> None:
    rules, history = SystemMessage(_("Answer politely, and promise nothing.")), list[BaseMessage]()
    for number, tokens in enumerate((12, 60, 15), start=1):
        history += [padded(question(number), tokens), AIMessage(reply(number))]
    history.append(HumanMessage(question(4)))
    prompts = [[rules, *history[start:]] for start in range(0, len(history), 2)]
    sizes = [count_tokens_approximately(prompt) for prompt in prompts]
    for budget in (1000, *(size - short for size in sizes for short in (0, 1)), sizes[2] + 20):
        given(budget=budget)
        fitting = [prompt for prompt, size in zip(prompts, sizes, strict=True) if size <= budget]
        got = kit.outcome(ValueError, kit.require_pure_call, answer, rules, history, budget)
        if isinstance(got, ValueError):
            if not is_users(traceback.extract_tb(got.__traceback__)[-1].filename):
                raise got  # a library's error, and not the one that the task asks for
            fail_if(fitting, _("It raised `ValueError`, but the rules and the question fit."))
            continue
        require(fitting, _("The rules and the question are over the budget. Raise `ValueError`."))
        if differs(kit.outline(kit.require_messages(got)), kit.outline(fitting[0])):
            size = count_tokens_approximately(got)
            require(got[:1] == [rules], _("The prompt must start with the rules."))
            if size > budget:
                fail(_("With the rules, {size} tokens is over the budget."), size=size)
            if got[1:2] and got[1].type == "ai":
                fail(_("A turn was cut in half: the prompt has a reply without its question."))
            require(got in prompts, _("After the rules, keep the newest messages, in order."))
            fail_if(budget in sizes, _("One more turn fits. Exactly `budget` tokens are allowed."))
            fail(_("Turns that fit were dropped. Calculate the limit from `budget`."))


@exercise(
    "10.4",
    N_("A message replaces another when it has the same id. Replies can contain a card too."),
    N_("Return messages of the same class, with the new text and `id=message.id`."),
    why=N_("`add_messages` replaces the message that has the same id, at the same position."),
)
def hide_cards(answer: Any) -> None:
    hide = kit.require_function(answer, may_return_none=True)
    # On a copy, so that only what the node returns can change the history.
    graph = kit.graph_of(node=lambda state: hide(deepcopy(state))).compile()

    def history(*cards: str) -> list[BaseMessage]:
        return [
            HumanMessage(_("Did I pay with {0} or {1}?").format(*cards)),
            AIMessage(_("It was {0}, for order A-1001.").format(cards[2])),
            HumanMessage(question(2)),
            AIMessage(reply(2)),
            HumanMessage(cards[1]),
        ]

    cards = ("0000 1111 2222 3333", "0000-4444-5555-6666", "0000111122223333")
    before, expected = kit.outline(history(*cards)), kit.outline(history(*["****"] * 3))
    given(before)
    stored = kit.Run(graph, {"messages": history(*cards)}).messages
    if differs(got := kit.outline(stored), expected):
        fail_if(len(got) > len(before), _("Messages were appended. Give each the old one's `id`."))
        fail_if(got == before, _("Nothing changed. Return the new messages under `messages`."))
        fail_if(len(got) < len(before), _("Messages were deleted. Replace them instead."))
        fail_if(sorted(got) == sorted(expected), _("The order changed. Replace each by its `id`."))
        if [message.type for message in stored] != ["human", "ai", "human", "ai", "human"]:
            fail(_("A message changed its class. Make the new one with `type(message)`."))
        first = joined_text(kit.Run(graph, {"messages": history(*cards)[:1]}).messages)
        if cards[0] in first:
            fail(_("A number in the middle of a text is left. Use `CARD.search`."))
        fail_if(cards[1] in first, _("Only a message's first number was hidden. Replace them all."))
        if any(card in joined_text(stored) for card in cards):
            fail(_("A card number is left. Look at every message, including the model's replies."))
        fail(_("Replace each card number with `****`, and change nothing else."))
    given(plain := [f"human: {question(1)}"])
    got = kit.outline(kit.Run(graph).say(question(1)).messages)
    require_equal(got, plain, _("A history with no card number must stay as it is."))


@exercise(
    "10.5",
    N_("Define the nodes inside the function. A router from `START` chooses which runs first."),
    N_('Summarise `state["messages"][:-1]`. Put `notes(state)` in both prompts.'),
    why=N_("The summary and the deletions are one update, so a failed summary deletes nothing."),
    errors={"^ConnectionError": N_("Catch the `ConnectionError`, and return an empty update.")},
)
def build_concierge(answer: Any) -> None:
    first, second = _("The first summary."), _("The second summary.")
    # Many messages, up to the limit. Then a summary, a short turn, a failure and a second summary.
    sizes = [20, 60, 100, 140, 200, 240, 100, 201, 240]
    check_conversation(answer, sizes, [first, ConnectionError("down"), second, second])
    check_conversation(answer, [300, 330], [first, second])  # a long opening message


def check_conversation(answer: Any, sizes: list[int], summaries: list[Any]) -> None:
    """Each question brings the history to the next of `sizes`, in tokens."""
    model, summariser = scripted_model([reply(n) for n in range(1, 20)]), scripted_model(summaries)
    run = kit.Run(kit.require_checkpointer(kit.require_built_graph(answer, model, summariser)))
    history, summary = list[BaseMessage](), ""
    for turn, tokens in enumerate(sizes, start=1):
        case = _("{count} earlier messages, {tokens} tokens with the question")
        given(case.format(count=len(history), tokens=tokens))
        asked, earlier_calls = padded(question(turn), tokens, history), len(summariser.prompts)
        stored = run.say(asked.text).messages
        calls = len(summariser.prompts) - earlier_calls
        if differs(calls, int(bool(history) and tokens > 200)):
            require(history, _("`summariser` was called with no earlier messages to summarise."))
            require(calls, _("No summary was made. Count all tokens, the new question included."))
            fail(_("Call `summariser` once, and only if the history is over 200 tokens."))
        if calls:
            require_summary_prompt(joined_text(summariser.prompts[-1]), history, summary)
            if isinstance(summaries[earlier_calls], str):
                if history[-1].text in joined_text(stored):
                    fail(_("Summarised messages are still stored. Use `RemoveMessage` for each."))
                history, summary = [], summaries[earlier_calls]
            elif history[0].text not in joined_text(stored):
                fail(_("`summariser` failed, but messages were deleted."))
        require(model.prompts, _("`model` was not called. The lesson's own nodes call `meter`."))
        if len(model.prompts) < turn and stored[-1].type == "human":
            fail(_("The turn ended with no reply. Every path must reach the node that replies."))
        require(len(model.prompts) == turn, _("Call `model` exactly once in each turn."))
        if differs(run.state.get("summary") or "", summary):
            fail(_("`summary` must hold the text of the last successful summary."))
        require(summary in joined_text(model.prompts[-1]), _("The prompt lacks the summary."))
        prompt = [m for m in model.prompts[-1] if not (summary and summary in m.text)]
        sent = kit.outline([m for m in prompt if m.type != "system"])
        if differs(sent, kit.outline([*history, asked])):
            fail(_("Send `model` the remaining messages, including the question."))
        history += [asked, AIMessage(reply(turn))]
        require_history(stored, history)


def require_summary_prompt(prompt: str, history: list[BaseMessage], summary: str) -> None:
    require(summary in prompt, _("`summariser` was not sent the previous summary, so it is lost."))
    unsent = [message for message in history if message.text not in prompt]
    if unsent == history[-1:]:
        fail(_("`summariser` was not sent all earlier messages: the last reply is missing."))
    fail_if(unsent, _("`summariser` was not sent all earlier messages."))
    fail_if(prompt == joined_text(history), _("`summariser` was not asked to summarise."))
