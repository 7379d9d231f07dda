"""Prepares a table's rows, chooses k, clusters them and describes the clusters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.medoids.problem import Move
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.rows.assign import assign_given, squared_to_own
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.rows.sums import exact_sum, means_of
from centroidal.segments import large
from centroidal.segments.choosing.sweep import choose_k
from centroidal.segments.choosing.verdict import Choice
from centroidal.segments.explaining.naming import find_traits, suggest_names
from centroidal.segments.explaining.profiles import find_profiles
from centroidal.segments.labelling import Labelling
from centroidal.segments.memory import Memory
from centroidal.segments.model import CenterModel
from centroidal.segments.options import COMPARISONS, FINDING_THEIR_K, ColumnOptions
from centroidal.segments.preparing.features import CategoryFeature
from centroidal.segments.preparing.learning import Prepared, prepare
from centroidal.segments.segmentation import Segmentation
from centroidal.support.errors import InputError
from centroidal.support.options import among
from centroidal.support.wording import counted
from centroidal.tables.columns import name_words
from centroidal.tables.samples import TableSample
from centroidal.tables.table import Table
from centroidal.work import Work, collect_steps

# The columns of a wider array are the axes of an embedding, and their profiles tell nothing.
_WIDEST_PROFILED_ARRAY = 64


def segment(
    table: Table, values: Mapping[str, Any], watch: bool, memory: Memory
) -> Work[Segmentation]:
    options, settings, k = among(ColumnOptions, values), among(FitSettings, values), values["k"]
    method, metric = settings.method, values["metric"]
    if k is not None and method in FINDING_THEIR_K:
        raise InputError(
            f"k is {k}, but {method} finds its own number of clusters. Leave k out.", "k"
        )
    if metric == "haversine":
        options = _on_the_globe(options)
    preparing = table, options
    prepared = yield from memory.recall("prepared", preparing, lambda: prepare(table, options))
    points, weights, seed = prepared.encoded.points, prepared.weights, values["random_state"]

    # Only a metric with means changes the sweep, which is always by k-means.
    sweep = (
        values["k_min"],
        values["k_max"],
        seed,
        settings.space if settings.space.has_means else EUCLIDEAN,
    )
    choosing = preparing, sweep
    choice = memory.peek("choice", choosing)
    if method in FINDING_THEIR_K:
        choice = None
    elif k is None:
        choice = yield from memory.recall("choice", choosing, lambda: _choose(prepared, *sweep))
        k = choice.k
    if k is not None and k > len(points):
        raise InputError(
            f"k is {k:,}, but {table.name} has only {counted(len(points), 'row')} to cluster. Use "
            "a smaller k.",
            "k",
        )

    warnings, totals = table.warnings_on(prepared.selection.used), large.Totals()
    warnings += () if isinstance(table, TableSample) else prepared.warnings
    steps: list[Step | Move] = []
    device = "cpu"
    if method in COMPARISONS:
        labels, centers, distances = yield from _compare(prepared, k, settings)
        inertia = exact_sum(np.nan_to_num(distances * distances), weights)
    else:
        settings = replace(settings, n_clusters=k or settings.n_clusters)
        if isinstance(table, TableSample):
            work = large.fit_whole(table, prepared, settings, totals)
        else:
            work = fit_method(points, weights, settings, watch)
        fit, steps = yield from collect_steps(work, Move if method == "k-medoids" else Step)
        centers, inertia, device = fit.centers, fit.inertia, fit.device
        # The saved model labels its training rows as they are labelled here, by construction.
        found = yield from assign_given(points, centers, settings.space)
        labels, distances = found.labels, found.distances
        warnings += fit.warnings

    profiles = []
    if table.array is None or len(prepared.selection.forming) <= _WIDEST_PROFILED_ARRAY:
        profiles = yield from find_profiles(prepared, labels, len(centers))
    traits = [find_traits(profiles, j) for j in range(len(centers))]
    names = suggest_names([[trait.words for trait in each] for each in traits])
    if not profiles:
        names = [f"Cluster {j}" for j in range(len(centers))]
    if values["k"] is None and choice and not choice.trials:
        warnings.append("There are too few different rows to form groups, so all are in one.")
    elif values["k"] is None and choice and choice.verdict == "no clear groups":
        warnings.append(f"There are no clear groups in these columns; k = {k} is only a handy cut.")
    model = CenterModel(tuple(names), prepared.preparation, metric, centers)
    labelling = Labelling.of(table, prepared.encoded, labels, distances, names, warnings)
    if isinstance(table, TableSample):
        labelling = large.of_whole(labelling, table, model, totals, warnings)
    return Segmentation(
        labelling,
        values,
        tuple(column.name for column in prepared.selection.forming),
        inertia,
        prepared.encoded,
        centers,
        settings.space,
        [[trait.detail for trait in each] for each in traits],
        None if method in COMPARISONS else model,
        choice,
        prepared,
        profiles,
        steps,
        device,
    )


def _on_the_globe(options: ColumnOptions) -> ColumnOptions:
    is_altered = (
        options.scale not in ("auto", "none")
        or options.log
        or options.pca
        or options.column_weights
    )
    if len(options.columns or ()) != 2 or is_altered:
        raise InputError(
            "The haversine metric needs just two columns, latitude and then longitude, in degrees. "
            "Name them, and use no scaling, logarithm, column weights or principal components."
        )
    first, second = options.columns or ()
    is_turned = any(word.startswith(("lon", "lng")) for word in name_words(first))
    return replace(options, scale="none", columns=(second, first) if is_turned else (first, second))


def _choose(
    prepared: Prepared, k_min: int, k_max: int | None, seed: int | None, metric: Metric
) -> Work[Choice]:
    preparation = prepared.preparation
    parts = zip(preparation.features, preparation.spans, strict=True)
    categories = [span for feature, span in parts if isinstance(feature, CategoryFeature)]
    if preparation.components or metric != EUCLIDEAN:
        categories = []  # their coordinates are mixed with the others'
    return choose_k(
        prepared.encoded.points, prepared.weights, k_min, k_max, seed, categories, metric
    )


def _compare(
    prepared: Prepared, k: int | None, settings: FitSettings
) -> Work[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Labels, the clusters' means and each row's distance to its own."""
    from centroidal.comparisons.methods import compare

    settings.refuse_others(["random_state"])
    points, weights = prepared.encoded.points, prepared.weights
    labels = yield from compare(
        settings.method, points, k or 1, weights, settings.random_state or 0
    )
    if labels.max() < 0:
        raise InputError(
            f"The method {settings.method} takes every row for noise. Use another method.", "method"
        )
    centers = cluster_means(points, labels, weights, int(labels.max()) + 1)
    distances = np.sqrt(squared_to_own(points, centers, np.maximum(labels, 0)))
    return labels, centers, np.where(labels < 0, np.nan, distances)


def cluster_means(
    points: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, k: int
) -> np.ndarray:
    """(k, d), passing over rows labelled -1."""
    return means_of(
        points, weights, (labels + 1).astype(np.int32), np.zeros((k + 1, points.shape[1]))
    )[0][1:]
