"""Rows that store only their non-zero values, and their distances to dense centres."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from centroidal.rows.kernels.sparse import WIDTH, Entries, sparse_product, sparse_squares
from centroidal.support.errors import InputError
from centroidal.support.threads import run_parallel, split_range, thread_count
from centroidal.work import Progress, Work

Result = TypeVar("Result")
_BLOCK_VALUES = 1 << 16  # products that stay in the cache
_WAVE = 100_000_000  # multiplications between two chances to cancel


@dataclass(frozen=True, eq=False)
class SparseRows:
    entries: Entries
    n_columns: int

    @classmethod
    def of(cls, matrix: Any) -> "SparseRows":
        """From a SciPy sparse matrix or array, which is left as it is."""
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if max(matrix.nnz, *matrix.shape) >= 2**31:
            raise InputError(f"The matrix has {matrix.nnz:,} values. Give fewer than {2**31:,}.")
        starts, columns = (
            each.astype(np.int32, copy=False) for each in (matrix.indptr, matrix.indices)
        )
        rows = cls(
            Entries(starts, columns, matrix.data.astype(np.float64, copy=False)), matrix.shape[1]
        )
        if len(bad := np.flatnonzero(~(np.abs(rows.entries.values) < 1e150))):
            raise InputError(
                f"The matrix has {matrix.data[bad[0]]} in row {rows.owners()[bad[0]]}, column "
                f"{columns[bad[0]]}. Give finite values below 1e150, without NaN or infinity."
            )
        return rows

    def __len__(self) -> int:
        return len(self.entries.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        """How many entries each row has."""
        return np.diff(self.entries.starts)

    @cached_property
    def squares(self) -> np.ndarray:
        """Each row's squared length."""
        return np.bincount(self.owners(), np.square(self.entries.values), len(self))

    def owners(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def units(self) -> "SparseRows":
        values = self.entries.values / np.repeat(np.sqrt(self.squares), self.lengths)
        return SparseRows(self.entries._replace(values=values), self.n_columns)

    def take(self, rows: np.ndarray) -> "SparseRows":
        starts, columns, values = self.entries
        lengths = self.lengths[rows]
        new_starts = starts_of(lengths)
        picked = np.repeat(starts[rows] - new_starts[:-1], lengths) + np.arange(new_starts[-1])
        return SparseRows(Entries(new_starts, columns[picked], values[picked]), self.n_columns)

    def transposed(self) -> "SparseRows":
        _, columns, values = self.entries
        order = np.argsort(columns, kind="stable")
        starts = starts_of(np.bincount(columns, minlength=self.n_columns))
        return SparseRows(
            Entries(starts, self.owners()[order].astype(np.int32), values[order]), len(self)
        )

    def dense(self) -> np.ndarray:
        points = np.zeros((len(self), self.n_columns))
        points[self.owners(), self.entries.columns] = self.entries.values
        return points

    def each_product(
        self,
        matrix: np.ndarray,
        use: Callable[[slice, np.ndarray], Result],
        n_threads: int | None = None,
    ) -> Work[list[Result]]:
        """`use(rows, products)` for each block of `self @ matrix`."""
        width = matrix.shape[1]
        panel = np.ascontiguousarray(matrix) if width % WIDTH == 0 else padded(matrix)
        spans = split_range(len(self), _BLOCK_VALUES // panel.shape[1])
        cost = (len(self.entries.values) + 4 * len(self)) * panel.shape[1]
        threads = thread_count(n_threads) if cost > _WAVE / 20 else 1

        def multiply(span: tuple[int, int]) -> Result:
            products = np.empty((span[1] - span[0], panel.shape[1]))
            sparse_product(self.entries, span[0], panel, products)
            return use(slice(*span), products[:, :width])

        results: list[Result] = []
        for low, high in split_range(len(spans), threads * _WAVE * len(spans) // max(cost, 1)):
            results += run_parallel(multiply, spans[low:high], threads)
            yield Progress("Comparing rows", high / len(spans))
        return results

    def times(self, matrix: np.ndarray) -> Work[np.ndarray]:
        return np.concatenate((yield from self.each_product(matrix, lambda _, products: products)))


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.append(0, lengths).cumsum().astype(np.int32)


def padded(matrix: np.ndarray) -> np.ndarray:
    """`matrix` as a panel."""
    panel = np.zeros((len(matrix), -(-matrix.shape[1] // WIDTH) * WIDTH))
    panel[:, : matrix.shape[1]] = matrix
    return panel


def squared_to(
    rows: SparseRows, centers: np.ndarray, labels: np.ndarray, picked: np.ndarray | None = None
) -> np.ndarray:
    """The squared distance from each row, or each of the `picked`, to the centre of its label."""
    picked = np.arange(len(rows)) if picked is None else picked
    out, lengths = np.empty(len(picked)), np.full((len(centers), 2), np.nan)
    sparse_squares(
        rows.entries, picked.astype(np.int32), labels.astype(np.int32), centers, lengths, out
    )
    return out


def nearest_sparse(
    rows: SparseRows, centers: np.ndarray, is_cosine: bool = False, n_threads: int | None = None
) -> Work[np.ndarray]:
    """Labels as int32, the lowest on a tie. Under the cosine, centres must have length one."""
    if is_cosine:
        blocks = yield from rows.each_product(
            centers.T, lambda _, dots: dots.argmax(axis=1), n_threads
        )
        return np.concatenate(blocks).astype(np.int32)
    halves, squares = np.square(centers).sum(axis=1) / 2, rows.squares

    def choose(span: slice, dots: np.ndarray) -> np.ndarray:
        scores = np.subtract(halves, dots, out=dots)
        labels = scores.argmin(axis=1)
        best = scores[np.arange(len(labels)), labels]
        # Far from the origin, the products cancel: those rows are decided by differences.
        doubt = (squares[span] + 2 * halves[labels]) * 2.0**-44
        doubted = np.flatnonzero(2 * best + squares[span] < doubt * 2.0**24)
        rivals = scores[doubted] <= (best + doubt)[doubted, None]
        is_open = rivals.sum(axis=1) > 1
        if is_open.any():
            doubted, (which, rival) = doubted[is_open], np.nonzero(rivals[is_open])
            exact = np.full((len(doubted), len(centers)), np.inf)
            exact[which, rival] = squared_to(rows, centers, rival, span.start + doubted[which])
            labels[doubted] = exact.argmin(axis=1)
        return labels

    return np.concatenate((yield from rows.each_product(centers.T, choose, n_threads))).astype(
        np.int32
    )
