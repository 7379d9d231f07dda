"""Depot planning. After `source.load`, `load` makes the study and `plan` plans it."""

import io
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from centroidal.depots.inputs.addressing import Atlas
from centroidal.depots.inputs.arrays import as_sites, site_record
from centroidal.depots.inputs.cost_matrix import customers_of
from centroidal.depots.inputs.intake import StudyIntake, take_in, with_tables
from centroidal.depots.options import COLUMN_OPTIONS, FILE_OPTIONS, RULE_OPTIONS, Rules
from centroidal.depots.outputs.exports import export as write_export
from centroidal.depots.outputs.plan_file import read_plan
from centroidal.depots.outputs.records import (
    fingerprint,
    plan_record,
    recorded_plan,
    recorded_scenarios,
    sites_fingerprint,
)
from centroidal.depots.outputs.review import Review
from centroidal.depots.outputs.rounds import playable
from centroidal.depots.outputs.statistics import measure_today, service
from centroidal.depots.planner import Planner, by_hand
from centroidal.depots.results import Plan
from centroidal.depots.solvers.problem import Round
from centroidal.depots.towns import Towns, bundled_towns
from centroidal.medoids import highs
from centroidal.support.options import Option, without_nulls
from centroidal.support.tasks import STREAM, State, kept, task
from centroidal.tables.read import read_table
from centroidal.tables.table import Table
from centroidal.work import Progress, Work, relaying

_REMEDY = "Open a table of customers, and plan its depots."
_CORRECTIONS = Option("corrections", "any", help="For a place as the table spells it, another.")
_SCENARIOS = (
    Option("scenarios", "any", help="Plans that were kept, each with its name."),
    Option("against", "text", help="The name of the plan that the others are compared with."),
)
_TOWNS = Option("towns", "file", help="The list of towns, which the page fetches.")


@task(
    *COLUMN_OPTIONS,
    *FILE_OPTIONS,
    _TOWNS,
    _CORRECTIONS,
    Option("is_matrix", "flag", False, "The table is a cost matrix, and all there is."),
)
def load(state: State, towns: Path | None, **options: Any) -> Work[dict[str, Any]]:
    """Make a study of the table that `source.load` has read."""
    table, others = kept(state, "table", _REMEDY), (yield from _other_tables(options))
    if options["is_matrix"]:
        others["matrix"], table = table, customers_of(table)
    yield Progress("Checking the rows")
    intake = take_in(table, options, others, _towns(state, towns), _atlas(options))
    state.update(intake=intake, trials={}, scenarios=())
    return _customers(intake)


@task(Option("file", "file", required=True), *COLUMN_OPTIONS, *FILE_OPTIONS, _TOWNS)
def reopen(file: Path, towns: Path | None, state: State, **options: Any) -> Work[dict[str, Any]]:
    """Open a plan file in place of a table. Tables of sites or costs replace its own."""
    intake, saved, scenarios = yield from read_plan(file)
    kept_as = [{"name": name, **_record(intake, plan)} for name, plan in scenarios]
    record, names = _record(intake, saved), _towns(state, towns)
    if others := (yield from _other_tables(options)):
        intake = with_tables(intake, options, others, names, _atlas(options))
        saved = yield from recorded_plan(intake.study, record)
        scenarios = yield from recorded_scenarios(intake.study, kept_as)
    state.update(intake=intake, trials={}, scenarios=scenarios)
    shown = yield from _reviewed(state, intake, saved)
    return {
        "customers": _customers(intake),
        "plan": shown,
        "rules": saved.rules,
        "scenarios": kept_as,
    }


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


@task(Option("record", "any", required=True))
def recall(record: Any, state: State) -> Work[dict[str, Any]]:
    """Return to a plan that was kept as a scenario."""
    intake = kept(state, "intake", _REMEDY)
    return (yield from _reviewed(state, intake, (yield from recorded_plan(intake.study, record))))


@task()
def curve(state: State) -> Work[list[dict[str, Any]]]:
    """The best plans found with other numbers of depots, by the same rules. Each is also a step."""
    review = kept(state, "review", _REMEDY)
    study, own, points = review.intake.study, review.plan, []
    pinned = tuple(site for site in own.sites if site.pinned)
    planner = Planner(study, replace(own.rules, k=1), None, pinned)
    # Most of the points serve again when only the number of depots has changed.
    known = state["trials"].setdefault((planner.rules, pinned), {})

    def point(found: Plan) -> dict[str, Any]:
        served = service(study, found)
        figures = {
            "cost": found.cost,
            "mean_distance": served.mean_distance,
            "covered": served.covered,
        }
        return {"k": len(found.sites), **without_nulls(figures)}

    fewest = len(own.sites) if own.fewest is not None else 1
    for k in planner.counts_near(len(own.sites), fewest):
        if k not in known and k != len(own.sites):
            found = yield from planner.trial(k)
            known[k] = point(found) if found and len(found.sites) == k else None
        if this := point(own) if k == len(own.sites) else known[k]:
            points.append(this)
            yield this
    return points


@task(*_SCENARIOS)
def compare(state: State, **options: Any) -> Work[dict[str, Any] | None]:
    comparison = (yield from _with_scenarios(state, **options)).comparison
    if comparison is None:
        return None
    return {
        "table": comparison.table(),
        "against": comparison.against,
        "plans": [
            {
                "name": name,
                "sites": [site_record(site) for site in own.sites],
                "labels": own.labels,
                "changed": comparison.changed[number],
                "moves": comparison.moves(number),
            }
            for number, (name, own) in enumerate(comparison.scenarios)
        ],
    }


def _with_scenarios(state: State, scenarios: Any, against: str | None) -> Work[Review]:
    review = replace(kept(state, "review", _REMEDY), against=against)
    if scenarios is None:
        return review
    return replace(
        review, scenarios=(yield from recorded_scenarios(review.intake.study, scenarios))
    )


def _record(intake: StudyIntake, found: Plan) -> dict[str, Any]:
    return plan_record(found) | {
        "study": fingerprint(intake.study),
        "sites": sites_fingerprint(intake.study),
    }


def _other_tables(options: Mapping[str, Any]) -> Work[dict[str, Table]]:
    others = {}
    for option in FILE_OPTIONS:
        if path := options[option.name]:
            others[option.name] = yield from read_table(path)
    return others


def _atlas(options: Mapping[str, Any]) -> Atlas:
    corrections = dict(options.get("corrections") or {})
    return Atlas(options["postcodes"], {str(old): str(new) for old, new in corrections.items()})


@task(
    Option(
        "kind",
        "choice",
        "csv",
        choices=("csv", "tsv", "xlsx", "parquet", "geojson", "report", "plan"),
    ),
    STREAM,
    *_SCENARIOS,
)
def export(kind: str, stream: BinaryIO | None, state: State, **options: Any) -> Work[memoryview]:
    saved = io.BytesIO()
    yield from write_export((yield from _with_scenarios(state, **options)), kind, stream or saved)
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
        "sketched": study.sketched,
        "columns": intake.columns,
        "choices": intake.choices,
        "offers": [
            {"option": option, "column": column}
            for note in intake.warnings
            for option, column in getattr(note, "values", {}).items()
            if option == "weight" or option.endswith("capacity")
        ],
        "doubts": intake.doubts,
        "is_looked_up": intake.placed is not None,
        "skipped": intake.skipped,
        "warnings": intake.warnings,
    }


def _reviewed(state: State, intake: StudyIntake, found: Plan) -> Work[dict[str, Any]]:
    last = state.get("review")
    is_same = last and last.intake is intake and last.plan.rules == found.rules
    today = (
        last.today if last and is_same else (yield from measure_today(intake.study, found.rules))
    )
    review = Review(intake, found, today, state.get("scenarios", ()))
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
        "record": {key: part for key, part in _record(intake, found).items() if key != "labels"},
        "changed": review.saving and review.saving.changed,
    }
    state["review"] = review
    return shown
