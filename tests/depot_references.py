"""Answers to depot problems from SciPy and scikit-learn, for the tests and the benchmarks."""

import gzip
import io

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from sklearn.metrics.pairwise import haversine_distances

from centroidal.depots.towns import DATA

SAMPLE = gzip.decompress((DATA / "sample.csv.gz").read_bytes())


def sample():
    table = pd.read_csv(io.BytesIO(SAMPLE))
    return table[["latitude", "longitude"]].to_numpy(), table["demand"].to_numpy(float)


def km(first, second):
    return 6371.0088 * haversine_distances(np.radians(first), np.radians(second))


def places(plan):
    return np.array([depot.position for depot in plan.depots])


def tight_instance(seed, most=30):
    """Places in a plane, lumpy demand, k, and a capacity with 0 to 10 % to spare."""
    rng = np.random.default_rng(seed)
    n, k = int(rng.integers(10, most)), int(rng.integers(2, 6))
    points = rng.random((n, 2)) ** (1 + seed % 2) * 100
    demand = rng.integers(1, (20, 100, 10)[seed % 3], n).astype(float)
    capacity = np.ceil(demand.sum() / k * (1.02, 1.05, 1.1, 1)[seed % 4])
    return points, demand, k, max(capacity, demand.max())


def best_with_capacities(costs, demand, capacities, k, fixed=0.0):
    """HiGHS on the textbook model, with `costs` of a unit for each site and customer."""
    m, n = costs.shape
    sites = sparse.identity(m)
    matrix = sparse.bmat(
        [
            [sparse.kron(np.ones((1, m)), sparse.identity(n)), None],
            [None, np.ones((1, m))],
            [sparse.kron(sites, demand[None]), -sparse.diags(np.broadcast_to(capacities, m) * 1.0)],
            [sparse.identity(m * n), -sparse.kron(sites, np.ones((n, 1)))],
        ]
    )
    equal, rest = np.r_[np.ones(n), k], m + m * n
    rows = LinearConstraint(matrix, np.r_[equal, [-np.inf] * rest], np.r_[equal, [0] * rest])
    objective = np.r_[(costs * demand).ravel(), np.broadcast_to(fixed, m)]
    options = {"mip_rel_gap": 1e-9}
    return milp(
        objective, constraints=rows, integrality=1, bounds=Bounds(0, 1), options=options
    ).fun
