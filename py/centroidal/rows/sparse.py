"""Rows that store only their non-zero values, and their distances to dense centres."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from centroidal.rows.checks import LARGEST_VALUE
from centroidal.rows.kernels.sparse import (
    WIDTH,
    Entries,
    direct_squares,
    fill_panel,
    label_sparse,
    scale_sparse_to_unit,
    sparse_product,
    sparse_squares,
)
from centroidal.support.blocks import map_spans
from centroidal.support.compiler.arrays import aligned
from centroidal.support.errors import InputError
from centroidal.work import Work

_MOST_DENSE_MIB = 256
_ROW_OVERHEAD = 4  # in entries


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
        if len(bad := np.flatnonzero(~(np.abs(rows.entries.values) <= LARGEST_VALUE))):
            raise InputError(
                f"The matrix has {matrix.data[bad[0]]} in row {rows.owners()[bad[0]]}, column "
                f"{columns[bad[0]]}. Give finite values below {LARGEST_VALUE:g}, "
                "without NaN or infinity."
            )
        return rows

    @classmethod
    def of_dense(cls, points: np.ndarray) -> "SparseRows":
        rows, columns = np.nonzero(points)
        starts = starts_of(np.bincount(rows, minlength=len(points)))
        return cls(
            Entries(starts, columns.astype(np.int32), points[rows, columns]), points.shape[1]
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.n_columns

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
        values = np.empty_like(self.entries.values)
        scale_sparse_to_unit(self.entries, self.n_columns, np.zeros(16), values)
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

    def product_cost(self, width: int) -> float:
        """Of an average row, times a panel."""
        return (len(self.entries.values) / max(len(self), 1) + _ROW_OVERHEAD) * width / 4

    def times(self, matrix: np.ndarray) -> Work[np.ndarray]:
        panel = as_panel(matrix)
        products, cost = np.empty((len(self), panel.shape[1])), self.product_cost(panel.shape[1])

        def multiply(span: slice) -> None:
            sparse_product(self.entries, span.start, panel, products[span])

        yield from map_spans(multiply, len(self), cost, "Comparing rows", None)
        return products[:, : matrix.shape[1]]


AnyRows: TypeAlias = np.ndarray | SparseRows


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.append(0, lengths).cumsum().astype(np.int32)


def as_panel(matrix: np.ndarray) -> np.ndarray:
    """With its columns padded to whole vectors."""
    if matrix.shape[1] % WIDTH == 0:
        return np.ascontiguousarray(matrix)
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


def directly_squared_to(rows: SparseRows, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """As `squared_to`, but slower, and with the very bits that dense rows would get."""
    out, listed = np.empty(len(rows)), SparseRows.of_dense(centers).entries
    direct_squares(rows.entries, labels, listed, rows.n_columns, np.zeros(16), out)
    return out


def label_by_products(
    rows: SparseRows, centers: np.ndarray, n_threads: int | None
) -> Work[np.ndarray]:
    """The labels that dense rows would get."""
    (k, d), labels = centers.shape, np.empty(len(rows), np.int32)
    panel = aligned(d, k + -k % WIDTH, np.float64)

    def turn(span: slice) -> np.ndarray:
        fill_panel(centers, span.start, span.stop, panel, squares := np.zeros(panel.shape[1]))
        return squares

    halves = np.sum((yield from map_spans(turn, d, k, "Assigning rows", n_threads)), axis=0) / 2
    halves[k:], cost = np.inf, rows.product_cost(panel.shape[1])

    def label(picked: np.ndarray, deciding: np.ndarray) -> Work[list[None]]:
        listed = SparseRows.of_dense(deciding).entries

        def label_span(span: slice) -> None:
            scratch = np.zeros(16 + len(halves))
            label_sparse(rows.entries, picked[span], panel, halves, listed, scratch, labels)

        return map_spans(label_span, len(picked), cost, "Assigning rows", n_threads)

    # Listing the centres' values takes as long as a pass, and near ties are rare.
    yield from label(np.arange(len(rows), dtype=np.int32), centers[:0])
    if (is_tied := labels < 0).any():
        # Empty rows are many in texts, and all alike.
        empty = np.flatnonzero(rows.lengths == 0)
        is_tied[empty[1:]] = False
        yield from label(np.flatnonzero(is_tied).astype(np.int32), centers)
        labels[empty] = labels[empty[:1]]
    return labels


def dense_rows(points: AnyRows, rows: np.ndarray) -> np.ndarray:
    return (
        points.take(rows).dense() if isinstance(points, SparseRows) else points.take(rows, axis=0)
    )


def is_sparse(rows: Any) -> bool:
    """Whether `rows` is one of SciPy's sparse matrices."""
    return hasattr(rows, "tocsr")


def as_dense(rows: Any, purpose: str) -> Any:
    """A sparse matrix as an array, if that is small. Other rows are left as they are."""
    if not is_sparse(rows):
        return rows
    size = int(rows.shape[0]) * int(rows.shape[-1]) * (4 if rows.dtype == "float32" else 8)
    if size > _MOST_DENSE_MIB << 20:
        raise InputError(
            f"X is sparse, but {purpose} needs dense rows, and these would fill {size >> 20:,} "
            f"MiB, above the limit of {_MOST_DENSE_MIB} MiB. Pass X.toarray() if it fits in "
            "memory. Plain k-means keeps rows sparse."
        )
    return rows.toarray()
