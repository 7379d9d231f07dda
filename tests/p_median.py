"""Published p-median instances, for tests and benchmarks."""

import csv
from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist


def published(folder, prefix):
    """(instance, objective, k, value, is it proven) for each p-median row under `prefix`."""
    with (folder / "best-known.csv").open() as file:
        return [
            (
                row["instance"],
                row["objective"],
                int(row["k"]),
                float(row["value"]),
                row["status"] == "proven",
            )
            for row in csv.DictReader(file)
            if row["objective"] != "sse" and row["instance"].startswith(prefix)
        ]


@lru_cache(maxsize=1)
def distance_matrix(folder, instance, objective):
    rows = np.loadtxt(folder / f"{instance}.csv", delimiter=",", skiprows=1)
    if objective != "sum-shortest-path":
        matrix = cdist(rows, rows)
        return np.floor(matrix) if objective == "sum-floor-euclidean" else matrix
    n = int(rows[:, :2].max())
    graph = np.zeros((n, n))
    for first, second, cost in rows.astype(int):
        graph[first - 1, second - 1] = graph[second - 1, first - 1] = cost
    return shortest_path(graph)
