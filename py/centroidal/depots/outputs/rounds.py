"""The rounds of a search, as the page plays them."""

from centroidal.depots.formulation import cost_scale, site_mode
from centroidal.depots.results import Plan
from centroidal.depots.solvers.problem import Round
from centroidal.depots.study import Study, positions
from centroidal.reports.frames import Frame, Recorder, matching_order, thinned

_MOST_ROUNDS, _MOST_DEPOTS, _MOST_LABELLED = 12, 200, 30_000


def playable(rounds: list[Round], study: Study, plan: Plan) -> list[Frame]:
    """A dozen at most, in which the depots have their final numbers."""
    k, space = len(plan.sites), study.space
    rounds = [one for one in rounds if len(one.places) == k]
    if not rounds or k > _MOST_DEPOTS:
        return []
    order = matching_order(space.embed(positions(plan.sites)), rounds[-1].places)
    # The search for free sites leaves out the fixed costs, which it cannot change.
    is_free = site_mode(study, plan.rules) == "free"
    shared = sum(depot.fixed_cost for depot in plan.depots) if is_free else 0.0
    recorder = Recorder(study.points, space.coordinates)
    has_labels = study.matrix is None and len(study.demand) <= _MOST_LABELLED
    for places, cost, phase in thinned(rounds, _MOST_ROUNDS):
        show = recorder.assigned if has_labels and phase != "capacity" else recorder.show
        show(phase, places[order], objective=cost * cost_scale(study, plan.rules) + shared)
    return recorder.frames
