import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from centroidal.metrics.matching import cheapest_matching


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (4, 4), (3, 8), (8, 3), (40, 40)])
def test_costs_what_scipy_finds(shape):
    rng = np.random.default_rng(0)
    for costs in [*rng.normal(size=(10, *shape)), *-rng.integers(3, size=(10, *shape))]:
        rows, columns = cheapest_matching(costs)
        assert len(set(rows)) == len(set(columns)) == min(shape)
        assert list(rows) == sorted(rows)
        assert costs[rows, columns].sum() == pytest.approx(
            costs[linear_sum_assignment(costs)].sum()
        )
