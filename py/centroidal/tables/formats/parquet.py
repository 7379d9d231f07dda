"""Parquet files."""

from collections.abc import Iterator

from arro3.core import RecordBatch, Table
from arro3.io import read_parquet as read_batches

from centroidal.support.errors import InputError, check_limit
from centroidal.support.wording import clipped
from centroidal.tables.formats.frames import frame_source
from centroidal.tables.limits import MAX_REPEATED_BYTES, MAX_UNPACKED_BYTES
from centroidal.tables.source import Source
from centroidal.work import Progress, Work

_PROBED_ROWS, _BATCH_BYTES, _MOST_BATCH_ROWS = 16, 1 << 24, 1 << 13
_LONGEST_CAUSE = 160


def read_parquet(name: str, raw: memoryview) -> Work[Source]:
    """A file can repeat one long cell at no cost, so its size is watched while it is unpacked."""
    if bytes(raw[-4:]) != b"PAR1":
        raise InputError(f"{name} is a Parquet file that was cut short. Copy it again.")
    limit, size, batches = min(max(MAX_REPEATED_BYTES, 100 * len(raw)), MAX_UNPACKED_BYTES), 0, []
    for batch in _batches(name, raw):
        size += batch.nbytes
        check_limit(name, size, limit, "bytes or more when unpacked", "Leave out long columns.")
        batches.append(batch)
        yield Progress("Reading the file")
    if not batches:
        raise InputError(f"{name} has no rows. Export it again.")
    return frame_source(name, Table.from_batches(batches))


def _batches(name: str, raw: memoryview) -> Iterator[RecordBatch]:
    try:
        for first in read_batches(raw, batch_size=_PROBED_ROWS):
            n_rows = _BATCH_BYTES * first.num_rows // max(first.nbytes, 1)
            yield from read_batches(raw, batch_size=min(max(n_rows, 1), _MOST_BATCH_ROWS))
            break
    except (KeyboardInterrupt, SystemExit, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # arro3 raises bare exceptions, and Rust's panics
        cause = clipped(str(error), _LONGEST_CAUSE)
        raise InputError(f"{name} cannot be read as Parquet ({cause}). Save it again.") from None
