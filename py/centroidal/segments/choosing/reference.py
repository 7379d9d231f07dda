"""Data like the user's but without groups, to show what scores mere chance earns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from centroidal.rows.algebra import multiply
from centroidal.rows.pca import principal_components
from centroidal.work import Work

_MOST_AXES = 128
_MOST_SCALE_POINTS = 12


@dataclass(frozen=True)
class Groupless:
    """Numbers are spread evenly over a box with the same principal variances as the sample's.

    Categories and rating scales come in lumps by their nature. They keep their values, and each
    is shuffled on its own, so that only their agreement with other columns counts as structure.
    """

    sample: np.ndarray
    lumpy: list[slice]
    deviations: np.ndarray
    origins: np.ndarray  # equal for the copies of one heavy row, which prove no group by agreeing
    step: float  # between the values of a lone number, such as a count; or else 0

    def draw(self, size: int, rng: np.random.Generator) -> np.ndarray:
        box = (rng.random((size, len(self.deviations))) - 0.5) * (self.deviations * math.sqrt(12))
        if self.step:
            box = np.floor((box - box.min()) / self.step) * self.step
        lumps = [self.sample[rng.permutation(len(self.sample))[:size], span] for span in self.lumpy]
        return np.hstack([box, *lumps])[np.unique(self.origins[:size], return_inverse=True)[1]]


def groupless_like(
    sample: np.ndarray, categories: Sequence[slice], origins: np.ndarray
) -> Work[Groupless]:
    smooth = np.ones(sample.shape[1], bool)
    for span in categories:
        smooth[span] = False
    scales = [
        slice(axis, axis + 1) for axis in np.flatnonzero(smooth) if _is_scale(sample[:, axis])
    ]
    for span in scales:
        smooth[span] = False
    variances = np.empty(0)
    if count := int(smooth.sum()):
        wanted = count if count <= _MOST_AXES else _MOST_AXES // 4
        components = yield from principal_components(sample[:, smooth], None, wanted)
        left = max(components.total_variance - float(components.variances.sum()), 0.0)
        variances = np.append(
            components.variances, np.full(count - len(components.variances), left / count)
        )
    steps = np.diff(np.unique(sample[:, smooth])) if count == 1 else np.empty(0)
    step = float(steps.min()) if _MOST_SCALE_POINTS <= len(steps) < len(sample) // 8 else 0.0
    return Groupless(sample, [*categories, *scales], np.sqrt(variances), origins, step)


def _is_scale(values: np.ndarray) -> bool:
    """A few evenly spaced values, as a rating or a flag has."""
    levels = np.unique(values)
    steps = np.diff(levels)
    is_few = 2 <= len(levels) <= min(_MOST_SCALE_POINTS, len(values) // 8)
    return is_few and bool(steps.max() < 1.01 * steps.min())


def one_cloud_like(
    sample: np.ndarray, categories: Sequence[slice], rng: np.random.Generator
) -> Work[np.ndarray]:
    """The sample's own values, tied together only by their rank correlations: a Gaussian copula.

    A lopsided cloud earns a better silhouette than an even spread does, and this is its match.
    """
    cloud, size = sample.copy(), len(sample)
    smooth = np.ones(sample.shape[1], bool)
    for span in categories:
        smooth[span], cloud[:, span] = False, sample[rng.permutation(size), span]
    if smooth.any():
        values = sample[:, smooth]
        scores = np.sort(rng.standard_normal(size))[_ranks(values)]
        normal = yield from multiply(
            rng.standard_normal((size, size)), scores - scores.mean(axis=0)
        )
        cloud[:, smooth] = np.take_along_axis(np.sort(values, axis=0), _ranks(normal), axis=0)
    return cloud


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(values, axis=0, kind="stable"), axis=0, kind="stable")
