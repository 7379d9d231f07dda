"""The tasks behind `fit` and `predict` in `centroidal.js`."""

from pathlib import Path
from typing import Any

import numpy as np

from centroidal.methods import functions
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.rows.pieces import Pieces
from centroidal.support.errors import InputError
from centroidal.support.options import Option, options_of
from centroidal.support.tasks import task
from centroidal.work import Progress, Work, relaying

_ROWS = (
    Option("points", "array", help="The rows, one after another."),
    Option("source", "file", help="A .npy, .fvecs or CSV file, in place of points."),
)


def _as_rows(flat: np.ndarray, n_features: int | None, name: str) -> np.ndarray:
    if flat.ndim != 1:
        return flat
    if n_features is None:
        raise InputError("n_features is missing. Give the number of values in each row.")
    if len(flat) % n_features:
        raise InputError(
            f"{name} has {len(flat):,} values, which is not a whole number of rows of "
            f"{n_features:,}. Check n_features."
        )
    return flat.reshape(-1, n_features)


def _given(points: np.ndarray | None, source: Path | None, n_features: int | None) -> Any:
    if (points is None) == (source is None):
        raise InputError("Give the rows either as a typed array or as a file.")
    return source if points is None else _as_rows(points, n_features, "The array")


@task(
    *_ROWS,
    Option("n_features", "integer", help="The number of values in each row.", low=1),
    Option("sample_weight", "array", help="One weight for each row."),
    Option("watch", "flag", False, "Report each step."),
    *options_of(FitSettings),
)
def fit(
    points: np.ndarray | None,
    source: Path | None,
    n_features: int | None,
    sample_weight: np.ndarray | None,
    watch: bool,
    **options: Any,
) -> Work[dict[str, Any]]:
    rows = _given(points, source, n_features)
    if not isinstance(init := options["init"], str):
        width = init.size // options["n_clusters"] or 1 if points is None else n_features
        options["init"] = _as_rows(init, width, "init")
    work = fit_method(rows, sample_weight, FitSettings(**options), watch)
    if not watch:
        work = relaying(
            work, lambda each: each if isinstance(each, Progress) else Progress("Clustering")
        )
    result = yield from work
    return {**vars(result), "n_clusters": len(result.centers)}


@task(
    *_ROWS,
    Option("fitted", "any", help="The result of fit.", required=True),
)
def predict(points: np.ndarray | None, source: Path | None, fitted: Any) -> np.ndarray:
    try:
        k, metric = int(fitted["n_clusters"]), fitted["metric"]
        centers: Any = np.asarray(fitted["centers"], np.float64).reshape(k, -1)
        d = centers.shape[1]
        if given := fitted.get("pieces"):
            parts = {name: np.asarray(each) for name, each in given.items() if each is not None}
            centers = Pieces(**parts | {"centers": parts["centers"].reshape(-1, d)})
            if not centers.is_sound(k, d):
                raise ValueError
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(
            "The second argument is not a result of fit. Pass it as it came."
        ) from None
    return functions.predict(_given(points, source, d), centers, metric=metric)
