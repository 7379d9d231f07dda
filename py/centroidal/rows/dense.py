"""Sparse matrices, for methods that need every value."""

from typing import Any

from centroidal.support.errors import InputError

_MOST_MIB = 256


def is_sparse(rows: Any) -> bool:
    """Whether `rows` is one of SciPy's sparse matrices."""
    return hasattr(rows, "tocsr")


def as_dense(rows: Any, purpose: str) -> Any:
    """A sparse matrix as an array, if that is small. Other rows are left as they are."""
    if not is_sparse(rows):
        return rows
    size = int(rows.shape[0]) * int(rows.shape[-1]) * (4 if rows.dtype == "float32" else 8)
    if size > _MOST_MIB << 20:
        raise InputError(
            f"X is sparse, but {purpose} needs dense rows, and these would fill {size >> 20:,} "
            f"MiB, above the limit of {_MOST_MIB} MiB. Pass X.toarray() if it fits in memory. "
            "Plain k-means keeps rows sparse."
        )
    return rows.toarray()
