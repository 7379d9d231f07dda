"""Everything that the stage's controls set: the points, the edits to them, and how to cluster."""

from dataclasses import dataclass
from functools import cached_property
from reprlib import repr as shortened

import numpy as np

from centroidal.learn.scenario import OUTLIER, UNGROUPED, Sample, Scenario, generate
from centroidal.support.errors import InputError

MOST_PAINTED = 5000
FURTHEST = 1e15
# Narrower than the blobs' two real columns, so that only their number can do harm.
NOISE_DEVIATION = 1.6


@dataclass(frozen=True, kw_only=True)
class Experiment(Scenario):
    """The options of the task `learn`, which says what each means."""

    painted: str = ""
    erased: str = ""
    strays: str = ""
    unit: float = 1.0
    noise: int = 0
    k: int = 5
    center: str = "mean"
    start: str = "random"
    centers: str = ""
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


def _rows_of(text: str, width: int, name: str) -> np.ndarray:
    """Places travel as text, such as "0.5,-2,3,1.25", because they are part of a link."""
    try:
        rows = np.array(text.split(",") if text else [], np.float64).reshape(-1, width)
    except ValueError:
        rows = np.array([np.nan])
    if len(rows) > MOST_PAINTED or not (np.abs(rows) <= FURTHEST).all():
        raise InputError(
            f"{name} is {shortened(text)}. Give {width} numbers for each of at most "
            f"{MOST_PAINTED:,} places, separated by commas and no larger than {FURTHEST:g}."
        )
    return rows
