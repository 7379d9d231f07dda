"""What a site with a capacity can earn from customers who offer it their price less their cost."""

from typing import NamedTuple

from centroidal.depots.kernels.siting import Customers, chord_cost, squared_chord
from centroidal.support.compiler.arrays import F64, I32, F64x2
from centroidal.support.compiler.kernel import inline, kernel


class Offers(NamedTuple):
    prices: F64  # (n,) for a unit of demand
    capacities: F64  # (m,)
    values: F64  # (n,) scratch: the offers that are still undecided
    amounts: F64  # (n,) scratch: their demand


@inline
def _best_offers(values: F64, amounts: F64, count: int, room: float) -> tuple[float, float]:
    """The continuous knapsack, by selection: what is earned, and the least value that is taken."""
    earned = 0.0
    while count:
        pivot = values[count >> 1]
        above = level = worth = 0.0
        for t in range(count):
            better = amounts[t] if values[t] > pivot else 0.0
            above, worth = above + better, worth + better * values[t]
            level += amounts[t] if values[t] == pivot else 0.0
        is_full = above > room
        if not is_full:
            if above + level >= room:
                return earned + worth + (room - above) * pivot, pivot
            earned, room = earned + worth + level * pivot, room - above - level
        kept = 0
        for t in range(count):
            value = values[t]
            values[kept], amounts[kept] = value, amounts[t]
            kept += value > pivot if is_full else value < pivot
        count = kept
    return earned, 0.0


@kernel
def fill_sites(
    customers: Customers, sites: F64x2, matrix: F64x2, offers: Offers, chosen: I32, filled: F64x2
) -> None:
    """A row of `_best_offers` for each chosen site. A `matrix` with rows replaces distances."""
    points, weights, sphere, squared = customers
    for row in range(len(chosen)):
        site, count = chosen[row], 0
        for i in range(len(points)):
            price = offers.prices[i]
            if len(matrix):
                cost = matrix[site, i] * matrix[site, i] if squared else matrix[site, i]
            else:
                chord2 = squared_chord(points, i, sites, site)
                if chord2 >= (price if squared else price * price):  # no arc is below its chord
                    continue
                cost = chord_cost(chord2, sphere, squared)
            offers.values[count], offers.amounts[count] = price - cost, weights[i]
            count += cost < price
        room = offers.capacities[site]
        filled[row, 0], filled[row, 1] = _best_offers(offers.values, offers.amounts, count, room)
