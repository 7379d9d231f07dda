"""What a k-means fit can be asked for."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Settings:
    """The parameters of `centroidal.KMeans`, under the same names."""

    n_clusters: int = 8
    init: str | np.ndarray = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    algorithm: str = "auto"
    refine: bool | str = "auto"
    metric: str = "euclidean"
    n_threads: int | None = None
    random_state: int | None = 0
