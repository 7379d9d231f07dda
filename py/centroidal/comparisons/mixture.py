"""A mixture of Gaussians with full covariances, fitted by expectation and maximisation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from centroidal.comparisons.kernels.gaussians import WIDTH, add_moments, factorize, log_densities
from centroidal.comparisons.rows import BRIEF, Limit, padded_columns, prepare
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.rows.checks import within_limit
from centroidal.support.blocks import split_range
from centroidal.support.errors import InputError
from centroidal.support.kernels import portable
from centroidal.work import Progress, Work, reporting

LIMIT = Limit("A Gaussian mixture", 1_000_000, 100)
MOST_COMPONENTS = 256
# Added to every variance, as a share of its column's, so that no component collapses on a point.
FLOOR = 1e-6
_BLOCK_ROWS = 2048
_LOG_TWO_PI = 1.8378770664093453
_PROGRESS = Progress("Fitting a Gaussian mixture")


@dataclass(frozen=True)
class Mixture:
    """Component j is cluster j. Any that is likeliest for no row comes last."""

    labels: np.ndarray  # (n,) each row's likeliest component
    shares: np.ndarray  # (k,)
    means: np.ndarray  # (k, d)
    covariances: np.ndarray  # (k, d, d)
    log_likelihood: float  # the mean over rows
    n_iter: int


class _Moments:
    """Sums around means that are nearly right, so that little cancels in the covariances."""

    def __init__(self, around: np.ndarray) -> None:
        k, d = around.shape
        self.around = around
        self.totals, self.sums, self.products = np.zeros(k), np.zeros((k, d)), np.zeros((k, d, d))

    def add(self, columns: np.ndarray, shares: np.ndarray) -> None:
        self.totals += shares.sum(axis=1)
        add_moments(columns, shares, self.around, self.sums, self.products)

    def gaussians(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        totals = self.totals + 1e-300
        shift = self.sums / totals[:, None]
        products = self.products + np.tril(self.products, -1).swapaxes(1, 2)
        covariances = products / totals[:, None, None] - shift[:, :, None] * shift[:, None, :]
        return totals, self.around + shift, covariances + FLOOR * np.eye(shift.shape[1])


def gaussian_mixture(
    points: np.ndarray,
    k: int,
    weights: np.ndarray | None = None,
    seed: int = 0,
    max_iter: int = 200,
    tol: float = 1e-4,
) -> Work[Mixture]:
    """Starts from k-means, and stops when the mean log-likelihood gains less than `tol`."""
    if k > MOST_COMPONENTS:
        raise InputError(f"k is {k}, but a mixture has up to {MOST_COMPONENTS} components.")
    rows = prepare(points, weights, LIMIT, k)
    fit = fit_kmeans(
        rows.points, within_limit(rows.weights), Settings(k, refine=BRIEF, random_state=seed)
    )
    start = yield from reporting(fit, _PROGRESS)
    origin = rows.points.mean(axis=0)
    unit = np.where(np.ptp(rows.points, axis=0) > 0, rows.points.std(axis=0), 1.0)
    row_shares = rows.weights / rows.weights.sum()
    spans = split_range(len(rows.points), _BLOCK_ROWS)
    blocks = [padded_columns((rows.points[span] - origin) / unit, 0.0) for span in spans]
    block_weights = [padded_columns(row_shares[span, None], 0.0)[0] for span in spans]

    moments = _Moments((start.centers - origin) / unit)
    for span, block, weight in zip(spans, blocks, block_weights, strict=True):
        labels = padded_columns(start.labels[span, None], 0.0)
        moments.add(block, (labels == np.arange(k)[:, None]) * weight)

    likelihood, n_iter = -math.inf, 0
    while True:
        shares, means, covariances = moments.gaussians()
        moments, earlier, likelihood = _Moments(means), likelihood, 0.0
        logs = _log_densities(blocks, shares, means, covariances)
        for block, weight, log in zip(blocks, block_weights, logs, strict=True):
            highest = log.max(axis=0)
            # Far tails would become subnormal numbers, which are slow.
            density = portable.exp(np.maximum(log - highest, -100.0))
            total = density.sum(axis=0)
            likelihood += float(((portable.log(total) + highest) * weight).sum())
            moments.add(block, density * (weight / total))
            yield _PROGRESS
        if abs(likelihood - earlier) < tol or n_iter == max_iter:
            break
        n_iter += 1

    logs = _log_densities(blocks, shares, means, covariances)
    likeliest = np.concatenate(
        [
            log.argmax(axis=0)[: span.stop - span.start]
            for span, log in zip(spans, logs, strict=True)
        ]
    )
    labels = rows.numbered(likeliest)
    numbers = np.full(k, k)
    numbers[likeliest[rows.places]] = labels
    order = np.argsort(numbers, kind="stable")
    means, covariances = means[order] * unit + origin, covariances[order] * unit * unit[:, None]
    likelihood -= float(portable.log(unit).sum())
    return Mixture(labels, shares[order], means, covariances, likelihood, n_iter)


def _log_densities(
    blocks: list[np.ndarray], shares: np.ndarray, means: np.ndarray, covariances: np.ndarray
) -> Iterator[np.ndarray]:
    """For each block, the (k, rows) logarithms of each component's share times its density."""
    k, d = means.shape
    factors = covariances.copy()
    factorize(factors, FLOOR / 2)
    half_log_determinants = portable.log(factors.diagonal(axis1=1, axis2=2).copy()).sum(axis=1)
    offsets = portable.log(shares) - half_log_determinants - d * _LOG_TWO_PI / 2
    scratch = np.empty(d * WIDTH)
    for block in blocks:
        out = np.empty((k, block.shape[1]))
        log_densities(block, means, factors, offsets, scratch, out)
        yield out
