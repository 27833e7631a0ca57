"""The RBF kernel, a block of rows at a time, in single precision as libsvm's cache keeps it."""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from reliefbench import parallel

# Small enough for a block to stay in the CPU's cache between the product and the exponential.
_SPARSE_BLOCK_BYTES = 2**19
_DENSE_BLOCK_ROWS = 256


def single(inputs: Any) -> Any:
    return (
        sparse.csr_array(inputs, dtype=np.float32)
        if sparse.issparse(inputs)
        else np.asarray(inputs, np.float32)
    )


def resolve_gamma(gamma: float | str, inputs: Any) -> float:
    """scikit-learn's `scale` and `auto`, or the number given."""
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "auto":
        return 1 / inputs.shape[1]
    cells = inputs.shape[0] * inputs.shape[1]
    values = inputs.data if sparse.issparse(inputs) else inputs.ravel()
    variance = (
        np.einsum("i,i", values, values, dtype=np.float64) / cells
        - (values.sum(dtype=np.float64) / cells) ** 2
    )
    return float(1 / (inputs.shape[1] * variance)) if variance > 0 else 1.0


def _squared_norms(points: Any) -> np.ndarray:
    return np.asarray((points * points).sum(axis=1), np.float32)


class Kernel:
    """exp(-gamma |x - p|²) between any rows x and fixed points p."""

    def __init__(self, points: Any, gamma: float) -> None:
        self.size = points.shape[0]
        self._gamma = np.float32(gamma)
        self._offsets = -self._gamma * _squared_norms(points)
        self._columns = points.T.tocsr() if sparse.issparse(points) else points.T

    def against(self, rows: Any, out: np.ndarray | None = None) -> np.ndarray:
        out = np.empty((rows.shape[0], self.size), np.float32) if out is None else out
        own, columns = -self._gamma * _squared_norms(rows), self._columns
        if not sparse.issparse(rows):
            np.matmul(2 * self._gamma * rows, columns, out=out)
            out += self._offsets
            out += own[:, None]
            return np.exp(out, out=out)
        step, values = max(1, _SPARSE_BLOCK_BYTES // (4 * self.size)), 2 * self._gamma * rows.data
        for start in range(0, len(out), step):
            block = out[start : start + step]
            _exponents(
                (values, rows.indices, rows.indptr[start:]),
                (columns.data, columns.indices, columns.indptr),
                own[start:],
                self._offsets,
                block,
            )
            np.exp(block, out=block)
        return out

    def blocks(self, count: int) -> list[slice]:
        return [slice(start, start + _DENSE_BLOCK_ROWS) for start in range(0, count, _DENSE_BLOCK_ROWS)]

    def matrix(self, rows: Any) -> np.ndarray:
        out = np.empty((rows.shape[0], self.size), np.float32)
        parallel.in_threads(lambda block: self.against(rows[block], out[block]), self.blocks(len(out)))
        return out

    def times(self, rows: Any, weights: np.ndarray) -> np.ndarray:
        """The kernel of `rows` times `weights`: every label's decisions in one pass, never held whole."""
        blocks = self.blocks(rows.shape[0])
        return np.vstack(parallel.in_threads(lambda block: self.against(rows[block]) @ weights, blocks))


@njit(nogil=True, cache=True)
def _exponents(rows: Any, columns: Any, own: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    values, terms, starts = rows
    column_values, points, column_starts = columns
    for i in range(len(out)):
        row = out[i]
        for j in range(len(row)):
            row[j] = own[i] + offsets[j]
        for k in range(starts[i], starts[i + 1]):
            for m in range(column_starts[terms[k]], column_starts[terms[k] + 1]):
                row[points[m]] += values[k] * column_values[m]
