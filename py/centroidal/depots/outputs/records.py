"""Plans as a plan file and the page keep them."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.depots.inputs.arrays import as_array, as_sites, site_record
from centroidal.depots.options import MOST_DEPOTS, Rules
from centroidal.depots.planner import by_hand
from centroidal.depots.results import Plan, measure
from centroidal.depots.study import Study
from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options, checked, without_nulls
from centroidal.work import Work

MOST_SCENARIOS = 24
_PROOFS = (
    Option("cost_bound", "number", low=0),
    Option("lower_bound", "number", low=0),
    Option("fewest", "integer", low=1),
    Option("cover_bound", "number", low=0),
)


class Scenario(NamedTuple):
    name: str
    plan: Plan


def fingerprint(study: Study) -> int:
    """Equal for studies with the same customers, demand and costs."""
    check = zlib.crc32(study.demand.tobytes(), zlib.crc32(np.round(study.coordinates, 6).tobytes()))
    for name, costs in sorted((study.matrix or {}).items()):
        check = zlib.crc32(name.encode() + costs.tobytes(), check)
    return check


def sites_fingerprint(study: Study) -> int:
    sites = [site_record(site) for site in study.existing + study.candidates]
    return zlib.crc32(repr(sites).encode())


def plan_record(plan: Plan) -> dict[str, Any]:
    """As a plan file and the page keep it."""
    return {
        "rules": asdict(plan.rules),
        "depots": [site_record(site) for site in plan.sites],
        "proofs": {option.name: getattr(plan, option.name) for option in _PROOFS},
        "labels": plan.labels,
    }


def as_labels(values: Any, name: str, n: int, allowed: range) -> np.ndarray:
    labels = as_array(values, name, (n,))
    if not np.isin(labels, allowed).all():
        raise InputError(f"{name} names a depot that it does not have.")
    return labels.astype(np.int32)


def recorded_plan(study: Study, record: Mapping[str, Any]) -> Work[Plan]:
    """Costs are measured anew. If the study has changed since, the customers are assigned anew."""
    sites = as_sites(record["depots"], "depots", study.space)
    rules = checked(Rules, without_nulls(record["rules"]))
    if len(sites) > MOST_DEPOTS:
        raise InputError(f"It has {len(sites):,} depots, and the limit is {MOST_DEPOTS:,}.")
    if "study" in record and record["study"] != fingerprint(study):
        return (yield from by_hand(study, rules, sites, None))
    labels = as_labels(record["labels"], "labels", len(study.demand), range(len(sites)))
    plan = yield from measure(study, rules, sites, labels)
    proofs = check_options(_PROOFS, record["proofs"])
    if "sites" in record and record["sites"] != sites_fingerprint(study):
        return plan  # what was proven among the earlier sites need not hold among these
    # A plan below its own bound shows that the file was changed, and the bound with it.
    return (
        replace(plan, **proofs) if (proofs["cost_bound"] or 0) <= plan.cost * (1 + 1e-9) else plan
    )


def recorded_scenarios(
    study: Study, records: Sequence[Mapping[str, Any]]
) -> Work[tuple[Scenario, ...]]:
    if len(records) > MOST_SCENARIOS:
        raise InputError(
            f"{len(records)} scenarios are past the limit of {MOST_SCENARIOS}. Remove some."
        )
    scenarios = []
    for record in records:
        try:
            scenarios.append(
                Scenario(str(record["name"]), (yield from recorded_plan(study, record)))
            )
        except InputError as error:
            raise InputError(
                f"The scenario {record['name']!r} does not suit the tables. {error}"
            ) from None
    return tuple(scenarios)
