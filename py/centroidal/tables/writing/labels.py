"""More labels than should be in memory at once: counting them, and writing them as they come."""

import mmap
from typing import BinaryIO

import numpy as np

from centroidal.support.blocks import split_range

_LABELS_AT_ONCE = 1 << 20


def count_labels(labels: np.ndarray, k: int) -> np.ndarray:
    sizes = np.zeros(k, np.int64)
    for span in split_range(len(labels), _LABELS_AT_ONCE):
        sizes += np.bincount(labels[span], minlength=k)
        if isinstance(labels.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            labels.base.madvise(mmap.MADV_DONTNEED)
    return sizes


class LabelWriter:
    """A `.npy` array of int32, or a text column `cluster`. A row in no cluster is -1, or blank."""

    def __init__(self, stream: BinaryIO, k: int, is_npy: bool) -> None:
        self._stream, self._count = stream, 0
        self._lines = None if is_npy else np.array([b"%d\n" % j for j in range(k)] + [b'""\n'])
        if is_npy:
            self._write_header()
        else:
            stream.write(b"cluster\n")

    def write(self, labels: np.ndarray) -> None:
        self._count += len(labels)
        if self._lines is None:
            self._stream.write(labels.astype("<i4").data)
        else:
            self._stream.write(self._lines[labels].tobytes().replace(b"\0", b""))

    def end(self) -> None:
        if self._lines is None:
            self._stream.seek(0)
            self._write_header()

    def _write_header(self) -> None:
        """NumPy pads it, so that its length is the same for any count of rows."""
        header = {"descr": "<i4", "fortran_order": False, "shape": (self._count,)}
        np.lib.format.write_array_header_1_0(self._stream, header)
