"""A plan with all that is said about it: what the page, the command and the exports show."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from centroidal.depots.inputs.intake import StudyIntake
from centroidal.depots.outputs.statistics import Saving, ServiceLevels, saving, service
from centroidal.depots.results import Plan
from centroidal.depots.spelling import amount, percent
from centroidal.support.wording import counted


@dataclass(frozen=True, eq=False)
class Review:
    intake: StudyIntake
    plan: Plan
    today: Plan | None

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
                dict(zip(plan.space.axes, one.pop("position"), strict=True)) | one for one in depots
            ],
            "total_distance": plan.total_distance,
            "lower_bound": plan.lower_bound,
            "units": plan.units,
            "cost": plan.cost,
            "cost_bound": plan.cost_bound,
            "gap": plan.gap,
            "fewest": plan.fewest,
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
            "n_rows": len(plan.labels),
            "columns": self.intake.columns,
            "skipped": [asdict(part) for part in self.intake.skipped],
            "warnings": self.warnings,
        }
        return {key: value for key, value in summary.items() if value is not None}

    def figures(self) -> list[tuple[str, str]]:
        plan, served, units = self.plan, self.service, self.plan.units
        figures = [
            (f"Demand \N{MULTIPLICATION SIGN} {units}", amount(plan.total_distance, 5)),
            ("Mean distance", f"{amount(served.mean_distance, 4)} {units}"),
            ("95% of demand within", f"{amount(served.p95_distance, 4)} {units}"),
            ("Worst distance", f"{amount(served.worst_distance, 4)} {units}"),
        ]
        return [("Cost", amount(plan.cost, 5))] * (plan.cost != plan.total_distance) + figures

    def findings(self) -> list[str]:
        plan, saved, covered, sentences = self.plan, self.saving, self.service.covered, []
        if saved:
            change = f"{amount(abs(saved.cost), 4)} ({percent(abs(saved.share))})"
            verdict = f"saves {change}" if saved.cost > 0 else f"costs {change} more"
            sentences.append(
                f"Against today's {counted(len(saved.today.depots), 'depot')}, this plan "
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
        if plan.gap == 0:
            sentences.append("This is proven to be the best possible choice among these sites.")
        elif plan.gap is not None:
            gap = percent(plan.gap, "up")
            sentences.append(
                f"The cost is at most {gap} above the best possible choice among these sites."
            )
        return sentences

    def depot_table(self) -> list[list[str]]:
        """With its header."""
        plan = self.plan
        header = ["", "Depot", *plan.space.axes, "Load", "Full", "Customers", f"Mean {plan.units}"]
        rows = [
            [
                str(number),
                depot.name + " (pinned)" * depot.pinned,
                *(f"{x:.4f}" if plan.space.sphere else amount(x, 7) for x in depot.position),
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
