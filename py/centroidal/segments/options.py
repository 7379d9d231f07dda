"""What a segmentation can be asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from centroidal.methods import registry as methods
from centroidal.segments.recipes import rfm, topics
from centroidal.support.options import Option

MOST_CLUSTERS = 65_536
MOST_SWEPT = 200

COLUMN_OPTIONS = (
    Option(
        "columns",
        "texts",
        None,
        "The columns that form the segments. Default: numbers and small categories.",
    ),
    Option(
        "describe", "texts", None, "The columns that only describe them. Default: all the rest."
    ),
)
PREPARING_OPTIONS = (
    Option(
        "scale",
        "choice",
        "auto",
        "How numbers are made comparable; auto is standard for tables and none for arrays.",
        choices=("auto", "standard", "minmax", "robust", "none"),
        label="Scaling",
    ),
    Option(
        "log",
        "texts",
        None,
        "The columns to take the logarithm of, or none. Default: skewed amounts.",
    ),
    Option("column_weights", "texts", (), "COLUMN=WEIGHT; at 2, a column counts as two columns."),
    Option(
        "weight",
        "text",
        None,
        "The column that says how many times each row counts.",
        label="Row weights",
    ),
    Option(
        "blanks",
        "choice",
        "fill",
        "Fill a row's blanks with averages if most of it is there, or skip every row with a blank.",
        choices=("fill", "skip"),
    ),
    Option(
        "pca",
        "integer",
        None,
        "Cluster on this many principal components.",
        low=1,
        high=256,
        label="Principal components",
    ),
)
K_OPTIONS = (
    Option(
        "k",
        "integer",
        None,
        "How many clusters. Default: try a range and recommend one.",
        low=1,
        high=MOST_CLUSTERS,
    ),
    Option(
        "k_min", "integer", 2, "The smallest k to try.", low=2, high=MOST_SWEPT, label="Try k from"
    ),
    Option(
        "k_max",
        "integer",
        None,
        "The largest k to try. Default: 10, and further while clear groups keep appearing.",
        low=2,
        high=MOST_SWEPT,
        label="Try k up to",
    ),
)
COMPARISONS = {
    "mixture": "a Gaussian mixture",
    "dbscan": "DBSCAN",
    "ward": "Ward's hierarchical clustering",
    "spectral": "spectral clustering",
}
FINDING_THEIR_K = ("x-means", "dbscan")
_CHANGED: dict[str, dict[str, Any]] = {
    "method": {"choices": (*methods.METHODS, *COMPARISONS)},
    "random_state": {"flag": "--seed"},
}
METHOD_OPTIONS = tuple(
    replace(option, **_CHANGED.get(option.name, {}))
    for option in methods.OPTIONS
    if option.name != "n_clusters"
)
RECIPE_OPTIONS = (
    Option(
        "recipe",
        "choice",
        "auto",
        "What to segment: the rows, the customers behind transactions, or the topics of a text "
        "column.",
        choices=("auto", "rows", "rfm", "topics"),
    ),
    *rfm.OPTIONS,
    *topics.OPTIONS,
)
OPTIONS = (*K_OPTIONS, *COLUMN_OPTIONS, *PREPARING_OPTIONS, *METHOD_OPTIONS, *RECIPE_OPTIONS)


@dataclass(frozen=True)
class Plan:
    """The checked values of the options on columns, preparing and k."""

    columns: tuple[str, ...] | None = None
    describe: tuple[str, ...] | None = None
    scale: str = "auto"
    log: tuple[str, ...] | None = None
    column_weights: tuple[str, ...] = ()
    weight: str | None = None
    blanks: str = "fill"
    pca: int | None = None
    k: int | None = None
    k_min: int = 2
    k_max: int | None = None

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> "Plan":
        return cls(**{field.name: values[field.name] for field in fields(cls)})
