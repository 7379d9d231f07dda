"""BIRCH: one pass sums the rows up in subclusters, and weighted k-means then groups those."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.comparisons.kernels.neighbors import WIDTH
from centroidal.comparisons.kernels.tree import HEIGHT, N_SUBCLUSTERS, ROOT, Nodes, insert_rows
from centroidal.comparisons.rows import BRIEF, cut_into_pieces, sampled
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.rows.assign import assign, squared_to_own
from centroidal.rows.checks import (
    as_points,
    as_weights,
    is_streamed,
    refuse_few_rows,
    refuse_vanishing,
    survey,
)
from centroidal.rows.distances import distance_table
from centroidal.rows.sums import exact_sum, means_of
from centroidal.support.blocks import BATCH_COST, split_range
from centroidal.support.errors import Note
from centroidal.support.wording import counted
from centroidal.work import Progress, Work, reporting

_USUAL_SUBCLUSTERS, _SUBCLUSTERS_A_CLUSTER = 4096, 32
_MOST_VALUES = 1 << 22  # of the subclusters' means, under a threshold that was given
_CONDENSED_AT_ONCE, _CONDENSING = 1024, 4
_PILOT_ROWS_A_CLUSTER, _MOST_PILOT_CLUSTERS, _SHARE_OF_GAP = 128, 1000, 0.05
_FIRST_NODES, _ROW_COST = 16, 32
_BLOCK_VALUES = 1 << 21
_SUMMING, _GROUPING = "Summing up the rows", Progress("Grouping the subclusters")


class Subclusters(NamedTuple):
    means: np.ndarray
    weights: np.ndarray
    scatters: np.ndarray


class Tree:
    """When it is full, k-means condenses neighbouring subclusters, and the threshold follows."""

    def __init__(self, n_columns: int, settings: Settings) -> None:
        self._settings, self._n_columns = settings, n_columns
        self._rng = np.random.default_rng(settings.random_state)
        self.threshold, self.was_condensed = settings.threshold or 0.0, False
        self._most = max(
            _USUAL_SUBCLUSTERS,
            _SUBCLUSTERS_A_CLUSTER * settings.n_clusters,
            0 if settings.threshold is None else _MOST_VALUES // n_columns,
        )
        self._nodes = self._empty(_FIRST_NODES)

    def _empty(self, count: int) -> Nodes:
        slots = (self._settings.branching_factor // WIDTH + 1) * WIDTH
        return Nodes(
            np.full((count, self._n_columns, slots), np.inf),
            np.zeros((count, slots)),
            np.zeros((count, slots)),
            np.zeros((count, slots), np.int32),
            np.zeros(count, np.int32),
            np.zeros((count, 2), np.int32),
            np.array([0, 1, 0, 0], np.int32),
        )

    def take(self, points: np.ndarray, weights: np.ndarray | None) -> Work[None]:
        """For checked rows."""
        if self._settings.threshold is None and not self._nodes.counts.any():
            self.threshold = yield from reporting(self._first_threshold(points), Progress(_SUMMING))
        for span in split_range(len(points), BATCH_COST / _ROW_COST / (self._n_columns + 8)):
            count = span.stop - span.start
            shares = np.ones(count) if weights is None else weights[span]
            yield from self._insert(
                Subclusters(points[span], shares, np.zeros(count)), may_merge=True
            )
            yield Progress(_SUMMING, span.stop / len(points))

    def _first_threshold(self, points: np.ndarray) -> Work[float]:
        """Small beside the gap between the nearest two clusters of the first rows."""
        if not 1 < (k := self._settings.n_clusters) <= _MOST_PILOT_CLUSTERS:
            return 0.0
        pilot = sampled(
            points[:: -(-len(points) // (_PILOT_ROWS_A_CLUSTER * k))].copy(), None, len(points)
        )
        centers, _ = yield from cut_into_pieces(*pilot, k, self._rng, 1)
        if len(centers) < k or len(pilot[0]) < _CONDENSING * k:
            return 0.0
        return _SHARE_OF_GAP * float(np.sort(distance_table(centers, centers), axis=1)[:, 1].min())

    def _insert(self, entries: Subclusters, may_merge: bool) -> Work[None]:
        scratch = np.empty(self._n_columns), np.empty((2, self._nodes.weights.shape[1]))
        while True:
            radius = self.threshold * self.threshold if may_merge else -1
            taken = insert_rows(
                *entries, radius, self._settings.branching_factor, self._most, self._nodes, *scratch
            )
            if taken == len(entries.means):
                return
            entries = Subclusters(*(part[taken:] for part in entries))
            if self._nodes.state[N_SUBCLUSTERS] > self._most:
                yield from reporting(self._condense(), Progress(_SUMMING))
            else:
                grown = self._empty(len(self._nodes.counts) * 3 // 2)
                for new, old in zip(grown, self._nodes, strict=True):
                    new[: len(old)] = old
                self._nodes = grown

    def subclusters(self) -> Subclusters:
        """From left to right, so that neighbours follow each other."""
        nodes = self._nodes
        level, is_used = (
            nodes.state[[ROOT]],
            np.arange(nodes.weights.shape[1]) < nodes.counts[:, None],
        )
        for _ in range(nodes.state[HEIGHT]):
            level = nodes.children[level][is_used[level]]
        places, slots = is_used[level].nonzero()
        leaves = level[places]
        return Subclusters(
            nodes.means[leaves, :, slots],
            nodes.weights[leaves, slots],
            nodes.scatters[leaves, slots],
        )

    def _condense(self) -> Work[None]:
        old, parts = self.subclusters(), []
        for span in split_range(len(old.means), _CONDENSED_AT_ONCE):
            means, weights, scatters = (part[span] for part in old)
            centers, _ = yield from cut_into_pieces(
                means, weights, len(means) // _CONDENSING, self._rng, 1
            )
            found = yield from assign(means, centers, n_threads=1)
            centers, totals = means_of(means, weights, found.labels, centers)
            spread = scatters + weights * squared_to_own(means, centers, found.labels)
            parts.append(
                [
                    each[totals > 0]
                    for each in (centers, totals, np.bincount(found.labels, spread, len(totals)))
                ]
            )
        new = Subclusters(*map(np.concatenate, zip(*parts, strict=True)))
        self.threshold = max(self.threshold, math.sqrt(np.median(new.scatters / new.weights)))
        self._nodes, self.was_condensed = self._empty(len(self._nodes.counts)), True
        yield from self._insert(new, may_merge=False)

    def grouped(self, settings: Settings) -> Work[Clustering]:
        """Of the subclusters."""
        means, weights, _ = self.subclusters()
        k, warnings = min(settings.n_clusters, len(means)), []
        fit = yield from reporting(
            fit_kmeans(means, weights, replace(settings, n_clusters=k, refine=BRIEF)), _GROUPING
        )
        if k < settings.n_clusters:
            remedy = (
                "Lower the threshold, or leave it out" if settings.threshold else "Ask for fewer"
            )
            warnings.append(
                Note(
                    f"The rows make only {counted(k, 'subcluster')} for {settings.n_clusters} "
                    f"clusters. {remedy}.",
                    "threshold",
                )
            )
        if self.was_condensed and settings.threshold is not None:
            warnings.append(
                Note(
                    f"To stay within {self._most:,} subclusters, "
                    f"they grew to a radius of about {self.threshold:.3g}.",
                    "threshold",
                )
            )
        return replace(fit, warnings=(*fit.warnings, *warnings))


def _blocks(rows: Any, weights: Any) -> Iterator[tuple[slice, np.ndarray, np.ndarray | None]]:
    """Of an array or a `RowFile`."""
    n, d = rows.shape
    weights = as_weights(weights, n)
    for span in split_range(n, _BLOCK_VALUES / d):
        block = rows[span] if isinstance(rows, np.ndarray) else rows.read(span)
        yield span, block, None if weights is None else weights[span]


def sum_up(tree: Tree, rows: Any, weights: Any) -> Work[None]:
    if isinstance(rows, np.ndarray):
        refuse_vanishing(survey(rows))
    for span, block, shares in _blocks(rows, weights):
        if not isinstance(rows, np.ndarray):
            rows.check(block, span.start)
        yield from reporting(
            tree.take(block, shares), Progress(_SUMMING, span.start / rows.shape[0])
        )


def label_rows(
    rows: Any, weights: Any, centers: np.ndarray, n_threads: int | None
) -> Work[tuple[np.ndarray, float]]:
    """The labels and the inertia."""
    labels, inertia = np.empty(rows.shape[0], np.int32), 0.0
    for span, block, shares in _blocks(rows, weights):
        yield (progress := Progress("Assigning rows", span.start / len(labels)))
        found = yield from reporting(assign(block, centers, n_threads=n_threads), progress)
        labels[span], inertia = found.labels, inertia + exact_sum(found.costs, shares)
    return labels, inertia


def fit_birch(
    points: Any, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    """`points` may be a `RowFile`, which is read a second time for the labels."""
    rows = points if is_streamed(points) else as_points(points)
    refuse_few_rows(rows.shape[0], settings.n_clusters)
    yield from sum_up(tree := Tree(rows.shape[1], settings), rows, weights)
    fit = yield from tree.grouped(settings)
    labels, inertia = yield from label_rows(rows, weights, fit.centers, settings.n_threads)
    return replace(fit, labels=labels, inertia=inertia)
