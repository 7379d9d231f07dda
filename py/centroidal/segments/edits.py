"""Segments that the user has merged or split. No row of another segment moves."""

import re
from dataclasses import dataclass
from reprlib import repr as shortened
from typing import Any, NamedTuple

import numpy as np

from centroidal.methods.registry import FitSettings, fit_method
from centroidal.rows.assign import assign_given, squared_to_own
from centroidal.rows.metric import Metric
from centroidal.rows.pieces import Pieces
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting


@dataclass(frozen=True)
class Edit:
    """With one centre, `other` joins `segment`, and the numbers above it fall by one.

    With two, the rows of `segment` that are nearer to the second become `other`, the next number.
    """

    segment: int
    other: int
    centers: np.ndarray

    @property
    def is_split(self) -> bool:
        return len(self.centers) == 2

    def merged(self, labels: Any) -> Any:
        return labels + (labels == self.other) * (self.segment - self.other) - (labels > self.other)

    def moved(self, centers: np.ndarray) -> np.ndarray:
        centers = np.vstack([centers, self.centers[1:]])
        centers[self.segment] = self.centers[0]
        return centers if self.is_split else np.delete(centers, self.other, axis=0)


class Division(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray
    distances: np.ndarray
    confidence: np.ndarray | None = None


def about_means(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> Division:
    """For a method whose rows need not go by the nearest centre. A row of noise is labelled -1."""
    distances = np.sqrt(squared_to_own(points, centers, np.maximum(labels, 0)))
    return Division(centers, labels, np.where(labels < 0, np.nan, distances))


def divided(
    points: np.ndarray, centers: np.ndarray, metric: Metric, pieces: Pieces | None
) -> Work[Division]:
    """How a fit labels rows, whether they are its own or new ones."""
    if pieces and len(points):
        labels, confidence = yield from pieces.label(points)
        return about_means(points, centers, labels)._replace(confidence=confidence)
    found = yield from assign_given(points, centers, metric)
    return Division(centers, found.labels, found.distances)


def applied(edit: Edit, before: Division, points: np.ndarray, metric: Metric) -> Work[Division]:
    labels = before.labels.copy() if edit.is_split else edit.merged(before.labels).astype(np.int32)
    rows, distances = np.flatnonzero(labels == edit.segment), before.distances.copy()
    found = yield from assign_given(points[rows], edit.centers, metric)
    labels[rows[found.labels == 1]], distances[rows] = edit.other, found.distances
    return Division(edit.moved(before.centers), labels, distances, before.confidence)


def planned(
    request: str, now: Division, points: np.ndarray, weights: np.ndarray | None, metric: Metric
) -> Work[Edit]:
    """The edit that a text such as "split 2" or "merge 0 3" asks for."""
    k, found = (
        len(now.centers),
        re.fullmatch(r"split\W+(\d{1,6})|merge\W+(\d{1,6})\W+(\d{1,6})", request.strip().lower()),
    )
    numbers = sorted(int(each) for each in found.groups() if each) if found else []
    if not numbers or numbers[-1] >= k or len(set(numbers)) < len(numbers):
        raise InputError(
            f"edits has {shortened(request)}, and the segments run from 0 to {k - 1}. "
            'Write "split 1" or "merge 0 1".',
            "edits",
        )
    weights = np.ones(len(points)) if weights is None else weights
    if len(numbers) == 2:
        sizes = [exact_sum(weights[now.labels == j]) or 1e-300 for j in numbers]
        middle = np.average(now.centers[numbers], axis=0, weights=sizes)
        return Edit(numbers[0], numbers[1], middle[None])
    rows = np.flatnonzero((now.labels == numbers[0]) & (weights > 0))
    if not len(rows) or (points[rows] == points[rows[0]]).all():
        raise InputError(
            f"Segment {numbers[0]} has no two rows that differ, so it cannot be split.",
            "edits",
        )
    method = "k-means" if metric.has_means else "k-medoids"
    settings = FitSettings(2, method=method, metric=metric.name, refine=0.25)
    fit = yield from reporting(
        fit_method(points[rows], weights[rows], settings), Progress("Splitting the segment")
    )
    return Edit(numbers[0], k, np.asarray(fit.centers, np.float64))
