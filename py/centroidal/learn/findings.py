"""Recomputes the figures of Sebastian Hanisch's depot example, beside the published ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Literal

import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.learn.runs import (
    Ending,
    best_of,
    each,
    optimal_medoids,
    plain_settings,
    run_seeds,
    solve,
)
from centroidal.learn.scenario import Sample, Scenario, generate
from centroidal.learn.scores import misassigned, shift
from centroidal.work import Progress, Work

OUTLIER_PRESET = Scenario("blobs", n=120, groups=3, spread=0.25, outliers=5, seed=3)
SERIES = [replace(OUTLIER_PRESET, outliers=0, seed=seed) for seed in range(100_000, 100_040)]
CENTERS = ("mean", "medoid")


@dataclass(frozen=True)
class Finding:
    """`published` is empty for a figure of our own."""

    case: str
    measure: str
    published: str
    ours: str
    verdict: Literal["equal", "last digit", "differs", "ours"]


def _found(case: str, measure: str, published: str, value: float) -> Finding:
    if not published:
        return Finding(case, measure, published, f"{value:.2f}", "ours")
    decimals = len(published.partition(".")[2])
    if f"{value:.{decimals}f}" == published:
        return Finding(case, measure, published, published, "equal")
    is_near = abs(value - float(published)) < 10**-decimals
    ours = f"{value:.{decimals + 2}f}"
    return Finding(case, measure, published, ours, "last digit" if is_near else "differs")


class _Study:
    """Each case yields `Finding` and `Progress`. The runs without outliers serve several."""

    def __init__(self) -> None:
        self._known: dict[tuple[Scenario, str, str], Ending] = {}

    def best(self, scenario: Scenario, center: str, search: str = "alternate") -> Work[Ending]:
        key = scenario, center, search
        if key not in self._known:
            points = generate(scenario).points
            self._known[key] = yield from best_of(points, scenario.groups, center, search=search)
        return self._known[key]

    def harm(
        self, scenario: Scenario, center: str, search: str = "alternate"
    ) -> Work[tuple[float, float]]:
        """The shift that the outliers cause, and the percentage of points then misassigned."""
        found = yield from self.best(scenario, center, search)
        clean = yield from self.best(replace(scenario, outliers=0), center, search)
        return shift(found.centers, clean.centers), _percent_wrong(found, generate(scenario))

    def by_hand(self) -> Work[None]:
        points = np.array([(0.0, 0), (0, 1), (10, 0), (10, 1)])
        starts = {"1.0": [(0, 0.5), (10, 0.5)], "100.0": [(0, 0.0), (0, 1.0)]}
        for published, start in starts.items():
            fit = yield from fit_kmeans(points, None, plain_settings(np.array(start, float)))
            measure = f"Inertia from {start[0]} and {start[1]}"
            yield _found("Four points by hand", measure, published, fit.inertia)

    def preset(self) -> Work[None]:
        points = generate(OUTLIER_PRESET).points
        published = {
            "mean": ("873.7258", "273.6179", "4.8744", "33.3"),
            "medoid": ("1004.4635", "176.2649", "0.0000", "0.0"),
        }
        for center in CENTERS:
            found = yield from self.best(OUTLIER_PRESET, center)
            values = found.inertia, found.distances, *(yield from self.harm(OUTLIER_PRESET, center))
            measures = "Inertia", "Sum of distances", "Shift", "Misassigned, %"
            for row in zip(measures, published[center], values, strict=True):
                yield _found(f"Outlier preset, {center}", *row)
        case, seeds = "Outlier preset, medoid", run_seeds(80)
        optimum = yield from optimal_medoids(points, 3)
        yield _found(case, "Proven optimum", "176.2649", optimum.distances)
        for start, first, figure in (("random", 0, "198.709"), ("k-means++", 40, "254.599")):
            runs = yield from each(solve(points, 3, "medoid", start, s) for s in seeds[first:][:40])
            yield _found(
                case, f"Mean of 40 {start} starts", figure, fmean(r.distances for r in runs)
            )

    def with_outliers(self, count: int, center: str, *published: str) -> Work[None]:
        """Without published figures, medoids are found by FasterPAM."""
        search = "alternate" if published else "fasterpam"
        harms = []
        for scenario in SERIES:
            harms.append((yield from self.harm(replace(scenario, outliers=count), center, search)))
        shifts, wrong = zip(*harms, strict=True)
        how = center if published else "medoid by FasterPAM"
        case = f"Series with {count} outlier{'s' * (count > 1)}, {how}"
        measures = "Shift", "Misassigned, %", "Misassigned at worst, %"
        values = fmean(shifts), fmean(wrong), max(wrong)
        for row in zip(measures, published or ("", "", ""), values, strict=False):
            yield _found(case, *row)

    def without_outliers(self) -> Work[None]:
        case = "Series without outliers"
        means = yield from each(self.best(scenario, "mean") for scenario in SERIES)
        medoids = yield from each(self.best(scenario, "medoid") for scenario in SERIES)
        pairs = list(zip(means, medoids, strict=True))
        ratios = [medoid.inertia / mean.inertia for mean, medoid in pairs]
        yield _found(case, "Inertia, medoid over mean", "1.031", fmean(ratios))
        yield _found(case, "The same, at most", "1.081", max(ratios))
        ratio = fmean(mean.distances / medoid.distances for mean, medoid in pairs)
        yield _found(case, "Sum of distances, mean over medoid", "0.9955", ratio)
        for center, solutions in zip(CENTERS, (means, medoids), strict=True):
            yield _found(case, f"Iterations, {center}", "1.4", fmean(s.n_moves for s in solutions))

    def against_optimum(self, k: int, *published: str) -> Work[None]:
        ratios = []
        for instance in SERIES:
            points = generate(replace(instance, n=60, groups=k, spread=0.35)).points
            optimum = yield from optimal_medoids(points, k)
            works = [solve(points, k, "medoid", s, instance.seed) for s in ("k-means++", "random")]
            runs = yield from each([*works, best_of(points, k, "medoid", 40)])
            ratios.append([run.distances / optimum.distances for run in runs])
        plus_plus, random, best = np.transpose(ratios)
        measures = "One k-means++ run", "One random run", "Best of 40 is optimal, times in 40"
        values = plus_plus.mean(), random.mean(), (best < 1 + 1e-9).sum()
        for row in zip(measures, published, values, strict=True):
            yield _found(f"Medoid over the exact p-median, k = {k}", *row)

    def moons(self) -> Work[None]:
        series = [Scenario("moons", 150, 2, 0.1, seed=instance.seed) for instance in SERIES[:20]]
        for center, published in zip(CENTERS, ("25.4", "23.9"), strict=True):
            found = yield from each(self.best(scenario, center) for scenario in series)
            wrong = map(_percent_wrong, found, map(generate, series))
            yield _found("Half-moons", f"Misassigned, {center}, %", published, fmean(wrong))

    def cases(self) -> Iterator[tuple[str, Callable[[], Work[None]]]]:
        yield "hand", self.by_hand
        yield "preset", self.preset
        yield "series", self.without_outliers
        for figures in (
            (1, "mean", "0.106", "0.1"),
            (3, "mean", "0.578", "1.8"),
            (5, "mean", "0.836", "2.7"),
            (10, "mean", "3.573", "21.8"),
            (1, "medoid", "0.011", "0.1"),
            (3, "medoid", "0.050", "0.1"),
            (5, "medoid", "0.075", "0.1"),
            (10, "medoid", "2.056", "12.6", "34.2"),
            (10, "medoid"),
        ):
            yield "series", partial(self.with_outliers, *figures)
        yield "optimum", partial(self.against_optimum, 3, "1.024", "1.117", "40")
        yield "optimum", partial(self.against_optimum, 5, "1.081", "1.097", "39")
        yield "moons", self.moons


def _percent_wrong(solution: Ending, sample: Sample) -> float:
    return 100 * (misassigned(solution.labels, sample.truth) or 0)


def recompute(part: str = "all") -> Work[list[Finding]]:
    """Yields each `Finding` as it is made, and returns them all."""
    cases = [case for name, case in _Study().cases() if part in (name, "all")]
    findings = []
    for done, case in enumerate(cases):
        progress = Progress(f"Recomputing case {done + 1} of {len(cases)}", done / len(cases))
        for event in case():
            if isinstance(event, Finding):
                findings.append(event)
            yield event if isinstance(event, Finding) else progress
    return findings
