"""The first pass over a file: it checks every value, and draws a weighted sample to start from.

A row's chance rises with its distance from some rough centres, so a small, far cluster is in the
sample even when a uniform draw would miss it. Each block gives a fixed number of rows by priority
sampling (Duffield, Lund and Thorup, 2007), which keeps the weights unbiased.
"""

from dataclasses import dataclass

import numpy as np

from centroidal.backends.census import Census, prepared, take_census
from centroidal.backends.files.blocks import Blocks
from centroidal.backends.files.spool import RowFile
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.rows.assigners.single_pass import nearest_at_a_glance
from centroidal.rows.nearest import squared_to_own
from centroidal.support.threads import split_range
from centroidal.work import Work

# The draws depend on the cuts, so these are the same on every machine.
_BLOCK_BYTES, _SAMPLE_BYTES = 8 << 20, 32 << 20
_PILOT_PLACES = 64


@dataclass(frozen=True)
class Findings:
    census: Census
    drawn: list[tuple[np.ndarray, np.ndarray]]  # rows and their weights

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(self.census + other.census, self.drawn + other.drawn)


def pilot_rows(file: RowFile, count: int, is_spherical: bool) -> np.ndarray:
    """About `count` rows, from evenly spaced places."""
    n, parts = file.shape[0], []
    for start, stop in split_range(n, n, _PILOT_PLACES):
        parts.append(file.read(slice(start, min(stop, start + count // _PILOT_PLACES + 1))))
        file.check(parts[-1], start)
    return prepared(np.concatenate(parts), None, is_spherical, is_weighted=False)[0]


def first_pass(
    file: RowFile, weights: np.ndarray | None, settings: Settings, pilot: np.ndarray | None
) -> Work[Findings]:
    """Draws nothing without a `pilot`."""
    (n, d), k = file.shape, settings.n_clusters
    is_spherical, rng = settings.metric == "cosine", np.random.default_rng(settings.random_state)
    blocks = Blocks(file, weights, _BLOCK_BYTES, settings.n_threads)
    size = max(8 * k, min(max(256 * k, 1 << 15), _SAMPLE_BYTES // (8 * d)))
    if pilot is not None:
        rough = pilot[(yield from pick_start(pilot, None, k, "k-means++", rng))]
        typical = (
            float(squared_to_own(pilot, rough, nearest_at_a_glance(pilot, rough)).mean())
            or 2.0**-500
        )
        seed = int(rng.integers(2**31))

    def look(span: slice) -> Findings:
        points, given = file.read(span), blocks.weights_of(span)
        census = take_census(points, given, file.check(points, span.start), is_spherical)
        if pilot is None:
            return Findings(census, [])
        points, given = prepared(points, given, is_spherical)
        given = np.ones(len(points)) if given is None else given
        reach = squared_to_own(points, rough, nearest_at_a_glance(points, rough, 1)) + typical
        uniforms = np.random.default_rng([seed, span.start]).random(len(points))
        priorities = given * reach / (1 - uniforms)
        cut = len(points) - 1 - (size * len(points) // n + 1)
        threshold = np.partition(priorities, cut)[cut] if cut >= 0 else 0.0
        kept = priorities > threshold
        return Findings(census, [(points[kept], np.maximum(given[kept], threshold / reach[kept]))])

    return (yield from blocks.fold(look, blocks.spans, "checking rows"))
