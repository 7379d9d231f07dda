"""Keeps a sweep's arrays between passes, mostly on disk."""

import shutil
import threading
import weakref
from collections.abc import Callable

import numpy as np

from centroidal.backends.files.spool import needing_disk, working_file, working_folder
from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.tables.formats.row_file import view_bytes

# Gives the array back. Writing to it changes what is kept.
Kept = Callable[[], np.ndarray]

MEMORY_BYTES = 192 << 20
_ALIGNMENT, _SPARE_DISK = 64, 1 << 30


def disk_has_room(size: int) -> bool:
    try:
        return not IN_PYODIDE and shutil.disk_usage(working_folder()).free > size + _SPARE_DISK
    except OSError:
        return False


class Shelf:
    """An array on disk is mapped while it is in use, and only touched pages are read."""

    def __init__(self, has_disk: bool) -> None:
        self.has_disk, self._room, self._lock = has_disk, MEMORY_BYTES, threading.Lock()
        if has_disk:
            with needing_disk():
                self._file = working_file()
            weakref.finalize(self, self._file.close)

    def keep(self, array: np.ndarray) -> Kept:
        """Labels and bounds, which every pass rewrites, stay in memory while there is room."""
        size, dtype, shape = array.nbytes, array.dtype, array.shape
        with self._lock, needing_disk():
            if not self.has_disk or (array.ndim == 1 and size <= self._room):
                self._room -= size
                return lambda: array
            file, offset = self._file, self._file.tell()
            file.write(array.data)
            file.write(bytes(-size % _ALIGNMENT))
            file.flush()
        return lambda: np.ndarray(shape, dtype, view_bytes(file, offset, size, writable=True))
