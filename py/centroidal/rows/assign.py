"""Each row's nearest centre, under any metric."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.rows.assigners.single_pass import label_once
from centroidal.rows.costs import lay_out
from centroidal.rows.kernels.costs import take_cheapest
from centroidal.rows.kernels.distances import squared_to_labels
from centroidal.rows.metric import EUCLIDEAN, PRECOMPUTED, Metric, comparable
from centroidal.rows.sparse import AnyRows, SparseRows, label_by_products, squared_to
from centroidal.support.blocks import map_spans
from centroidal.support.errors import InputError
from centroidal.work import Work, finish

# A span's layout stays in the processor's cache.
_VALUES_IN_CACHE = 1 << 17


@dataclass(frozen=True, eq=False)
class Nearest:
    """Distances take a further pass, so they are measured only if they are asked for."""

    rows: AnyRows
    centers: np.ndarray
    metric: Metric
    labels: np.ndarray  # (n,) int32, the lowest centre on a tie
    slack: float = 0.0  # every row's runner-up is further away by this much at least
    measured: np.ndarray | None = None  # the distances, if finding the labels gave them

    @property
    def costs(self) -> np.ndarray:
        """What each row adds to the inertia of k-means, or else its distance."""
        if self.measured is not None:
            return self.measured
        return self.metric.costs(squared_to_own(self.rows, self.centers, self.labels), self.rows)

    @property
    def distances(self) -> np.ndarray:
        return np.sqrt(self.costs) if self.metric == EUCLIDEAN else self.costs


def assign(
    rows: AnyRows, centers: np.ndarray, metric: Metric = EUCLIDEAN, n_threads: int | None = None
) -> Work[Nearest]:
    """For rows and centres that `metric` has embedded."""
    if not len(rows):
        return Nearest(rows, centers, metric, np.empty(0, np.int32), measured=np.empty(0))
    if not metric.has_means:
        assert isinstance(rows, np.ndarray)
        labels, distances = yield from _by_costs(rows, centers, metric)
        return Nearest(rows, centers, metric, labels, measured=distances)
    centers = _as_centers(centers, rows)
    if isinstance(rows, SparseRows):
        return Nearest(
            rows, centers, metric, (yield from label_by_products(rows, centers, n_threads))
        )
    return Nearest(rows, centers, metric, *(yield from label_once(rows, centers, n_threads)))


def assign_given(
    values: Any, centers: Any, metric: Metric, n_threads: int | None = None
) -> Work[Nearest]:
    """`assign`, for rows as a user gives them and centres as a fit returns them."""
    is_none = isinstance(values, np.ndarray) and values.shape == (0, np.shape(centers)[-1])
    rows, centers = (values, centers) if is_none else comparable(values, centers, metric, True)
    return assign(rows, centers, metric, n_threads)


def nearest(rows: AnyRows, centers: np.ndarray, n_threads: int | None = None) -> np.ndarray:
    """The Euclidean labels of `assign`, where there is no one to report progress to."""
    return finish(assign(rows, centers, EUCLIDEAN, n_threads)).labels


def squared_to_own(rows: AnyRows, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The float64 squared distance from each row to the centre that it is labelled with."""
    labels, centers = np.ascontiguousarray(labels, np.int32), _as_centers(centers, rows)
    if len(labels) != len(rows) or labels.view(np.uint32).max(initial=0) >= len(centers):
        raise ValueError("Every row needs the label of one of the centres.")
    if isinstance(rows, SparseRows):
        return squared_to(rows, centers, labels)
    squared_to_labels(rows, centers, labels, squared := np.empty(len(rows)))
    return squared


def _as_centers(centers: np.ndarray, rows: AnyRows) -> np.ndarray:
    if centers.shape[1] != rows.shape[1]:  # kernels would read past their ends
        raise InputError(
            f"The rows have {rows.shape[1]} columns, but the centres have {centers.shape[1]}."
        )
    return np.ascontiguousarray(centers, np.float64)


def _by_costs(
    rows: np.ndarray, sites: np.ndarray, metric: Metric
) -> Work[tuple[np.ndarray, np.ndarray]]:
    labels, distances = np.empty(len(rows), np.int32), np.empty(len(rows))
    width = len(sites) if metric == PRECOMPUTED else rows.shape[1] + 8

    def label(span: slice) -> None:
        if metric == PRECOMPUTED:
            offered = rows[span, sites]
            labels[span], distances[span] = offered.argmin(axis=1), offered.min(axis=1)
            return
        count = span.stop - span.start
        costs = lay_out(rows[span], np.ones(count), sites, metric, boxed=False)
        found, least = np.empty(len(costs.weights), np.int32), np.empty(len(costs.weights))
        take_cheapest(costs, found, least)
        labels[span], distances[span] = found[:count], least[:count]

    cost = len(sites) * (4 if metric == PRECOMPUTED else width / 2)
    yield from map_spans(label, len(rows), cost, "Assigning rows", longest=_VALUES_IN_CACHE / width)
    return labels, distances


def by_label(labels: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable order of the rows, and where each label's begin in it."""
    order = np.argsort(labels.astype(np.uint16) if k <= 1 << 16 else labels, kind="stable")
    return order, np.append(0, np.bincount(labels, minlength=k).cumsum()).astype(np.int32)
