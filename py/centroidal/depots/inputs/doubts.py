"""The places that were not found or are uncertain, for a user to check and to correct."""

from typing import Any

import numpy as np

from centroidal.depots.inputs.locating import Located
from centroidal.depots.places.placing import AREA, BLANK, HAND, LARGEST, METHODS, OVERRULED, REASONS
from centroidal.depots.spelling import percent
from centroidal.support.wording import counted, listed
from centroidal.tables.table import Table

_MOST_PLACES, _MOST_LINES = 200, 10
_UNCERTAIN = {
    LARGEST: "by far the largest of several towns of that name",
    OVERRULED: "the town, because the postcode lies elsewhere",
    AREA: "the middle of the postcodes that begin alike, because their own is not known",
}


def doubtful_places(table: Table, located: Located, demand: np.ndarray) -> list[dict[str, Any]]:
    """Those that were corrected, then the unplaced and the uncertain ones, by falling demand."""
    if not located.addressed or not located.placed:
        return []
    addressed, methods = located.addressed, located.placed.methods
    rows = np.flatnonzero(np.isin(methods, [*REASONS, *_UNCERTAIN, HAND]) & (methods != BLANK))
    rows = rows[np.argsort(addressed.places[rows], kind="stable")]
    places, starts, counts = np.unique(
        addressed.places[rows], return_index=True, return_counts=True
    )
    shares = np.bincount(addressed.places[rows], demand[rows], 1)[places] / (demand.sum() or 1)
    own = addressed.placed.methods[places]
    return [
        {
            "place": addressed.asked.spelled(places[at]),
            "is_placed": bool(own[at] >= 0),
            "finding": REASONS.get(own[at]) or f"placed by {METHODS[own[at]]}",
            "count": int(counts[at]),
            "lines": table.lines_of(rows[starts[at] :][: min(counts[at], _MOST_LINES)]).tolist(),
            "share": float(shares[at]),
            "choices": addressed.choices(places[at]),
        }
        for at in np.lexsort((-shares, own >= 0, own != HAND))[:_MOST_PLACES]
    ]


def examples(located: Located, rows: np.ndarray) -> str:
    """What the table says of some of these rows' places."""
    if not (addressed := located.addressed):
        return ""
    texts = [
        addressed.asked.spelled(place) for place in dict.fromkeys(addressed.places[rows[:500]])
    ]
    return listed([repr(text) for text in texts if text], 4) if any(texts) else ""


def uncertainties(table: Table, located: Located, demand: np.ndarray | None) -> list[str]:
    notes = []
    for method, words in _UNCERTAIN.items() if located.placed else ():
        assert located.placed
        if len(rows := np.flatnonzero(located.placed.methods == method)):
            share = (
                ""
                if demand is None
                else f" ({percent(demand[rows].sum() / demand.sum())} of the demand)"
            )
            notes.append(
                f"{counted(len(rows), 'row')} of {table.name}{share} placed at {words}: "
                f"{examples(located, rows)}."
            )
    return notes
