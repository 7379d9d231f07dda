"""Seeded rows, and plain float64 Lloyd to hold the engine against."""

import numpy as np

SHAPES = ("separated", "overlapping", "structureless")


def cloud(n, d, k, shape, dtype=np.float32, seed=0):
    """Unit Gaussians around `k` random centres, which lie far apart, close, or all at one place."""
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((n, d), np.float32)
    if shape != "structureless":
        far, close = (10 * k ** (1 / d), 1.5 * k ** (1 / d)) if d < 8 else (10, 4 / d**0.5)
        reach = far if shape == "separated" else close
        points += rng.uniform(-reach, reach, (k, d)).astype(np.float32)[rng.integers(k, size=n)]
    return points.astype(dtype, copy=False)


def squared_distances(points, centers):
    return np.square(points[:, None].astype(np.float64) - centers).sum(axis=2)


def plain_lloyd(points, centers, rounds, weights=None):
    """Labels and centres after `rounds` moves. No cluster may fall empty."""
    for _ in range(rounds):
        labels = squared_distances(points, centers).argmin(axis=1)
        centers = np.array(
            [
                np.average(
                    points[labels == j].astype(np.float64),
                    axis=0,
                    weights=None if weights is None else weights[labels == j],
                )
                for j in range(len(centers))
            ]
        )
    return squared_distances(points, centers).argmin(axis=1), centers


def awkward(kind, n, d, dtype, rng):
    """Rows of the kinds on which low-precision arithmetic goes wrong."""
    normal = rng.normal(size=(n, d))
    return {
        "plain": lambda: normal,
        "one decimal": lambda: normal.round(1),
        "few values": lambda: normal.round(),
        "map coordinates": lambda: normal * 5 + 5.8e6,
        "timestamps": lambda: normal * 600 + 1.8e9,
        "two scales": lambda: normal + 1e9 * rng.integers(3, size=(n, 1)),
        "heavy tails": lambda: np.exp(normal * 8) * 1e-20,
        "fill value": lambda: np.where(rng.random((n, 1)) < 0.01, 9.97e36, normal),
    }[kind]().astype(dtype)


AWKWARD = (
    "plain",
    "one decimal",
    "few values",
    "map coordinates",
    "timestamps",
    "two scales",
    "heavy tails",
    "fill value",
)


def missed_clusters(points, groups, centers):
    """The centroid index of Fränti et al. (2014): 0 if true and found centres pair off."""
    true = np.array([points[groups == group].mean(axis=0) for group in np.unique(groups)])
    apart = squared_distances(true, centers)
    return len(true) - min(len(set(apart.argmin(axis=0))), len(set(apart.argmin(axis=1))))


def assert_same(found, expected):
    """Of two fits, to the last bit."""
    assert np.asarray(found.labels).tolist() == expected.labels.tolist()
    assert found.centers.tolist() == expected.centers.tolist()
    assert (found.inertia, found.n_iter) == (expected.inertia, expected.n_iter)
