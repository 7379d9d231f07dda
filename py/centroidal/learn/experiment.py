"""Everything that the stage's controls set: the points, the edits to them, and how to cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from centroidal.errors import InputError
from centroidal.learn.scenario import OUTLIER, UNGROUPED, Sample, Scenario, generate
from centroidal.rows.checks import survey

MOST_PAINTED = 5000
# About as wide as the blobs' two real columns.
NOISE_DEVIATION = 2.5


@dataclass(frozen=True, kw_only=True)
class Experiment(Scenario):
    """The options of the task `learn`, which says what each means. Lists are flat."""

    painted: Sequence[float] = ()
    erased: Sequence[float] = ()
    strays: Sequence[float] = ()
    unit: float = 1.0
    noise: int = 0
    k: int = 3
    center: str = "mean"
    start: str = "random"
    centers: Sequence[float] = ()
    run: int = 1
    method: str = "lloyd"
    escape: bool = False

    @cached_property
    def sample(self) -> Sample:
        """The points as drawn: generated, less the erased ones, then painted, then outliers."""
        generated = generate(self)
        is_outlier = generated.truth == OUTLIER
        kept = ~is_outlier
        for x, y, radius in _rows_of(self.erased, 3, "erased"):
            kept &= np.square(generated.points - (x, y)).sum(axis=1) > radius * radius
        strays = _rows_of(self.strays, 2, "strays")
        sample = generated.where(kept).plus(_rows_of(self.painted, 2, "painted"), UNGROUPED)
        return sample.plus(strays if len(strays) else generated.points[is_outlier], OUTLIER)

    @cached_property
    def points(self) -> np.ndarray:
        """What is clustered: x in its unit, y, and any columns of noise."""
        drawn = self.sample.points
        noise = np.random.default_rng([self.seed, 1]).normal(size=(self.noise, len(drawn)))
        return np.ascontiguousarray(np.hstack([drawn * (self.unit, 1), NOISE_DEVIATION * noise.T]))

    @cached_property
    def n_clusters(self) -> int:
        """k, or fewer while too few points have been painted."""
        return min(self.k, len(np.unique(self.sample.points.view(np.complex128))))

    @property
    def is_planar(self) -> bool:
        """Whether distances on the stage are those that were clustered."""
        return self.unit == 1 and not self.noise

    @property
    def placed(self) -> np.ndarray:
        """The hand-placed centres, in the space that is clustered."""
        drawn = _rows_of(self.centers, 2, "centers")[: self.n_clusters]
        return np.hstack([drawn * (self.unit, 1), np.zeros((len(drawn), self.noise))])

    def project(self, points: np.ndarray) -> np.ndarray:
        """From the space that is clustered to the stage."""
        return points[:, :2] / (self.unit, 1)


def _rows_of(values: Sequence[float], width: int, name: str) -> np.ndarray:
    flat = np.array(values, np.float64).ravel()
    if len(flat) % width or len(flat) > width * MOST_PAINTED:
        raise InputError(
            f"{name} holds {len(flat):,} numbers. Give {width} for each of at most "
            f"{MOST_PAINTED:,} places."
        )
    rows = flat.reshape(-1, width)
    if len(rows):
        survey(rows, name)
    return rows
