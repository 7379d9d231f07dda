"""Plans that are kept under names, and how they compare with each other and with today."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.depots.options import KM_PER_MILE
from centroidal.depots.outputs.records import Scenario, fingerprint
from centroidal.depots.outputs.statistics import changed_depot, service, spelled_cost
from centroidal.depots.results import Plan
from centroidal.depots.spelling import amount, percent
from centroidal.depots.study import Study
from centroidal.support.errors import InputError

TODAY, UNNAMED = "Today", "This plan"
_MOST_LOADS, _MOST_MOVES = 12, 12
_CONVERSIONS = {("km", "miles"): 1 / KM_PER_MILE, ("miles", "km"): KM_PER_MILE}


def gathered(
    files: Sequence[tuple[Path, Study, Plan, tuple[Scenario, ...]]],
) -> tuple[Scenario, ...]:
    """The plans of several files, which must be for the same customers, each under its own name."""
    (first, study, *_), plans = files[0], dict[str, Plan]()
    for path, own, plan, scenarios in files:
        if fingerprint(own) != fingerprint(study):
            raise InputError(
                f"{path.name} has other customers, demand or costs than {first.name}, so the two "
                "cannot be compared. Plan both from the same tables."
            )
        is_named = any(is_same_plan(plan, other) for _, other in scenarios)
        for name, each in *[Scenario(path.stem, plan)] * (not is_named), *scenarios:
            if name.casefold() in (TODAY.casefold(), UNNAMED.casefold()):
                name += f" ({path.name})"
            while name in plans and not is_same_plan(plans[name], each):
                name += f" ({path.parent.name or path.stem})"
            plans[name] = each
    return tuple(Scenario(*item) for item in plans.items())


def is_same_plan(first: Plan, second: Plan) -> bool:
    return (
        [site.position for site in first.sites] == [site.position for site in second.sites]
        and (first.cost, first.units) == (second.cost, second.units)
        and np.array_equal(first.labels, second.labels)
    )


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each plan is costed by its own rules. All are held against one of them, and one distance."""

    study: Study
    scenarios: tuple[Scenario, ...]
    against: int = 0

    @cached_property
    def changed(self) -> list[np.ndarray]:
        return [
            changed_depot(plan, self.scenarios[self.against].plan) for _, plan in self.scenarios
        ]

    @cached_property
    def _reach(self) -> tuple[float, str] | None:
        """That of the last plan that has one."""
        return next(
            ((p.rules.within, p.units) for _, p in self.scenarios[::-1] if p.rules.within), None
        )

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        base, demand, records = self.scenarios[self.against].plan, self.study.demand, []
        for (name, plan), changed in zip(self.scenarios, self.changed, strict=True):
            within = None
            if self._reach:
                within, units = self._reach
                within *= _CONVERSIONS.get((units, plan.units), 1)
            served = service(
                self.study,
                replace(plan, rules=replace(plan.rules, within=within or plan.rules.within)),
            )
            records.append(
                {
                    "name": name,
                    "k": len(plan.depots),
                    "cost": plan.cost,
                    "saving": base.cost - plan.cost,
                    "total_distance": plan.total_distance,
                    "mean_distance": served.mean_distance,
                    "worst_distance": served.worst_distance,
                    "units": plan.units,
                    "covered": served.covered,
                    "loads": [depot.load for depot in plan.depots],
                    "n_changed": int(changed.sum()),
                    "changed_share": float(demand[changed].sum() / demand.sum()),
                }
            )
        return records

    def table(self) -> list[list[str]]:
        """With its header."""
        base, cost = self.scenarios[self.against].name, self.scenarios[self.against].plan.cost
        within = [f"Within {amount(self._reach[0])} {self._reach[1]}"] if self._reach else []
        rows = [
            [
                "Plan",
                "Depots",
                "Cost",
                f"Against {base}",
                "Mean",
                "Worst",
                *within,
                "Change depot",
                "Loads",
            ]
        ]
        for number, own in enumerate(self.records):
            saving, is_base, loads = own["saving"], number == self.against, own["loads"]
            change = (
                f"{percent(abs(saving) / cost)} {'less' if saving > 0 else 'more'}" if cost else ""
            )
            loads = [
                amount(load, 4)
                for load in (loads if len(loads) <= _MOST_LOADS else (min(loads), max(loads)))
            ]
            rows.append(
                [
                    own["name"],
                    f"{own['k']:,}",
                    spelled_cost(own["cost"], self.scenarios[number].plan, self.study),
                    "" if is_base else change if abs(saving) > 1e-9 * cost else "the same",
                    *(
                        f"{amount(own[f'{key}_distance'], 4)} {own['units']}"
                        for key in ("mean", "worst")
                    ),
                    *([percent(own["covered"], "down")] if within else []),
                    ""
                    if is_base
                    else f"{own['n_changed']:,} ({percent(own['changed_share'])} of demand)",
                    (" / " if own["k"] <= _MOST_LOADS else " to ").join(loads),
                ]
            )
        return rows

    def moves(self, number: int) -> list[list[str]]:
        """From which depot to which the customers go, the most demand first. With its header."""
        old, new = (self.scenarios[at].plan for at in (self.against, number))
        rows, k = np.flatnonzero(self.changed[number]), len(new.depots)
        pairs, kinds = np.unique(
            old.labels[rows].astype(np.int64) * k + new.labels[rows], return_inverse=True
        )
        counts, demand = np.bincount(kinds), np.bincount(kinds, self.study.demand[rows])
        return [["From", "To", "Customers", "Demand"]] + [
            [
                old.depots[pairs[at] // k].name,
                new.depots[pairs[at] % k].name,
                f"{counts[at]:,}",
                amount(demand[at], 6),
            ]
            for at in np.argsort(-demand, kind="stable")[:_MOST_MOVES]
        ]
