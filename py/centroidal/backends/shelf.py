"""Keeps a sweep's arrays between passes, mostly on disk."""

import threading
import weakref
from collections.abc import Callable

import numpy as np

from centroidal.backends.files import needing_disk, view_bytes, working_file

# Gives the array back. Writing to it changes what is kept.
Kept = Callable[[], np.ndarray]

MEMORY_BYTES = 192 << 20
_ALIGNMENT = 64


class Shelf:
    """An array on disk is mapped while it is in use, and only touched pages are read."""

    def __init__(self) -> None:
        with needing_disk():
            self._file = working_file()
        weakref.finalize(self, self._file.close)
        self._room, self._lock = MEMORY_BYTES, threading.Lock()

    def keep(self, array: np.ndarray) -> Kept:
        """Labels and bounds, which every pass rewrites, stay in memory while there is room."""
        size, dtype, shape = array.nbytes, array.dtype, array.shape
        with self._lock, needing_disk():
            if array.ndim == 1 and size <= self._room:
                self._room -= size
                return lambda: array
            offset = self._file.tell()
            self._file.write(array)
            self._file.write(bytes(-size % _ALIGNMENT))
            self._file.flush()
        return lambda: np.ndarray(shape, dtype, view_bytes(self._file, offset, size, writable=True))
