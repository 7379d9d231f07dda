"""Bisecting k-means (Steinbach et al., 2000): cut one cluster in two until there are k."""

from typing import Any

import numpy as np

from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.variants.splitting import Draw, Splitter
from centroidal.work import Progress, Work


def fit_bisecting(
    points: Any, weights: Any, settings: Settings, watch: bool = False, draw: Draw | None = None
) -> Work[Clustering]:
    """Yields a `SplitStep` for each split. With `refine`, Lloyd's loop ends the fit."""
    k = settings.n_clusters
    splitter = Splitter(points, weights, settings, k, k, draw)
    state = splitter.whole()
    members = [np.arange(len(splitter.points), dtype=np.int32)]
    while len(members) < k and state.inertias.any():
        by_inertia = settings.bisecting_strategy == "biggest_inertia"
        parent = int(
            np.argmax(state.inertias if by_inertia else state.weights * (state.inertias > 0))
        )
        rows, progress = members[parent], Progress("Splitting clusters", len(members) / k)
        halves = yield from splitter.halve(state, rows, progress)
        if not halves.weights.all():  # its rows differ only by rounding
            state.inertias[parent] = 0
            continue
        members[parent] = rows[halves.labels == 0]
        members.append(rows[halves.labels == 1])
        before, state = state.centers, state.split(parent, rows, halves)
        yield splitter.step(len(before), before, state, [parent], watch)
    centers = np.resize(state.centers, (k, state.centers.shape[1]))
    return (
        yield from splitter.conclude(
            centers, settings.max_iter if settings.refinement else 0, watch
        )
    )
