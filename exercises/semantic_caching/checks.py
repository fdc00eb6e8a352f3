"""Semantic caching."""

from collections.abc import Callable
from numbers import Real
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from helpers import SemanticIndex, scripted_model
from helpers.course.judging import (
    ATTEMPT,
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.graphs.shape import shape_of
from helpers.language import N_, _
from helpers.semantic import Match


def _number(value: Any) -> Any:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise Wrong(_("Return one number."), [(_("Yours"), repr(value))])
    return value


@exercise(
    "4.1",
    hints=(
        N_("Solve `distance = 2 - 2 * cosine` for the cosine."),
        N_("A distance of 0 must give 1, and a distance of 2 must give 0. Halve it first."),
    ),
    why=N_(
        "A distance falls as texts get closer and a similarity rises. Know which one a store returns."
    ),
)
def to_cosine(answer: Any) -> None:
    distances = [0.5, 0.0, 3.0, 0.125]
    cosines = [round(_number(function(answer)(distance)), 6) for distance in distances]
    untouched(cosines == distances)
    for distance, got in zip(distances, cosines, strict=True):
        expect(
            distance,
            got,
            1 - distance / 2,
            _("Check the formula: the distance is `2 - 2 * cosine`."),
            (got == 1 - distance**2 / 2, _("FAISS has squared the distance already.")),
            (
                got == 2 - 2 * distance,
                _("That formula turns a cosine into a distance. Solve it for the cosine."),
            ),
        )


@exercise(
    "4.2",
    hints=(
        N_("Ask of each question whether it says voucher, and compare the two answers."),
        N_('Return a reason `if ("voucher" in stored.lower()) != ("voucher" in asked.lower())`.'),
    ),
    why=N_("A guard can only refuse. A mistake in one costs a model call, never a wrong answer."),
)
def voucher_guard(answer: Any) -> None:
    guard = function(answer, may_return_none=True)
    coupon, voucher = "where is my coupon today", "where is my voucher today"
    plain = [(coupon, voucher), (voucher, coupon), (voucher, voucher), (coupon, coupon)]
    reasons = [guard(stored, asked) for stored, asked in plain]
    untouched(reasons == [None] * 4)
    if any(reason is True for reason in reasons):
        raise Wrong(_("Return the reason in words, not `True`: it is shown as the miss's reason."))
    one_way = _("Either question may be the one with the voucher. Check both.")
    same = _("Both or neither mention a voucher here. Return `None` to let the pair through.")
    first_diagnosis = {
        (True, True, True, False): same,
        (False, False, False, False): _("It refuses nothing. Does it `return` the reason?"),
        (True, False, False, False): one_way,
        (False, True, False, False): one_way,
        (False, False, True, True): _("That is the wrong way round: refuse when they differ."),
    }.get((bool(reasons[0]), bool(reasons[1]), bool(reasons[2]), bool(reasons[3])))
    truth = _("Work out `True` or `False` for each question, and then compare the two.")
    if reasons[2] and not any(reasons[:2]):
        brackets = _("Without brackets, `a in b != c in d` is one long chain of comparisons.")
        truth = f"{truth} {brackets}"
    cases = [(*pair, pair[0] != pair[1], first_diagnosis or truth) for pair in plain]
    for spelling, diagnosis in (
        ("where is my Voucher today", _("People write Voucher and VOUCHER too.")),
        ("where is my VOUCHER today", _("People write Voucher and VOUCHER too.")),
        ("where is my voucher?", _("The word may be followed by a question mark or an s.")),
        ("do vouchers expire", _("The word may be followed by a question mark or an s.")),
    ):
        cases += [(coupon, spelling, True, diagnosis), (spelling, coupon, True, diagnosis)]
        cases += [(voucher, spelling, False, same)]
    cases += [
        ("is it red", voucher, True, _("The other question need not mention a coupon.")),
        (voucher, "is it red", True, _("The other question need not mention a coupon.")),
        (voucher, "my voucher is lost, so where is my voucher today", False, same),
        (coupon, "is it red", False, same),
    ]
    for stored, asked, refuses, diagnosis in cases:
        reason = guard(stored, asked)
        expect([stored, asked], {_("refused"): bool(reason)}, {_("refused"): refuses}, diagnosis)
        if not (isinstance(reason, str) if refuses else reason is None):
            raise Wrong(_("Return a text to refuse, and `None` otherwise."))


@exercise(
    "4.3",
    hints=(
        N_("Only one pair decides it: the near miss with the highest similarity."),
        N_(
            "Take `max(...)` over the pairs that are not the same, and add a little, such as 0.001."
        ),
    ),
    why=N_("Fix the wrong answers you can bear first, here none, and take the hits that are left."),
)
def pick_threshold(answer: Any) -> None:
    samples = (
        [(0.97, True), (0.71, False), (0.93, True), (0.91, False), (0.85, True)],
        [(0.4, False), (0.66, True), (0.2, False), (0.402, True), (0.3, True)],
        [(0.8, True), (0.8, False), (0.95, True)],
        [(0.9, True), (0.99, False), (0.7, True)],
        [(0.6, False), (1.0, False)],
    )
    for scored in samples:
        try:
            threshold = function(answer, may_return_none=True)(list(scored))
        except (ValueError, IndexError):
            if max(scored)[1]:
                raise
            threshold = None
        if threshold is None and not max(scored)[1]:
            diagnosis = _("Here a near miss scores highest. Return a number above it all the same.")
            raise Wrong(diagnosis, [(_("Given"), repr(scored))])
        threshold = _number(function(lambda value: value)(threshold))
        untouched(threshold == 0.9)
        worst = max(similarity for similarity, same in scored if not same)
        served = sorted(similarity for similarity, _same in scored if similarity >= threshold)
        expect(
            scored,
            {_("scores served"): served},
            {
                _("scores served"): sorted(
                    similarity for similarity, _same in scored if similarity > worst
                )
            },
            _("That is safe but too strict: it refuses paraphrases that beat every near miss."),
            (
                threshold == worst,
                _("A pair right on the threshold is served. Go a little above it."),
            ),
            (threshold < worst, _("A near miss is served. Start from the most similar one.")),
        )


@exercise(
    "4.4",
    hints=(
        N_("Copy the two-node graph above. `index.resolve` takes a second argument."),
        N_('In the first node, call `index.resolve(state["question"], scope=state["user"])`.'),
    ),
    why=N_(
        "The scope goes into the key, so two users never share one, even for the very same words."
    ),
)
def personal(answer: Any) -> None:
    no_hazards(compiled(answer), "no-cache")
    if not {"user", "__root__"} & shape_of(answer).reducers.keys():  # a plain dict takes any key
        raise Wrong(
            _(
                "The graph's state class does not declare `user`. Write a class that does, and "
                "pass it to `StateGraph`, or to `two_nodes` as its third argument."
            )
        )
    first, reworded = "Can I exchange a blue scarf?", "Could I exchange a blue scarf?"
    shared = _("One user got another's answer. Cache on a key whose scope is the user.")
    missed = _("A paraphrase missed. Use one index for all runs, and cache on `match.key`.")
    for user, question, hit, diagnosis in (
        (
            "u1",
            first,
            False,
            _("The very first question was a hit. Cache only the answering node."),
        ),
        ("u1", "Can I exchange a red scarf?", False, _("Two different questions share a key.")),
        ("u1", reworded, True, missed),
        ("u2", first, False, shared),
        ("u3", reworded, False, shared),
        ("u2", reworded, True, missed),
    ):
        given = {"user": user, "question": question}
        run = Run(answer, given)
        _no_lost_key()
        expect(given, {_("cache hit"): run.hit}, {_("cache hit"): hit}, diagnosis)
        wording = _("The answer is not worded as the task asks.")
        expect(given, run.state.get("answer"), f"an answer for {user}", wording)


def _no_lost_key() -> None:
    """A key that the state lacks is dropped in silence, and all else follows from that."""
    if slips := ATTEMPT.get().slips:
        raise Wrong(slips[0])


class _OneDirection(Embeddings):
    """Every text gets the same vector, so that only the guards decide."""

    def embed_query(self, text: str) -> list[float]:
        return [1.0]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [[1.0] for _text in texts]


def _was_asked(index: SemanticIndex) -> None:
    if not len(index):
        raise Wrong(
            _(
                "The index that you were given was never asked. Call its `resolve`, in a node "
                "that you define inside `page_finder`."
            )
        )


class _Pupil(SemanticIndex):
    """An index that notes what it is taught."""

    def __init__(self) -> None:
        super().__init__(_OneDirection())
        self.taught: list[tuple[str, str]] = []

    def learn(self, match: Match | str, answer: str) -> None:
        key = match if isinstance(match, str) else match.key
        _was_asked(self)
        if key not in self._entries:
            raise Wrong(_("`learn` takes the match or its key first, and then the answer."))
        super().learn(match, answer)
        self.taught.append((self._entries[key].question, answer))


def _factory(answer: Any) -> Callable[..., Any]:
    if hasattr(answer, "invoke"):
        raise Wrong(_("Pass a function that builds the graph, not the graph itself."))
    return function(answer)


@exercise(
    "4.5",
    hints=(
        N_("Define both nodes inside the function, where they can use `index` and `find_page`."),
        N_("The cached node runs only on a miss, so that is the place to call `index.learn`."),
    ),
    why=N_("The cached node runs just when an answer is really worked out, so it is the teacher."),
)
def page_finder(answer: Any) -> None:
    scarf, reworded, gift = "Can I swap a scarf?", "Could I swap a scarf?", "Do gift cards expire?"
    pages = {scarf: "returns", reworded: "returns", gift: "gifts"}
    index, asked = _Pupil(), []

    def find_page(question: str) -> str:
        if not isinstance(question, str) or question not in pages:
            raise Wrong(_("Give `find_page` the question's text."), [(_("Yours"), repr(question))])
        asked.append(question)
        return pages[question]

    graph = compiled(_factory(answer)(index, find_page))
    for question, is_new in ((scarf, True), (gift, True), (reworded, False), (gift, False)):
        asked.clear()
        index.taught.clear()
        run = Run(graph, {"question": question})
        _no_lost_key()
        _was_asked(index)
        expect(
            question,
            {"find_page": len(asked)},
            {"find_page": int(is_new)},
            _("`find_page` ran again for a question that the index knows. Cache on `match.key`."),
            (not asked, _("`find_page` did not run for a new question.")),
            (is_new, _("`find_page` ran twice. Keep its result in a variable.")),
        )
        otherwise = _("Write what `find_page` returned to `answer`.")
        expect(question, run.state.get("answer"), pages[question], otherwise)
        expect(
            question,
            index.taught,
            [(question, pages[question])] * is_new,
            _("Teach the index once, with what `find_page` returned for this question."),
            (not index.taught, _("The index was not taught. Call `learn` after `find_page`.")),
            (not is_new, _("`learn` was called on a hit. Teach only what was really worked out.")),
        )
    if graph.cache is not None:
        graph.clear_cache()  # as if the answers had expired
        Run(graph, {"question": reworded})
        if reworded in asked:
            raise Wrong(_("An expired answer came from another wording. Use `match.question`."))


@exercise(
    "4.6",
    hints=(
        N_("Start from the three nodes above, inside a function. The state needs `user` too."),
        N_('Choose the key with `index.resolve(state["messages"], scope=state["user"])`.'),
    ),
    why=N_("The key stands for one user and one conversation, and only a text is cached."),
)
def customer_chat(answer: Any) -> None:
    def reply(messages: list[BaseMessage]) -> str:
        return " / ".join(message.text for message in messages)

    model = scripted_model([reply] * 40)
    graph, ids = compiled(_factory(answer)(model)), set()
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
        texts = [f"Do you have a {product}?", "Yes.", last]
        chat = [HumanMessage(texts[0]), AIMessage(texts[1]), HumanMessage(last)]
        given, before = {"user": user, "messages": texts}, model.calls
        run = Run(graph, {"user": user, "messages": chat})
        _no_lost_key()
        calls = model.calls - before
        twice = calls > 1, _("The model was called more than once in one run.")
        expect(given, {_("model calls"): calls}, {_("model calls"): int(is_new)}, diagnosis, twice)
        *earlier, said = run.state["messages"]
        if len(earlier) != len(chat) or not isinstance(said, AIMessage):
            raise Wrong(_("The run must add exactly one `AIMessage` to the messages."))
        expected = " / ".join(texts).replace(reworded, first)
        expect(given, said.text, expected, _("Give the model all the messages, and use its text."))
        if said.id in ids:
            raise Wrong(
                _(
                    "A reply came back with an old id. Cache the text, not the message: the node "
                    "that makes the `AIMessage` must have no cache policy."
                )
            )
        ids.add(said.id)
