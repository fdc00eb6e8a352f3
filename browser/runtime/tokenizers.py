"""BERT's WordPiece tokenizer, with the calls of tokenizers that the embedding model needs."""

import json
import re
import string
from pathlib import Path
from types import SimpleNamespace
from unicodedata import category, normalize

Truncation = int  # the largest number of tokens
_CHINESE = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
    "\U0002a700-\U0002b81f\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)


class Tokenizer:
    def __init__(self, description: bytes) -> None:
        parts = json.loads(description)
        self._ids: dict[str, int] = parts["model"]["vocab"]
        self._longest_word = parts["model"]["max_input_chars_per_word"]
        self._special = "|".join(re.escape(token["content"]) for token in parts["added_tokens"])

    @classmethod
    def from_file(cls, path: Path) -> "Tokenizer":
        return cls(path.read_bytes())

    def compile(self) -> "Tokenizer":
        return self

    def encode(self, text: str, padding: None, truncation: int) -> SimpleNamespace:
        tokens: list[str] = []
        for number, part in enumerate(re.split(f"({self._special})", text)):
            is_special = number % 2
            tokens += [part] if is_special else [p for w in _words(part) for p in self._pieces(w)]
        tokens = ["[CLS]", *tokens[: truncation - 2], "[SEP]"]
        return SimpleNamespace(ids=[self._ids[token] for token in tokens])

    def _pieces(self, word: str) -> list[str]:
        """Take the longest known start of the word, again and again."""
        if len(word) > self._longest_word:
            return ["[UNK]"]
        pieces: list[str] = []
        while word:
            mark = "##" if pieces else ""
            end = next((n for n in range(len(word), 0, -1) if mark + word[:n] in self._ids), 0)
            if not end:
                return ["[UNK]"]
            pieces.append(mark + word[:end])
            word = word[end:]
        return pieces


def _words(text: str) -> list[str]:
    """In lower case and without accents. A punctuation mark or a Chinese character is a word."""
    kept = (c for c in text if c in "\t\n\r" or category(c) not in ("Cc", "Cf", "Co"))
    spaced = _CHINESE.sub(r" \g<0> ", "".join(kept).replace("\ufffd", ""))
    letters = (c.lower() for c in normalize("NFD", spaced) if category(c) != "Mn")
    marked = (
        f" {c} " if c in string.punctuation or category(c[0])[0] == "P" else c for c in letters
    )
    return "".join(marked).split()
