"""Evidence accumulation (Fred and Jain, 2005): many quick k-means fits vote on a few pieces.

No one way of joining the pieces suits every shape. So several are tried, and the votes choose.
"""

import numpy as np

from centroidal.comparisons.kernels.joining import count_votes, join_pieces
from centroidal.comparisons.kernels.neighbors import WIDTH
from centroidal.comparisons.rows import BRIEF, roots
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.kernels.algebra import add_by_label
from centroidal.rows.kernels.distances import squared_to_all
from centroidal.support.kernels.portable import log
from centroidal.work import Progress, Work, reporting

_CLUSTER_SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48)  # in pieces
# The first spreads centres evenly, and the second gives dense places more.
_RULES, _ROUNDS = ("classic", "random"), 2
_CLOSE_SIZES = 6  # the first so many, whose clusters seldom span even a narrow gap
# Links are the votes' share to the power of 2, 4 and 8, and that of the close votes to the 4th.
REACHES = "coarse", "middle", "fine", "close"
_FAINT = 1e-24  # a link by distance, which decides only among groups that no vote joins
_NO_LEAK, _BALANCE = 1e-5, 1.5
_LIGHTEST = 1e-30  # beside the heaviest piece, so that no product vanishes
_POLISHING_ROUNDS = 10
_JOINING = Progress("Joining the pieces")


def gather_votes(
    pieces: np.ndarray, weights: np.ndarray, k: int, repeats: int, rng: np.random.Generator
) -> Work["Votes"]:
    """For distinct `pieces` with positive weights. Every fit has more than `k` clusters."""
    n = len(pieces)
    counts = [min(n, max(k + 1, n // size)) for size in _CLUSTER_SIZES]
    ballots = np.full((len(counts) * len(_RULES) * repeats, n + -n % WIDTH), -1, np.int32)
    done = 0
    for count in counts:
        sweep = memory_sweep(pieces, weights, count, n_threads=1)
        for rule in _RULES * repeats:
            progress = Progress("Gathering votes", done / len(ballots))
            start = yield from reporting(pick_start(pieces, weights, count, rule, rng), progress)
            yield from reporting(lloyd(sweep, pieces[start], _ROUNDS), progress)
            ballots[done, :n], done = (yield from sweep.read_labels()), done + 1
    shares, close = np.empty((2, n, ballots.shape[1]))
    count_votes(ballots, shares)
    count_votes(ballots[: _CLOSE_SIZES * len(_RULES) * repeats], close)
    return Votes(pieces, weights, shares, close)


class Votes:
    """Labels are those of the pieces, from 0 up with none unused."""

    def __init__(
        self, pieces: np.ndarray, weights: np.ndarray, shares: np.ndarray, close: np.ndarray
    ) -> None:
        n = len(pieces)
        self._pieces, self._weights = pieces, np.maximum(weights / weights.max(), _LIGHTEST)
        pairs = self._weights[:, None] * np.pad(self._weights, (0, shares.shape[1] - n))
        squared_to_all(pieces, pieces, squared := np.empty((n, n)))
        faint = np.zeros_like(shares)
        faint[:, :n] = _FAINT / (squared / (squared.max() or 1) + _NO_LEAK)
        self._links = {"plain": shares * pairs}
        for reach in REACHES:
            shares = np.square(np.square(close) if reach == "close" else shares)
            self._links[reach] = (shares + faint) * pairs

    def _support(self, labels: np.ndarray, reach: str) -> np.ndarray:
        """(k, n): how strongly each piece is linked to each cluster."""
        sums = np.zeros((labels.max() + 1, self._links[reach].shape[1]))
        add_by_label(self._links[reach], labels, sums)
        return sums[:, : len(labels)]

    def confidence(self, labels: np.ndarray) -> np.ndarray:
        """Of the rows that the votes put with each piece, the share in its own cluster."""
        support = self._support(labels, "plain")
        return support[labels, np.arange(len(labels))] / support.sum(axis=0)

    def leaks(self, labels: np.ndarray, reach: str) -> np.ndarray:
        """The share of each cluster's links that lead out of it."""
        support = self._support(labels, reach)
        own, volumes = support[labels, np.arange(len(labels))], support.sum(axis=0)
        return np.bincount(labels, volumes - own) / np.bincount(labels, volumes)

    def hierarchy(self, counts: range, reach: str, smallest_first: bool) -> list[np.ndarray]:
        """The labels at each of these numbers of clusters."""
        links, n = self._links[reach].copy(), len(self._pieces)
        inverses = np.pad(1 / links.sum(axis=1), (0, links.shape[1] - n))
        np.fill_diagonal(links, 0)
        partners, parents, absorbed = np.tile(np.arange(n, dtype=np.int32), (3, 1))
        join_pieces(links, inverses, smallest_first, partners, np.empty(n), parents, absorbed)
        cuts = []
        for k in counts:
            undone, forest = absorbed[n - k : n - 1], parents.copy()
            forest[undone] = undone
            cuts.append(np.unique(roots(forest), return_inverse=True)[1].astype(np.int32))
        return cuts

    def _polished(self, labels: np.ndarray, reach: str) -> np.ndarray:
        """Pieces at a border go where most of their links lead."""
        for _ in range(_POLISHING_ROUNDS):
            support = self._support(labels, reach)
            support[labels, np.arange(len(labels))] -= self._links[reach].diagonal() * (1 - 1e-9)
            moved = support.argmax(axis=0).astype(np.int32)
            if np.array_equal(moved, labels) or len(np.unique(moved)) < len(support):
                break
            labels = moved
        return labels

    def _flaw(self, labels: np.ndarray) -> float:
        """Leaks count by their order of magnitude. So do sizes, or outliers would always win."""
        leaks = [self.leaks(labels, reach).mean() + _NO_LEAK for reach in ("middle", "close")]
        sizes = np.bincount(labels, self._weights)
        return float(log(leaks).mean() - _BALANCE * log(sizes / sizes.mean()).mean())

    def cut(self, k: int, seed: int | None) -> Work[np.ndarray]:
        """The best of several joins into `k` clusters, and of k-means itself."""
        if k in (1, len(self._pieces)):
            return np.arange(len(self._pieces), dtype=np.int32) % k
        settings = Settings(k, refine=BRIEF, n_threads=1, random_state=seed)
        plain = yield from reporting(fit_kmeans(self._pieces, self._weights, settings), _JOINING)
        offers = [plain.labels] * (len(np.unique(plain.labels)) == k)
        for reach in REACHES:
            for smallest_first in False, True:
                yield _JOINING
                (labels,) = self.hierarchy(range(k, k + 1), reach, smallest_first)
                offers.append(self._polished(labels, "middle" if reach == "fine" else reach))
        return min(offers, key=self._flaw)
