"""What a segmentation can be asked for."""

from dataclasses import dataclass, replace
from typing import Any

from centroidal.methods.registry import METHODS, FitSettings
from centroidal.segments.recipes import rfm
from centroidal.segments.topics.options import TOPIC_OPTIONS
from centroidal.support.options import Option, declared, options_of

MOST_CLUSTERS = 65_536
MOST_SWEPT = 200


@dataclass(frozen=True)
class ColumnOptions:
    """Which columns form the segments, and how they are prepared."""

    columns: tuple[str, ...] | None = declared(
        "texts", None, "The columns that form the segments. Default: numbers and small categories."
    )
    describe: tuple[str, ...] | None = declared(
        "texts", None, "The columns that only describe them. Default: all the rest."
    )
    outcome: str | None = declared(
        "text",
        None,
        "A column to compare the segments by, which never forms them; or none. Default: one named "
        "churn, response, target, label or the like.",
    )
    scale: str = declared(
        "choice",
        "auto",
        "How numbers are made comparable; auto is standard for tables and none for arrays.",
        choices=("auto", "standard", "minmax", "robust", "none"),
        label="Scaling",
    )
    log: tuple[str, ...] | None = declared(
        "texts", None, "The columns to take the logarithm of, or none. Default: skewed amounts."
    )
    column_weights: tuple[str, ...] = declared(
        "texts", (), "COLUMN=WEIGHT; at 2, a column counts as two columns."
    )
    weight: str | None = declared(
        "text", None, "The column that says how many times each row counts.", label="Row weights"
    )
    blanks: str = declared(
        "choice",
        "fill",
        "Fill a row's blanks with averages if most of it is there, or skip every row with a blank.",
        choices=("fill", "skip"),
    )
    pca: int | None = declared(
        "integer",
        None,
        "Cluster on this many principal components.",
        low=1,
        high=256,
        label="Principal components",
    )


COLUMN_OPTIONS = options_of(ColumnOptions)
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
    Option("edits", "texts", (), 'Changes to the segments, in turn, such as "merge 0 3,split 1".'),
)
COMPARISONS = {
    "mixture": "a Gaussian mixture",
    "dbscan": "DBSCAN",
    "ward": "Ward's hierarchical clustering",
    "spectral": "spectral clustering",
}
FINDING_THEIR_K = ("x-means", "dbscan")
_CHANGED: dict[str, dict[str, Any]] = {
    "method": {"choices": (*METHODS, *COMPARISONS)},
    "init": {"kind": "choice"},
}
METHOD_OPTIONS = tuple(
    replace(option, **_CHANGED.get(option.name, {}))
    for option in options_of(FitSettings)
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
    *TOPIC_OPTIONS,
)
OPTIONS = (*K_OPTIONS, *COLUMN_OPTIONS, *METHOD_OPTIONS, *RECIPE_OPTIONS)
