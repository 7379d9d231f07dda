"""The one place where the input, `device` and `n_threads` decide how k-means runs.

Each backend is imported only when it is chosen, because start-up time counts.
"""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.kmeans.driver import RowSource, fit_source
from centroidal.kmeans.fit import QUICK_ROUNDS, MemorySource
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import MakeSweep, memory_sweep
from centroidal.rows.checks import is_streamed
from centroidal.rows.sparse import SparseRows, as_dense, is_sparse
from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError
from centroidal.work import Work

DEVICES = ("cpu", "gpu", "auto")
# Products in one pass. Opening a GPU takes about as long as a few such passes. Natively a failing
# driver can end the process, so a GPU is opened only on request.
_WORTH_A_GPU = 1 << 31 if IN_PYODIDE else math.inf
_FEWEST_GPU_COLUMNS = 8  # in fewer, the processor prunes nearly every distance


def is_dask(rows: Any) -> bool:
    return hasattr(rows, "__dask_graph__") and hasattr(type(rows), "rechunk")


def is_elsewhere(rows: Any) -> bool:
    """Whether the rows may be too many for memory, and must reach `located` as they are."""
    return type(rows) is not np.ndarray and (
        isinstance(rows, str | os.PathLike | np.memmap) or is_dask(rows)
    )


def located(rows: Any) -> Work[Any]:
    """Reads a small file, and opens a large one as a `RowFile`. Other rows are left as they are."""
    if is_elsewhere(rows) and not is_dask(rows):
        from centroidal.backends.files.paths import rows_of_file, rows_of_map

        return (
            rows_of_map(rows)
            if isinstance(rows, np.memmap)
            else (yield from rows_of_file(Path(rows)))
        )
    return rows


def in_memory(rows: Any, purpose: str) -> Work[Any]:
    """The rows, for a `purpose` that needs them all at once."""
    if isinstance(rows, str | os.PathLike):
        from centroidal.tables.samples import is_large

        if not is_large(Path(rows)):
            return (yield from located(rows))
    elif not (is_dask(rows) or is_streamed(rows)):
        return rows
    raise InputError(
        f"These rows are not in memory, as {purpose} needs them. Load them into a NumPy array. "
        "Only k-means, BIRCH and predict work through rows block by block."
    )


def _sweep_maker() -> MakeSweep:
    """For rows in memory."""
    if not IN_PYODIDE:
        return memory_sweep
    from centroidal.backends.browser.pool import pool_sweep

    return pool_sweep


def _suits_a_gpu(rows: Any, n_clusters: int) -> bool:
    shape: tuple[int, ...] = getattr(rows, "shape", ())
    return (
        len(shape) == 2
        and shape[1] >= _FEWEST_GPU_COLUMNS
        and math.prod(shape) * n_clusters >= _WORTH_A_GPU
    )


def run_kmeans(
    rows: Any, weights: Any, settings: Settings, device: str = "cpu", watch: bool = False
) -> Work[Clustering]:
    rows, is_required = (yield from located(rows)), device == "gpu"
    source: RowSource
    if is_required and settings.has_sizes:
        raise InputError("The GPU keeps no limits on sizes. Use device 'cpu'.", "device")
    if is_required and (is_dask(rows) or is_streamed(rows) or is_sparse(rows)):
        raise InputError(
            "The GPU takes dense rows in memory. Load them into an array, or use device 'cpu'.",
            "device",
        )
    if settings.has_sizes:
        from centroidal.kmeans.variants.balanced import fit_balanced

        rows = as_dense((yield from in_memory(rows, "a limit on sizes")), "a limit on sizes")
        return (yield from fit_balanced(rows, weights, settings, watch))
    if settings.effort == "quick" and (is_sparse(rows) or is_dask(rows)):
        settings = replace(settings, max_iter=min(settings.max_iter, QUICK_ROUNDS))
    if is_sparse(rows):
        from centroidal.kmeans.sparse import SparseSource

        source = SparseSource(SparseRows.of(rows), weights, settings)
    elif is_dask(rows):
        from centroidal.backends.dask.source import DaskSource

        source = DaskSource(rows, weights, settings)
    elif is_streamed(rows):
        from centroidal.backends.files.source import FileSource

        source = FileSource(rows, weights, settings)
    elif is_required or (device == "auto" and _suits_a_gpu(rows, settings.n_clusters)):
        from centroidal.backends.gpu.fit import fit_on_gpu

        return (yield from fit_on_gpu(rows, weights, settings, watch, _sweep_maker(), is_required))
    else:
        source = MemorySource(rows, weights, settings, _sweep_maker())
    return (yield from fit_source(source, settings, watch))
