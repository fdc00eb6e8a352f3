"""Semantic caching."""

from itertools import product
from numbers import Real
from types import NoneType
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage, HumanMessage

from helpers import SemanticIndex, scripted_model
from helpers.semantic import Match

from .. import kit
from ..kit import N_, _, differs, exercise, fail, fail_if, given, require, require_equal

SAME_KEY = N_("Two different questions share a key.")
MISSED = N_(
    "A repeat or a paraphrase missed. A hit needs a cached node, one index for all runs, and"
    " `match.key` as the cache key."
)
SHARED = N_("One user got another user's answer. Pass the user as the `scope`.")
REFUSES_ONLY_BOTH = N_(
    "The guard refuses only when both questions contain the word. Compare the two tests with `!=`."
    " Without parentheses, `a in b != c in d` is one chained comparison."
)
UNUSED_INDEX = N_("The given `index` was not used. Call it in a node inside `page_finder`.")


def require_number(value: Any) -> Any:
    if not isinstance(value, Real) or isinstance(value, bool):
        fail(_("Return one number."), yours=value)
    return value


def require_no_leak(run: kit.Run, others_question: str) -> None:
    """Updates count too: a checkpointer saves a value even if a later node replaces it."""
    for values in (run.updates, run.state):
        if others_question.rstrip("?").lower() in repr(values).lower():
            message = _(
                "This run's state contains another user's question. Do not return `match.question`,"
                " `match.reason` or the match from a node. A cached node must return only its result."
            )
            fail(message, yours=values)


@exercise(
    "4.1",
    N_("Solve `distance = 2 - 2 * cosine` for the cosine."),
    N_("A distance of 0 must give 1, and a distance of 2 must give 0. Start by dividing by 2."),
    why=N_("When two texts are more similar, their distance is lower and their cosine is higher."),
)
def to_cosine(answer: Any) -> None:
    for distance in (0.5, 0.0, 3.0, 0.125):
        given(distance)
        got = round(require_number(kit.require_function(answer)(distance)), 6)
        if differs(got, 1 - distance / 2):
            fail_if(got == 1 - distance**2 / 2, _("FAISS has squared the distance already."))
            if got == 2 - 2 * distance:
                fail(_("That formula turns a cosine into a distance. Solve it for the cosine."))
            fail(_("Check the formula: the distance is `2 - 2 * cosine`."))


@exercise(
    "4.2",
    N_("Find out whether each question contains the word. Then compare the two results."),
    N_('Return a reason `if ("voucher" in stored.lower()) != ("voucher" in asked.lower())`.'),
    why=N_("A guard can only refuse hits. If it refuses too many, that costs only model calls."),
)
def voucher_guard(answer: Any) -> None:
    guard = kit.require_function(answer, may_return_none=True)
    coupon, voucher = "where is my coupon today", "where is my voucher today"
    given([coupon, voucher])
    if not (guard(coupon, voucher) or guard(voucher, coupon)):
        if guard(coupon, coupon):
            fail(_("The condition is reversed. Refuse when only one question contains the word."))
        fail_if(guard(voucher, voucher), _(REFUSES_ONLY_BOTH))
        fail(_("The guard refuses nothing. Does it `return` the reason?"))
    same = _("Both or neither of these questions contain the word, so return `None`.")
    capitals = [voucher.replace("voucher", word) for word in ("Voucher", "VOUCHER")]
    endings = ["where is my voucher?", "where is my vouchers today"]
    for question, others, is_refused, diagnosis in (
        (coupon, [voucher], True, _("The word can be in either question. Check both.")),
        (voucher, [voucher], False, same),
        (coupon, [coupon, "is it red"], False, same),
        (coupon, capitals, True, _("People write Voucher and VOUCHER too.")),
        (coupon, endings, True, _("The word may be followed by a question mark or an s.")),
        (voucher, ["is it red"], True, _("The other question need not mention a coupon.")),
        (voucher, [*capitals, *endings, f"my voucher is lost, so {voucher}"], False, same),
    ):
        for pair in [*product([question], others), *product(others, [question])]:
            given(pair)
            reason = guard(*pair)
            require_equal(bool(reason), is_refused, diagnosis, _("refused"))
            if not isinstance(reason, str if is_refused else NoneType):
                fail(_("Return the reason as a string, not `True`. To allow, return `None`."))


@exercise(
    "4.3",
    N_("Only one pair matters: the near miss with the highest similarity."),
    N_("Use `max(...)` on the near misses, and add a small number, such as 0.001."),
    why=N_("The lowest threshold that stops every near miss gives the most correct hits."),
)
def pick_threshold(answer: Any) -> None:
    for scored in (
        [(0.97, True), (0.71, False), (0.93, True), (0.91, False), (0.85, True)],
        [(0.4, False), (0.66, True), (0.2, False), (0.402, True), (0.3, True)],
        [(0.8, True), (0.8, False), (0.95, True)],
        [(0.9, True), (0.99, False), (0.7, True)],
        [(0.6, False), (1.0, False)],
    ):
        given(scored)
        if not max(scored)[1]:
            got = kit.outcome((ValueError, IndexError), answer, list(scored))
            if got is None or isinstance(got, Exception):
                fail(_("Here a near miss scores highest. Return a number above its score."))
        threshold = require_number(kit.require_function(answer)(list(scored)))
        worst = max(score for score, same in scored if not same)
        scores = sorted(score for score, _same in scored)
        hits = [score for score in scores if score >= threshold]
        if differs(hits, [score for score in scores if score > worst], _("scores that hit")):
            if threshold == worst:
                fail(_("A score equal to the threshold is a hit. Go a little above it."))
            fail_if(threshold < worst, _("A near miss is a hit. Start from the most similar one."))
            fail(_("That is too strict. A paraphrase that scores above every near miss must hit."))


@exercise(
    "4.4",
    N_("Write two nodes, and pass them to `two_nodes`. `index.resolve` takes a `scope`."),
    N_('In the first node, call `index.resolve(state["question"], scope=state["user"])`.'),
    why=N_("The key depends on the user, so two users never get the same key."),
)
def personal(answer: Any) -> None:
    kit.require_cache(kit.require_graph(answer))
    first, reworded = "Can I exchange a blue scarf?", "Could I exchange a blue scarf?"
    for user, question, hit, diagnosis in (
        ("u1", first, False, _("The first question was a hit. Cache only the answering node.")),
        ("u1", "Can I exchange a red scarf?", False, _(SAME_KEY)),
        ("u1", reworded, True, _(MISSED)),
        ("u2", first, False, _(SHARED)),
        ("u3", reworded, False, _(SHARED)),
        ("u2", reworded, True, _(MISSED)),
    ):
        run = kit.Run(answer, {"user": user, "question": question})
        kit.require_no_silent_mistakes()
        require_equal(run.hit, hit, diagnosis, _("cache hit"))
        if differs(run.state.get("answer"), f"an answer for {user}"):
            fail(_("The answer must be exactly the text that the task gives."))
        if user == "u3":  # the only user who has not asked `first`
            require_no_leak(run, first)


class ConstantEmbeddings(Embeddings):
    """Every text gets the same vector, so that only the guards decide."""

    def embed_query(self, text: str) -> list[float]:
        return [1.0]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [[1.0] for _text in texts]


class WatchedIndex(SemanticIndex):
    """An index that records what it is taught."""

    def __init__(self) -> None:
        super().__init__(ConstantEmbeddings())
        self.questions, self.taught = dict[str, str](), list[tuple[str, str]]()

    def resolve(self, *args: Any, **kwargs: Any) -> Match:
        match = super().resolve(*args, **kwargs)
        self.questions[match.key] = match.question
        return match

    def learn(self, match: Match | str, answer: str) -> None:
        key = match if isinstance(match, str) else match.key
        require(self.questions, _(UNUSED_INDEX))
        require(key in self.questions, _("`learn` takes the match or its key first."))
        super().learn(match, answer)
        self.taught.append((self.questions[key], answer))


@exercise(
    "4.5",
    N_("Define both nodes inside the function, where they can use `index` and `find_page`."),
    N_(
        "Let the first node return the key and `is_first_wording`, and add that to the state class."
        " In the cached node, call `index.learn` if it is true."
    ),
    why=N_("The state gets only a key and a boolean, so it has no text from another user."),
)
def page_finder(answer: Any) -> None:
    scarf, reworded, gift = "Can I swap a scarf?", "Could I swap a scarf?", "Do gift cards expire?"
    pages = {scarf: "returns", reworded: "returns", gift: "gifts"}
    index, asked = WatchedIndex(), list[str]()

    def find_page(question: str) -> str:
        if not (isinstance(question, str) and question in pages):
            fail(_("Pass the text of the question to `find_page`."), yours=question)
        asked.append(question)
        return pages[question]

    def ask(question: str) -> None:
        asked[:], index.taught = [], []
        run = kit.Run(graph, {"question": question})
        kit.require_no_silent_mistakes()
        require(index.questions, _(UNUSED_INDEX))
        if question != scarf:
            require_no_leak(run, scarf)
        if differs(run.state.get("answer"), pages[question]):
            fail(_("Write the result of `find_page` to `answer`."))

    graph = kit.require_cache(kit.require_built_graph(answer, index, find_page))
    for question, is_new in ((scarf, True), (gift, True), (reworded, False), (gift, False)):
        ask(question)
        if differs(len(asked), int(is_new), "find_page"):
            require(asked, _("`find_page` did not run for a new question."))
            fail_if(is_new, _("`find_page` ran twice. Keep its result in a variable."))
            fail(_(MISSED))
        if differs(index.taught, [(question, pages[question])] * is_new):
            require(index.taught, _("The graph did not call `learn` after `find_page`."))
            fail(_("Call `learn` only when `find_page` has run, once, with its result."))
    kit.require_graph(graph)  # empties the cache, as if its answers had expired
    ask(reworded)
    if reworded in asked and index.taught:
        fail(_("The answer had expired, and this is not the first wording. Do not call `learn`."))


@exercise(
    "4.6",
    N_("Copy the three nodes above into a function. The state class needs `user` too."),
    N_('Choose the key with `index.resolve(state["messages"], scope=state["user"])`.'),
    why=N_("Each key belongs to one user and one conversation, and only the text is cached."),
)
def customer_chat(answer: Any) -> None:
    model = scripted_model([lambda prompt: " / ".join(kit.texts(prompt))] * 40)
    graph, ids = kit.require_cache(kit.require_built_graph(answer, model)), set()
    first, reworded = "Can I return it?", "Could I return it?"
    unused = _("The given `model` was not called. The lesson's `write` calls `seller` instead.")
    for user, item, last, is_new, diagnosis in (
        ("u1", "scarf", first, True, unused),
        ("u1", "scarf", first, False, _(MISSED)),
        ("u1", "scarf", reworded, False, _(MISSED)),
        ("u1", "scarf", "Can I wash it?", True, _(SAME_KEY)),
        ("u1", "hat", first, True, _("Two chats share a key. Pass all the messages to `resolve`.")),
        ("u2", "scarf", first, True, _(SHARED)),
    ):
        chat = [HumanMessage(f"Do you have a {item}?"), AIMessage("Yes."), HumanMessage(last)]
        before = model.calls
        *earlier, said = kit.Run(graph, {"user": user, "messages": chat}).messages
        kit.require_no_silent_mistakes()
        if differs(calls := model.calls - before, int(is_new), _("model calls")):
            fail_if(calls > 1, _("The model was called more than once in one run."))
            fail(diagnosis)
        if not (len(earlier) == len(chat) and isinstance(said, AIMessage)):
            fail(_("The run must add exactly one `AIMessage` to the messages."))
        if differs(said.text, " / ".join(kit.texts(chat)).replace(reworded, first)):
            fail(_("Send all the messages to the model, and use the text of its reply."))
        if said.id in ids:
            fail(_("The reply has an old id. Make the message in a node with no cache policy."))
        ids.add(said.id)
