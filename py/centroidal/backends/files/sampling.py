"""The first pass over a file: it checks every value, and draws a weighted sample to start from.

A row's chance rises with its distance from some rough centres, so a small, far cluster is in the
sample even when a uniform draw would miss it. Each block gives a fixed number of rows by priority
sampling, which keeps the weights unbiased.
"""

from dataclasses import dataclass

import numpy as np

from centroidal.backends.files.blocks import FileBlocks
from centroidal.kmeans.intake import Block, Survey, survey_block
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.rows.assign import assign
from centroidal.rows.sampling import priority_sample
from centroidal.tables.formats.row_file import RowFile
from centroidal.work import Work, finish

# The draws depend on the cuts, so these are the same on every machine.
_BLOCK_BYTES, _SAMPLE_BYTES = 8 << 20, 32 << 20
# The sample has so many rows for each cluster, or at least in all, as far as its bytes allow.
_ROWS_A_CLUSTER, _FEWEST_ROWS, FEWEST_ROWS_A_CLUSTER = 256, 1 << 15, 8


@dataclass(frozen=True)
class FirstPass:
    survey: Survey
    drawn: list[Block]

    def __add__(self, other: "FirstPass") -> "FirstPass":
        return FirstPass(self.survey + other.survey, self.drawn + other.drawn)


def first_pass(
    file: RowFile, weights: np.ndarray | None, settings: Settings, pilot: np.ndarray | None
) -> Work[FirstPass]:
    """Draws nothing without a `pilot`, which is a few embedded rows."""
    (n, d), k = file.shape, settings.n_clusters
    rng = np.random.default_rng(settings.random_state)
    blocks = FileBlocks(file, weights, _BLOCK_BYTES, settings.n_threads)
    size = min(max(_ROWS_A_CLUSTER * k, _FEWEST_ROWS), _SAMPLE_BYTES // (8 * d))
    size = max(size, FEWEST_ROWS_A_CLUSTER * k)
    if pilot is not None:
        rough = pilot[(yield from pick_start(pilot, None, k, "k-means++", rng))]
        typical = float((yield from assign(pilot, rough)).costs.mean()) or 2.0**-500
        seed = int(rng.integers(2**31))

    def look(span: slice) -> FirstPass:
        points = file.read(span)
        extent = file.check(points, span.start)
        (points, given), survey = survey_block(
            points, blocks.weights_of(span), settings.space, extent
        )
        if pilot is None:
            return FirstPass(survey, [])
        given = np.ones(len(points)) if given is None else given
        reach = finish(assign(points, rough, n_threads=1)).costs + typical
        uniforms = np.random.default_rng([seed, span.start]).random(len(points))
        count = size * len(points) // n + 1
        rows, priorities = priority_sample(given * reach, uniforms, count + 1)
        threshold = priorities[count] if count < len(rows) else 0.0
        kept = np.sort(rows[priorities > threshold])
        return FirstPass(survey, [(points[kept], np.maximum(given[kept], threshold / reach[kept]))])

    return (yield from blocks.fold(look, blocks.spans, "checking rows"))
