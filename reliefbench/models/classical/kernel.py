"""The RBF kernel, a block of rows at a time, in single precision as libsvm's cache keeps it."""

from typing import Any

import numpy as np
from scipy import sparse

from reliefbench import parallel
from reliefbench.models.classical.compilation import compiled
from reliefbench.models.classifier import Matrix

# Small enough for a block to stay in the CPU's cache between the product and the exponential.
_SPARSE_BLOCK_BYTES = 2**19
_THREAD_BLOCK_ROWS = 256
# A CSR matrix as numba takes it: its data, indices and indptr.
CsrArrays = tuple[np.ndarray, np.ndarray, np.ndarray]


def as_float32(inputs: Matrix) -> Matrix:
    if sparse.issparse(inputs):
        return sparse.csr_array(inputs, dtype=np.float32)
    return np.asarray(inputs, np.float32)


def resolve_gamma(gamma: float | str, inputs: Matrix) -> float:
    """scikit-learn's `scale` and `auto`, or the number given."""
    examples, features = inputs.shape
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "auto":
        return 1 / features
    values = inputs.ravel() if isinstance(inputs, np.ndarray) else inputs.data
    mean = values.sum(dtype=np.float64) / (examples * features)
    mean_square = np.einsum("i,i", values, values, dtype=np.float64) / (examples * features)
    variance = mean_square - mean**2
    return float(1 / (features * variance)) if variance > 0 else 1.0


class Kernel:
    """exp(-gamma |x - p|²) between any rows x and fixed points p. Both are sparse, or both are dense."""

    def __init__(self, points: Matrix, gamma: float) -> None:
        self.size = points.shape[0]
        self._gamma = np.float32(gamma)
        self._point_offsets = -self._gamma * _squared_norms(points)
        self._columns: Any = points.T if isinstance(points, np.ndarray) else points.T.tocsr()

    def against(self, rows: Matrix, out: np.ndarray | None = None) -> np.ndarray:
        """The kernel of `rows`, computed in this thread."""
        if out is None:
            out = np.empty((rows.shape[0], self.size), np.float32)
        row_offsets = -self._gamma * _squared_norms(rows)
        if isinstance(rows, np.ndarray):
            np.matmul(2 * self._gamma * rows, self._columns, out=out)
            out += self._point_offsets
            out += row_offsets[:, None]
            return np.exp(out, out=out)
        scaled_values = 2 * self._gamma * rows.data
        columns = (self._columns.data, self._columns.indices, self._columns.indptr)
        block_rows = max(1, _SPARSE_BLOCK_BYTES // (4 * self.size))
        for start in range(0, len(out), block_rows):
            block = out[start : start + block_rows]
            remaining_rows = (scaled_values, rows.indices, rows.indptr[start:])
            _fill_exponents(remaining_rows, columns, row_offsets[start:], self._point_offsets, block)
            np.exp(block, out=block)
        return out

    def matrix(self, rows: Matrix) -> np.ndarray:
        """The kernel of `rows`, computed on all cores."""
        out = np.empty((rows.shape[0], self.size), np.float32)
        parallel.in_threads(lambda block: self.against(rows[block], out[block]), _blocks(len(out)))
        return out

    def times(self, rows: Matrix, weights: np.ndarray) -> np.ndarray:
        """The kernel of `rows` times `weights`: every label's margins in one pass, never held whole."""
        blocks = _blocks(rows.shape[0])
        return np.vstack(parallel.in_threads(lambda block: self.against(rows[block]) @ weights, blocks))


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _THREAD_BLOCK_ROWS) for start in range(0, count, _THREAD_BLOCK_ROWS)]


def _squared_norms(points: Matrix) -> np.ndarray:
    return np.asarray((points * points).sum(axis=1), np.float32)


@compiled()
def _fill_exponents(
    rows: CsrArrays, columns: CsrArrays, row_offsets: np.ndarray, point_offsets: np.ndarray, out: np.ndarray
) -> None:
    """The sparse product of `rows` and `columns`, plus both offsets."""
    values, terms, starts = rows
    column_values, points, column_starts = columns
    for i in range(len(out)):
        row = out[i]
        for j in range(len(row)):
            row[j] = row_offsets[i] + point_offsets[j]
        for k in range(starts[i], starts[i + 1]):
            for m in range(column_starts[terms[k]], column_starts[terms[k] + 1]):
                row[points[m]] += values[k] * column_values[m]
