"""What a fit reports: its steps while it runs, and the clustering at the end."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from centroidal.rows.pieces import Pieces

Stop = Literal["settled", "tolerance", "max_iter"]


@dataclass(frozen=True)
class Step:
    """One round: rows were assigned to `centers`, which then moved to `moved`."""

    iteration: int
    centers: np.ndarray  # (k, d)
    moved: np.ndarray  # (k, d)
    weights: np.ndarray  # (k,) total weight of each cluster
    n_changed: int  # rows that switched cluster
    n_distances: int  # row-to-centre distances computed
    inertia: float | None = None  # of `centers`; it costs a pass, so only watched runs have it
    stop: Stop | None = None  # set on the last step of a run
    phase: str = "lloyd"  # or "escape": a refinement replaced `centers` by `moved`
    row_distances: np.ndarray | None = None  # (n,) share of `n_distances`, from a tracing sweep


@dataclass(frozen=True)
class Clustering:
    """Every row has the label of its nearest centre or piece, and `inertia` is over all rows."""

    centers: np.ndarray  # (k, d) float64
    labels: np.ndarray  # (n,) int32
    inertia: float
    n_iter: int
    stop: Stop = "settled"
    n_distances: int = 0
    n_skipped: int = 0
    warnings: tuple[str, ...] = ()
    device: str = "cpu"  # or "gpu (its name)", if that made the passes over all rows
    metric: str = "euclidean"  # by which new rows are labelled
    pieces: Pieces | None = None  # with these, `centers` are only the clusters' means
    confidence: np.ndarray | None = None  # (n,) of the ensemble, from 0 to 1
    column_weights: np.ndarray | None = None  # (d,) of the subspace method
