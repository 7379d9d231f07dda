"""Made-up points whose true groups are known.

Blobs, moons and outliers follow Sebastian Hanisch's depot example draw for draw, so the order of
the calls on the generator is part of the result.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from centroidal.support.kernels import portable
from centroidal.support.options import Kind, declared

OUTLIER = -1
UNGROUPED = -2  # painted, or spread evenly

# From a generator, and each group's size and noise (as a share of the spread), to its points.
Shape: TypeAlias = Callable[[np.random.Generator, list[int], list[float]], Iterator[np.ndarray]]


@dataclass(frozen=True)
class Sample:
    points: np.ndarray  # (n, d)
    truth: np.ndarray  # (n,) the true group, OUTLIER or UNGROUPED

    def where(self, kept: np.ndarray) -> "Sample":
        return Sample(self.points[kept], self.truth[kept])

    def plus(self, points: np.ndarray, group: int) -> "Sample":
        truth = np.concatenate([self.truth, np.full(len(points), group)])
        return Sample(np.concatenate([self.points, points]), truth)


def _on_circle(angles: np.ndarray) -> np.ndarray:
    return np.column_stack([portable.cos(angles), portable.sin(angles)])


def _turned(points: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return points[:, :1] * direction + points[:, 1:] * (-direction[1], direction[0])


def _around(rng: np.random.Generator, count: int, wobble: float) -> np.ndarray:
    return _on_circle(math.tau * np.arange(count) / count + rng.uniform(-wobble, wobble, count))


def _blobs(rng: np.random.Generator, sizes: list[int], noises: list[float]) -> Iterator[np.ndarray]:
    for direction, size, noise in zip(_around(rng, len(sizes), 0.15), sizes, noises, strict=True):
        yield 3 * direction + rng.normal(0, 3 * noise, (size, 2))


def _moons(rng: np.random.Generator, sizes: list[int], noises: list[float]) -> Iterator[np.ndarray]:
    def arc(size: int) -> np.ndarray:
        return 2.5 * _on_circle(rng.uniform(0, math.pi, size))

    arcs: Iterator[np.ndarray]
    if len(sizes) == 2:
        arcs = iter([arc(sizes[0]), (2.5, 1.25) - arc(sizes[1])])
    else:
        turns = zip(sizes, _around(rng, len(sizes), 0.1), strict=True)
        arcs = (_turned((6.5, 0) - arc(size), direction) for size, direction in turns)
    for points, noise in zip(arcs, noises, strict=True):
        yield points + rng.normal(0, 0.75 * noise, points.shape)


def _rings(rng: np.random.Generator, sizes: list[int], noises: list[float]) -> Iterator[np.ndarray]:
    for ring, (size, noise) in enumerate(zip(sizes, noises, strict=True)):
        radius = 2.5 * (len(sizes) - ring) - 1
        angles = math.tau * (np.arange(size) + rng.uniform(size=size)) / size
        yield radius * _on_circle(angles) + rng.normal(0, 0.75 * noise, (size, 2))


def _bands(rng: np.random.Generator, sizes: list[int], noises: list[float]) -> Iterator[np.ndarray]:
    for band, (size, noise) in enumerate(zip(sizes, noises, strict=True)):
        across = 2 * band - (len(sizes) - 1)
        points = rng.normal(size=(size, 2)) * (2, 1.25 * noise) + (0.4 * across, across)
        yield _turned(points, np.array([0.8, 0.6]))


def _even(rng: np.random.Generator, sizes: list[int], noises: list[float]) -> Iterator[np.ndarray]:
    yield rng.uniform(-1, 1, (sum(sizes), 2)) * (6, 4)


SHAPES: dict[str, Shape] = {
    "blobs": _blobs,
    "moons": _moons,
    "rings": _rings,
    "stretched": _bands,
    "uniform": _even,
}


def slider(default: float, help: str, low: float, high: float, step: float, label: str) -> Any:
    kind: Kind = "integer" if isinstance(default, int) else "number"
    return declared(kind, default, help, low=low, high=high, step=step, label=label)


@dataclass(frozen=True)
class Scenario:
    """Links leave out what equals these defaults, so they must never change."""

    shape: str = declared("choice", "blobs", "The form of the groups", choices=(*SHAPES, "blank"))
    n: int = slider(300, "How many points, not counting outliers", 20, 20_000, 10, "Points")
    groups: int = slider(5, "How many groups the points are drawn from", 1, 12, 1, "True groups")
    spread: float = slider(0.22, "How far points stray from their group", 0.1, 0.9, 0.01, "Spread")
    imbalance: float = slider(
        0.0, "How much larger and wider the first group is", 0, 1, 0.05, "Imbalance"
    )
    outliers: int = slider(0, "How many points lie far from all others", 0, 20, 1, "Outliers")
    seed: int = slider(4, "Chooses the points", 0, 2**31 - 1, 1, "Seed")


def group_sizes(n: int, groups: int, imbalance: float) -> list[int]:
    weights = [1 + 2 * imbalance * (groups - 1)] + [1.0] * (groups - 1)
    sizes = [max(1, round(n * (weight / sum(weights)))) for weight in weights]
    sizes[-1] += n - sum(sizes)
    # Rounding can leave the last group with less than nothing, which the largest then make up.
    while sizes[-1] < 1:
        sizes[sizes.index(max(sizes))] -= 1
        sizes[-1] += 1
    return sizes


def generate(scenario: Scenario) -> Sample:
    """The groups in order, then the outliers. The shape "blank" has no points."""
    sample = Sample(np.empty((0, 2)), np.empty(0, int))
    if scenario.shape == "blank":
        return sample
    rng = np.random.default_rng(scenario.seed)
    spread, imbalance = scenario.spread, scenario.imbalance
    sizes = group_sizes(scenario.n, scenario.groups, imbalance)
    noises = [spread * (1 + imbalance)] + [spread * (1 - 0.6 * imbalance)] * (len(sizes) - 1)
    for group, points in enumerate(SHAPES[scenario.shape](rng, sizes, noises)):
        sample = sample.plus(points, UNGROUPED if scenario.shape == "uniform" else group)
    reach = math.sqrt(np.square(sample.points).sum(axis=1).max())
    directions = _on_circle(rng.uniform(0, math.tau, scenario.outliers))
    radii = reach * rng.uniform(2.5, 3.5, (scenario.outliers, 1))
    return sample.plus(directions * radii, OUTLIER)
