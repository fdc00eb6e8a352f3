"""Semantic caching."""

from typing import Any

from helpers.course.judging import (
    Run,
    Wrong,
    compiled,
    exercise,
    expect,
    function,
    no_hazards,
    untouched,
)
from helpers.language import N_, _


@exercise(
    "4.1",
    hints=(
        N_("Solve distance = 2 - 2 * cosine for the cosine."),
        N_("A distance of 0 must give 1, and a distance of 2 must give 0. Halve it first."),
    ),
    why=N_(
        "A distance falls as texts get closer and a similarity rises. Know which one a store returns."
    ),
)
def to_cosine(answer: Any) -> None:
    distances = [0.5, 0.0, 3.0]
    cosines = [round(function(answer)(distance), 6) for distance in distances]
    untouched(cosines == distances)
    for distance, got in zip(distances, cosines, strict=True):
        expect(
            distance,
            got,
            1 - distance / 2,
            _("Check the formula: the distance is 2 - 2 * cosine."),
            (got == 1 - distance**2 / 2, _("FAISS has squared the distance already.")),
        )


@exercise(
    "4.2",
    hints=(
        N_("Ask of each question whether it says voucher, and compare the two answers."),
        N_('if ("voucher" in stored.lower()) != ("voucher" in asked.lower()): return a reason.'),
    ),
    why=N_("A guard can only refuse. A mistake in one costs a model call, never a wrong answer."),
)
def voucher_guard(answer: Any) -> None:
    coupon, voucher = "Where is my coupon?", "Where is my voucher?"
    both_ways = _("Either question may be the one with the voucher. Check both.")
    too_strict = _("This pair is about one thing. Return None to let it through.")
    cases = [
        (coupon, voucher, True, both_ways),
        (voucher, coupon, True, both_ways),
        (
            "Do coupons expire?",
            "Do Vouchers expire?",
            True,
            _("People write Voucher and vouchers too."),
        ),
        (voucher, "Where can I find my voucher?", False, too_strict),
        (voucher, "My voucher is lost. Where is my voucher?", False, too_strict),
        ("Is it red?", "Is this red?", False, too_strict),
    ]
    reasons = [function(answer)(stored, asked) for stored, asked, *_rest in cases]
    untouched(reasons == [None] * len(cases))
    if any(reason is True for reason in reasons):
        raise Wrong(_("Return the reason in words, not True: it becomes `match.reason`."))
    for (stored, asked, refuses, diagnosis), reason in zip(cases, reasons, strict=True):
        expect([stored, asked], {"refused": bool(reason)}, {"refused": refuses}, diagnosis)


@exercise(
    "4.3",
    hints=(
        N_("Only one pair decides it: the near miss with the highest similarity."),
        N_("Take max(...) over the pairs that are not the same, and add a little, such as 0.001."),
    ),
    why=N_("Fix the wrong answers you can bear first, here none, and take the hits that are left."),
)
def pick_threshold(answer: Any) -> None:
    samples = (
        [(0.97, True), (0.71, False), (0.93, True), (0.91, False), (0.85, True)],
        [(0.4, False), (0.66, True), (0.2, False), (0.402, True), (0.3, True)],
        [(0.8, True), (0.8, False), (0.95, True)],
    )
    thresholds = [function(answer)(list(scored)) for scored in samples]
    untouched(thresholds == [0.9] * len(samples))
    for scored, threshold in zip(samples, thresholds, strict=True):
        worst = max(similarity for similarity, same in scored if not same)
        served = sorted(similarity for similarity, _same in scored if similarity >= threshold)
        expect(
            scored,
            {"served": served},
            {"served": sorted(similarity for similarity, _same in scored if similarity > worst)},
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
        N_('In the first node, call index.resolve(state["question"], scope=state["user"]).'),
    ),
    why=N_(
        "The scope goes into the key, so two users never share one, even for the very same words."
    ),
)
def personal(answer: Any) -> None:
    no_hazards(compiled(answer), "no-cache")
    first, reworded = "Can I exchange a blue scarf?", "Could I exchange a blue scarf?"
    for user, question, hit, diagnosis in (
        (
            "u1",
            first,
            False,
            _("The very first question was a hit. Cache only the answering node."),
        ),
        (
            "u1",
            reworded,
            True,
            _("A paraphrase missed. Use one index for all runs, and cache on `match.key`."),
        ),
        (
            "u2",
            first,
            False,
            _("One user got another's answer. Cache on a key whose scope is the user."),
        ),
        ("u1", "Can I exchange a red scarf?", False, _("Two different questions share a key.")),
    ):
        given = {"user": user, "question": question}
        run = Run(answer, given)
        expect(given, {"cache hit": run.hit}, {"cache hit": hit}, diagnosis)
        wording = _("The answer is not worded as the task asks.")
        expect(given, run.state.get("answer"), f"an answer for {user}", wording)
