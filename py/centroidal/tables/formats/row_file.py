"""An array that stays in its file, and is read a block at a time."""

import mmap
import os
import weakref
from pathlib import Path
from typing import IO

import numpy as np

from centroidal.rows.checks import Extent, survey
from centroidal.support.blocks import split_range
from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError
from centroidal.tables.formats.arrays import HEAD_BYTES, Storage, find_storage, refuse_non_finite


def view_bytes(file: IO[bytes], offset: int, size: int, writable: bool = False) -> memoryview:
    """Part of a file. Natively it is mapped, and leaves the process when the view is dropped."""
    if IN_PYODIDE:
        file.seek(offset)
        file.readinto(buffer := np.empty(size, np.uint8))  # type: ignore[attr-defined]
        return buffer.data
    spare = offset % mmap.ALLOCATIONGRANULARITY
    access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
    mapping = mmap.mmap(file.fileno(), spare + size, access=access, offset=offset - spare)
    return memoryview(mapping)[spare:]


def identity_of(path: Path) -> str:
    """Changes when the file does."""
    status = path.stat()
    return f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"


class RowFile:
    """`identity` names the contents, so that an interrupted fit can be resumed on the same rows."""

    def __init__(self, name: str, file: IO[bytes], storage: Storage, identity: str) -> None:
        self.name, self.identity, self._file, self._storage = name, identity, file, storage
        self.shape, self.dtype = storage.shape, storage.real
        self._version = self._present_version()
        weakref.finalize(self, file.close)

    @classmethod
    def open(cls, path: Path, storage: Storage | None = None) -> "RowFile":
        """A `.npy` or `.fvecs` file, unless `storage` says how it holds its rows."""
        with path.open("rb") as file:
            storage = storage or find_storage(path.name, file.read(HEAD_BYTES), path.stat().st_size)
        return cls(
            path.name, path.open("rb", buffering=0), storage, f"{identity_of(path)} {storage}"
        )

    @property
    def is_plain(self) -> bool:
        """Whether kernels can use the file's bytes as they are."""
        dtype, _, offset, is_by_column, is_prefixed = self._storage
        return dtype == self.dtype and not (is_by_column or is_prefixed or offset % dtype.itemsize)

    def read(self, rows: slice) -> np.ndarray:
        if self._present_version() != self._version:
            raise InputError(f"{self.name} changed while it was being read. Run the job again.")
        dtype, (n, d), offset, is_by_column, is_prefixed = self._storage
        count, size = rows.stop - rows.start, dtype.itemsize
        if is_by_column:
            starts = (offset + (column * n + rows.start) * size for column in range(d))
            raw = memoryview(bytearray(d * count * size))
            for column, start in enumerate(starts):
                raw[column * count * size :][: count * size] = view_bytes(
                    self._file, start, count * size
                )
        else:
            size *= d + is_prefixed
            raw = view_bytes(self._file, offset + rows.start * size, count * size)
        return np.require(self._storage.rows_in(self.name, raw), self.dtype, ["C", "A"])

    def check(self, points: np.ndarray, first_row: int) -> Extent:
        """As `survey`, but a missing value's place counts from 1, as in other messages on files."""
        try:
            return survey(points, self.name, first_row=first_row, n_threads=1)
        except InputError:
            refuse_non_finite(self.name, points, first_row)
            raise

    def spread(self, n_places: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` checked rows from each of some evenly spaced places, and their numbers."""
        parts, rows = [], []
        for place in split_range(self.shape[0], self.shape[0], n_places):
            span = slice(place.start, min(place.stop, place.start + count))
            parts.append(self.read(span).copy())
            self.check(parts[-1], span.start)
            rows.append(np.arange(span.start, span.stop, dtype=np.int64))
        return np.concatenate(parts), np.concatenate(rows)

    def _present_version(self) -> tuple[int, int] | None:
        if IN_PYODIDE:  # where the browser itself refuses to read a file that has changed
            return None
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns
