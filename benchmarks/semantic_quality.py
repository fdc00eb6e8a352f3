"""How often SemanticIndex hits, and how often a hit is wrong, beside its rivals.

    python -m benchmarks.semantic_quality questions.csv pairs.tsv [--curves] [--stress]

A questions file has the columns text and category; a pairs file has a, b and same. Questions go
in order into an empty index, which is told the category of each miss and of nothing else.
"""

import argparse
import csv
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.semantic_rivals import Outcome, plain_threshold, vcache
from helpers import SemanticIndex
from helpers.models.local_embeddings import LocalEmbeddings
from helpers.semantic.guards import read
from helpers.semantic.parsed_question import ParsedQuestion
from helpers.semantic.wording import plain

Stream = list[tuple[str, str]]  # each question with its answer


class Remembered(LocalEmbeddings):
    """Embeds each text once, for all replays."""

    embed_query = staticmethod(cache(LocalEmbeddings().embed_query))


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def replay(stream: Stream, max_error: float | None = 0.02) -> list[Outcome]:
    """With `max_error=None`, the index is told nothing."""
    index, outcomes = SemanticIndex(Remembered(), max_error=max_error or 0), []
    cached: dict[str, str] = {}
    for question, answer in stream:
        match = index.resolve(question)
        if not match.hit and max_error:
            index.learn(match, answer)
        outcomes.append((match.hit, cached.setdefault(match.key, answer) != answer))
    return outcomes


def show(name: str, *runs: Sequence[Outcome]) -> None:
    def rates(outcomes: Sequence[Outcome]) -> str:
        hits, wrong = map(sum, zip(*outcomes, strict=True))
        return f"{hits / len(outcomes):.1%} / {wrong / max(hits, 1):.1%}"

    print(f"  {name}: {', '.join(map(rates, runs))}", flush=True)


def shuffled(stream: Stream, seed: int) -> Stream:
    return random.Random(seed).sample(stream, len(stream))


def defaults(stream: Stream) -> None:
    for name, outcomes in (("untaught", replay(stream, None)), ("taught", replay(stream))):
        show(f"{name}, all and last third", outcomes, outcomes[len(stream) * 2 // 3 :])
    runs = [replay(shuffled(stream, seed)) for seed in range(10, 20)]
    show("taught, ten shuffles", *runs)
    show("those together", [outcome for run in runs for outcome in run])


def curves(stream: Stream) -> None:
    for max_error in (0.005, 0.01, 0.02, 0.05, 0.1):
        show(f"max_error {max_error}", replay(stream, max_error))
    embed, texts = SemanticIndex(Remembered())._vector, [plain(text) for text, _answer in stream]
    vectors = np.array(
        [embed(text, read(text) or ParsedQuestion()) for text in texts]
    )  # the same vectors
    cosines, answers = vectors @ vectors.T, [answer for _text, answer in stream]
    for threshold in (0.98, 0.95, 0.92, 0.9, 0.85, 0.8, 0.75, 0.7):
        show(f"cosine {threshold}", plain_threshold(cosines, answers, threshold))
    for delta in (0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1):
        show(f"vCache, delta {delta}", vcache(cosines, answers, delta))


def stress(stream: Stream, strangers: Stream) -> None:
    quarter, half = len(stream) // 4, len(stream) // 2
    if strangers:
        one_offs = [(text, text) for text, _answer in strangers[:quarter]]
        show("a quarter are one-offs", replay(shuffled(stream[quarter:] + one_offs, 10)))
    answers = sorted({answer for _text, answer in stream})
    for name, changed in (
        ("all answers change", {answer: answer + " anew" for answer in answers}),
        ("a quarter change", {answer: answer + " anew" for answer in answers[::4]}),
        ("all change places", dict(zip(answers, answers[1:] + answers[:1], strict=True))),
    ):
        outcomes = replay(stream[:half] + [(q, changed.get(a, a)) for q, a in stream[half:]])
        soon = half + len(stream) // 10
        show(f"{name}; all, next tenth, rest", outcomes, outcomes[half:soon], outcomes[soon:])


def pairs(rows: list[dict[str, str]]) -> None:
    index = SemanticIndex()
    for label, same in (("near misses", "0"), ("paraphrases", "1")):
        matches = [index.compare(row["a"], row["b"]) for row in rows if row["same"] == same]
        print(f"  {sum(match.hit for match in matches)} of {len(matches)} {label} served")
        for threshold in (0.95, 0.9):
            print(f"    by cosine {threshold}: {sum(m.similarity >= threshold for m in matches)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--curves", action="store_true", help="every setting, and the rivals")
    parser.add_argument("--stress", action="store_true", help="one-offs come from another file")
    arguments = parser.parse_args()
    tables = {path.name: read_rows(path) for path in arguments.files}
    streams = {
        name: [(row["text"], row["category"]) for row in rows]
        for name, rows in tables.items()
        if "same" not in rows[0]
    }
    for name, rows in tables.items():
        print(name, "(hits / wrong hits)" * (name in streams))
        if name not in streams:
            pairs(rows)
        elif arguments.curves:
            curves(streams[name])
        elif arguments.stress:
            others = (stream for other, stream in streams.items() if other != name)
            stress(streams[name], next(others, []))
        else:
            defaults(streams[name])


if __name__ == "__main__":
    main()
