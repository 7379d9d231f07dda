"""DBSCAN (Ester et al., 1996): clusters are connected dense regions, and the rest is noise."""

import math
from dataclasses import dataclass

import numpy as np

from centroidal.comparisons.kernels.neighbors import link_within
from centroidal.comparisons.rows import (
    Limit,
    neighbors,
    padded_columns,
    prepare,
    roots,
    sorted_by_widest,
)
from centroidal.support.blocks import map_spans
from centroidal.support.errors import InputError
from centroidal.work import Work

LIMIT = Limit("DBSCAN", 100_000, 100)
MOST_MIN_POINTS = 200


@dataclass(frozen=True)
class Regions:
    labels: np.ndarray  # (n,) -1 for noise
    is_core: np.ndarray  # (n,)
    radius: float


def dbscan(points: np.ndarray, radius: float | None = None, min_points: int = 5) -> Work[Regions]:
    """A core row has `min_points` rows within `radius`, itself included.

    Without a radius, it is half as much again as nine rows in ten need to be core rows. A border
    row joins its nearest core row, so that the order of the rows does not matter.
    """
    if not 1 <= min_points <= MOST_MIN_POINTS:
        raise InputError(f"min_points is {min_points}, but must be from 1 to {MOST_MIN_POINTS}.")
    if radius is not None and not 0 < radius < 1e150:
        raise InputError(f"The radius is {radius}. Give a finite one above 0.")
    rows = sorted_by_widest(prepare(points, None, LIMIT))
    found, squared = yield from neighbors(rows.points, min_points)
    if radius is None:
        radius = 1.5 * math.sqrt(np.sort(squared[:, -1])[len(squared) * 9 // 10])
    within = squared <= radius * radius
    is_core = (rows.weights[found] * within).sum(axis=1) >= min_points

    cores = rows.points[is_core]
    columns = padded_columns(cores)
    parents = np.arange(columns.shape[1], dtype=np.int32)

    def link(span: slice) -> None:
        link_within(columns, span.start, span.stop, radius * radius, parents)

    yield from map_spans(link, len(cores), rows.points.size, "Joining dense regions")
    regions = np.full(len(found), -1)
    regions[is_core] = roots(parents)[: len(cores)]

    # Whatever lies within reach of a row that is no core is among its `min_points` nearest.
    reaches = within & is_core[found]
    anchors = found[np.arange(len(found)), reaches.argmax(axis=1)]
    labels = np.where(reaches.any(axis=1), regions[anchors], -1)
    return Regions(rows.numbered(labels), is_core[rows.places], radius)
