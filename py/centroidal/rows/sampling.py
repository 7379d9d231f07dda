"""Samples in which a row's chance follows its size."""

import math

import numpy as np


def systematic_sample(
    totals: np.ndarray | int, count: float, offsets: float | np.ndarray = 0.5
) -> np.ndarray:
    """A row from each of `count` equal shares of the running `totals`, or of so many equal rows.

    A row larger than a share comes repeatedly. `offsets`, from 0 to 1, says where in its share
    each is taken: one for all, or one for each, which stratifies the sample.
    """
    marks = np.arange(math.ceil(count)) + offsets
    marks = marks[marks < count]
    if isinstance(totals, int):
        return np.minimum((marks * (totals / count)).astype(np.intp), totals - 1)
    return rows_at(totals, marks * (totals[-1] / count))


def rows_at(totals: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The rows in whose stretch of the running `totals` the `marks` fall."""
    return np.minimum(np.searchsorted(totals, marks, "right"), len(totals) - 1)


def independent_sample(sizes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """With repeats, as int32."""
    totals = np.cumsum(sizes)
    return rows_at(totals, rng.random(count) * totals[-1]).astype(np.int32)


def priority_sample(
    sizes: np.ndarray, uniforms: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` different rows, and their falling priorities (Duffield et al., 2007).

    A priority needs no total, so the samples of blocks can be merged by `highest`.
    """
    priorities = sizes / (1 - uniforms)
    rows = highest(priorities, count)
    return rows, priorities[rows]


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` greatest values, from the greatest down and the first on a tie."""
    bar = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    places = np.flatnonzero(values >= bar)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def sample_by_chances(chances: np.ndarray, offset: float = 0.5) -> np.ndarray:
    """Rising places, each drawn with its chance, which is at most 1."""
    totals = np.cumsum(chances)
    return np.unique(systematic_sample(totals, totals[-1], offset))


def chances_for(sizes: np.ndarray, count: int) -> np.ndarray:
    """They follow the sizes and add up to `count`: what a sure row cannot use goes to the rest."""
    is_sure = np.zeros(len(sizes), bool)
    while True:
        chances = sizes * ((count - is_sure.sum()) / sizes[~is_sure].sum())
        if not 0 < np.count_nonzero(chances[~is_sure] > 1) < count - is_sure.sum():
            return np.where(is_sure, 1, np.minimum(chances, 1))
        is_sure |= chances > 1
