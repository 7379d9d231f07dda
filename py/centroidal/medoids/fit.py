"""The one entry to every k-medoids method."""

from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.medoids.alternate import alternate
from centroidal.medoids.bound import certify
from centroidal.medoids.exact import prove
from centroidal.medoids.fasterpam import rough_out, settle
from centroidal.medoids.layout import arrange, sites_named
from centroidal.medoids.perturbation import escape
from centroidal.medoids.problem import SEARCHES, MedoidPlan, Problem
from centroidal.medoids.search import Search
from centroidal.rows.assign import assign
from centroidal.rows.sums import exact_sum
from centroidal.support.options import Option, checked
from centroidal.support.search_settings import SearchSettings
from centroidal.work import Work


def fit_medoids(
    problem: Problem,
    method: str = "fasterpam",
    *,
    start: Any = None,
    refine: bool = True,
    bound: bool = False,
    max_iter: int = SearchSettings.max_iter,
    seed: Any = 0,
    watch: bool = False,
    n_threads: int | None = None,
) -> Work[MedoidPlan]:
    """Search from `start`, which may name fewer than k candidates, or from a start of its own.

    `refine` adds perturbations to FasterPAM, and `bound` adds a lower bound to any plan. A
    watched search yields a `Move` for each round or improvement.
    """
    method = Option("method", "choice", required=True, choices=SEARCHES).check(method)
    given = {"refine": refine, "max_iter": max_iter, "n_threads": n_threads, "random_state": seed}
    return (
        yield from search_medoids(
            problem, method, checked(SearchSettings, given), start, bound, watch
        )
    )


def search_medoids(
    problem: Problem,
    method: str,
    settings: SearchSettings,
    start: Any = None,
    bound: bool = False,
    watch: bool = False,
) -> Work[MedoidPlan]:
    """`fit_medoids`, with options that have been checked."""
    refine, max_iter = bool(settings.refine), settings.max_iter
    given = _given_sites(problem, start)
    layout = yield from arrange(problem, given)
    if method == "exact" or (refine and method == "fasterpam"):
        layout = layout.stored()
    search = Search(layout, np.random.default_rng(settings.random_state), watch, settings.n_threads)
    yield from search.choose_start(sites_named(layout.names, given))
    if method == "alternate":
        ranks = np.arange(len(layout.names)) if start is None else layout.names
        yield from alternate(search, max_iter, ranks)
    elif search.has_choice:
        yield from _swap(search, refine, max_iter)
    if method != "exact" and not bound:
        return (yield from _conclude(problem, search, ordered=start is not None))
    certificate = yield from (prove(search) if method == "exact" else certify(search))
    plan = yield from _conclude(problem, search, ordered=start is not None)
    lower = plan.cost if certificate.proven else min(certificate.lower, plan.cost)
    if method == "exact" and not certificate.proven:
        note = (
            "The exact search reached its limit. The plan is the best it found, and no plan can "
            f"save more than {plan.cost - lower:.6g} on it ({1 - lower / plan.cost:.3%})."
        )
        plan = replace(plan, warnings=(*plan.warnings, note))
    return replace(plan, lower_bound=lower, proven=certificate.proven)


def _given_sites(problem: Problem, start: Any) -> np.ndarray:
    if start is None:
        return problem.pinned
    sites = problem.site_list(start, "The start")
    sites = np.concatenate([problem.pinned, sites[~np.isin(sites, problem.pinned)]])
    return problem.site_list(sites, "The start, with the pinned sites,")


def _swap(search: Search, refine: bool, max_iter: int) -> Work[None]:
    yield from rough_out(search)
    if refine and search.cost:
        yield from escape(search)
    yield from settle(search, max_iter)


def _conclude(problem: Problem, search: Search, ordered: bool) -> Work[MedoidPlan]:
    layout, service = search.layout, search.service
    sites, pinned = layout.names[service.sites], len(layout.pinned)
    if not ordered:
        sizes = np.bincount(service.nearest, layout.costs.weights, layout.k)[pinned:]
        places = [service.sites] if problem.is_matrix else problem.candidates[sites].T[::-1]
        sites[pinned:] = sites[pinned:][np.lexsort((*(p[pinned:] for p in places), -sizes))]
    warnings: tuple[str, ...] = ()
    if layout.k < problem.k:
        spare = np.setdiff1d(np.arange(problem.n_sites), sites)[: problem.k - layout.k]
        sites = np.concatenate([sites, spare])
        warnings = (
            f"There are only {layout.k} distinct rows to choose from, fewer than the {problem.k} "
            "clusters asked for. The other clusters are empty.",
        )
    chosen = sites if problem.is_matrix else problem.candidates[sites]
    found = yield from assign(problem.customers, chosen, problem.metric, search.n_threads)
    labels, distances = found.labels, found.distances
    if problem.squared:
        distances *= distances
    cost = exact_sum(distances, problem.weights) + exact_sum(problem.fixed_costs[sites])
    return MedoidPlan(sites, labels, distances, cost, search.n_moves, warnings=warnings)
