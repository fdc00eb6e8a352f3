"""How often SemanticIndex hits, and how often a hit is wrong.

    python -m benchmarks.semantic_quality questions.csv pairs.tsv

A questions file has the columns text and category; a pairs file has a, b and same. The defaults
were chosen on the first two thirds of the questions and on every second pair, so the rest is
reported apart.
"""

import argparse
import csv
from pathlib import Path

from helpers import SemanticIndex

Rows = list[dict[str, str]]


def read_rows(path: Path) -> Rows:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def replay(rows: Rows) -> None:
    index, category_of, outcomes = SemanticIndex(), {}, []
    for row in rows:
        match = index.resolve(row["text"])
        is_wrong = category_of.setdefault(match.key, row["category"]) != row["category"]
        outcomes.append((match.hit, is_wrong))
    for name, part in (("all", outcomes), ("last third", outcomes[len(rows) * 2 // 3 :])):
        hits, wrong = map(sum, zip(*part, strict=True))
        print(f"  {name}: {hits / len(part):.1%} hits, {wrong / max(hits, 1):.1%} wrong", end=" ")
        print(f"({wrong} of {hits})")


def served(rows: Rows) -> None:
    index = SemanticIndex()
    for name, part in (("all", rows), ("held out", rows[::2])):
        for label, same in (("near misses", "0"), ("paraphrases", "1")):
            hits = [index.compare(row["a"], row["b"]).hit for row in part if row["same"] == same]
            print(f"  {name}: {sum(hits)} of {len(hits)} {label} served")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    for path in parser.parse_args().files:
        print(path.name)
        rows = read_rows(path)
        (served if "same" in rows[0] else replay)(rows)
