"""What k-means cannot see: shapes that it cuts through, and groups in a few of many columns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from centroidal.comparisons.rows import (
    BRIEF,
    MergedRows,
    cut_into_pieces,
    neighbors,
    sampled,
    sorted_by_widest,
)
from centroidal.comparisons.subspace import weigh_columns
from centroidal.comparisons.votes import REACHES, Votes, gather_votes
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.metrics.agreement import adjusted_rand_score
from centroidal.rows.assign import nearest
from centroidal.rows.pieces import Pieces
from centroidal.rows.sums import labelled_means
from centroidal.segments.choosing.sweep import choose_k
from centroidal.segments.choosing.valleys import mostly_have_valleys
from centroidal.support.wording import counted
from centroidal.work import Progress, Work, reporting

_SAMPLED_ROWS, _FEWEST_ROWS, _PIECES, _REPEATS = 3000, 100, 500, 3
_WEIGHED_ROWS = 400  # groups with valleys between them show in so few
_COUNTS = range(2, 11)
_LEAST_SHARE = 0.03
# A reach, the most that a gap may leak, and that as a multiple of the least leak plus a slight one.
# The first finds narrow, clean gaps, and the second wide ones with stray rows in them.
_GAPS = ("close", 3e-4, 10, 1e-5), ("middle", 5e-3, 2, 1e-3)
_NEIGHBORS, _MOST_CROSSINGS = 11, 1.2  # a cut through one cloud seldom has so few
_STABLE, _ALIKE = 0.85, 0.8  # adjusted Rand indices
_COUNTED_ROWS, _PURE = 20_000, 0.95
_PARTS, _RETRIES = 4, 2  # a test of stability leaves one of so many out
_FEWEST_VALUES = 20  # or a column's gaps are only those between its values
_MOST_SHAPED_COLUMNS, _FEWEST_NOISY_COLUMNS, _TRIAL_CLUSTERS = 16, 8, 4
LOOKING = Progress("Looking for groups that k-means would miss")


@dataclass(frozen=True)
class Advice:
    method: str
    k: int
    text: str


class Rival(NamedTuple):
    advice: Advice
    pieces: Pieces  # which label any rows by its groups


def _count_fine(points: np.ndarray) -> int:
    return sum(len(np.unique(axis)) >= _FEWEST_VALUES for axis in points[:_WEIGHED_ROWS].T)


def _are_fine(points: np.ndarray) -> bool:
    return _count_fine(points) == points.shape[1]


class _Cuts:
    """The ways in which the votes on a sample would cut it, for each k."""

    def __init__(self, centers: np.ndarray, sizes: np.ndarray, votes: Votes) -> None:
        self._centers, self._sizes, self._votes = centers, sizes, votes
        joins = [votes.hierarchy(_COUNTS, reach, way) for reach in REACHES for way in (True, False)]
        self._offers = dict(zip(_COUNTS, zip(*joins, strict=True), strict=True))

    @classmethod
    def of(cls, points: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Work["_Cuts"]:
        centers, sizes = yield from cut_into_pieces(points, weights, _PIECES, rng, 1)
        return cls(centers, sizes, (yield from gather_votes(centers, sizes, 1, _REPEATS, rng)))

    def tightest(self, k: int, reach: str) -> tuple[float, Pieces]:
        """The sizeable groups whose worst leak is least, and that leak."""
        leaks = [
            self._votes.leaks(clusters, reach).max()
            if np.bincount(clusters, self._sizes).min() >= _LEAST_SHARE * self._sizes.sum()
            else 1.0
            for clusters in self._offers[k]
        ]
        return min(leaks), Pieces(self._centers, self._offers[k][np.argmin(leaks)])


def _are_apart(points: np.ndarray, labels: np.ndarray) -> Work[bool]:
    """Whether few rows have near neighbours in another group. A border grows as the rows' root."""
    rows = sorted_by_widest(MergedRows(points, np.ones(len(points)), np.arange(len(points))))
    own = labels[np.argsort(rows.places)]
    crossings = (own[(yield from neighbors(rows.points, _NEIGHBORS))[0]] != own[:, None]).sum(
        axis=1
    )
    return bool((np.bincount(own, crossings) <= _MOST_CROSSINGS * np.sqrt(np.bincount(own))).all())


def parted_groups(
    points: np.ndarray, weights: np.ndarray | None, seed: int | None
) -> Work[Pieces | None]:
    """The most groups, of any shape, that have gaps between them and outlast a change of sample."""
    if not 1 < points.shape[1] <= _MOST_SHAPED_COLUMNS:
        return None
    (rows, shares), rng = sampled(points, weights, _SAMPLED_ROWS), np.random.default_rng(seed)
    if len(rows) < _FEWEST_ROWS or not _are_fine(rows):
        return None
    whole = yield from reporting(_Cuts.of(rows, shares, rng), LOOKING)
    parts: list[_Cuts] = []
    for reach, most_leak, contrast, slight_leak in _GAPS:
        cuts = [whole.tightest(k, reach) for k in _COUNTS]
        # A thin curve has gaps by chance, but they leak more than a real one beside them.
        bar = min(most_leak, contrast * min(leak for leak, _ in cuts) + slight_leak)
        for pieces in reversed([pieces for leak, pieces in cuts if leak <= bar]):
            if not (yield from reporting(_are_apart(rows, _labels(pieces, rows)), LOOKING)):
                continue
            while len(parts) < _RETRIES:
                kept = np.arange(len(rows)) % _PARTS != len(parts)
                parts.append(
                    (yield from reporting(_Cuts.of(rows[kept], shares[kept], rng), LOOKING))
                )
            others = [_labels(part.tightest(pieces.n_clusters, reach)[1], rows) for part in parts]
            if all(adjusted_rand_score(_labels(pieces, rows), each) >= _STABLE for each in others):
                return pieces
    return None


def _labels(pieces: Pieces, points: np.ndarray) -> np.ndarray:
    return pieces.clusters[nearest(pieces.scaled(points), pieces.scaled(pieces.centers))]


def telling_columns(
    points: np.ndarray, weights: np.ndarray | None, seed: int | None
) -> Work[Pieces]:
    """Whose `scaled` gives rows in the columns that matter, before k is known."""
    _, scales = yield from weigh_columns(
        points, weights, Settings(_TRIAL_CLUSTERS, random_state=seed)
    )
    return Pieces.scaling(scales)


def _in_few_columns(
    points: np.ndarray, weights: np.ndarray, seed: int | None
) -> Work[Pieces | None]:
    if _count_fine(points) < _FEWEST_NOISY_COLUMNS:
        return None
    view = yield from telling_columns(*sampled(points, weights, _WEIGHED_ROWS), seed)
    if 2 * len(view.used) > points.shape[1] or not _are_fine(scaled := view.scaled(points)):
        return None
    choice = (yield from choose_k(scaled, weights, 2, None, seed)).choice
    chosen = next((trial for trial in choice.trials if trial.k == choice.k), None)
    if not (chosen and chosen.beats_chance and chosen.has_valley and chosen.stability >= _STABLE):
        return None
    fit = yield from fit_kmeans(
        scaled, weights, Settings(choice.k, refine=BRIEF, random_state=seed)
    )
    is_sizeable = np.bincount(fit.labels, weights).min() >= _LEAST_SHARE * weights.sum()
    return (
        view.about(fit.centers)
        if is_sizeable and mostly_have_valleys(scaled, fit.centers)
        else None
    )


def find_rival(
    points: np.ndarray, weights: np.ndarray | None, seed: int | None
) -> Work[list[Rival]]:
    """At most one. It does not depend on the segments, so a change of k need not look again."""
    yield LOOKING
    rows, shares = sampled(points, weights, _SAMPLED_ROWS)
    if pieces := (yield from parted_groups(rows, shares, seed)):
        method, finding = (
            "ensemble",
            "The ensemble finds {} with gaps between them, which k-means cuts through.",
        )
    elif pieces := (yield from reporting(_in_few_columns(rows, shares, seed), LOOKING)):
        method = "subspace"
        finding = (
            f"Subspace k-means finds {{}} in {len(pieces.used)} of the columns, which the others "
            "hide from k-means."
        )
    else:
        return []
    settings = Settings(k := pieces.n_clusters, refine=BRIEF, random_state=seed)
    plain = yield from reporting(fit_kmeans(rows, shares, settings), LOOKING)
    if adjusted_rand_score(plain.labels, _labels(pieces, rows)) >= _ALIKE:
        return []
    return [Rival(Advice(method, k, finding.format(counted(k, "stable group"))), pieces)]


def _only_divides(
    points: np.ndarray, centers: np.ndarray, own: np.ndarray, groups: np.ndarray
) -> bool:
    """Whether the clusters, labelled `own`, lie within the groups, and are of use as they are."""
    k = int(groups.max()) + 1
    shared = np.bincount(own * k + groups, minlength=len(centers) * k).reshape(-1, k)
    homes = np.where(shared.any(axis=1), shared.argmax(axis=1), -1)
    if (homes[own] == groups).mean() < _PURE:
        return False
    divided = [home for home in range(k) if np.count_nonzero(homes == home) > 1]
    if all(mostly_have_valleys(points[homes[own] == j], centers[homes == j]) for j in divided):
        return True
    # One compact group may just lie apart from the rest, unless the rest curls round it.
    at_means = groups[nearest(labelled_means(points, groups, None, k), points)]
    return len(divided) < k and at_means.tolist() == list(range(k))


def advice_on(rivals: list[Rival], points: np.ndarray, centers: np.ndarray) -> Advice | None:
    """Unless k-means, with these centres, does as well."""
    for advice, pieces in rivals:
        some = np.ascontiguousarray(points[:: -(-len(points) // _COUNTED_ROWS)], np.float64)
        own, groups = nearest(some, centers), _labels(pieces, some)
        if adjusted_rand_score(own, groups) < _ALIKE and not _only_divides(
            some, centers, own, groups
        ):
            return advice
    return None
