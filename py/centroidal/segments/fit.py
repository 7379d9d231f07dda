"""Prepares a table's rows, chooses k, clusters them and describes the clusters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.kmeans.search import refinement_budget
from centroidal.medoids.problem import Move
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.rows.assign import Nearest
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.rows.pieces import Pieces
from centroidal.rows.sums import exact_sum, labelled_means
from centroidal.segments import large
from centroidal.segments.choosing.rivals import parted_groups, telling_columns
from centroidal.segments.choosing.sweep import Scan, choose_k
from centroidal.segments.choosing.verdict import Choice
from centroidal.segments.edits import Division, about_means, applied, divided, planned
from centroidal.segments.explaining.cards import find_cards
from centroidal.segments.explaining.outcome import outcome_for
from centroidal.segments.explaining.profiles import find_profiles
from centroidal.segments.explaining.silhouettes import find_silhouettes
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
# Counted work for each cluster. Past so many rows, the usual search is as short.
_WORK_A_ROW, _WORK_A_CLUSTER, _PROMPT_ROWS = 4e3, 5e6, 50_000


class _Fit(NamedTuple):
    parts: Division
    inertia: float
    steps: list[Step | Move]
    device: str
    warnings: tuple[str, ...]
    totals: large.Totals
    pieces: Pieces | None = None
    column_weights: np.ndarray | None = None


def segment(
    table: Table, values: Mapping[str, Any], watch: bool, memory: Memory, least_useful: int = 2
) -> Work[Segmentation]:
    """Fewer than `least_useful` segments are recommended only if they are clear groups."""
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
    # Only a metric with means changes the sweep, which is always by k-means.
    space = settings.space if settings.space.has_means else EUCLIDEAN
    seed, points, weights = values["random_state"], prepared.encoded.points, prepared.weights
    sweep = values["k_min"], values["k_max"], seed, space, least_useful, method == "subspace"
    parted = 0
    if method == "ensemble":
        parted = yield from memory.recall(
            "parted", (preparing, seed), lambda: _count_parted(prepared, seed)
        )
    scan = None if method in FINDING_THEIR_K or parted else memory.peek("scan", (preparing, sweep))
    if k is None and parted:
        k = min(max(parted, values["k_min"]), values["k_max"] or parted)
    elif k is None and method not in FINDING_THEIR_K:
        scan = yield from memory.recall("scan", (preparing, sweep), lambda: _scan(prepared, *sweep))
        n_rows = len(prepared.encoded.points)
        fewest, most = (
            -(-n_rows // (settings.size_max or n_rows)),
            n_rows // (settings.size_min or 1),
        )
        k = max(min(scan.choice.k, most), fewest)
    fit = yield from memory.recall(
        "fit", (preparing, settings, k, watch), lambda: _fit(table, prepared, k, settings, watch)
    )
    parts, edits = fit.parts, []
    for request in values["edits"]:
        edits.append((yield from planned(request, parts, points, weights, settings.space)))
        parts = yield from applied(edits[-1], parts, points, settings.space)
    centers, labels, distances, confidence = parts
    profiles = []
    if table.array is None or len(prepared.selection.forming) <= _WIDEST_PROFILED_ARRAY:
        profiles = yield from find_profiles(prepared, labels, len(centers))
    cards = yield from find_cards(prepared, profiles, labels, len(centers))
    silhouettes = None
    choice = scan and scan.choice
    is_recommended = bool(choice and choice.trials and k == choice.k and not edits)
    if watch or is_recommended:
        silhouettes = yield from find_silhouettes(
            fit.pieces.scaled(points) if fit.pieces else points,
            labels,
            weights,
            settings.space,
            len(centers),
        )
    if choice and silhouettes and is_recommended and method == "k-means" and space == EUCLIDEAN:
        choice = choice.with_silhouette(silhouettes.score)
    warnings = [
        *table.warnings_on(prepared.selection.used),
        *(() if isinstance(table, TableSample) else prepared.warnings),
        *fit.warnings,
        *(_doubts(choice) if choice and values["k"] is None else ()),
    ]
    names = tuple(card.name for card in cards)
    model = CenterModel(
        names,
        prepared.preparation,
        metric,
        fit.parts.centers,
        edits=tuple(edits),
        pieces=fit.pieces,
    )
    labelling = Labelling.of(
        table, prepared.encoded, labels, distances, names, warnings, confidence
    )
    if isinstance(table, TableSample):
        labelling = yield from large.of_whole(labelling, table, model, fit.totals, warnings)
    return Segmentation(
        labelling,
        values,
        tuple(column.name for column in prepared.selection.forming),
        _inertia(distances, weights, settings.space, labelling) if edits else fit.inertia,
        prepared.encoded,
        centers,
        settings.space,
        cards,
        None if method in COMPARISONS else model,
        choice,
        scan,
        silhouettes,
        outcome_for(prepared.selection.outcome, labelling, prepared.selection.weight),
        prepared,
        profiles,
        () if edits else fit.steps,
        fit.device,
        column_weights=_by_column(fit.column_weights, prepared),
    )


def _count_parted(prepared: Prepared, seed: int | None) -> Work[int]:
    """How many groups have gaps between them, or 0."""
    pieces = yield from parted_groups(prepared.encoded.points, prepared.weights, seed)
    return pieces.n_clusters if pieces else 0


def _by_column(weights: np.ndarray | None, prepared: Prepared) -> dict[str, float]:
    """The subspace method's, from the heaviest down. A category's levels count together."""
    if weights is None:
        return {}
    preparation = prepared.preparation
    names = [f"Component {axis + 1}" for axis in range(len(weights))]
    if not preparation.components:
        names = [feature.column for feature in preparation.features]
        weights = np.sqrt(
            np.add.reduceat(weights * weights, [span.start for span in preparation.spans])
        )
    return {names[at]: float(weights[at]) for at in np.argsort(-weights, kind="stable")}


def _doubts(choice: Choice) -> list[str]:
    if not choice.trials:
        return ["There are too few different rows to form groups, so all are in one."]
    return [choice.caveat] * (choice.verdict == "no clear groups")


def _inertia(
    distances: np.ndarray,
    weights: np.ndarray | None,
    metric: Metric,
    labelling: Labelling | None = None,
) -> float:
    """A large file's is estimated from its sample."""
    costs = np.nan_to_num(distances * distances if metric == EUCLIDEAN else distances)
    growth = labelling.n_rows / len(labelling.labels) if labelling else 1
    return exact_sum(costs, weights) * growth


def _fit(
    table: Table, prepared: Prepared, k: int | None, settings: FitSettings, watch: bool
) -> Work[_Fit]:
    points, weights, totals = prepared.encoded.points, prepared.weights, large.Totals()
    if k is not None and k > len(points):
        raise InputError(
            f"k is {k:,}, but {table.name} has only {counted(len(points), 'row')} to cluster. Use "
            "a smaller k.",
            "k",
        )
    if settings.method in COMPARISONS:
        parts = yield from _compare(prepared, k, settings)
        return _Fit(parts, _inertia(parts.distances, weights, EUCLIDEAN), [], "cpu", (), totals)
    settings = replace(settings, n_clusters=k or settings.n_clusters)
    if (
        (settings.method, settings.refine) == ("k-means", "auto")
        and settings.refinement
        and table.array is None
        and not settings.has_sizes
    ):
        settings = replace(settings, refine=_prompt_effort(prepared, settings.n_clusters))
    if isinstance(table, TableSample) and settings.has_sizes:
        raise InputError(
            f"{table.name} is too large to hold, as limits on sizes need. Split it.",
            "size_min",
            "size_max",
        )
    if isinstance(table, TableSample):
        work = large.fit_whole(table, prepared, settings, totals)
    else:
        work = fit_method(points, weights, settings, watch)
    fit, steps = yield from collect_steps(work, Move if settings.method == "k-medoids" else Step)
    # The saved model labels its training rows as they are labelled here, by construction.
    parts = yield from divided(points, fit.centers, settings.space, fit.pieces)
    warnings = fit.warnings
    if settings.has_sizes and (moved := np.count_nonzero(parts.labels != fit.labels)):
        own = Nearest(settings.space.embed(points), fit.centers, settings.space, fit.labels)
        parts = Division(fit.centers, own.labels, own.distances)
        warnings += (
            f"To keep the sizes, {counted(int(moved), 'row')} went to another segment than the "
            "nearest. "
            "The saved model and its SQL give each row the nearest, with no limit.",
        )
    return _Fit(
        parts, fit.inertia, steps, fit.device, warnings, totals, fit.pieces, fit.column_weights
    )


def _prompt_effort(prepared: Prepared, k: int) -> float:
    """A few segments are soon at their best, and the user is waiting for them."""
    n, d = prepared.encoded.points.shape
    if n > _PROMPT_ROWS:
        return 1.0
    n = len(distinct_rows(prepared.encoded.points).rows)
    return min(1.0, k * min(n * _WORK_A_ROW, _WORK_A_CLUSTER) / refinement_budget(n, d, k))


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


def _scan(
    prepared: Prepared,
    k_min: int,
    k_max: int | None,
    seed: int | None,
    metric: Metric,
    least_useful: int,
    weighs_columns: bool,
) -> Work[Scan]:
    preparation, points = prepared.preparation, prepared.encoded.points
    if weighs_columns:
        points = (yield from telling_columns(points, prepared.weights, seed)).scaled(points)
    parts = zip(preparation.features, preparation.spans, strict=True)
    categories = [span for feature, span in parts if isinstance(feature, CategoryFeature)]
    if preparation.components or metric != EUCLIDEAN or weighs_columns:
        categories = []  # their coordinates are mixed with the others'
    return (
        yield from choose_k(
            points, prepared.weights, k_min, k_max, seed, categories, metric, least_useful
        )
    )


def _compare(prepared: Prepared, k: int | None, settings: FitSettings) -> Work[Division]:
    """The centres are the clusters' means."""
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
    return about_means(
        points, labelled_means(points, labels, weights, int(labels.max()) + 1), labels
    )
