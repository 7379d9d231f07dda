"""A plan with all that is said about it: what the page, the command and the exports show."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from centroidal.depots.inputs.intake import StudyIntake
from centroidal.depots.outputs.records import Scenario
from centroidal.depots.outputs.scenarios import TODAY, UNNAMED, Comparison, is_same_plan
from centroidal.depots.outputs.statistics import (
    Saving,
    ServiceLevels,
    distance_unit,
    saving,
    service,
    spelled_cost,
)
from centroidal.depots.places.placing import METHODS
from centroidal.depots.results import Plan
from centroidal.depots.spelling import amount, percent
from centroidal.support.wording import counted


@dataclass(frozen=True, eq=False)
class Review:
    intake: StudyIntake
    plan: Plan
    today: Plan | None
    scenarios: tuple[Scenario, ...] = ()
    against: str | None = None  # the name of the plan that the others are compared with

    @cached_property
    def comparison(self) -> Comparison | None:
        """Today, the scenarios, and this plan unless it is one of them."""
        if not self.scenarios:
            return None
        plans = [*([Scenario(TODAY, self.today)] if self.today else []), *self.scenarios]
        if not any(is_same_plan(self.plan, plan) for _, plan in self.scenarios):
            plans.append(Scenario(UNNAMED, self.plan))
        names = [name for name, _ in plans]
        against = names.index(self.against) if self.against in names else 0
        return Comparison(self.intake.study, tuple(plans), against)

    @cached_property
    def service(self) -> ServiceLevels:
        return service(self.intake.study, self.plan)

    @cached_property
    def saving(self) -> Saving | None:
        return saving(self.plan, self.today) if self.today else None

    @property
    def warnings(self) -> list[str]:
        today = self.today.warnings if self.today else ()
        return [*self.intake.reading, *self.intake.warnings, *self.plan.warnings, *today]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints. A key is absent where it has no meaning."""
        plan, saved = self.plan, self.saving
        depots = [asdict(depot) for depot in plan.depots]
        summary = {
            "depots": [
                dict(zip(self._axes, one.pop("position"), strict=False)) | one for one in depots
            ],
            "total_distance": plan.total_distance,
            "lower_bound": plan.lower_bound,
            "units": plan.units,
            "cost": plan.cost,
            "cost_bound": plan.cost_bound,
            "gap": plan.gap,
            "fewest": plan.fewest,
            "cover_bound": plan.cover_bound,
            "mean_distance": self.service.mean_distance,
            "p95_distance": self.service.p95_distance,
            "worst_distance": self.service.worst_distance,
            "covered": self.service.covered,
            "today": saved
            and {
                "total_distance": saved.today.total_distance,
                "cost": saved.today.cost,
                "saving": saved.cost,
                "n_changed": int(saved.changed.sum()),
            },
            "scenarios": self.comparison and self.comparison.records,
            "placed_by": self._placed_by(),
            "places_to_check": list(self.intake.doubts) or None,
            "n_rows": len(plan.labels),
            "columns": self.intake.columns,
            "skipped": [asdict(part) for part in self.intake.skipped],
            "warnings": self.warnings,
        }
        return {key: value for key, value in summary.items() if value is not None}

    @property
    def _axes(self) -> tuple[str, ...]:
        return self.plan.space.axes if self.intake.study.sketched == "nothing" else ()

    def _placed_by(self) -> dict[str, int] | None:
        if not self.intake.placed:
            return None
        counts = np.bincount(self.intake.placed.methods[self.intake.rows], minlength=len(METHODS))
        return {method: int(count) for method, count in zip(METHODS, counts, strict=True) if count}

    def figures(self) -> list[tuple[str, str]]:
        plan, served, units = self.plan, self.service, self.plan.units
        unit = distance_unit(plan, self.intake.study)
        figures = [
            (f"Total {units}" if unit == units else f"D{unit[1:]}", amount(plan.total_distance, 5)),
            ("Mean distance", f"{amount(served.mean_distance, 4)} {units}"),
            ("95% of demand within", f"{amount(served.p95_distance, 4)} {units}"),
            ("Worst distance", f"{amount(served.worst_distance, 4)} {units}"),
        ]
        return [("Cost", amount(plan.cost, 5))] * (plan.cost != plan.total_distance) + figures

    def findings(self) -> list[str]:
        plan, saved, covered, sentences = self.plan, self.saving, self.service.covered, []
        if saved:
            cost, gain = (
                spelled_cost(abs(x), plan, self.intake.study, 4)
                for x in (saved.today.cost, saved.cost)
            )
            change = f"{gain} ({percent(abs(saved.share))})"
            verdict = f"saves {change}" if saved.cost > 0 else f"costs {change} more"
            sentences.append(
                f"Against today's {counted(len(saved.today.depots), 'depot')} at {cost}, this plan "
                f"{verdict if abs(saved.share) > 1e-9 else 'costs the same'}. Customers who change "
                f"depot: {saved.changed.sum():,} of {len(saved.changed):,}."
            )
        if plan.rules.within is not None and covered is not None:
            within = f"{amount(plan.rules.within)} {plan.units}"
            sentences.append(f"{percent(covered, 'down')} of the demand is within {within}.")
        if plan.fewest == len(plan.depots):
            sentences.append("No fewer depots can meet that aim.")
        elif plan.fewest is not None:
            sentences.append("These are the fewest depots found; fewer are not ruled out.")
        return sentences + self._proofs()

    def _proofs(self) -> list[str]:
        plan, covered = self.plan, self.service.covered or 0
        terms = ["the pinned depots"] * any(site.pinned for site in plan.sites)
        terms += ["the share to cover"] * (plan.rules.cover is not None)
        is_count_chosen = plan.rules.k is None and plan.rules.cover is None
        terms += [counted(len(plan.sites), "depot")] * is_count_chosen
        among = "among these sites" + f", given {' and '.join(terms)}" * bool(terms)
        best = "best" if terms else "best possible"
        if plan.cover_bound is not None:
            if plan.cover_bound <= covered + 1e-9:
                return [f"No choice {among}{',' * bool(terms)} covers more."]
            return [f"At most {percent(plan.cover_bound, 'up')} can be covered {among}."]
        if plan.gap == 0:
            return [
                f"This is the best choice {among}."
                if terms
                else f"This is proven to be the best possible choice {among}."
            ]
        if plan.gap is not None:
            return [
                f"The cost is at most {percent(plan.gap, 'up')} above the {best} choice {among}."
            ]
        return []

    def depot_table(self) -> list[list[str]]:
        """With its header."""
        plan = self.plan
        header = ["", "Depot", *self._axes, "Load", "Full", "Customers", f"Mean {plan.units}"]
        rows = [
            [
                str(number),
                depot.name + " (pinned)" * depot.pinned,
                *(
                    f"{x:.4f}" if plan.space.sphere else amount(x, 7)
                    for x in depot.position[: len(self._axes)]
                ),
                amount(depot.load, 6),
                percent(depot.load / depot.capacity) if depot.capacity else "",
                f"{depot.n_customers:,}",
                amount(depot.mean_distance, 4),
            ]
            for number, depot in enumerate(plan.depots)
        ]
        full = header.index("Full")
        if not any(row[full] for row in rows):
            return [row[:full] + row[full + 1 :] for row in (header, *rows)]
        return [header, *rows]

    def title(self) -> str:
        return (
            f"{counted(len(self.plan.depots), 'depot')} for "
            f"{counted(len(self.plan.labels), 'customer')}"
        )
