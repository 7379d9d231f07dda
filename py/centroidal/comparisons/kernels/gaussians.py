"""The passes of a Gaussian mixture over a block of rows that is stored column by column."""

import math

from centroidal.support.compiler.arrays import F64, F64x2, F64x3
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import at, load, splat, store, total

# Fixed, so that sums over lanes have the same bits on every target.
WIDTH = 8


@kernel
def factorize(matrices: F64x3, least: float) -> None:
    """Replace each lower triangle by its Cholesky factor, keeping every pivot above `least`."""
    for matrix in range(matrices.shape[0]):
        for row in range(matrices.shape[1]):
            for column in range(row + 1):
                rest = matrices[matrix, row, column]
                for inner in range(column):
                    rest -= matrices[matrix, row, inner] * matrices[matrix, column, inner]
                if column < row:
                    matrices[matrix, row, column] = rest / matrices[matrix, column, column]
                else:
                    matrices[matrix, row, row] = math.sqrt(max(rest, least))


@kernel
def log_densities(
    columns: F64x2, means: F64x2, factors: F64x3, offsets: F64, solved: F64, out: F64x2
) -> None:
    """`out[j, i]`: `offsets[j]` less half the squared Mahalanobis distance of row i from mean j.

    `solved` is scratch for one vector a column.
    """
    d, n = columns.shape
    for component in range(means.shape[0]):
        for first in range(0, n, WIDTH):
            squared = splat(0.0, WIDTH)
            for column in range(d):
                base = (component * d + column) * d
                value = load(columns, column * n + first, WIDTH) - at(means, component * d + column)
                for earlier in range(column):
                    value = value - load(solved, earlier * WIDTH, WIDTH) * at(
                        factors, base + earlier
                    )
                value = value * (1.0 / at(factors, base + column))
                store(solved, column * WIDTH, value)
                squared = squared + value * value
            store(out, component * n + first, squared * -0.5 + offsets[component])


@kernel
def add_moments(columns: F64x2, shares: F64x2, around: F64x2, sums: F64x2, products: F64x3) -> None:
    """Add each component's weighted offsets from `around`, and their products (lower triangle)."""
    d, n = columns.shape
    for component in range(around.shape[0]):
        for column in range(d):
            for other in range(column + 1):
                first_moment, second_moment = splat(0.0, WIDTH), splat(0.0, WIDTH)
                origin, other_origin = around[component, column], around[component, other]
                for first in range(0, n, WIDTH):
                    offset = load(columns, column * n + first, WIDTH) - origin
                    weighted = offset * load(shares, component * n + first, WIDTH)
                    other_offset = load(columns, other * n + first, WIDTH) - other_origin
                    first_moment = first_moment + weighted
                    second_moment = second_moment + weighted * other_offset
                products[component, column, other] += total(second_moment)
                if other == 0:
                    sums[component, column] += total(first_moment)
