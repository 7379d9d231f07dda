"""Working files, for rows that do not fit in memory and are not yet in an array's file."""

import errno
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import numpy as np

from centroidal.support.cache import cache_folder
from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError
from centroidal.tables.formats.arrays import Storage
from centroidal.tables.formats.row_file import RowFile
from centroidal.work import Progress, Work


def working_folder() -> Path:
    """In the cache folder, because the usual temporary folder is often held in memory."""
    folder = cache_folder() / "streams"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def needing_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS):
            raise
        raise InputError(
            f"Working files cannot be written in {cache_folder()} ({error.strerror}). "
            "Make room there, or set CENTROIDAL_CACHE to another folder."
        ) from None


def working_file() -> IO[bytes]:
    """A file without a name, which goes when it is closed or the process ends."""
    if IN_PYODIDE:
        from centroidal.backends.files.blobs import BlobFile

        return cast(IO[bytes], BlobFile())
    return tempfile.TemporaryFile(dir=working_folder())


def spool(name: str, blocks: Iterable[np.ndarray | Progress], identity: str) -> Work[RowFile]:
    """Write blocks of rows, all of one type and width, to a working file. Progress is passed on."""
    with needing_disk():
        file = working_file()
        try:
            storage = Storage(np.dtype(np.float64), (0, 0))
            for block in blocks:
                if isinstance(block, Progress):
                    yield block
                    continue
                file.write(np.ascontiguousarray(block).data)
                storage = Storage(block.dtype, (storage.shape[0] + len(block), block.shape[1]))
            file.flush()
        except BaseException:
            file.close()
            raise
    return RowFile(name, file, storage, identity)
