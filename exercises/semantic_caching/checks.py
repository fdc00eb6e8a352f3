"""Semantic caching."""

from numbers import Real
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage, HumanMessage

from helpers import SemanticIndex, scripted_model
from helpers.language import N_, _
from helpers.semantic import Match

from .. import kit
from ..kit import differs, exercise, fail, fail_if, given, not_started_if, require, require_equal


def require_number(value: Any) -> Any:
    if not isinstance(value, Real) or isinstance(value, bool):
        fail(_("Return one number."), yours=value)
    return value


@exercise(
    "4.1",
    N_("Solve `distance = 2 - 2 * cosine` for the cosine."),
    N_("A distance of 0 must give 1, and a distance of 2 must give 0. Halve it first."),
    why=N_(
        "A distance falls as texts get closer and a similarity rises. Know which one a store returns."
    ),
)
def to_cosine(answer: Any) -> None:
    for distance in (0.5, 0.0, 3.0, 0.125):
        given(distance)
        got = round(require_number(kit.require_function(answer)(distance)), 6)
        not_started_if(got == distance)
        if differs(got, 1 - distance / 2):
            fail_if(got == 1 - distance**2 / 2, _("FAISS has squared the distance already."))
            if got == 2 - 2 * distance:
                fail(_("That formula turns a cosine into a distance. Solve it for the cosine."))
            fail(_("Check the formula: the distance is `2 - 2 * cosine`."))


@exercise(
    "4.2",
    N_("Ask of each question whether it says voucher, and compare the two answers."),
    N_('Return a reason `if ("voucher" in stored.lower()) != ("voucher" in asked.lower())`.'),
    why=N_("A guard can only refuse. A mistake in one costs a model call, never a wrong answer."),
)
def voucher_guard(answer: Any) -> None:
    guard = kit.require_function(answer, may_return_none=True)

    def judge(stored: str, asked: str, refuses: bool, diagnosis: str) -> None:
        given([stored, asked])
        reason = guard(stored, asked)
        require_equal(bool(reason), refuses, diagnosis, _("refused"))
        if not (isinstance(reason, str) if refuses else reason is None):
            fail(_("Return a text to refuse, and `None` otherwise."))

    coupon, voucher = "where is my coupon today", "where is my voucher today"
    plain = [(coupon, voucher), (voucher, coupon), (voucher, voucher), (coupon, coupon)]
    reasons = [guard(stored, asked) for stored, asked in plain]
    not_started_if(reasons == [None] * 4)
    if any(reason is True for reason in reasons):
        fail(_("Return the reason in words, not `True`: it is shown as the miss's reason."))
    one_way = _("Either question may be the one with the voucher. Check both.")
    same = _("Both or neither mention a voucher here. Return `None` to let the pair through.")
    otherwise = _("Work out `True` or `False` for each question, and then compare the two.")
    if reasons[2] and not any(reasons[:2]):
        otherwise += " " + _(
            "Without brackets, `a in b != c in d` is one long chain of comparisons."
        )
    by_refused_pairs = {
        "1110": same,
        "0000": _("It refuses nothing. Does it `return` the reason?"),
        "1000": one_way,
        "0100": one_way,
        "0011": _("That is the wrong way round: refuse when they differ."),
    }
    diagnosis = by_refused_pairs.get("".join("1" if r else "0" for r in reasons), otherwise)
    for stored, asked in plain:
        judge(stored, asked, stored != asked, diagnosis)
    for spelling, diagnosis in (
        ("where is my Voucher today", _("People write Voucher and VOUCHER too.")),
        ("where is my VOUCHER today", _("People write Voucher and VOUCHER too.")),
        ("where is my voucher?", _("The word may be followed by a question mark or an s.")),
        ("do vouchers expire", _("The word may be followed by a question mark or an s.")),
    ):
        judge(coupon, spelling, True, diagnosis)
        judge(spelling, coupon, True, diagnosis)
        judge(voucher, spelling, False, same)
    judge("is it red", voucher, True, _("The other question need not mention a coupon."))
    judge(voucher, "is it red", True, _("The other question need not mention a coupon."))
    judge(voucher, "my voucher is lost, so where is my voucher today", False, same)
    judge(coupon, "is it red", False, same)


@exercise(
    "4.3",
    N_("Only one pair decides it: the near miss with the highest similarity."),
    N_("Take `max(...)` over the pairs that are not the same, and add a little, such as 0.001."),
    why=N_("Fix the wrong answers you can bear first, here none, and take the hits that are left."),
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
                fail(_("Here a near miss scores highest. Return a number above it all the same."))
        threshold = require_number(kit.require_function(answer)(list(scored)))
        not_started_if(threshold == 0.9)
        worst = max(score for score, same in scored if not same)
        scores = sorted(score for score, _same in scored)
        served = [score for score in scores if score >= threshold]
        if differs(served, [score for score in scores if score > worst], _("scores served")):
            if threshold == worst:
                fail(_("A pair right on the threshold is served. Go a little above it."))
            fail_if(threshold < worst, _("A near miss is served. Start from the most similar one."))
            fail(
                _("That is safe but too strict: it refuses paraphrases that beat every near miss.")
            )


@exercise(
    "4.4",
    N_("Copy the two-node graph above. `index.resolve` takes a second argument."),
    N_('In the first node, call `index.resolve(state["question"], scope=state["user"])`.'),
    why=N_(
        "The scope goes into the key, so two users never share one, even for the very same words."
    ),
)
def personal(answer: Any) -> None:
    keys = kit.state_keys(kit.require_cache(kit.require_graph(answer)))
    if keys is not None and "user" not in keys:
        fail(
            _(
                "The graph's state class does not declare `user`. Write a class that does, and "
                "pass it to `StateGraph`, or to `two_nodes` as its third argument."
            )
        )
    first, reworded = "Can I exchange a blue scarf?", "Could I exchange a blue scarf?"
    too_early = _("The very first question was a hit. Cache only the answering node.")
    shared = _("One user got another's answer. Cache on a key whose scope is the user.")
    missed = _("A paraphrase missed. Use one index for all runs, and cache on `match.key`.")
    for user, question, hit, diagnosis in (
        ("u1", first, False, too_early),
        ("u1", "Can I exchange a red scarf?", False, _("Two different questions share a key.")),
        ("u1", reworded, True, missed),
        ("u2", first, False, shared),
        ("u3", reworded, False, shared),
        ("u2", reworded, True, missed),
    ):
        given(input := {"user": user, "question": question})
        run = kit.Run(answer, input)
        kit.require_no_silent_mistakes()
        require_equal(run.hit, hit, diagnosis, _("cache hit"))
        if differs(run.state.get("answer"), f"an answer for {user}"):
            fail(_("The answer is not worded as the task asks."))


class OneDirection(Embeddings):
    """Every text gets the same vector, so that only the guards decide."""

    def embed_query(self, text: str) -> list[float]:
        return [1.0]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [[1.0] for _text in texts]


class WatchedIndex(SemanticIndex):
    """An index that notes what it is taught."""

    def __init__(self) -> None:
        super().__init__(OneDirection())
        self.questions, self.taught = dict[str, str](), list[tuple[str, str]]()

    def resolve(self, *args: Any, **kwargs: Any) -> Match:
        match = super().resolve(*args, **kwargs)
        self.questions[match.key] = match.question
        return match

    def require_asked(self) -> None:
        if not self.questions:
            fail(
                _(
                    "The index that you were given was never asked. Call its `resolve`, in a node"
                    " that you define inside `page_finder`."
                )
            )

    def learn(self, match: Match | str, answer: str) -> None:
        key = match if isinstance(match, str) else match.key
        self.require_asked()
        if key not in self.questions:
            fail(_("`learn` takes the match or its key first, and then the answer."))
        super().learn(match, answer)
        self.taught.append((self.questions[key], answer))


@exercise(
    "4.5",
    N_("Define both nodes inside the function, where they can use `index` and `find_page`."),
    N_("The cached node runs only on a miss, so that is the place to call `index.learn`."),
    why=N_("The cached node runs just when an answer is really worked out, so it is the teacher."),
)
def page_finder(answer: Any) -> None:
    scarf, reworded, gift = "Can I swap a scarf?", "Could I swap a scarf?", "Do gift cards expire?"
    pages = {scarf: "returns", reworded: "returns", gift: "gifts"}
    index, asked = WatchedIndex(), list[str]()

    def find_page(question: str) -> str:
        if not (isinstance(question, str) and question in pages):
            fail(_("Give `find_page` the question's text."), yours=question)
        asked.append(question)
        return pages[question]

    graph = kit.require_built_graph(answer, index, find_page)
    for question, is_new in ((scarf, True), (gift, True), (reworded, False), (gift, False)):
        given(question)
        asked[:], index.taught = [], []
        run = kit.Run(graph, {"question": question})
        kit.require_no_silent_mistakes()
        index.require_asked()
        if differs(len(asked), int(is_new), "find_page"):
            require(asked, _("`find_page` did not run for a new question."))
            fail_if(is_new, _("`find_page` ran twice. Keep its result in a variable."))
            fail(
                _(
                    "`find_page` ran again for a question that the index knows. Cache on `match.key`."
                )
            )
        if differs(run.state.get("answer"), pages[question]):
            fail(_("Write what `find_page` returned to `answer`."))
        if differs(index.taught, [(question, pages[question])] * is_new):
            require(index.taught, _("The index was not taught. Call `learn` after `find_page`."))
            if not is_new:
                fail(_("`learn` was called on a hit. Teach only what was really worked out."))
            fail(_("Teach the index once, with what `find_page` returned for this question."))
    given(reworded)
    kit.Run(
        kit.require_graph(graph), {"question": reworded}
    )  # with an empty cache, as after expiry
    if reworded in asked:
        fail(_("An expired answer came from another wording. Use `match.question`."))


@exercise(
    "4.6",
    N_("Start from the three nodes above, inside a function. The state needs `user` too."),
    N_('Choose the key with `index.resolve(state["messages"], scope=state["user"])`.'),
    why=N_("The key stands for one user and one conversation, and only a text is cached."),
)
def customer_chat(answer: Any) -> None:
    model = scripted_model([lambda prompt: " / ".join(kit.texts(prompt))] * 40)
    graph, ids = kit.require_built_graph(answer, model), set()
    first, reworded = "Can I return it?", "Could I return it?"
    missed = _("The same conversation called the model again. Cache on the index's key.")
    unused = _(
        "The model that you were given was not called. Call `model` in a node that you define "
        "inside `customer_chat`: the lesson's `write` calls `seller`."
    )
    for user, product, last, is_new, diagnosis in (
        ("u1", "scarf", first, True, unused),
        ("u1", "scarf", first, False, missed),
        ("u1", "scarf", reworded, False, _("A paraphrase missed. Take the key from an index.")),
        ("u1", "scarf", "Can I wash it?", True, _("Two different questions share a key.")),
        ("u1", "hat", first, True, _("Two conversations share a key. Resolve all the messages.")),
        ("u2", "scarf", first, True, _("One user got another's answer. Make the user the scope.")),
    ):
        chat = [HumanMessage(f"Do you have a {product}?"), AIMessage("Yes."), HumanMessage(last)]
        given(user=user, messages=chat)
        before = model.calls
        *earlier, said = kit.Run(graph, {"user": user, "messages": chat}).messages
        kit.require_no_silent_mistakes()
        if differs(calls := model.calls - before, int(is_new), _("model calls")):
            fail_if(calls > 1, _("The model was called more than once in one run."))
            fail(diagnosis)
        if not (len(earlier) == len(chat) and isinstance(said, AIMessage)):
            fail(_("The run must add exactly one `AIMessage` to the messages."))
        if differs(said.text, " / ".join(kit.texts(chat)).replace(reworded, first)):
            fail(_("Give the model all the messages, and use its text."))
        if said.id in ids:
            fail(
                _(
                    "A reply came back with an old id. Cache the text, not the message: the node "
                    "that makes the `AIMessage` must have no cache policy."
                )
            )
        ids.add(said.id)
