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


def best_service(
    distances, demand, within, k=None, share=None, fixed=0.0, capacity=None, pinned=0, **limits
):
    """HiGHS on the textbook model: the demand within reach, and the cost; None if no plan exists.

    Without a `share` the most demand is covered first. `distances` has a row for each site.
    """
    m, n = distances.shape
    sites, near = sparse.identity(m), ((distances <= within) * demand).ravel()
    blocks = [
        ([sparse.kron(np.ones((1, m)), sparse.identity(n)), None], 1, 1),
        ([None, np.ones((1, m))], k or 1, k or m),
        ([sparse.identity(m * n), -sparse.kron(sites, np.ones((n, 1)))], -np.inf, 0),
    ]
    if capacity:
        blocks.append(([sparse.kron(sites, demand[None]), -capacity * sites], -np.inf, 0))
    heights = [n, 1, m * n, m][: len(blocks)]
    low, high = (np.repeat([block[at] for block in blocks], heights) for at in (1, 2))
    rows = [LinearConstraint(sparse.bmat([block[0] for block in blocks]), low, high)]
    given = {
        "integrality": np.r_[np.full(m * n, bool(capacity)), np.ones(m)],
        "bounds": Bounds(np.r_[np.zeros(m * n), np.arange(m) < pinned], 1),
        "options": {"mip_rel_gap": 1e-9, **limits},
    }
    covered = np.r_[near, np.zeros(m)]
    if share:
        least = share * demand.sum()
    elif capacity:
        most = milp(-covered, constraints=rows, **given)
        if most.x is None:
            return None
        least = -most.fun
    else:
        least = most_covered(distances <= within, demand, k, pinned, **limits)
    objective = np.r_[(distances * demand).ravel(), np.broadcast_to(fixed, m)]
    found = milp(objective, constraints=[*rows, LinearConstraint(covered, least - 1e-6)], **given)
    return None if found.x is None else (covered @ found.x, found.fun)


def most_covered(covers, demand, k, pinned=0, **limits):
    """Church and ReVelle's model, which has no variable for a pair."""
    m, n = covers.shape
    rows = [
        LinearConstraint(sparse.hstack([sparse.csr_array(covers.T * 1.0), -sparse.identity(n)]), 0),
        LinearConstraint(np.r_[np.ones(m), np.zeros(n)], k, k),
    ]
    given = {"integrality": np.arange(m + n) < m, "bounds": Bounds(np.arange(m + n) < pinned, 1)}
    options = {"mip_rel_gap": 1e-9, **limits}
    return -milp(-np.r_[np.zeros(m), demand], constraints=rows, options=options, **given).fun
