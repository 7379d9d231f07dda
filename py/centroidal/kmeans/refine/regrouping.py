"""Merges the pairs of clusters that differ least, and with the centres so freed splits others."""

import numpy as np

from centroidal.kmeans.kernels.halves import N_LINES, Cut, halve_clusters
from centroidal.rows.assign import by_label, squared_to_own
from centroidal.support.blocks import map_spans
from centroidal.work import Work


def regrouped(
    points: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    means: np.ndarray,
    shortlists: np.ndarray,
    n_threads: int | None,
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Centres of less inertia, and for each old cluster the one that its rows now belong with.

    `weights` and `labels` are those of `rows`, and `shortlists` holds each centre's nearest few.
    """
    (k, d), totals = means.shape, np.bincount(labels, weights, len(means))
    order, starts = by_label(labels, k)
    members, shares = rows[order].astype(np.int32), weights[order]
    halves, gains, sides = np.empty((k, 2, d)), np.empty(k), np.empty(len(rows), np.int32)

    def halve(span: slice) -> None:
        own, cut = (
            starts[span.start : span.stop + 1],
            Cut(np.empty((2, d)), np.empty(2), np.empty((N_LINES, d))),
        )
        halve_clusters(points, members, shares, own, cut, sides, halves[span], gains[span])

    yield from map_spans(halve, k, len(rows) / k * d, "Splitting clusters", n_threads)
    losses = np.column_stack(
        [
            squared_to_own(means, means, near)
            * totals
            * totals[near]
            / np.maximum(totals + totals[near], 1e-300)
            for near in shortlists.T
        ]
    )
    losses[shortlists == np.arange(k)[:, None]] = np.inf
    partners, losses = shortlists[np.arange(k), losses.argmin(axis=1)], losses.min(axis=1)

    centers, heirs, is_taken = means.copy(), np.arange(k), np.zeros(k, bool)
    waiting = iter(np.argsort(-gains, kind="stable").tolist())
    for freed in np.argsort(losses, kind="stable").tolist():
        if is_taken[freed] or is_taken[partner := partners[freed]]:
            continue
        is_taken[[freed, partner]] = True
        split = next((j for j in waiting if not is_taken[j]), None)
        if split is None or gains[split] <= losses[freed]:
            break
        is_taken[split], heirs[freed] = True, partner
        share = totals[freed] / max(totals[freed] + totals[partner], 1e-300)
        centers[partner] += (means[freed] - means[partner]) * share
        centers[[split, freed]] = halves[split]
    return centers, heirs
