"""The exact searches of FAISS that the lessons use, over numpy."""

import numpy as np

Found = tuple[np.ndarray, np.ndarray]  # for each query, the best scores and their positions


class IndexFlatL2:
    _sign = 1  # a smaller score is better

    def __init__(self, d: int) -> None:
        self.d, self._vectors = d, np.empty((0, d), np.float32)

    @property
    def ntotal(self) -> int:
        return len(self._vectors)

    def add(self, x: np.ndarray) -> None:
        _count, d = x.shape
        assert d == self.d
        self._vectors = np.concatenate([self._vectors, x], dtype=np.float32)

    def search(self, x: np.ndarray, k: int) -> Found:
        _count, d = x.shape
        assert d == self.d
        costs = np.array([self._costs(query) for query in x.astype(np.float32)])
        best, positions = _smallest(costs, k, np.finfo(np.float32).max)
        return self._sign * best, positions

    def _costs(self, query: np.ndarray) -> np.ndarray:
        return np.square(self._vectors - query).sum(axis=1)


class IndexFlatIP(IndexFlatL2):
    _sign = -1

    def _costs(self, query: np.ndarray) -> np.ndarray:
        return -(self._vectors @ query)


def normalize_L2(x: np.ndarray) -> None:
    if x.dtype != np.float32:
        raise TypeError("in method 'fvec_renorm_L2', argument 3 of type 'float *'")
    lengths = np.linalg.norm(x, axis=1, keepdims=True)
    np.divide(x, lengths, out=x, where=lengths > 0)


def knn_hamming(xq: np.ndarray, xb: np.ndarray, k: int) -> Found:
    distances = np.bitwise_count(xq[:, None] ^ xb).sum(axis=2, dtype=np.int32)
    return _smallest(distances, k, np.iinfo(np.int32).max)


def omp_get_max_threads() -> int:
    return 1


def omp_set_num_threads(_count: int) -> None:
    """There is only one thread."""


def _smallest(costs: np.ndarray, k: int, worst: float | np.floating) -> Found:
    """With fewer than `k` vectors, FAISS fills the row with the position -1."""
    positions = np.argsort(costs, axis=1, kind="stable")[:, :k]
    missing = ((0, 0), (0, k - positions.shape[1]))
    best = np.pad(np.take_along_axis(costs, positions, axis=1), missing, constant_values=worst)
    return best, np.pad(positions, missing, constant_values=-1).astype(np.int64)
