"""Where the palette's colours belong: k-means on a cloud of colours, from coarse to fine."""

import numpy as np

from centroidal.images.pooling import Cloud, pooled
from centroidal.kmeans.coreset import Coreset
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.search import refinement_budget, search_centers
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.kmeans.variants.line import line_centers
from centroidal.rows.assign import nearest
from centroidal.work import Work

# A point this many times heavier than the whole image keeps a centre to itself, and holds it still.
_ANCHOR_WEIGHT = 2.0**20
# A centre moves onto a colour that holds this share of its cluster, so that white stays white.
# That adds at most a ninth to the cluster's error.
_FLAT_SHARE = 0.9
# The pooled points of each stage: few for the search, and enough to place the boundaries.
_COARSE_POINTS, _COARSE_POINTS_A_CENTER = 768, 32
_FINE_POINTS, _FINE_POINTS_A_CENTER = 8192, 96
# Refinement does the rest of what Lloyd's rounds would, for less work.
_COARSE_ROUNDS, _FINE_ROUNDS = 5, 10


def fit_centers(
    cloud: Cloud, k: int, anchors: np.ndarray, seed: int, watch: bool
) -> Work[np.ndarray]:
    """At most k centres, one of which lies on each of the `anchors`. `watch` sees the search.

    The search runs on a few pooled points for each centre, since a colour's exact place matters
    only near a boundary. The last rounds then run on many more.
    """
    fine = pooled(cloud, _FINE_POINTS + _FINE_POINTS_A_CENTER * k)
    coarse = pooled(fine, _COARSE_POINTS + _COARSE_POINTS_A_CENTER * k)
    coarse = fine if len(coarse.points) < 2 * k else coarse
    coreset = Coreset(*_anchored(coarse, anchors), is_whole=True)
    n, d = coreset.points.shape
    k = min(k, n)
    effort = _budget(cloud, k) / refinement_budget(n, d, k)
    settings = Settings(k, max_iter=_COARSE_ROUNDS, tol=0, refine=effort, n_threads=1)
    rng = np.random.default_rng(seed)
    run = yield from search_centers(coreset, None, settings, n, rng, watch)
    if coarse is not fine:
        sweep = memory_sweep(*_anchored(fine, anchors), k, n_threads=1)
        run = yield from lloyd(sweep, run.centers, _FINE_ROUNDS)
    return _kept_flat(run.centers, run.weights, cloud)


def fit_greys(cloud: Cloud, k: int) -> Work[np.ndarray]:
    """Greys differ in lightness alone, and along one line the best centres can be found exactly."""
    lightness = cloud.points[:, 0].astype(np.float64)
    centers = yield from line_centers(lightness, cloud.weights, k)
    labels = np.searchsorted((centers[1:, 0] + centers[:-1, 0]) / 2, lightness)
    return _kept_flat(centers * [1, 0, 0], np.bincount(labels, cloud.weights, k), cloud)


def _budget(cloud: Cloud, k: int) -> float:
    """Refinement's counted work: about what counting and matching the image's colours take."""
    return min(len(cloud.points) + cloud.weights.sum() / 64, 200_000) * (70 + k)


def _anchored(cloud: Cloud, anchors: np.ndarray) -> Cloud:
    if len(anchors) == 0:
        return cloud
    heavy = np.full(len(anchors), _ANCHOR_WEIGHT * cloud.weights.sum())
    return Cloud(np.concatenate([anchors, cloud.points]), np.concatenate([heavy, cloud.weights]))


def _kept_flat(centers: np.ndarray, sizes: np.ndarray, cloud: Cloud) -> np.ndarray:
    heavy = np.flatnonzero(cloud.weights >= max(_FLAT_SHARE * sizes.min(), 2))
    if len(heavy) == 0:
        return centers
    labels, moved = nearest(cloud.points[heavy], centers), centers.copy()
    is_flat = cloud.weights[heavy] >= _FLAT_SHARE * sizes[labels]
    moved[labels[is_flat]] = cloud.points[heavy[is_flat]]
    return moved
