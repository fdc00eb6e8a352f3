"""SemanticIndex: exact match, then one embedding, then the guards."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from langchain_core.embeddings import Embeddings

from helpers import models
from helpers.language import _
from helpers.language.spelling import normalise
from helpers.semantic import guards as built_in
from helpers.semantic import storage
from helpers.semantic.gist import Gist
from helpers.semantic.shelf import Entry, Shelf

LONGEST_QUESTION = 10_000
MOST_VARIANTS = 32
CANDIDATES = 8
EXTRA_WORD_MARGIN = 0.04
KOREAN_ALLOWANCE = 0.1  # syllable vectors score a paraphrase lower than an embedder does

Guard = Callable[[str, str], str | None]


@dataclass(slots=True)
class Match:
    key: str
    hit: bool
    similarity: float  # cosine, to the question matched or else to the nearest
    reason: str
    question: str  # the question that `key` stands for: answer this one


@lru_cache(maxsize=1024)
def _plain(question: str) -> str:
    return normalise(question).rstrip("?.! ")


def _key(scope: str, text: str) -> str:
    """Derived from the text, so a key means the same in every process and after any eviction."""
    name = f"{len(scope)}:{scope}{text}"
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:32]


def _match(entry: Entry, hit: bool, similarity: float, reason: str) -> Match:
    return Match(entry.key, hit, min(similarity, 1.0), reason, entry.question)


def _syllable_vector(reading: Gist) -> np.ndarray:
    """A fixed random direction for each syllable of the content words, summed."""
    features = [*"".join(reading.words), *reading.facts, ""]
    digests = b"".join(hashlib.shake_128(feature.encode()).digest(48) for feature in features)
    return np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, 384).mean(axis=0) - 0.5


class SemanticIndex:
    """Gives questions that one answer serves the same cache key.

        >>> index = SemanticIndex()
        >>> first = index.resolve("Can I get a refund of $50?")
        >>> index.resolve("Could I get a $50 refund?").key == first.key
        True
        >>> index.resolve("Can I get a refund of $500?").reason
        'the amounts differ: 50 and 500'

    Each of `guards` takes the stored and the new question and returns a reason to refuse, or
    None. They run after the built-in ones. Past `max_entries`, the least recently used goes.
    """

    def __init__(
        self,
        embeddings: Embeddings | None = None,
        *,
        threshold: float = 0.83,
        guards: Iterable[Guard] = (),
        max_entries: int = 100_000,
    ) -> None:
        if not -1 <= threshold <= 1 or max_entries < 1:
            raise ValueError(_("threshold must lie between -1 and 1, and max_entries above 0."))
        self.embeddings = embeddings or models.embeddings()
        self.threshold, self.guards, self.max_entries = threshold, tuple(guards), max_entries
        self._entries: OrderedDict[Entry, None] = OrderedDict()  # least recently used first
        self._by_wording: dict[tuple[str, str], Entry] = {}
        self._shelves: dict[tuple[str, bool], Shelf] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._entries)

    def resolve(self, question: str, scope: str = "") -> Match:
        """The key of an earlier question in `scope` that means the same, or else a new key."""
        text = _checked(question)
        if known := self._seen(text, scope):
            return known
        reading = built_in.read(text)
        vector = self._vector(text, reading) if reading else None  # slow, so outside the lock
        with self._lock:
            if known := self._seen(text, scope):
                return known
            entry = Entry(scope, question, b"", bool(reading and reading.korean))
            refusals: list[tuple[float, str]] = []
            if vector is not None:
                entry.vector = vector.astype(np.float16).tobytes()
                shelf = self._shelves.get((scope, entry.korean))
                for similarity, candidate in shelf.nearest(vector)[:CANDIDATES] if shelf else ():
                    if not (reason := self._refusal(candidate, question, text, similarity)):
                        return self._join(candidate, text, similarity)
                    refusals.append((similarity, reason))
                    if similarity < self._bar(entry):
                        break
            self._add(entry)
        fallback = _nothing_stored() if reading else _exact_only()
        return _match(entry, False, *(refusals[0] if refusals else (0.0, fallback)))

    def compare(self, first: str, second: str) -> Match:
        """What `second` would get if `first` were the only question stored. Stores nothing."""
        trial = SemanticIndex(self.embeddings, threshold=self.threshold, guards=self.guards)
        stored, match = trial.resolve(first), trial.resolve(second)
        if match.reason != _nothing_stored():
            return match
        is_judged = stored.reason == match.reason
        return replace(match, reason=_("the languages differ") if is_judged else stored.reason)

    def save(self, path: str | Path) -> None:
        with self._lock:
            storage.write(Path(path), self._embedder(), list(self._entries))

    def load(self, path: str | Path) -> Self:
        """Add the questions saved at `path`, as in `index = SemanticIndex().load(path)`."""
        with self._lock:
            for entry in storage.read(Path(path), self._embedder()):
                wordings = (_plain(entry.question), *entry.variants)
                if not any((entry.scope, text) in self._by_wording for text in wordings):
                    self._add(entry)
        return self

    def _embedder(self) -> str:
        source = self.embeddings
        name = getattr(source, "model", None) or getattr(source, "model_name", None)
        size = getattr(source, "dimensions", None) or getattr(source, "size", None)
        name = name if isinstance(name, str) else type(source).__name__
        return f"{name} ({size})" if size else name

    def _vector(self, text: str, reading: Gist) -> np.ndarray:
        raw = _syllable_vector(reading) if reading.korean else self.embeddings.embed_query(text)
        vector = np.asarray(raw, np.float32)
        return vector / (np.linalg.norm(vector) or 1)

    def _seen(self, text: str, scope: str) -> Match | None:
        with self._lock:
            if entry := self._by_wording.get((scope, text)):
                self._entries.move_to_end(entry)
                reason = _("this wording has been asked before")
                return Match(entry.key, True, 1.0, reason, entry.question)
        return None

    def _bar(self, entry: Entry) -> float:
        return self.threshold - KOREAN_ALLOWANCE * entry.korean

    def _refusal(self, entry: Entry, question: str, text: str, similarity: float) -> str | None:
        # An embedder notices an added word, though not a replaced one. So a word or two may be
        # added, where the similarity clears the threshold by a margin.
        margin = 0 if entry.korean else EXTRA_WORD_MARGIN
        extra_words = 2 if similarity >= self.threshold + margin else 0
        new = built_in.read(text)
        # Any wording that shares the key may be the one that refills an expired answer.
        for earlier in (_plain(entry.question), *entry.variants):
            old = built_in.read(earlier)
            if not old or not new:
                return _exact_only()
            if reason := built_in.difference(old, new, extra_words=extra_words):
                return reason
        if similarity < self._bar(entry):
            return _("not similar enough")
        if len(entry.variants) >= MOST_VARIANTS:
            return _("the earlier question has too many wordings already")
        earlier_ones = (entry.question, *entry.variants)
        reasons = (guard(earlier, question) for earlier in earlier_ones for guard in self.guards)
        return next(filter(None, reasons), None)

    def _join(self, entry: Entry, text: str, similarity: float) -> Match:
        entry.variants += (text,)
        self._by_wording[entry.scope, text] = entry
        self._entries.move_to_end(entry)
        reason = _("it means the same as '{question}'").format(question=entry.question)
        return _match(entry, True, similarity, reason)

    def _add(self, entry: Entry) -> None:
        entry.key = _key(entry.scope, _plain(entry.question))
        self._entries[entry] = None
        for text in (_plain(entry.question), *entry.variants):
            self._by_wording[entry.scope, text] = entry
        if entry.vector:
            self._shelves.setdefault((entry.scope, entry.korean), Shelf()).add(entry)
        if len(self._entries) > self.max_entries:
            self._evict(self._entries.popitem(last=False)[0])

    def _evict(self, entry: Entry) -> None:
        for text in (_plain(entry.question), *entry.variants):
            del self._by_wording[entry.scope, text]
        if entry.vector:
            shelf = self._shelves[entry.scope, entry.korean]
            shelf.remove(entry)
            if not shelf.entries:
                del self._shelves[entry.scope, entry.korean]


def _nothing_stored() -> str:
    return _("nothing to compare it with yet")


def _exact_only() -> str:
    return _("only an exact match counts: the guards judge short questions in English and Korean")


def _checked(question: str) -> str:
    if len(question) > LONGEST_QUESTION:
        message = _("The question has {length:,} characters; the limit is {limit:,}.")
        raise ValueError(message.format(length=len(question), limit=LONGEST_QUESTION))
    if not (text := _plain(question)):
        raise ValueError(_("The question is empty."))
    return text
