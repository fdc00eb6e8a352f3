"""Nearest neighbours among the questions of one scope and language."""

from dataclasses import dataclass

import faiss
import numpy as np

SHORTLIST = 32
SIGN_BITS = 256  # enough to shortlist by, and a width that FAISS has fast code for


@dataclass(slots=True, eq=False)
class Entry:
    scope: str
    question: str  # as first asked
    vector: bytes  # float16; empty for a question that only matches exactly
    korean: bool
    variants: tuple[str, ...] = ()  # the other wordings that have been given this entry's key
    slot: int = 0
    key: str = ""


def _signs(vector: np.ndarray) -> bytes:
    return np.packbits(vector[:SIGN_BITS] > 0).tobytes().ljust(SIGN_BITS // 8)


class Shelf:
    """FAISS shortlists by the signs of the first dimensions, and the full vectors rank the shortlist.

    Comparing bits is what keeps a search of 100,000 entries under a millisecond.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._codes = bytearray()

    def add(self, entry: Entry) -> None:
        entry.slot = len(self.entries)
        self.entries.append(entry)
        self._codes += _signs(np.frombuffer(entry.vector, np.float16))

    def remove(self, entry: Entry) -> None:
        """Move the last entry into the gap, so that removal takes constant time."""
        width = SIGN_BITS // 8
        last = self.entries[entry.slot] = self.entries[-1]
        last.slot = entry.slot
        self._codes[entry.slot * width : (entry.slot + 1) * width] = self._codes[-width:]
        del self._codes[-width:], self.entries[-1]

    def nearest(self, vector: np.ndarray) -> list[tuple[float, Entry]]:
        """The closest entries with their cosine similarity, best first."""
        found = self.entries
        if len(found) > SHORTLIST:
            codes = np.frombuffer(self._codes, np.uint8).reshape(len(found), -1)
            query = np.frombuffer(_signs(vector), np.uint8)[None]
            _, slots = faiss.knn_hamming(query, codes, SHORTLIST)
            found = [found[slot] for slot in slots[0].tolist()]
        stored = np.frombuffer(b"".join(entry.vector for entry in found), np.float16)
        scores = stored.reshape(len(found), -1).astype(np.float32) @ vector
        return sorted(zip(scores.tolist(), found, strict=True), key=lambda pair: -pair[0])
