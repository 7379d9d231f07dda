"""Groups that k-means cannot find, and each row's true group."""

import numpy as np
from sklearn import datasets


def moons(n, seed=0):
    return datasets.make_moons(n, noise=0.06, random_state=seed)


def rings(n, count=2, seed=0):
    rng = np.random.default_rng(seed)
    groups = rng.choice(count, n, p=np.arange(1, count + 1) / sum(range(count + 1)))
    angles = rng.uniform(0, 2 * np.pi, n)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    return circle * (1 + 1.5 * groups)[:, None] + rng.normal(0, 0.1, (n, 2)), groups


def few_among_many(n, k=3, n_noisy=200, noise="normal", seed=0):
    """The first five columns tell."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(k, size=n)
    telling = 2.5 * groups[:, None] + rng.normal(size=(n, 5))
    points = np.c_[telling, getattr(rng, noise)(size=(n, n_noisy))]
    return (points - points.mean(axis=0)) / points.std(axis=0), groups


def as_columns(points):
    return {f"x{axis}": cells.round(4).tolist() for axis, cells in enumerate(points.T)}


def public_sets(folder):
    """Each name, rows and classes. Class 0 is noise, and is not scored."""
    for path in sorted((folder / "shapes").glob("*.npz")):
        stored = np.load(path)
        yield path.stem, stored["X"].astype(float), stored["y"].ravel()
