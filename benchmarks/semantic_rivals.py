"""The policies that SemanticIndex is measured against. Each replays labelled vectors."""

import random
from statistics import NormalDist

import numpy as np

Outcome = tuple[bool, bool]  # whether it was a hit, and whether a wrong one
_MISTAKES = np.linspace(1e-6, 1 - 1e-6, 50)
_QUANTILES = np.array([NormalDist().inv_cdf(1 - chance) for chance in _MISTAKES])


def _nearest(cosines: np.ndarray, stored: list[int]) -> int:
    return stored[int(cosines[stored].argmax())]


def plain_threshold(cosines: np.ndarray, answers: list[str], threshold: float) -> list[Outcome]:
    """Serve the nearest stored question if it is near enough, and store the question if not."""
    stored, outcomes = [0], [(False, False)]
    for n in range(1, len(answers)):
        near = _nearest(cosines[n], stored)
        hit = bool(cosines[n, near] >= threshold)
        outcomes.append((hit, hit and answers[near] != answers[n]))
        if not hit:
            stored.append(n)
    return outcomes


def vcache(cosines: np.ndarray, answers: list[str], delta: float) -> list[Outcome]:
    """The method of `VerifiedDecisionPolicy` in github.com/vcache-project/vCache, written anew.

    Each stored question has its own curve from similarity to the chance of being right. The
    model is asked just often enough that `delta` of all requests may get a wrong answer.
    """
    rng, outcomes = random.Random(0), [(False, False)]
    seen: dict[int, list[tuple[float, bool]]] = {0: []}
    for n in range(1, len(answers)):
        near = _nearest(cosines[n], list(seen))
        similarity, right = float(cosines[n, near]), answers[near] == answers[n]
        hit = len(seen[near]) >= 4 and rng.random() > _asking_rate(seen[near], similarity, delta)
        outcomes.append((hit, hit and not right))
        if not hit:
            seen[near].append((similarity, right))
            if not right:
                seen[n] = []
    return outcomes


def _sigmoid(z: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(z / 2)


def _asking_rate(seen: list[tuple[float, bool]], similarity: float, delta: float) -> float:
    scores, right = np.array([(0, False), (1, True), *seen]).T
    x, fit = np.column_stack([scores * 0 + 1, scores]), np.zeros(2)
    for _step in range(18):
        p = _sigmoid(x @ fit)
        covariance = np.linalg.inv((x.T * p * (1 - p)) @ x + 1e-12 * np.eye(2))
        fit += covariance @ x.T @ (right - p)
    slope = max(fit[1], 1e-6)
    if scores[right == 1].min() > scores[right == 0].max():
        variance = max(0.01, 0.2 / len(scores))  # a smooth stand-in for vCache's measured table
    else:
        gradient = np.array([-1 / slope, fit[0] / slope**2])
        variance = max(0.0, gradient @ covariance @ gradient)
    thresholds = np.clip(np.clip(-fit[0] / slope, 0, 1) + _QUANTILES * variance**0.5, 0, 1)
    surely_right = ((1 - _MISTAKES) * _sigmoid(slope * (similarity - thresholds))).max()
    return 1 - delta / (1 - surely_right)
