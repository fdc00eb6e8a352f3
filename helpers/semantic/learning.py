"""Guess a question's answer from its neighbours, and keep a history of how such guesses went."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from math import exp
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat

from helpers.semantic.neighbours import Entry, Neighbours

# These values come from trials with benchmarks/semantic_quality.py.
VOTERS = 32
DOUBTS_TO_IGNORE = 2  # one surprise may be chance, so that entry still votes
SHARPNESS = 2  # how fast a vote weakens as similarity falls
VOTER_NOISE = 0.1  # no single voter is trusted fully
FEWEST_TRIALS, MOST_TRIALS, REFIT_EVERY = 48, 2000, 16
SPOT_CHECK_EVERY = 20
AIM, CAP = 0.7, 2.25  # times `max_error`: the risk of the average hit, and of any one hit
MOST_CREDIT = 20  # times `max_error`, so that a long safe run cannot pay for many risky hits
# A wrong guess with less risk than this casts doubt on its voters.
SURPRISE, SURPRISE_IF_DOUBTED = 0.2, 0.5
SURPRISE_DECAY = 0.1  # subtracted at each confident guess, so that old surprises fade
ALARM = 3  # so many more surprises than expected cast doubt on every answer
PRIOR, NEWTON_STEPS = 0.02, 10  # of the logistic fit
TAIL = 0.05  # the risk of the surest guesses, and the share of right guesses that count as weakest
PSEUDO_COUNT = 3  # keeps a ratio of small counts near 1
# The six numbers of a guess's evidence, and then 1 if the guess was wrong.
Trial = Annotated[list[FiniteFloat], Field(min_length=7, max_length=7)]


@dataclass(slots=True)
class Guess:
    """The likeliest answer."""

    answer: str
    voters: list[tuple[Entry, float]]  # the neighbours that have it, with their similarities
    evidence: list[float]  # a constant, its vote, the runner-up's, and how few its voters are
    is_doubted: bool
    closest: list[Entry]  # the neighbours that are nearer than any with another, doubted answer


def guess(near: Neighbours) -> Guess | None:
    """Let the neighbours vote. Kernel regression makes ten copies of a wording count as one."""
    taught = [n for n, e in enumerate(near.entries) if e.answer and e.doubts < DOUBTS_TO_IGNORE]
    if not (taught := taught[:VOTERS]):
        return None
    pairs = [(near.entries[n], near.similarities[n]) for n in taught]
    vectors = near.vectors[taught]
    kernel = np.exp(SHARPNESS * (vectors @ vectors.T - 1))
    kernel.flat[:: len(taught) + 1] += VOTER_NOISE  # on the diagonal
    weights = np.linalg.solve(kernel, [exp(SHARPNESS * (cosine - 1)) for _entry, cosine in pairs])
    votes: dict[str, float] = defaultdict(float)
    for (entry, _similarity), weight in zip(pairs, weights.tolist(), strict=True):
        votes[entry.answer] += weight
    best = votes.pop(answer := max(votes, key=votes.__getitem__))
    voters = [pair for pair in pairs if pair[0].answer == answer]
    lone = float(len(voters) == 1)  # an answer seen only once may be a one-off
    evidence = [1, best, max(votes.values(), default=0), 1 / len(voters), lone, lone * best]
    closest = takewhile(lambda e: e.answer == answer or not e.doubts, near.entries)
    return Guess(answer, voters, evidence, voters[0][0].doubts > 0, list(closest))


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


@dataclass
class GuessHistory:
    """How the guesses of one scope and language went, and so how far to trust the next."""

    trials: list[Trial] = field(default_factory=list)
    told: int = 0
    served: FiniteFloat = 0.0  # hits since the last spot check, a risky one counting for several
    credit: FiniteFloat = 0.0  # errors that the hits so far may make, and are not expected to
    excess_surprises: Annotated[FiniteFloat, Field(alias="unease")] = 0.0  # the name in saved files

    def risk(self, guess: Guess) -> float:
        """The chance that the guess is wrong, taken on the high side while the history is short."""
        if len(self.trials) < FEWEST_TRIALS:
            return 1.0
        weights, covariance, correction, weakest = self._fit
        if (x := np.array(guess.evidence))[1] < weakest:  # the history says nothing of such guesses
            return 1.0
        return correction * float(_chance(x @ weights + np.sqrt(x @ covariance @ x) / 4))

    def affords(self, risk: float, max_error: float) -> bool:
        """Safe hits earn the credit that riskier ones spend, so the average stays in bounds."""
        return risk < min(CAP * max_error, AIM * max_error + self.credit, 1)

    def spend(self, risk: float, max_error: float) -> None:
        """Account for a hit that was served."""
        self.credit = min(self.credit + AIM * max_error - risk, MOST_CREDIT * max_error)

    def is_check_due(self, share_of_bound: float = 0.0) -> bool:
        """Count a would-be hit. Some go to the model anyway, or the history would go stale.

        Risky ones go more often, as they are the first to show that the history is too hopeful.
        """
        self.served += 1 + 2 * share_of_bound
        if is_due := self.served >= SPOT_CHECK_EVERY:
            self.served = 0.0
        return is_due

    def note(self, made: Guess, answer: str, all_entries: list[Entry]) -> None:
        """Take in the true answer. An entry with one doubt is not served; with two it has no vote."""
        is_wrong, risk = made.answer != answer, self.risk(made)
        is_surprise = risk < (SURPRISE_IF_DOUBTED if made.is_doubted else SURPRISE)
        for entry, _similarity in made.voters:
            if is_wrong:
                entry.doubts += is_surprise
            elif entry in made.closest:  # one further off may be about something else, and stale
                entry.doubts = 0
        if made.is_doubted:
            return  # it would not have been served, so it says nothing about those that are
        self.trials = [*self.trials[1 - MOST_TRIALS :], [*made.evidence, float(is_wrong)]]
        self.told += 1
        if is_surprise:
            excess = self.excess_surprises + is_wrong - risk - SURPRISE_DECAY
            self.excess_surprises = max(0.0, excess)
        if self.excess_surprises > ALARM:  # many answers have changed, so confirm each again
            self.excess_surprises = 0.0
            del self.trials[-REFIT_EVERY:]
            for entry in all_entries:
                entry.doubts = entry.doubts or int(bool(entry.answer))
        if self.told % REFIT_EVERY == 0:
            vars(self).pop("_fit", None)

    @cached_property
    def _fit(self) -> tuple[np.ndarray, np.ndarray, float, float]:
        """Logistic regression of errors on evidence, by Newton's method, with a weak prior."""
        table = np.array(self.trials)
        x, wrong = table[:, :-1], table[:, -1]
        weights, prior = np.zeros(x.shape[1]), PRIOR * np.eye(x.shape[1])
        for _step in range(NEWTON_STEPS):
            p = _chance(x @ weights)
            covariance = np.linalg.inv((x.T * p * (1 - p)) @ x + prior)
            weights += covariance @ (x.T @ (wrong - p) - prior @ weights)
        # A smooth curve misses a floor of errors among the surest guesses, so count those too.
        correction = float(
            (wrong[p < TAIL].sum() + PSEUDO_COUNT) / (p[p < TAIL].sum() + PSEUDO_COUNT)
        )
        weakest = np.quantile(x[wrong == 0, 1], TAIL) if not wrong.all() else np.inf
        return weights, covariance, max(1.0, correction), float(weakest)
