"""Turns a study and its rules into the problem that the searches solve."""

from dataclasses import replace

import numpy as np

from centroidal.depots.options import Rules
from centroidal.depots.solvers.problem import ImpossiblePlan, SitingProblem
from centroidal.depots.study import Site, Study, positions
from centroidal.support.errors import InputError


def site_mode(study: Study, rules: Rules) -> str:
    mode = rules.sites
    if mode == "auto":
        mode = "candidates" if study.candidates or study.matrix is not None else "free"
    if study.matrix is not None and mode != "candidates":
        raise InputError(
            "A cost matrix has costs only from the sites that it names. "
            "Place the depots at candidates, or leave the matrix out.",
            "sites",
        )
    if mode == "candidates" and not study.candidates and not study.existing:
        raise InputError(
            "Depots are to stand at candidates, but there are none. Give a table of them.",
            "candidates",
        )
    if mode == "free" and rules.method == "exact":
        raise InputError(
            "The exact method chooses among listed sites. "
            "Place the depots at customers, or give candidates.",
            "sites",
            "candidates",
        )
    return mode


def with_defaults(pinned: tuple[Site, ...], rules: Rules) -> tuple[tuple[Site, ...], list[float]]:
    """The pinned depots, each with its capacity, and the capacities that are left for others."""
    waiting = list(rules.capacities) or [rules.capacity or np.inf]
    filled = []
    for site in pinned:
        if site.capacity is None:
            site = replace(site, capacity=waiting.pop(0) if len(waiting) > 1 else waiting[0])
        filled.append(site)
    return tuple(filled), waiting


def formulate(
    study: Study, rules: Rules, pinned: tuple[Site, ...], mode: str
) -> tuple[SitingProblem, tuple[Site, ...]]:
    """The problem, and those of its sites that have a record. Customers follow them as sites."""
    pinned, new_capacities = with_defaults(pinned, rules)
    offered = () if mode == "free" else study.existing
    offered += study.candidates if mode == "candidates" else ()
    # Sites in one town share a position, so a pin takes only the site of its name, if there is one.
    known = {(site.name, site.position) for site in study.existing + study.candidates}
    taken = {(s.name if (s.name, s.position) in known else None, s.position) for s in pinned}
    listed = pinned + tuple(
        replace(site, pinned=False)
        for site in offered
        if taken.isdisjoint([(site.name, site.position), (None, site.position)])
    )
    points, demand = study.points[study.served], study.demand[study.served]
    sites = study.space.embed(positions(listed))
    if mode == "customers":  # those without demand are places too
        idle = study.points[study.demand == 0]
        sites = np.concatenate([sites, points, idle[np.lexsort(idle.T)]])
    capacities, fixed_costs = np.full(len(sites), np.nan), np.full(len(sites), rules.fixed_cost)
    for row, site in enumerate(listed):
        capacities[row] = np.nan if site.capacity is None else site.capacity
        fixed_costs[row] = rules.fixed_cost if site.fixed_cost is None else site.fixed_cost
    if len(new_capacities) > 1 and not np.isnan(capacities[len(pinned) :]).all():
        raise InputError(
            "Some sites have a capacity of their own, so capacities cannot be dealt out in turn. "
            "Give one capacity for the rest, or fill in the table's capacity column."
        )
    problem = SitingProblem(
        study.space,
        points,
        demand,
        rules.objective == "squared",
        sites,
        len(pinned),
        mode == "free",
        capacities,
        np.array(new_capacities),
        fixed_costs / cost_scale(study, rules),
        None if study.matrix is None else _matrix(study, listed, mode == "candidates"),
    )
    return problem, listed


def cost_scale(study: Study, rules: Rules) -> float:
    """What turns a cost of the problem into the user's."""
    scale = study.scale(rules)
    return rules.rate * (scale * scale if rules.objective == "squared" else scale)


def _matrix(study: Study, sites: tuple[Site, ...], has_all: bool) -> np.ndarray:
    """A missing route becomes so dear that a plan takes one only if it finds no other way."""
    assert study.matrix is not None
    matrix = np.array([study.matrix[site.name][study.served] for site in sites])
    routes = np.isfinite(matrix)
    if has_all and len(cut_off := study.served[~routes.any(axis=0)]):
        raise ImpossiblePlan(
            f"No plan exists: the cost matrix has no route to the customer at "
            f"{tuple(study.coordinates[cut_off[0]].tolist())}. Fill in a cost, or add a site."
        )
    demand = study.demand[study.served]
    matrix[~routes] = (matrix[routes].max(initial=0) or 1.0) * min(
        2 * demand.sum() / demand.min(), 1e9
    )
    return matrix
