"""Prepares a table's rows, chooses k, clusters them and describes the clusters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.medoids.problem import Move
from centroidal.methods import registry as methods
from centroidal.reports.frames import collect_steps
from centroidal.rows.nearest import squared_to_own
from centroidal.rows.sums import exact_sum
from centroidal.segments import large
from centroidal.segments.choosing.sweep import choose_k
from centroidal.segments.choosing.verdict import Choice
from centroidal.segments.explaining.naming import find_traits, suggest_names
from centroidal.segments.explaining.profiles import find_profiles
from centroidal.segments.labelling import Labelling
from centroidal.segments.memory import Memory
from centroidal.segments.model import CenterModel, assign_rows
from centroidal.segments.options import COMPARISONS, FINDING_THEIR_K, METHOD_OPTIONS, Plan
from centroidal.segments.preparing.features import CategoryFeature
from centroidal.segments.preparing.learning import Prepared, prepare
from centroidal.segments.segmentation import Segmentation
from centroidal.support.errors import InputError
from centroidal.support.wording import counted
from centroidal.tables.columns import name_words
from centroidal.tables.samples import Sample
from centroidal.tables.table import Table
from centroidal.work import Work

# The columns of a wider array are the axes of an embedding, and their profiles tell nothing.
_WIDEST_PROFILED_ARRAY = 64


def segment(
    table: Table, values: Mapping[str, Any], watch: bool, memory: Memory
) -> Work[Segmentation]:
    plan = Plan.among(values)
    method, metric = values["method"], values["metric"]
    if plan.k is not None and method in FINDING_THEIR_K:
        raise InputError(
            f"k is {plan.k}, but {method} finds its own number of clusters. Leave k out."
        )
    if metric == "haversine":
        plan = _on_the_globe(plan)
    preparing = (table, replace(plan, k=None, k_min=2, k_max=None))
    prepared = yield from memory.recall("prepared", preparing, lambda: prepare(table, plan))
    points, weights, seed = prepared.encoded.points, prepared.weights, values["random_state"]

    choosing = (preparing, plan.k_min, plan.k_max, metric == "cosine", seed)
    k, choice = plan.k, memory.peek("choice", choosing)
    if method in FINDING_THEIR_K:
        choice = None
    elif k is None:
        choice = yield from memory.recall(
            "choice", choosing, lambda: _choose(prepared, plan, metric == "cosine", seed)
        )
        k = choice.k
    if k is not None and k > len(points):
        raise InputError(
            f"k is {k:,}, but {table.name} has only {counted(len(points), 'row')} to cluster. Use "
            "a smaller k."
        )

    warnings, totals = table.warnings_on(prepared.selection.used), large.Totals()
    warnings += () if isinstance(table, Sample) else prepared.warnings
    steps: list[Step | Move] = []
    device = "cpu"
    if method in COMPARISONS:
        labels, centers, distances = yield from _compare(prepared, k, values)
        inertia = exact_sum(np.nan_to_num(distances * distances), weights)
    else:
        if isinstance(table, Sample):
            work = large.fit_whole(table, prepared, _method_values(values, k), totals)
        else:
            work = methods.fit_method(points, weights, _method_values(values, k), watch)
        fit, steps = yield from collect_steps(work, Move if method == "k-medoids" else Step)
        centers, inertia, device = fit.centers, fit.inertia, fit.device
        # The saved model labels its training rows as they are labelled here, by construction.
        labels, distances = yield from assign_rows(points, centers, metric)
        warnings += fit.warnings

    profiles = []
    if table.array is None or len(prepared.selection.forming) <= _WIDEST_PROFILED_ARRAY:
        profiles = yield from find_profiles(prepared, labels, len(centers))
    traits = [find_traits(profiles, j) for j in range(len(centers))]
    names = suggest_names([[trait.words for trait in each] for each in traits])
    if not profiles:
        names = [f"Cluster {j}" for j in range(len(centers))]
    if plan.k is None and choice and not choice.trials:
        warnings.append("There are too few different rows to form groups, so all are in one.")
    elif plan.k is None and choice and choice.verdict == "no clear groups":
        warnings.append(f"There are no clear groups in these columns; k = {k} is only a handy cut.")
    model = CenterModel(tuple(names), prepared.preparation, metric, centers)
    labelling = Labelling.of(table, prepared.encoded, labels, distances, names, warnings)
    if isinstance(table, Sample):
        labelling = large.of_whole(labelling, table, model, totals, warnings)
    return Segmentation(
        labelling,
        values,
        tuple(column.name for column in prepared.selection.forming),
        inertia,
        prepared.encoded,
        centers,
        metric,
        [[trait.detail for trait in each] for each in traits],
        None if method in COMPARISONS else model,
        choice,
        prepared,
        profiles,
        steps,
        device,
    )


def _on_the_globe(plan: Plan) -> Plan:
    is_altered = plan.scale not in ("auto", "none") or plan.log or plan.pca or plan.column_weights
    if len(plan.columns or ()) != 2 or is_altered:
        raise InputError(
            "The haversine metric needs just two columns, latitude and then longitude, in degrees. "
            "Name them, and use no scaling, logarithm, column weights or principal components."
        )
    first, second = plan.columns or ()
    is_turned = any(word.startswith(("lon", "lng")) for word in name_words(first))
    return replace(plan, scale="none", columns=(second, first) if is_turned else (first, second))


def _method_values(values: Mapping[str, Any], k: int | None) -> dict[str, Any]:
    given = {option.name: values[option.name] for option in METHOD_OPTIONS}
    return given if k is None else given | {"n_clusters": k}


def _choose(prepared: Prepared, plan: Plan, is_cosine: bool, seed: int | None) -> Work[Choice]:
    preparation = prepared.preparation
    parts = zip(preparation.features, preparation.spans, strict=True)
    categories = [span for feature, span in parts if isinstance(feature, CategoryFeature)]
    return choose_k(
        prepared.encoded.points,
        prepared.weights,
        plan.k_min,
        plan.k_max,
        seed,
        categories=() if preparation.components or is_cosine else categories,
        is_cosine=is_cosine,
    )


def _compare(
    prepared: Prepared, k: int | None, values: Mapping[str, Any]
) -> Work[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Labels, the clusters' means and each row's distance to its own."""
    from centroidal.comparisons.methods import compare

    for option in METHOD_OPTIONS:
        if option.name not in ("method", "random_state") and values[option.name] != option.default:
            raise InputError(f"{option.name} is not an option of {values['method']}. Leave it out.")
    points, weights = prepared.encoded.points, prepared.weights
    labels = yield from compare(values["method"], points, k or 1, weights, values["random_state"])
    if labels.max() < 0:
        raise InputError(
            f"The method {values['method']} takes every row for noise. Use another method."
        )
    centers = cluster_means(points, labels, weights, int(labels.max()) + 1)
    distances = np.sqrt(squared_to_own(points, centers, np.maximum(labels, 0)))
    return labels, centers, np.where(labels < 0, np.nan, distances)


def cluster_means(
    points: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, k: int
) -> np.ndarray:
    """(k, d), passing over rows labelled -1."""
    bins = (labels + 1).astype(np.intp)
    totals = np.bincount(bins, weights, k + 1)
    sums = [
        np.bincount(bins, axis if weights is None else axis * weights, k + 1) for axis in points.T
    ]
    return np.ascontiguousarray((np.array(sums) / np.where(totals > 0, totals, 1)).T[1:])
