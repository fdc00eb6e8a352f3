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
from helpers.language import N_, _
from helpers.semantic import storage
from helpers.semantic.guards import conflict, difference, read, reversal
from helpers.semantic.learning import GuessHistory, guess
from helpers.semantic.neighbours import Entry, Neighbours, VectorTable
from helpers.semantic.parsed_question import ParsedQuestion
from helpers.semantic.wording import TextOrMessages, digest, in_context, plain

MOST_VARIANTS = 32  # other wordings of one entry that are remembered, and so not embedded again
KOREAN_CANDIDATES = 8
SYLLABLE_DIMENSIONS = 384  # as many as the local embedder has
FEWEST_RETIRED_KEYS = 1000  # kept even by a tiny index
_NOTHING_STORED = N_("nothing to compare it with yet")
_FORGOTTEN = N_("its earlier answer was forgotten, or is due for a check")
_EXACT_ONLY = N_(
    "only an exact match counts: the guards judge short questions in English and Korean"
)

Guard = Callable[[str, str], str | None]


@dataclass(slots=True)
class Match:
    """What `resolve` made of a question."""

    key: str
    hit: bool
    similarity: float  # cosine, to the question matched or else the nearest; nan if there is none
    reason: str
    question: str  # the first wording of `key`. Like `reason`, it may hold another user's words
    learnt: bool = False  # a hit that rests on what `learn` was told


def syllable_vector(parsed: ParsedQuestion) -> np.ndarray:
    """A fixed random direction for each syllable of the content words, summed."""
    features = [*"".join(parsed.words), *parsed.facts, ""]
    digests = b"".join(
        hashlib.shake_128(feature.encode()).digest(SYLLABLE_DIMENSIONS // 8) for feature in features
    )
    bits = np.unpackbits(np.frombuffer(digests, np.uint8))
    return bits.reshape(-1, SYLLABLE_DIMENSIONS).mean(axis=0) - 0.5


def _tags(parsed: ParsedQuestion) -> tuple[int, ...]:
    """One for the facts and words together, and one for the facts alone if there are any."""
    facts, letters = " ".join(parsed.facts), "".join(sorted("".join(parsed.words)))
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
            raise ValueError(
                _("max_error must be at least 0 and less than 1, such as 0.02 for 2%.")
            )
        self.embeddings = embeddings or models.embeddings()
        self.threshold, self.guards = threshold, tuple(guards)
        self.max_entries, self.max_error = max_entries, max_error
        self._entries: OrderedDict[str, Entry] = OrderedDict()  # least recently used first
        self._by_wording: dict[tuple[str, str], tuple[Entry, bool]] = {}  # True if learnt
        self._retired: OrderedDict[str, None] = OrderedDict()  # keys that are not given out again
        self._tables: dict[tuple[str, bool], VectorTable] = defaultdict(VectorTable)
        self._histories: dict[tuple[str, bool], GuessHistory] = defaultdict(GuessHistory)
        self._lock = threading.RLock()
        # Translated once, as that takes longer than all the rest of a repeat.
        self._repeat_reason = _("this wording has been asked before")

    def __len__(self) -> int:
        return len(self._entries)

    def resolve(self, question: TextOrMessages, scope: str = "") -> Match:
        """The key of an earlier question in `scope` that one answer serves, or else a new key.

        Given a chat's messages, it shares a key only where the other messages are the same.
        """
        if not isinstance(question, str):
            question, scope = in_context(question, scope)
        text = plain(question)
        if known := self._repeat(question, text, scope):
            return known
        parsed = read(text)
        vector = self._vector(text, parsed) if parsed else None  # slow, so outside the lock
        with self._lock:
            if known := self._repeat(question, text, scope):
                return known
            entry = Entry(digest(scope, text), scope, question)
            if not parsed or vector is None:
                self._add(entry)
                return Match(entry.key, False, nan, _(_EXACT_ONLY), question)
            entry.korean, entry.tags = parsed.korean, _tags(parsed)
            near = self._tables[scope, entry.korean].nearest(vector, entry.tags)
            if isinstance(found := self._search(entry, parsed, near), Match):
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
                table = self._tables[place := (entry.scope, entry.korean)]
                vector = np.frombuffer(entry.vector, np.float16).astype(np.float32)
                if made := guess(table.nearest(vector, entry.tags)):
                    self._histories[place].note(made, told, table.entries)
                self._drop_variants(entry)
            entry.answer, entry.doubts = told, 0

    def forget(self, question: TextOrMessages, scope: str = "") -> None:
        """Stop serving this wording. When next asked, it misses and gets a key never used."""
        if not isinstance(question, str):
            question, scope = in_context(question, scope)
        with self._lock:
            self._forget(plain(question), scope)

    def compare(self, first: str, second: str) -> Match:
        """What `second` would get if `first` were the only question stored. Stores nothing."""
        trial = SemanticIndex(self.embeddings, threshold=self.threshold, guards=self.guards)
        stored, match = trial.resolve(first), trial.resolve(second)
        if match.reason != _(_NOTHING_STORED):
            return match
        is_judged = stored.reason == match.reason
        return replace(match, reason=_("the languages differ") if is_judged else stored.reason)

    def save(self, path: str | Path) -> None:
        """Write the questions, and what has been learnt and forgotten, to one file."""
        with self._lock:
            contents = storage.Contents(
                [*self._entries.values()], self._histories, [*self._retired]
            )
            storage.write(Path(path), self._embedder(), contents)

    def load(self, path: str | Path) -> Self:
        """Add the questions saved at `path`, and forget what that index had forgotten."""
        saved = storage.read(Path(path), self._embedder())
        with self._lock:
            for key in saved.retired:
                self._retire(key)
            for (scope, text), (entry, _learnt) in list(self._by_wording.items()):
                key = digest(scope, text) if text in entry.variants else entry.key
                if key in self._retired and (scope, text) in self._by_wording:
                    self._forget(text, scope)
            for place, history in saved.histories.items():
                self._histories.setdefault(place, history)
            for entry in saved.entries:
                text = plain(entry.question)
                if (entry.scope, text) not in self._by_wording and entry.key not in self._retired:
                    if not entry.tags and (parsed := read(text)):
                        entry.tags = _tags(parsed)
                    self._add(entry)
        return self

    def _forget(self, text: str, scope: str) -> None:
        entry, _learnt = self._by_wording.get((scope, text), (None, False))
        if entry and text in entry.variants:
            self._drop_variants(entry)
        elif entry:
            self._remove(entry)
            self._retire(entry.key)
        self._retire(digest(scope, text))

    def _embedder(self) -> str:
        source = self.embeddings
        name = getattr(source, "model", None) or getattr(source, "model_name", None)
        size = getattr(source, "dimensions", None) or getattr(source, "size", None)
        name = name if isinstance(name, str) else type(source).__name__
        return f"{name} ({size})" if size else name

    def _vector(self, text: str, parsed: ParsedQuestion) -> np.ndarray:
        raw = syllable_vector(parsed) if parsed.korean else self.embeddings.embed_query(text)
        vector = np.asarray(raw, np.float32)
        return vector / (sqrt(vector @ vector) or 1)

    def _repeat(self, question: str, text: str, scope: str) -> Match | None:
        with self._lock:
            if not (known := self._by_wording.get((scope, text))):
                return None
            entry, learnt = known
            if (
                entry.doubts
                or (learnt and self._histories[scope, entry.korean].is_check_due())
                or (self.guards and text in entry.variants and self._objection(entry, question))
            ):
                self._forget(text, scope)
                return None
            self._entries.move_to_end(entry.key)
            return Match(entry.key, True, 1.0, self._repeat_reason, entry.question, learnt)

    def _search(self, new: Entry, parsed: ParsedQuestion, near: Neighbours) -> Match | str:
        """A hit, or else the reason for a miss."""
        if new.key in self._retired:
            return _(_FORGOTTEN)
        if not near.entries:
            return _(_NOTHING_STORED)
        pairs = list(zip(near.entries, near.similarities, strict=True))
        same_words = [pair for pair in pairs if pair[0].tags == new.tags]
        # Spacing can change a Korean question's tags, so its nearest few are judged too.
        close = [p for p in pairs[:KOREAN_CANDIDATES] if parsed.korean and p[1] >= self.threshold]
        refusals = {}
        for entry, similarity in dict.fromkeys(same_words + close + pairs[:1]):
            if not (reason := self._refusal(entry, new, parsed, similarity)):
                return self._join(entry, new, similarity, learnt=False)
            refusals[entry] = reason
        return self._learnt_hit(new, parsed, near, same_words) or refusals[near.entries[0]]

    def _refusal(
        self, entry: Entry, new: Entry, parsed: ParsedQuestion, similarity: float
    ) -> str | None:
        if not (stored := read(plain(entry.question))):
            return _(_EXACT_ONLY)
        if reason := difference(stored, parsed):
            return reason
        if similarity < self.threshold:
            return _("not similar enough")
        if entry.doubts:
            return _(_FORGOTTEN)
        return self._objection(entry, new.question)

    def _objection(self, entry: Entry, question: str) -> str | None:
        return next(filter(None, (guard(entry.question, question) for guard in self.guards)), None)

    def _learnt_hit(
        self,
        new: Entry,
        parsed: ParsedQuestion,
        near: Neighbours,
        same_words: list[tuple[Entry, float]],
    ) -> Match | str | None:
        """A learnt hit: the key of a neighbour that has the likeliest answer."""
        history = self._histories.get((new.scope, new.korean))
        if not history or not (made := guess(near)) or made.is_doubted:
            return None
        if not history.affords(risk := history.risk(made), self.max_error):
            return None
        agreeing = [pair for pair in same_words if pair[0].answer == made.answer]
        for entry, similarity in agreeing + made.voters:
            has_other_facts = entry.tags[1:] != new.tags[1:]  # known without reading it
            if has_other_facts or entry.doubts or not (stored := read(plain(entry.question))):
                continue
            # A vaguer neighbour must not be served when a closer one was refused.
            if reason := reversal(stored, parsed) or self._objection(entry, new.question):
                return reason
            if not conflict(stored, parsed):
                if history.is_check_due(risk / self.max_error):
                    return _("a deliberate miss, to test what the index has learnt")
                history.spend(risk, self.max_error)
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
            self._tables[entry.scope, entry.korean].add(entry)
        if len(self._entries) > self.max_entries:
            self._remove(next(iter(self._entries.values())))

    def _remove(self, entry: Entry) -> None:
        self._drop_variants(entry)
        del self._entries[entry.key], self._by_wording[entry.scope, plain(entry.question)]
        if entry.vector:
            table = self._tables[place := (entry.scope, entry.korean)]
            table.remove(entry)
            if not table.entries:
                del self._tables[place]
                self._histories.pop(place, None)

    def _drop_variants(self, entry: Entry) -> None:
        for text in entry.variants:
            del self._by_wording[entry.scope, text]
        entry.variants = ()

    def _retire(self, key: str) -> None:
        self._retired[key] = None
        if len(self._retired) > max(self.max_entries, FEWEST_RETIRED_KEYS):
            self._retired.popitem(last=False)
