"""Every method by name, with the one table of their options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options
from centroidal.work import Work

if TYPE_CHECKING:
    from centroidal.kmeans.results import Clustering

_EVERYWHERE = ("max_iter", "algorithm", "refine", "metric", "n_threads", "random_state")
_FOR_MEANS = (*_EVERYWHERE, "init", "n_init", "tol")
_EXACT = ("auto", "lloyd", "hamerly", "elkan")


@dataclass(frozen=True)
class Method:
    """The options that a method takes, and its choices for two of them."""

    options: tuple[str, ...]
    metrics: tuple[str, ...] = ("euclidean", "cosine")
    algorithms: tuple[str, ...] = _EXACT


METHODS = {
    "k-means": Method(("n_clusters", *_FOR_MEANS, "device")),
    "mini-batch": Method(
        ("n_clusters", *_FOR_MEANS, "batch_size", "max_no_improvement"), algorithms=("auto",)
    ),
    "bisecting": Method(("n_clusters", *_FOR_MEANS, "bisecting_strategy")),
    "x-means": Method(("min_clusters", "max_clusters", *_FOR_MEANS)),
    "k-medoids": Method(
        ("n_clusters", *_EVERYWHERE),
        ("euclidean", "manhattan", "cosine", "haversine"),
        ("auto", "fasterpam", "alternate", "exact"),
    ),
}
_METRICS = METHODS["k-medoids"].metrics
_ALGORITHMS = (*_EXACT, *METHODS["k-medoids"].algorithms[1:])
_STARTS = ("k-means++", "classic", "k-means||", "random")
_STRATEGIES = ("biggest_inertia", "largest_cluster")

OPTIONS = (
    Option("method", "choice", "k-means", "How clusters are formed.", choices=tuple(METHODS)),
    Option("n_clusters", "integer", 8, "The number of clusters.", low=1, flag="-k"),
    Option(
        "init",
        "choice",
        "k-means++",
        "How the first centres are drawn.",
        choices=_STARTS,
        label="Start",
    ),
    Option(
        "n_init", "integer", "auto", "Starts to try.", low=1, choices=("auto",), label="Restarts"
    ),
    Option("max_iter", "integer", 300, "The most rounds of one run.", low=1, label="Most rounds"),
    Option(
        "tol",
        "number",
        1e-4,
        "Stop when centres move less than this share of the variance.",
        low=0,
        label="Tolerance",
    ),
    Option("algorithm", "choice", "auto", "How the work is done.", choices=_ALGORITHMS),
    Option("refine", "flag", "auto", "Search for a better optimum.", choices=("auto",)),
    Option("metric", "choice", "euclidean", "How distance is measured.", choices=_METRICS),
    Option("device", "choice", "auto", "Where k-means runs.", choices=("cpu", "gpu", "auto")),
    Option("n_threads", "integer", None, "Cores to use; all unless given.", low=1, label="Threads"),
    Option("random_state", "integer", 0, "The seed of all draws.", low=0, label="Seed"),
    Option("batch_size", "integer", 1024, "Mini-batch: rows in a batch.", low=1),
    Option(
        "max_no_improvement",
        "integer",
        10,
        "Mini-batch: stop after this many batches without gain.",
        low=0,
    ),
    Option(
        "bisecting_strategy",
        "choice",
        _STRATEGIES[0],
        "Bisecting: which cluster to split next.",
        choices=_STRATEGIES,
    ),
    Option("min_clusters", "integer", 1, "X-means: the fewest clusters.", low=1),
    Option("max_clusters", "integer", 50, "X-means: the most clusters.", low=1),
)
_DEFAULTS = {option.name: option.default for option in OPTIONS}


def _chosen(values: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The method's name and its options. A value that it would ignore is refused."""
    if not values.keys() <= _DEFAULTS.keys():
        check_options(OPTIONS, dict.fromkeys(values))
    values = {**_DEFAULTS, **values}
    name = OPTIONS[0].check(values.pop("method"))
    method = METHODS[name]
    for option in values.keys() - method.options:
        value = values.pop(option)
        if not (isinstance(value, str | int | float | None) and value == _DEFAULTS[option]):
            takers = [other for other in METHODS if option in METHODS[other].options]
            raise InputError(
                f"{option} is not an option of {name}. Leave it out, or use {' or '.join(takers)}."
            )
    for option, choices in ("metric", method.metrics), ("algorithm", method.algorithms):
        if values[option] not in choices:
            raise InputError(
                f"{option} is {values[option]!r}, which {name} does not offer. "
                f"Give one of {', '.join(choices)}."
            )
    return name, values


def fit_method(
    points: Any, weights: Any, values: Mapping[str, Any], watch: bool = False
) -> Work["Clustering"]:
    """Run the method that `values` names, with the defaults of `OPTIONS` for what it leaves out.

    `points` is an array or the path of a file; k-means also takes sparse and Dask arrays. `init`
    may be an array. Each method is imported only when it runs, because start-up time counts.
    """
    name, options = _chosen(values)
    from centroidal.backends.choice import in_memory, run_kmeans
    from centroidal.rows.dense import as_dense

    if name == "k-means":
        from centroidal.kmeans.settings import Settings

        device = options.pop("device")
        return (yield from run_kmeans(points, weights, Settings(**options), device, watch))
    points = as_dense((yield from in_memory(points, name)), name)
    if name == "mini-batch":
        from centroidal.kmeans.variants.minibatch import BatchSettings, fit_minibatch

        return (yield from fit_minibatch(points, weights, BatchSettings(**options), watch))
    if name == "bisecting":
        from centroidal.kmeans.variants.bisecting import BisectingSettings, fit_bisecting

        return (yield from fit_bisecting(points, weights, BisectingSettings(**options), watch))
    if name == "x-means":
        from centroidal.kmeans.variants.xmeans import XMeansSettings, fit_xmeans

        return (yield from fit_xmeans(points, weights, XMeansSettings(**options), watch))
    from centroidal.methods.medoids import fit_as_clustering

    return (yield from fit_as_clustering(points, weights, options, watch))
