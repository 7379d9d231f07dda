"""Counts votes on pairs of pieces, and joins the pieces that hold together best.

Square matrices have rows of whole vectors.
"""

import numpy as np

from centroidal.comparisons.kernels.neighbors import WIDTH
from centroidal.support.compiler.arrays import F64, I32, F64x2, I32x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    convert,
    iota,
    largest,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    put,
    select,
    splat,
    store,
)


@kernel
def count_votes(ballots: I32x2, shares: F64x2) -> None:
    """The share of the `ballots`, each a labelling, in which two pieces have the same label."""
    n_ballots, width = ballots.shape
    for piece in range(len(shares)):
        for first in range(0, width, WIDTH):
            count = iota(WIDTH) * 0
            for ballot in range(n_ballots):
                labels = load(ballots, ballot * width + first, WIDTH)
                count = select(labels == at(ballots, ballot * width + piece), count + 1, count)
            store(shares, piece * width + first, convert(count, np.float64) / n_ballots)


@inline
def _pulls(links: F64x2, inverses: F64, group: int, first: int, smallest_first: bool) -> Vector:
    own, others = at(inverses, group), load(inverses, first, WIDTH)
    factors = others * others + own * own if smallest_first else others * own
    return load(links, group * links.shape[1] + first, WIDTH) * factors


@inline
def _find_partner(
    links: F64x2, inverses: F64, group: int, smallest_first: bool, partners: I32, pulls: F64
) -> None:
    best = splat(0.0, WIDTH)
    for first in range(0, links.shape[1], WIDTH):
        best = maximum(best, _pulls(links, inverses, group, first, smallest_first))
    pull, first = largest(best), 0
    while not mask_bits(_pulls(links, inverses, group, first, smallest_first) == pull):
        first += WIDTH
    found = mask_bits(_pulls(links, inverses, group, first, smallest_first) == pull)
    put(partners, group, first + lowest_bit(found))
    put(pulls, group, pull)


@kernel
def join_pieces(
    links: F64x2,
    inverses: F64,
    smallest_first: bool,
    partners: I32,
    pulls: F64,
    parents: I32,
    absorbed: I32,
) -> None:
    """Join groups, the strongest pull first, until one is left. `absorbed` lists them in turn.

    `links` is positive but for its diagonal, and `inverses` holds one over each group's volume.
    The pull is the average link, or else grows as either group gets small. Both are used up.
    """
    n, width = links.shape
    for group in range(n):
        _find_partner(links, inverses, group, smallest_first, partners, pulls)
    for turn in range(n - 1):
        # The merged group renews its own pull, so another's need be renewed only when it leads.
        while True:
            kept = 0
            for group in range(n):
                kept = group if at(pulls, group) > at(pulls, kept) else kept
            if at(partners, kept) >= 0:
                break
            _find_partner(links, inverses, kept, smallest_first, partners, pulls)
        freed = at(partners, kept)
        put(parents, freed, kept)
        put(absorbed, turn, freed)
        put(inverses, kept, 1 / (1 / at(inverses, kept) + 1 / at(inverses, freed)))
        put(pulls, freed, -1.0)
        for group in range(n):
            if at(pulls, group) >= 0:
                link = at(links, kept * width + group) + at(links, freed * width + group)
                put(links, kept * width + group, link)
                put(links, group * width + kept, link)
                put(links, group * width + freed, 0.0)
                if at(partners, group) == kept or at(partners, group) == freed:
                    put(partners, group, -1)
        put(links, kept * width + kept, 0.0)
        _find_partner(links, inverses, kept, smallest_first, partners, pulls)
