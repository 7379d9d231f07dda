"""Every method by name, with the options that it takes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from centroidal.backends.choice import DEVICES, in_memory, located, run_kmeans
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import MEANS_METRICS, Settings
from centroidal.medoids.problem import SEARCHES
from centroidal.rows.assigners.choice import ALGORITHMS
from centroidal.rows.checks import is_streamed
from centroidal.rows.metric import SPATIAL
from centroidal.rows.sparse import as_dense
from centroidal.support.errors import InputError
from centroidal.support.options import declared, options_of, widened
from centroidal.work import Work

_EVERYWHERE = ("max_iter", "algorithm", "refine", "metric", "n_threads", "random_state")
_FOR_MEANS = (*_EVERYWHERE, "init", "n_init", "tol")
_BASICS, _PLAIN = ("n_clusters", "n_threads", "random_state"), (("euclidean",), ("auto",))


@dataclass(frozen=True)
class Method:
    """The options that a method takes, and its choices for two of them."""

    fit: str  # "module.function" for dense rows, imported only when it runs: start-up time counts
    options: tuple[str, ...]
    metrics: tuple[str, ...] = MEANS_METRICS
    algorithms: tuple[str, ...] = ALGORITHMS
    streams: bool = False  # whether that function also takes a `RowFile`


METHODS = {
    "k-means": Method("", ("n_clusters", *_FOR_MEANS, "device", "effort", "size_min", "size_max")),
    "mini-batch": Method(
        "kmeans.variants.minibatch.fit_minibatch",
        ("n_clusters", *_FOR_MEANS, "batch_size", "max_no_improvement"),
        algorithms=("auto",),
    ),
    "bisecting": Method(
        "kmeans.variants.bisecting.fit_bisecting", ("n_clusters", *_FOR_MEANS, "bisecting_strategy")
    ),
    "x-means": Method(
        "kmeans.variants.xmeans.fit_xmeans", ("min_clusters", "max_clusters", *_FOR_MEANS)
    ),
    "k-medoids": Method(
        "methods.medoids.fit_as_clustering",
        ("n_clusters", *_EVERYWHERE),
        SPATIAL,
        ("auto", *SEARCHES),
    ),
    "ensemble": Method("comparisons.ensemble.fit_ensemble", _BASICS, *_PLAIN),
    "subspace": Method("comparisons.subspace.fit_subspace", _BASICS, *_PLAIN),
    "birch": Method(
        "comparisons.birch.fit_birch",
        (*_BASICS, "threshold", "branching_factor"),
        *_PLAIN,
        streams=True,
    ),
}


@dataclass(frozen=True, kw_only=True)
class FitSettings(Settings):
    """The options of any method."""

    method: str = declared("choice", "k-means", "How clusters are formed.", choices=tuple(METHODS))
    algorithm: str = widened(Settings, "algorithm", SEARCHES)
    metric: str = widened(Settings, "metric", SPATIAL)
    device: str = declared("choice", "auto", "Where k-means runs.", choices=DEVICES)

    def refuse_others(self, taken: Collection[str]) -> None:
        """A value that would be ignored is refused."""
        for option in options_of(FitSettings):
            name, value = option.name, getattr(self, option.name)
            if (
                name != "method"
                and name not in taken
                and (isinstance(value, np.ndarray) or value != option.default)
            ):
                takers = [other for other, method in METHODS.items() if name in method.options]
                raise InputError(
                    f"{name} is not an option of {self.method}. "
                    f"Leave it out, or use {' or '.join(takers)}.",
                    name,
                )


def fit_method(
    points: Any, weights: Any, settings: FitSettings, watch: bool = False, **own: Any
) -> Work[Clustering]:
    """`points` is an array or the path of a file; k-means also takes sparse and Dask arrays.

    `own` are further arguments of the method's function.
    """
    name, method = settings.method, METHODS[settings.method]
    settings.refuse_others(method.options)
    for option, choices in ("metric", method.metrics), ("algorithm", method.algorithms):
        if (value := getattr(settings, option)) not in choices:
            raise InputError(
                f"{option} is {value!r}, which {name} does not offer. "
                f"Give one of {', '.join(choices)}.",
                option,
            )
    if name == "k-means":
        result = yield from run_kmeans(points, weights, settings, settings.device, watch)
        return replace(result, metric=settings.metric)
    module, _, function = method.fit.rpartition(".")
    fit = getattr(import_module(f"centroidal.{module}"), function)
    rows = (yield from located(points)) if method.streams else points
    if not (method.streams and is_streamed(rows)):
        rows = as_dense((yield from in_memory(rows, name)), name)
    return replace((yield from fit(rows, weights, settings, watch, **own)), metric=settings.metric)
