"""A round of soft k-means on the sphere, among each row's few nearest centres."""

import numpy as np

from centroidal.support.compiler.arrays import F64, F32x2, I32x2
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import load, splat, store, total
from centroidal.support.kernels.elementary import exp

WIDTH = 16  # rows are filled up to a multiple of this
_NEGLIGIBLE = 1e-3


@kernel
def add_softly(
    rows: F32x2, centers: F32x2, near: I32x2, sharpness: float, shares: F64, sums: F32x2
) -> None:
    """Add each row to the `sums` of its `near` centres, by the softmax of its cosines."""
    d = rows.shape[1]
    for row in range(len(rows)):
        best, mass = -1.0, 0.0
        for at in range(len(shares)):
            products = splat(np.float32(0), WIDTH)
            for j in range(0, d, WIDTH):
                products += load(rows, row * d + j, WIDTH) * load(
                    centers, near[row, at] * d + j, WIDTH
                )
            shares[at] = total(products)
            best = max(best, shares[at])
        for at in range(len(shares)):
            shares[at] = exp(sharpness * (shares[at] - best))
            mass += shares[at]
        for at in range(len(shares)):
            first, share = near[row, at] * d, np.float32(shares[at] / mass)
            for j in range(0, d if share > _NEGLIGIBLE else 0, WIDTH):
                store(
                    sums,
                    first + j,
                    load(sums, first + j, WIDTH) + load(rows, row * d + j, WIDTH) * share,
                )
