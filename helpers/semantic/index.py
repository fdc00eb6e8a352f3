"""SemanticIndex: exact match, then one embedding, then the guards, then what it has learnt."""

import hashlib
import threading
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import nan, sqrt
from pathlib import Path
from typing import Self

import numpy as np
from langchain_core.embeddings import Embeddings

from helpers import models
from helpers.language import _
from helpers.semantic import storage
from helpers.semantic.gist import Gist
from helpers.semantic.guards import conflict, difference, read, reversal
from helpers.semantic.learning import Record, guess
from helpers.semantic.shelf import Entry, Neighbours, Shelf
from helpers.semantic.wording import Question, digest, in_context, plain

MOST_VARIANTS = 32
CANDIDATES = 8

Guard = Callable[[str, str], str | None]


@dataclass(slots=True)
class Match:
    """What `resolve` made of a question."""

    key: str
    hit: bool
    similarity: float  # cosine, to the question matched or else the nearest; nan if there is none
    reason: str
    question: str  # the question that `key` stands for: answer this one
    learnt: bool = False  # a hit that rests on what `learn` was told


def syllable_vector(gist: Gist) -> np.ndarray:
    """A fixed random direction for each syllable of the content words, summed."""
    features = [*"".join(gist.words), *gist.facts, ""]
    digests = b"".join(hashlib.shake_128(feature.encode()).digest(48) for feature in features)
    return np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(-1, 384).mean(axis=0) - 0.5


def _tags(gist: Gist) -> tuple[int, ...]:
    """One for the facts and words together, and one for the facts alone if there are any."""
    facts, letters = " ".join(gist.facts), "".join(sorted("".join(gist.words)))
    return tuple(zlib.crc32(text.encode()) for text in (f"{facts}|{letters}", facts) if text)


class SemanticIndex:
    """Gives questions that one answer serves the same cache key.

        >>> index = SemanticIndex()
        >>> first = index.resolve("Can I get a refund of $50?")
        >>> index.resolve("Could I get a $50 refund?").key == first.key
        True
        >>> index.resolve("Can I get a refund of $500?").reason
        'the amounts differ: 50 and 500'

    It is strict until `learn` has taught it, and then also serves looser wordings, of which the
    share `max_error` may be wrong. Each of `guards` takes the stored and the new question and
    returns a reason to refuse, or None. Past `max_entries`, the least recently used goes.
    """

    def __init__(
        self,
        embeddings: Embeddings | None = None,
        *,
        threshold: float = 0.83,
        guards: Iterable[Guard] = (),
        max_entries: int = 100_000,
        max_error: float = 0.02,
    ) -> None:
        if not -1 <= threshold <= 1 or max_entries < 1:
            raise ValueError(_("threshold must lie between -1 and 1, and max_entries above 0."))
        if not 0 <= max_error < 1:
            raise ValueError(_("max_error is a share from 0 to below 1, such as 0.02 for 2%."))
        self.embeddings = embeddings or models.embeddings()
        self.threshold, self.guards = threshold, tuple(guards)
        self.max_entries, self.max_error = max_entries, max_error
        self._entries: OrderedDict[str, Entry] = OrderedDict()  # least recently used first
        self._by_wording: dict[tuple[str, str], tuple[Entry, bool]] = {}  # True if learnt
        self._retired: OrderedDict[str, None] = OrderedDict()  # keys that are not given out again
        self._shelves: dict[tuple[str, bool], Shelf] = defaultdict(Shelf)
        self._records: dict[tuple[str, bool], Record] = defaultdict(Record)
        self._lock = threading.RLock()
        # Translated once, as that takes longer than all the rest of a repeat.
        self._repeat_reason = _("this wording has been asked before")

    def __len__(self) -> int:
        return len(self._entries)

    def resolve(self, question: Question, scope: str = "") -> Match:
        """The key of an earlier question in `scope` that one answer serves, or else a new key.

        Given a chat's messages, it shares a key only where the other messages are the same.
        """
        if not isinstance(question, str):
            question, scope = in_context(question, scope)
        text = plain(question)
        if known := self._seen(question, text, scope):
            return known
        gist = read(text)
        vector = self._vector(text, gist) if gist else None  # slow, so outside the lock
        with self._lock:
            if known := self._seen(question, text, scope):
                return known
            entry = Entry(digest(scope, text), scope, question)
            if not gist or vector is None:
                self._add(entry)
                return Match(entry.key, False, nan, _exact_only(), question)
            entry.korean, entry.tags = gist.korean, _tags(gist)
            near = self._shelves[scope, entry.korean].nearest(vector, entry.tags)
            if isinstance(found := self._search(entry, gist, near), Match):
                return found
            entry.vector = vector.astype(np.float16).tobytes()
            self._add(entry)
            similarity = min(next(iter(near.similarities), nan), 1.0)
            return Match(entry.key, False, similarity, found, question)

    def learn(self, match: Match | str, answer: str) -> None:
        """Tell the index the answer to `match.question`. Equal texts are one answer.

        Call it whenever the answer was really worked out. The match's key will do for the match.
        """
        if not isinstance(answer, str):
            raise TypeError(_("The answer must be a text, such as the name of a help page."))
        told = digest("", answer)
        with self._lock:
            entry = self._entries.get(match if isinstance(match, str) else match.key)
            if not entry:
                return
            if entry.vector and entry.answer != told:
                entry.answer = ""  # it has no vote on itself
                shelf = self._shelves[place := (entry.scope, entry.korean)]
                vector = np.frombuffer(entry.vector, np.float16).astype(np.float32)
                if made := guess(shelf.nearest(vector, entry.tags)):
                    self._records[place].note(made, told, shelf.entries)
                self._drop_variants(entry)
            entry.answer, entry.doubts = told, 0

    def forget(self, question: Question, scope: str = "") -> None:
        """Stop serving this wording. When next asked, it misses and gets a key never used."""
        if not isinstance(question, str):
            question, scope = in_context(question, scope)
        text = plain(question)
        with self._lock:
            entry, _learnt = self._by_wording.get((scope, text), (None, False))
            if entry and text in entry.variants:
                self._drop_variants(entry)
            elif entry:
                self._remove(entry)
                self._retire(entry.key)
            self._retire(digest(scope, text))

    def compare(self, first: str, second: str) -> Match:
        """What `second` would get if `first` were the only question stored. Stores nothing."""
        trial = SemanticIndex(self.embeddings, threshold=self.threshold, guards=self.guards)
        stored, match = trial.resolve(first), trial.resolve(second)
        if match.reason != _nothing_stored():
            return match
        is_judged = stored.reason == match.reason
        return replace(match, reason=_("the languages differ") if is_judged else stored.reason)

    def save(self, path: str | Path) -> None:
        """Write the questions, and what has been learnt and forgotten, to one file."""
        with self._lock:
            contents = storage.Contents([*self._entries.values()], self._records, [*self._retired])
            storage.write(Path(path), self._embedder(), contents)

    def load(self, path: str | Path) -> Self:
        """Add what was saved at `path`, as in `index = SemanticIndex().load(path)`."""
        saved = storage.read(Path(path), self._embedder())
        with self._lock:
            for key in saved.retired:
                self._retire(key)
            for place, record in saved.records.items():
                self._records.setdefault(place, record)
            for entry in saved.entries:
                text = plain(entry.question)
                if (entry.scope, text) not in self._by_wording and entry.key not in self._retired:
                    if not entry.tags and (gist := read(text)):
                        entry.tags = _tags(gist)
                    self._add(entry)
        return self

    def _embedder(self) -> str:
        source = self.embeddings
        name = getattr(source, "model", None) or getattr(source, "model_name", None)
        size = getattr(source, "dimensions", None) or getattr(source, "size", None)
        name = name if isinstance(name, str) else type(source).__name__
        return f"{name} ({size})" if size else name

    def _vector(self, text: str, gist: Gist) -> np.ndarray:
        raw = syllable_vector(gist) if gist.korean else self.embeddings.embed_query(text)
        vector = np.asarray(raw, np.float32)
        return vector / (sqrt(vector @ vector) or 1)

    def _seen(self, question: str, text: str, scope: str) -> Match | None:
        with self._lock:
            if not (known := self._by_wording.get((scope, text))):
                return None
            entry, learnt = known
            if (
                entry.doubts
                or (learnt and self._records[scope, entry.korean].is_check_due())
                or (self.guards and text in entry.variants and self._objection(entry, question))
            ):
                self.forget(question, scope)
                return None
            self._entries.move_to_end(entry.key)
            return Match(entry.key, True, 1.0, self._repeat_reason, entry.question, learnt)

    def _search(self, new: Entry, gist: Gist, near: Neighbours) -> Match | str:
        """A hit, or else the reason for a miss."""
        if new.key in self._retired:
            return _("its earlier answer was forgotten, or is due for a check")
        if not near.entries:
            return _nothing_stored()
        pairs = list(zip(near.entries, near.similarities, strict=True))
        twins = [pair for pair in pairs if pair[0].tags == new.tags]
        # Spacing can change a Korean question's tags, so its nearest few are judged too.
        close = [pair for pair in pairs[: CANDIDATES * gist.korean] if pair[1] >= self.threshold]
        for entry, similarity in twins + close:
            if not self._refusal(entry, new, gist, similarity):
                return self._join(entry, new, similarity, learnt=False)
        nearest, similarity = pairs[0]
        return (
            self._recall(new, gist, near, twins)
            or self._refusal(nearest, new, gist, similarity)
            or self._join(nearest, new, similarity, learnt=False)
        )

    def _refusal(self, entry: Entry, new: Entry, gist: Gist, similarity: float) -> str | None:
        if not (stored := read(plain(entry.question))):
            return _exact_only()
        if reason := difference(stored, gist):
            return reason
        if similarity < self.threshold:
            return _("not similar enough")
        if entry.doubts:
            return _("its earlier answer was forgotten, or is due for a check")
        return self._objection(entry, new.question)

    def _objection(self, entry: Entry, question: str) -> str | None:
        return next(filter(None, (guard(entry.question, question) for guard in self.guards)), None)

    def _recall(
        self, new: Entry, gist: Gist, near: Neighbours, twins: list[tuple[Entry, float]]
    ) -> Match | str | None:
        """A learnt hit: the key of a neighbour that has the likeliest answer."""
        record = self._records.get((new.scope, new.korean))
        if not record or not (made := guess(near)) or made.is_doubted:
            return None
        if not record.affords(risk := record.risk(made), self.max_error):
            return None
        for entry, similarity in [t for t in twins if t[0].answer == made.answer] + made.voters:
            has_other_facts = entry.tags[1:] != new.tags[1:]  # known without reading it
            if has_other_facts or entry.doubts or not (stored := read(plain(entry.question))):
                continue
            # A vaguer neighbour must not slip past what a closer one was refused for.
            if reason := reversal(stored, gist) or self._objection(entry, new.question):
                return reason
            if not conflict(stored, gist):
                if record.is_check_due(risk / self.max_error):
                    return _("a spot check of what it has learnt")
                record.spend(risk, self.max_error)
                return self._join(entry, new, similarity, learnt=True)
        return None

    def _join(self, entry: Entry, new: Entry, similarity: float, *, learnt: bool) -> Match:
        if len(entry.variants) < MOST_VARIANTS:
            entry.variants += (text := plain(new.question),)
            self._by_wording[entry.scope, text] = entry, learnt
        self._entries.move_to_end(entry.key)
        reason = (
            _("questions like it had the same answer as '{question}'")
            if learnt
            else _("it means the same as '{question}'")
        ).format(question=entry.question)
        return Match(entry.key, True, min(similarity, 1.0), reason, entry.question, learnt)

    def _add(self, entry: Entry) -> None:
        while entry.key in self._retired or entry.key in self._entries:
            entry.key = digest(entry.key, "\0")
        self._entries[entry.key] = entry
        self._by_wording[entry.scope, plain(entry.question)] = entry, False
        if entry.vector:
            self._shelves[entry.scope, entry.korean].add(entry)
        if len(self._entries) > self.max_entries:
            self._remove(next(iter(self._entries.values())))

    def _remove(self, entry: Entry) -> None:
        self._drop_variants(entry)
        del self._entries[entry.key], self._by_wording[entry.scope, plain(entry.question)]
        if entry.vector:
            shelf = self._shelves[place := (entry.scope, entry.korean)]
            shelf.remove(entry)
            if not shelf.entries:
                del self._shelves[place]
                self._records.pop(place, None)

    def _drop_variants(self, entry: Entry) -> None:
        for text in entry.variants:
            del self._by_wording[entry.scope, text]
        entry.variants = ()

    def _retire(self, key: str) -> None:
        self._retired[key] = None
        if len(self._retired) > max(self.max_entries, 1000):
            self._retired.popitem(last=False)


def _nothing_stored() -> str:
    return _("nothing to compare it with yet")


def _exact_only() -> str:
    return _("only an exact match counts: the guards judge short questions in English and Korean")
