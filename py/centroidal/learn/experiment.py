"""Everything that the stage's controls set: the points, the edits to them, and how to cluster."""

from dataclasses import dataclass
from functools import cached_property
from reprlib import repr as shortened

import numpy as np

from centroidal.learn.scenario import OUTLIER, UNGROUPED, Sample, Scenario, generate, slider
from centroidal.support.errors import InputError
from centroidal.support.options import declared

COMPARISONS = ("ensemble", "subspace", "birch", "mixture", "dbscan", "ward", "spectral")
MOST_PAINTED = 5000
FURTHEST = 1e15
# Narrower than the blobs' two real columns, so that only their number can do harm.
NOISE_DEVIATION = 1.6


@dataclass(frozen=True, kw_only=True)
class Experiment(Scenario):
    painted: str = declared("text", "", "Further points, as x,y,x,y and so on")
    erased: str = declared(
        "text", "", "Discs in which no point is generated, as x,y,radius and so on"
    )
    strays: str = declared(
        "text", "", "Outliers in place of the generated ones, as x,y,x,y and so on"
    )
    unit: float = slider(1.0, "Multiplies x, as a smaller unit would", 1, 30, 0.5, "Unit of x")
    noise: int = slider(0, "Further columns, which hold only noise", 0, 98, 1, "Noise columns")
    k: int = slider(5, "How many clusters to look for", 1, 12, 1, "Clusters, k")
    center: str = declared(
        "choice", "mean", "What a centre is", choices=("mean", "medoid"), label="Centre"
    )
    start: str = declared(
        "choice",
        "random",
        "How the first centres are chosen",
        choices=("random", "k-means++", "greedy", "hand"),
    )
    centers: str = declared("text", "", "The start by hand, as x,y,x,y and so on")
    run: int = slider(1, "Chooses the draws of the start", 1, 9999, 1, "Start number")
    method: str = declared(
        "choice",
        "lloyd",
        "How means are found, or a method that has no centres",
        choices=("lloyd", "hamerly", "elkan", "mini-batch", "bisecting", *COMPARISONS),
    )
    escape: bool = declared(
        "flag", False, "Go on after the run has stopped, by moving centres elsewhere"
    )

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
            f"{MOST_PAINTED:,} places, separated by commas and no larger than {FURTHEST:g}. "
            "If this came from a link, the link may have been cut short."
        )
    return rows
