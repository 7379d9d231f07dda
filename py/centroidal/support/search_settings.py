"""The options that every search for centres takes, whether they are means or medoids."""

from dataclasses import KW_ONLY, dataclass

from centroidal.support.options import declared


@dataclass(frozen=True)
class SearchSettings:
    n_clusters: int = declared("integer", 8, "The number of clusters.", low=1, flag="-k")
    _: KW_ONLY
    max_iter: int = declared(
        "integer", 300, "The most rounds of one run.", low=1, label="Most rounds"
    )
    refine: bool | float | str = declared(
        "effort", "auto", "Search for a better optimum.", choices=("auto",)
    )
    n_threads: int | None = declared(
        "integer", None, "Cores to use; all that are allowed unless given.", low=1, label="Threads"
    )
    random_state: int | None = declared(
        "integer", 0, "The seed of all draws.", low=0, takes_none=True, label="Seed", flag="--seed"
    )
