"""k-medoids, the scores and the elementary functions have the same bits in the page."""

import numpy as np
import pytest

from centroidal import KMedoids

PRELUDE = """
import hashlib
import numpy as np
from centroidal import metrics
from centroidal.support.kernels import portable
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Problem
from centroidal.work import finish

rng = np.random.default_rng(0)

def digest(*parts):
    return hashlib.sha256(b"".join(np.float64(part).tobytes() for part in parts)).hexdigest()

def planned(n, d, k, metric, method="fasterpam", **options):
    problem = Problem(rng.uniform(-80, 80, (n, d)), k, metric, weights=rng.random(n))
    plan = finish(fit_medoids(problem, method, **options))
    return digest(plan.sites, plan.labels, plan.cost, plan.lower_bound or 0)

def elementary(x):
    functions = portable.sin, portable.cos, portable.asin, portable.log, portable.exp
    return digest(*(f(x) for f in functions), portable.coordinates(portable.unit_vectors(x, -x)))

def scores(points, labels):
    return digest(
        *(metrics.silhouette_samples(points, labels, metric=m) for m in ("euclidean", "manhattan")),
        metrics.davies_bouldin_score(points, labels),
        metrics.calinski_harabasz_score(points, labels),
    )
"""


def both(runtime, expression):
    names = {}
    exec(PRELUDE, names)
    return runtime.python(PRELUDE + expression), eval(expression, names)


@pytest.mark.parametrize(
    "expression",
    [
        "elementary(rng.random(5000))",
        "scores(rng.normal(size=(700, 9)), rng.integers(5, size=700))",
        "planned(4000, 2, 6, 'haversine', bound=True)",
        "planned(600, 5, 30, 'manhattan')",
        "planned(900, 40, 8, 'cosine', refine=False)",
        "planned(900, 3, 8, 'euclidean', 'alternate')",
        "planned(120, 2, 5, 'euclidean', 'exact')",
    ],
)
def test_the_same_bits(runtime, expression):
    in_page, natively = both(runtime, expression)
    assert in_page == natively


def test_highs_closes_the_gap_in_the_page(runtime):
    points = np.random.default_rng(2).integers(2, size=(40, 30)).astype(float)
    options = {"points": points, "n_features": 30, "n_clusters": 4, "metric": "manhattan"}
    runtime.python(
        "import sys; from centroidal.medoids import exact\n"
        "usual, exact._BRANCHING_EFFORT = exact._BRANCHING_EFFORT, 0"
    )
    try:
        result = runtime.call("fit", options | {"method": "k-medoids", "algorithm": "exact"})
    finally:
        runtime.python("exact._BRANCHING_EFFORT = usual")
    assert runtime.python("'highs_js' in sys.modules") and not result["warnings"]
    assert result["inertia"] == KMedoids(4, metric="manhattan", method="exact").fit(points).inertia_
