"""The options of a plan and the limits on its size. The command's help loads only this."""

from dataclasses import dataclass

from centroidal.support.errors import InputError
from centroidal.support.options import Option, declared, options_of

MOST_DEPOTS = 1000
MOST_PAIRS = 50_000_000  # customers x depots under capacities, and the cells of a cost matrix
LARGEST_NUMBER = 1e15
_TINY = 1e-12
KM_PER_MILE = 1.609344


@dataclass(frozen=True)
class Rules:
    """What a plan must keep to."""

    k: int | None = declared(
        "integer",
        help="How many depots in all, the pinned ones included. "
        "Leave it out to let a share to cover, or fixed costs, decide.",
        low=1,
        high=MOST_DEPOTS,
        label="Depots",
    )
    sites: str = declared(
        "choice",
        "auto",
        "Where new depots may stand; auto is candidates if there are any, and otherwise free.",
        choices=("auto", "free", "customers", "candidates"),
    )
    objective: str = declared(
        "choice",
        "distance",
        "Minimise demand x distance, or demand x its square as k-means does.",
        choices=("distance", "squared"),
    )
    capacity: float | None = declared(
        "number", help="The demand that a depot can serve.", low=_TINY
    )
    capacities: tuple[float, ...] = declared(
        "numbers", (), "One for each depot that has none of its own, in turn.", low=_TINY
    )
    fixed_cost: float = declared("number", 0.0, "The cost of having a depot.", low=0, high=1e30)
    rate: float = declared(
        "number", 1.0, "The cost of one unit of demand over one km or mile.", low=_TINY, high=1e12
    )
    detour: float = declared(
        "number", 1.0, "Road distance over straight distance.", low=1, high=10, step=0.05
    )
    units: str = declared(
        "choice", "km", "Of every distance given and shown.", choices=("km", "miles")
    )
    goal: str = declared(
        "choice",
        "cost",
        "The least cost, or the most demand within a distance and then the least cost.",
        choices=("cost", "cover"),
    )
    cover: float | None = declared(
        "number",
        help="The percentage of demand that must lie within a distance. Without k or fixed costs, "
        "the fewest depots that do it are found.",
        low=1,
        high=100,
    )
    within: float | None = declared(
        "number", help="Report the share of demand within this distance.", low=_TINY
    )
    method: str = declared(
        "choice",
        "search",
        "exact goes on to prove the best choice among customers or candidates.",
        choices=("search", "exact"),
    )
    bound: bool = declared("flag", True, "Work out a lower bound, where one holds.")
    seed: int = declared("integer", 0, "Of the search's random choices.", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        if self.capacities and self.capacity is not None:
            raise InputError(
                "Both capacity and capacities are given. Keep one of them.",
                "capacity",
                "capacities",
            )
        if self.cover is not None and self.within is None:
            raise InputError("The share to cover needs a distance. Give one.", "within")
        if self.goal == "cover" and self.cover is not None:
            raise InputError(
                "The goal is the most cover, but a share to cover is given too. Keep one.",
                "goal",
                "cover",
            )
        if self.goal == "cover" and (self.within is None or self.k is None):
            raise InputError(
                "To cover the most demand, give the number of depots and the distance.",
                "k",
                "within",
            )

    @property
    def minds_reach(self) -> bool:
        return self.cover is not None or self.goal == "cover"

    @property
    def per_km(self) -> float:
        return 1 / KM_PER_MILE if self.units == "miles" else 1.0


RULE_OPTIONS = options_of(Rules)
COLUMN_OPTIONS = (
    Option(
        "weight",
        "text",
        help="The column of demand, or none. By default, one named demand, weight or the like.",
    ),
    Option("lat", "text", help="The column of latitudes, if its name is unusual."),
    Option("lon", "text", help="The column of longitudes."),
    Option("x", "text", help="The first column of plane coordinates.", flag="--x"),
    Option("y", "text", help="The second column of plane coordinates.", flag="--y"),
    Option("postcode", "text", help="The column of postcodes, for rows without coordinates."),
    Option("town", "text", help="The column of towns."),
    Option("region", "text", help="The column of states or regions, which tells towns apart."),
    Option("address", "text", help="A column that holds the postcode or the town among more."),
    Option(
        "country",
        "text",
        help="Of the places: a name, a code or a column. By default, the one that fits them.",
    ),
    *(
        Option(f"{table}_{term}", "text", help=f"The column of {words} in that table, or none.")
        for table in ("existing", "candidates")
        for term, words in (("capacity", "capacities"), ("fixed_cost", "fixed costs"))
    ),
    Option("matrix_column", "text", help="The matrix's column of costs, if it has several."),
    Option("matrix_unit", "text", help="What the matrix holds, such as minutes or euros."),
    Option("postcodes", "file", help="A country's postal codes from GeoNames, to add to our own."),
)

FILE_OPTIONS = (
    Option(
        "existing", "file", help="A table of today's depots. They are pinned unless it says no."
    ),
    Option("candidates", "file", help="A table of the sites that new depots may take."),
    Option("matrix", "file", help="A table of costs from sites to customers, such as road times."),
)
