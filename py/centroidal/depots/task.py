"""Depot planning. After `source.load`, `load` makes the study and `plan` plans it."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.depots.inputs.arrays import as_sites, site_record
from centroidal.depots.inputs.intake import StudyIntake, take_in
from centroidal.depots.options import COLUMN_OPTIONS, FILE_OPTIONS, RULE_OPTIONS, Rules
from centroidal.depots.outputs.exports import export as write_export
from centroidal.depots.outputs.plan_file import read_plan
from centroidal.depots.outputs.review import Review
from centroidal.depots.outputs.rounds import playable
from centroidal.depots.outputs.statistics import measure_today, service
from centroidal.depots.planner import Planner, by_hand
from centroidal.depots.results import Plan
from centroidal.depots.solvers.problem import Round
from centroidal.depots.towns import Towns, bundled_towns
from centroidal.medoids import highs
from centroidal.support.options import Option
from centroidal.support.tasks import STREAM, State, kept, task
from centroidal.tables.read import read_table
from centroidal.work import Progress, Work, relaying

_REMEDY = "Open a table of customers, and plan its depots."
_TOWNS = Option("towns", "file", help="The list of towns, which the page fetches.")


@task(*COLUMN_OPTIONS, *FILE_OPTIONS, _TOWNS)
def load(state: State, towns: Path | None, **options: Any) -> Work[dict[str, Any]]:
    """Make a study of the table that `source.load` has read."""
    table, others = kept(state, "table", _REMEDY), {}
    for option in FILE_OPTIONS:
        if path := options.pop(option.name):
            others[option.name] = yield from read_table(path)
    yield Progress("Checking the rows")
    gazetteer = _towns(state, towns)
    intake = take_in(table, options, others, gazetteer)
    state.update(intake=intake, trials={})
    return _customers(intake)


@task(Option("file", "file", required=True), _TOWNS)
def reopen(file: Path, towns: Path | None, state: State) -> Work[dict[str, Any]]:
    """Open a plan file in place of a table."""
    intake, saved = yield from read_plan(file)
    _towns(state, towns)
    shown = yield from _reviewed(state, intake, saved)
    state.update(intake=intake, trials={})
    return {"customers": _customers(intake), "plan": shown, "rules": saved.rules}


@task(
    *RULE_OPTIONS,
    Option("pinned", "any", help="Sites to pin, in place of the existing ones."),
    Option("numbers", "any", (), "Those that the pinned sites are to have in the plan."),
    Option("rounds", "flag", False, "Also return the search's rounds."),
)
def plan(
    pinned: Any, numbers: Any, rounds: bool, state: State, **options: Any
) -> Work[dict[str, Any]]:
    intake, rules = kept(state, "intake", _REMEDY), Rules(**options)
    if rules.method == "exact":
        highs.load()
    pinned = None if pinned is None else as_sites(pinned, "pinned", intake.study.space)
    planner, seen = Planner(intake.study, rules, state["towns"], pinned, numbers), list[Round]()

    def note(step: Round | Progress) -> Progress:
        if isinstance(step, Progress):
            return step
        seen.append(step)
        return Progress("Moving the depots")

    found = yield from relaying(planner.plan(), note)
    played = playable(seen, intake.study, found) if rounds else []
    shown = yield from _reviewed(state, intake, found)
    return shown | {"rounds": played, "has_listed_sites": not planner.problem.free}


@task(*RULE_OPTIONS, Option("depots", "any", required=True))
def place(depots: Any, state: State, **options: Any) -> Work[dict[str, Any]]:
    """Measure depots where the user has put them."""
    intake = kept(state, "intake", _REMEDY)
    sites = as_sites(depots, "depots", intake.study.space)
    placed = yield from by_hand(intake.study, Rules(**options), sites, state["towns"])
    return (yield from _reviewed(state, intake, placed))


@task()
def curve(state: State) -> Work[list[dict[str, Any]]]:
    """The best plans found with other numbers of depots. Each is also a step."""
    review = kept(state, "review", _REMEDY)
    study, points = review.intake.study, []
    pinned = tuple(site for site in review.plan.sites if site.pinned)
    planner = Planner(study, replace(review.plan.rules, cover=None), None, pinned)
    # Most of the points serve again when only the number of depots has changed.
    known = state["trials"].setdefault((replace(planner.rules, k=None), pinned), {})
    for k in planner.counts_near(len(review.plan.sites)):
        if k not in known:
            found = yield from planner.trial(k)
            known[k] = None
            if found and len(found.sites) == k:
                mean = service(study, found).mean_distance
                known[k] = {"k": k, "cost": found.cost, "mean_distance": mean}
        if known[k]:
            points.append(known[k])
            yield known[k]
    return points


@task(
    Option(
        "kind",
        "choice",
        "csv",
        choices=("csv", "tsv", "xlsx", "parquet", "geojson", "report", "plan"),
    ),
    STREAM,
)
def export(kind: str, stream: BinaryIO | None, state: State) -> Work[memoryview]:
    saved = io.BytesIO()
    yield from write_export(kept(state, "review", _REMEDY), kind, stream or saved)
    return saved.getbuffer()


def _towns(state: State, path: Path | None) -> Towns | None:
    if not state.get("towns"):
        state["towns"] = bundled_towns() if path is None else Towns(path.read_bytes())
    return state["towns"]


def _customers(intake: StudyIntake) -> dict[str, Any]:
    study = intake.study
    return {
        "name": intake.table.name,
        "sphere": study.space.sphere,
        "coordinates": study.coordinates,
        "demand": study.demand,
        "names": intake.names() if len(study.demand) <= 50_000 else None,
        "existing": [site_record(site) for site in study.existing],
        "candidates": [site_record(site) for site in study.candidates],
        "has_matrix": study.matrix is not None,
        "columns": intake.columns,
        "skipped": intake.skipped,
        "warnings": intake.warnings,
    }


def _reviewed(state: State, intake: StudyIntake, found: Plan) -> Work[dict[str, Any]]:
    last = state.get("review")
    is_same = last and last.intake is intake and last.plan.rules == found.rules
    today = (
        last.today if last and is_same else (yield from measure_today(intake.study, found.rules))
    )
    review = Review(intake, found, today)
    shown = {
        "summary": review.summary(),
        "warnings": review.warnings[len(intake.reading) :],
        "title": review.title(),
        "figures": review.figures(),
        "findings": review.findings(),
        "sites": [site_record(site) for site in found.sites],
        "labels": found.labels,
        "distances": found.distances.astype(np.float32),
        "reach": {"distances": review.service.distances, "shares": review.service.shares},
        "changed": review.saving and review.saving.changed,
    }
    state["review"] = review
    return shown
