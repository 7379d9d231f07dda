"""Products with the sparse matrix of a graph."""

from centroidal.comparisons.kernels.neighbors import WIDTH
from centroidal.support.compiler.arrays import F64, I32, F64x2
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import (
    at,
    load,
    store,
)


@kernel
def spread_along_edges(
    starts: I32, targets: I32, strengths: F64, source: F64x2, scale: float, shift: float, out: F64x2
) -> None:
    """`out = scale * (matrix @ source - shift * source) - out`: one turn of Chebyshev's recurrence.

    The matrix is sparse, by rows, and `source` has whole vectors of columns.
    """
    width = source.shape[1]
    for row in range(source.shape[0]):
        for first in range(0, width, WIDTH):
            here = row * width + first
            value = load(source, here, WIDTH) * -shift
            for edge in range(at(starts, row), at(starts, row + 1)):
                neighbor = load(source, at(targets, edge) * width + first, WIDTH)
                value = value + neighbor * at(strengths, edge)
            store(out, here, value * scale - load(out, here, WIDTH))
