"""The rounds of a search, as the page plays them."""

from typing import Any

import numpy as np

from centroidal.depots.formulation import cost_scale, site_mode
from centroidal.depots.results import Plan
from centroidal.depots.solvers.problem import Round
from centroidal.depots.study import Study, positions
from centroidal.metrics.matching import cheapest_matching
from centroidal.rows.nearest import nearest

_MOST_ROUNDS, _MOST_DEPOTS, _MOST_LABELLED = 12, 200, 30_000


def playable(rounds: list[Round], study: Study, plan: Plan) -> list[dict[str, Any]]:
    """A dozen at most, in which the depots have their final numbers."""
    k, space = len(plan.sites), study.space
    rounds = [one for one in rounds if len(one.places) == k]
    if not rounds or k > _MOST_DEPOTS:
        return []
    kept = np.unique(np.linspace(0, len(rounds) - 1, _MOST_ROUNDS).astype(int))
    final = space.embed(positions(plan.sites))
    order = cheapest_matching(space.distances(final, rounds[-1].places))[1]
    # The search for free sites leaves out the fixed costs, which it cannot change.
    is_free = site_mode(study, plan.rules) == "free"
    shared = sum(depot.fixed_cost for depot in plan.depots) * is_free
    shown = []
    for places, cost, phase in (rounds[index] for index in kept):
        is_nearest = phase != "capacity" and study.matrix is None
        has_labels = is_nearest and len(study.demand) <= _MOST_LABELLED
        shown.append(
            {
                "coordinates": space.coordinates(places[order]),
                "labels": nearest(study.points, places[order]) if has_labels else None,
                "cost": cost * cost_scale(study, plan.rules) + shared,
                "phase": phase,
            }
        )
    return shown
