"""Turn a question into a cache key that its paraphrases share and its near misses do not."""

from helpers.semantic.index import Match, SemanticIndex

__all__ = ["Match", "SemanticIndex"]
