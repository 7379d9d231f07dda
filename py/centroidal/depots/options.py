"""The options of a plan and the limits on its size. The command's help loads only this."""

from centroidal.support.options import Option

MOST_DEPOTS = 1000
MOST_PAIRS = 50_000_000  # customers x depots under capacities, and the cells of a cost matrix
LARGEST_NUMBER = 1e15
_TINY = 1e-12

RULE_OPTIONS = (
    Option(
        "k",
        "integer",
        help="How many depots in all, the pinned ones included. "
        "Leave it out to let a share to cover, or fixed costs, decide.",
        low=1,
        high=MOST_DEPOTS,
        label="Depots",
    ),
    Option(
        "sites",
        "choice",
        "auto",
        "Where new depots may stand; auto is candidates if there are any, and otherwise free.",
        choices=("auto", "free", "customers", "candidates"),
    ),
    Option(
        "objective",
        "choice",
        "distance",
        "Minimise demand x distance, or demand x its square as k-means does.",
        choices=("distance", "squared"),
    ),
    Option("capacity", "number", help="The demand that a depot can serve.", low=_TINY),
    Option("capacities", "texts", (), "One for each depot that has none of its own, in turn."),
    Option("fixed_cost", "number", 0.0, "The cost of having a depot.", low=0, high=1e30),
    Option(
        "rate", "number", 1.0, "The cost of one unit of demand over one km or mile.", _TINY, 1e12
    ),
    Option("detour", "number", 1.0, "Road distance over straight distance.", 1, 10, step=0.05),
    Option("units", "choice", "km", "Of every distance given and shown.", choices=("km", "miles")),
    Option(
        "cover",
        "number",
        help="Find the fewest depots with this percentage of demand in reach (--within).",
        low=1,
        high=100,
    ),
    Option("within", "number", help="Report the share of demand within this distance.", low=_TINY),
    Option(
        "method",
        "choice",
        "search",
        "exact goes on to prove the best choice among customers or candidates.",
        choices=("search", "exact"),
    ),
    Option("bound", "flag", True, "Work out a lower bound, where one holds."),
    Option("seed", "integer", 0, "Of the search's random choices.", low=0, high=2**32 - 1),
)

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
)

FILE_OPTIONS = (
    Option(
        "existing", "file", help="A table of today's depots. They are pinned unless it says no."
    ),
    Option("candidates", "file", help="A table of the sites that new depots may take."),
    Option("matrix", "file", help="A table of costs from sites to customers, such as road times."),
)
