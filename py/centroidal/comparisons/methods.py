"""The other methods by name, each at its defaults."""

import numpy as np

from centroidal.comparisons import dbscan, mixture, spectral, ward
from centroidal.comparisons.birch import fit_birch
from centroidal.comparisons.ensemble import fit_ensemble
from centroidal.comparisons.subspace import fit_subspace
from centroidal.kmeans.settings import Settings
from centroidal.support.errors import InputError
from centroidal.work import Work

_ON_KMEANS = {"ensemble": fit_ensemble, "subspace": fit_subspace, "birch": fit_birch}
METHODS = {
    "mixture": mixture.LIMIT,
    "dbscan": dbscan.LIMIT,
    "ward": ward.LIMIT,
    "spectral": spectral.LIMIT,
}
TITLES = {"ensemble": "The ensemble", "subspace": "Subspace k-means", "birch": "BIRCH"}
TITLES |= {name: limit.title for name, limit in METHODS.items()}
# The others go by which rows are neighbours, where a weight has no meaning.
WEIGHTED = ("mixture", "ward")


def compare(
    method: str, points: np.ndarray, k: int, weights: np.ndarray | None = None, seed: int = 0
) -> Work[np.ndarray]:
    """Labels, with the largest cluster as 0. DBSCAN finds its own k, and labels noise -1."""
    if method in _ON_KMEANS:
        return (
            yield from _ON_KMEANS[method](points, weights, Settings(k, random_state=seed))
        ).labels
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use one of {', '.join(TITLES)}.")
    if weights is not None and method not in WEIGHTED:
        raise InputError(f"{METHODS[method].title} takes no weights. Leave them out.")
    if method == "mixture":
        return (yield from mixture.gaussian_mixture(points, k, weights, seed)).labels
    if method == "dbscan":
        return (yield from dbscan.dbscan(points)).labels
    if method == "ward":
        return (yield from ward.ward(points, k, weights))
    return (yield from spectral.spectral(points, k, seed=seed))
