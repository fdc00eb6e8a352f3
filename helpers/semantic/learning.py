"""Guess a question's answer from its neighbours, and keep a record of how such guesses went."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from helpers.semantic.shelf import Entry, Neighbours

VOTERS = 32
SHARPNESS, SMOOTHING = 2.0, 0.1  # of the kernel that weighs the voters
FEWEST_TRIALS, MOST_TRIALS, REFIT_EVERY = 48, 2000, 16
SPOT_CHECK_EVERY = 20
CAUTION = 0.5
PRIOR = 0.02
CAP, AIM = 2.5, 0.7
SURPRISE, ALARM, MOST_DOUBTS = 0.3, 3.0, 2


@dataclass(slots=True)
class Guess:
    """The likeliest answer."""

    answer: str
    voters: list[tuple[Entry, float]]  # the neighbours that have it, with their similarities
    evidence: list[float]


def guess(near: Neighbours) -> Guess | None:
    """Let the neighbours vote. Kernel regression makes ten copies of a wording count as one."""
    taught = [n for n, e in enumerate(near.entries) if e.answer and e.doubts < MOST_DOUBTS][:VOTERS]
    if not taught:
        return None
    vectors, similarities = near.vectors[taught], np.array(near.similarities)[taught]
    kernel = np.exp(SHARPNESS * (vectors @ vectors.T - 1)) + SMOOTHING * np.eye(len(taught))
    weights = np.linalg.solve(kernel, np.exp(SHARPNESS * (similarities - 1)))
    votes: dict[str, float] = defaultdict(float)
    for n, weight in zip(taught, weights.tolist(), strict=True):
        votes[near.entries[n].answer] += weight
    answer = max(votes, key=votes.__getitem__)
    best = votes.pop(answer)
    pairs = [(near.entries[n], near.similarities[n]) for n in taught]
    voters = [pair for pair in pairs if pair[0].answer == answer]
    rival = next((s for entry, s in pairs if entry.answer != answer), pairs[-1][1])
    closest = voters[0][1]
    evidence = [
        1.0,
        best,
        max(votes.values(), default=0.0),
        closest,
        closest - rival,
        1 / len(voters),
    ]
    return Guess(answer, voters, evidence)


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


@dataclass
class Record:
    """How the guesses of one scope and language went, and so how far to trust the next."""

    trials: list[list[float]] = field(default_factory=list)  # the evidence, then 1 if it misled
    told: int = 0
    served: int = 0
    credit: float = 0.0  # errors that the hits so far were allowed, and are not expected to make
    unease: float = 0.0  # recent errors beyond those expected

    def __post_init__(self) -> None:
        self._fit: tuple[np.ndarray, np.ndarray, float] | None = None

    def risk(self, guess: Guess) -> float:
        """The chance that the guess is wrong, taken on the high side while the record is thin."""
        if len(self.trials) < FEWEST_TRIALS:
            return 1.0
        weights, covariance, correction = self._fit = self._fit or self._regress()
        x = np.array(guess.evidence)
        return correction * float(_chance(x @ weights + CAUTION * np.sqrt(x @ covariance @ x)))

    def affords(self, risk: float, max_error: float) -> bool:
        """Safe hits earn the credit that riskier ones spend, so the average stays in bounds."""
        return risk <= min(CAP * max_error, AIM * max_error + self.credit)

    def spend(self, risk: float, max_error: float) -> None:
        self.credit = min(self.credit + AIM * max_error - risk, 20 * max_error)

    def is_check_due(self) -> bool:
        """Count a would-be hit. Some go to the model anyway, or the record would go stale."""
        self.served += 1
        return self.served % SPOT_CHECK_EVERY == 0

    def note(self, near: Neighbours, answer: str, everyone: list[Entry]) -> None:
        """Take in the true answer to a question with these neighbours."""
        if made := guess(near):
            risk, is_wrong = self.risk(made), made.answer != answer
            self.trials = [*self.trials[1 - MOST_TRIALS :], [*made.evidence, float(is_wrong)]]
            self.told += 1
            if self.told % REFIT_EVERY == 0:
                self._fit = None
            if risk < SURPRISE:
                self.unease = max(0.0, self.unease + is_wrong - risk - 0.1)
                for entry, _similarity in made.voters if is_wrong else ():
                    entry.doubts += 1
            if self.unease > ALARM:  # many answers have changed: each must be confirmed anew
                self.unease = 0.0
                for entry in everyone:
                    entry.doubts = entry.doubts or int(bool(entry.answer))
        for entry in near.entries:
            if entry.answer == answer:
                entry.doubts = 0

    def _regress(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Logistic regression of errors on evidence, by Newton's method."""
        table = np.array(self.trials)
        x, wrong = table[:, :-1], table[:, -1]
        weights = np.zeros(x.shape[1])
        for _step in range(10):
            p = _chance(x @ weights)
            covariance = np.linalg.inv((x.T * p * (1 - p)) @ x + PRIOR * np.eye(len(weights)))
            weights += covariance @ (x.T @ (wrong - p) - PRIOR * weights)
        # A smooth curve misses a floor of errors among the surest guesses, so count those too.
        sure = p < 0.05
        return weights, covariance, max(1.0, (wrong[sure].sum() + 1) / (p[sure].sum() + 1))
