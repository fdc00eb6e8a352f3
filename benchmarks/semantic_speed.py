"""SemanticIndex against the FAISS recipe and GPTCache, all with one embedder.

    python -m benchmarks.semantic_speed questions.csv [--gptcache] [--large]

GPTCache installs packages by itself, so give it an environment of its own. The stored entries
are the file's questions, then copies with a number added to the text and noise to the vector. The
timed lookups are other questions from the file, really embedded. The index has been taught.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.semantic_quality import read_rows
from benchmarks.timing import medians, report
from helpers import SemanticIndex
from helpers.models.local_embeddings import LocalEmbeddings
from helpers.semantic.wording import digest

TIMED = 400
Lookup = Callable[[str], object]
EMBEDDER = LocalEmbeddings()
# CPU time, as a busy machine interrupts a longer lookup more often.
cpu_medians = partial(medians, clock=time.process_time)


def ours(texts: list[str], answers: list[str], vectors: np.ndarray) -> Lookup:
    rows = iter(vectors)

    class Prepared(LocalEmbeddings):
        def embed_query(self, text: str) -> list[float]:
            return next(rows)

    before = psutil.Process().memory_info().rss
    index = SemanticIndex(Prepared(), max_entries=len(texts) + TIMED, max_error=0)
    for text, answer in zip(texts, answers, strict=True):
        match = index.resolve(text)
        if len(index) > len(texts) - 3000:  # the record keeps no more than the latest guesses
            index.learn(match, answer)
        else:
            index._entries[match.key].answer = digest("", answer)
    grown = psutil.Process().memory_info().rss - before
    print(f"{len(index):,} entries grew the process by {grown / 1e6:.0f} MB")
    index.embeddings, index.max_error = EMBEDDER, 0.02
    return index.resolve


def recipe(texts: list[str], vectors: np.ndarray) -> Lookup:
    with warnings.catch_warnings(action="ignore"):
        from langchain_community.vectorstores import FAISS
    store = FAISS.from_embeddings(zip(texts, vectors, strict=True), EMBEDDER)

    def lookup(question: str) -> None:
        if store.similarity_search_with_score(question, k=1)[0][1] >= 0.1:
            store.add_texts([question])

    return lookup


def gptcache(texts: list[str], vectors: np.ndarray, folder: str) -> Lookup:
    from gptcache import Cache, Config
    from gptcache.adapter.api import get, put
    from gptcache.manager import manager_factory
    from gptcache.processor.pre import get_prompt
    from gptcache.similarity_evaluation import SearchDistanceEvaluation

    sizes = {"vector_params": {"dimension": 384}, "max_size": len(texts) * 2}
    manager, cache = manager_factory("sqlite,faiss", f"{folder}/{len(texts)}", **sizes), Cache()
    manager.import_data(texts, ["answer"] * len(texts), list(vectors), [None] * len(texts))
    cache.init(
        pre_embedding_func=get_prompt,
        embedding_func=lambda text, **_: np.array(EMBEDDER.embed_query(text), np.float32),
        data_manager=manager,
        similarity_evaluation=SearchDistanceEvaluation(),
        config=Config(similarity_threshold=0.975, auto_flush=10**9),  # the recipe's threshold
    )
    return lambda question: (
        get(question, cache_obj=cache) or put(question, "answer", cache_obj=cache)
    )


def main(path: Path, with_gptcache: bool, is_large: bool) -> None:
    category = {row["text"]: row["category"] for row in read_rows(path)}
    questions = list(category)
    timed, seeds = questions[:TIMED], questions[TIMED:]
    real, rng = np.array(EMBEDDER.embed_documents(seeds), np.float32), np.random.default_rng(0)
    SemanticIndex().resolve(timed[0])
    folder = tempfile.mkdtemp()  # GPTCache writes to it at exit
    for size in (3_000, 100_000) if is_large else (3_000,):
        texts = [f"{seeds[n % len(seeds)]} {n}" for n in range(size)]
        vectors = np.resize(real, (size, 384)) + rng.standard_normal((size, 384), np.float32) / 25
        texts[: len(seeds)], vectors[: len(seeds)] = seeds[:size], real[:size]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        answers = [category[seeds[n % len(seeds)]] for n in range(size)]
        rivals = {"SemanticIndex": ours(texts, answers, vectors), "recipe": recipe(texts, vectors)}
        if with_gptcache:
            rivals["GPTCache"] = gptcache(texts, vectors, folder)
        alone = {"embedding alone": EMBEDDER.embed_query}
        pair = alone | {"SemanticIndex": rivals["SemanticIndex"]}
        report(f"new question at {size:,}", cpu_medians(pair, timed[::2]))
        report(f"new question at {size:,}", cpu_medians(rivals, timed[1::2]))
        report(f"repeat at {size:,}", cpu_medians(rivals, timed[1::2]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--gptcache", action="store_true")
    parser.add_argument("--large", action="store_true", help="100,000 entries too")
    arguments = parser.parse_args()
    main(arguments.questions, arguments.gptcache, arguments.large)
