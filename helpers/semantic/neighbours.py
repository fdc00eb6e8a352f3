"""Nearest neighbours among the questions of one scope and language."""

from dataclasses import dataclass, field

import faiss
import numpy as np

SHORTLIST = 48  # more than the 32 that vote, as sign bits rank only roughly
MOST_PER_TAG = 8  # the newest, so that a common number cannot make a search slow
SIGN_BITS = 256  # enough to shortlist by, and a width that FAISS has fast code for


@dataclass(slots=True, eq=False)
class Entry:
    """A question that missed, and so has a key of its own."""

    key: str
    scope: str
    question: str  # as first asked
    korean: bool = False
    tags: tuple[int, ...] = ()  # checksums of its facts and words, to find it among similar ones
    answer: str = ""  # a digest of what `learn` was told
    doubts: int = 0  # how often that answer has surprised us since it was last confirmed
    vector: bytes = b""  # float16; empty for a question that only matches exactly
    variants: tuple[str, ...] = ()  # other wordings that have been given this key
    slot: int = 0


@dataclass(slots=True)
class Neighbours:
    """Entries near a question, the nearest first."""

    entries: list[Entry]
    similarities: list[float]
    vectors: np.ndarray = field(repr=False)


def _signs(vector: np.ndarray) -> bytes:
    return np.packbits(vector[:SIGN_BITS] > 0).tobytes().ljust(SIGN_BITS // 8)


def _shortlist(query: np.ndarray, codes: np.ndarray) -> list[int]:
    # On a busy machine, waiting for a second thread takes a hundred times as long as the search.
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        return faiss.knn_hamming(query[None], codes, SHORTLIST)[1][0].tolist()
    finally:
        faiss.omp_set_num_threads(threads)


class VectorTable:
    """FAISS shortlists by the signs of the first dimensions, and the full vectors rank them.

    Comparing bits is what keeps a search of 100,000 entries under a millisecond.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._codes = bytearray()
        self._tagged: dict[int, tuple[Entry, ...]] = {}

    def add(self, entry: Entry) -> None:
        entry.slot = len(self.entries)
        self.entries.append(entry)
        self._codes += _signs(np.frombuffer(entry.vector, np.float16))
        for tag in entry.tags:
            self._tagged[tag] = (*self._tagged.get(tag, ()), entry)[-MOST_PER_TAG:]

    def remove(self, entry: Entry) -> None:
        """Move the last entry into the gap, so that removal takes constant time."""
        width = SIGN_BITS // 8
        last = self.entries[entry.slot] = self.entries[-1]
        last.slot = entry.slot
        self._codes[entry.slot * width : (entry.slot + 1) * width] = self._codes[-width:]
        del self._codes[-width:], self.entries[-1]
        for tag in entry.tags:
            if others := tuple(e for e in self._tagged.pop(tag, ()) if e is not entry):
                self._tagged[tag] = others

    def nearest(self, vector: np.ndarray, tags: tuple[int, ...]) -> Neighbours:
        """The closest entries, and those with one of `tags`, however many others are closer."""
        found = self.entries
        if len(found) > SHORTLIST:
            codes = np.frombuffer(self._codes, np.uint8).reshape(len(found), -1)
            slots = _shortlist(np.frombuffer(_signs(vector), np.uint8), codes)
            slots += [entry.slot for tag in tags for entry in self._tagged.get(tag, ())]
            found = [found[slot] for slot in dict.fromkeys(slots)]
        stored = np.frombuffer(b"".join([entry.vector for entry in found]), np.float16)
        vectors = stored.reshape(len(found), len(vector)).astype(np.float32)
        scores = vectors @ vector
        order = np.argsort(-scores, kind="stable")
        return Neighbours(
            [found[n] for n in order.tolist()], scores[order].tolist(), vectors[order]
        )
