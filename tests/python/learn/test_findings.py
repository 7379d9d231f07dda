"""Every figure of Sebastian Hanisch's depot example, to its printed digits."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from centroidal.learn.findings import SERIES, recompute
from centroidal.learn.scenario import generate
from centroidal.work import finish

PUBLISHED = {
    "Four points by hand": "1.0 100.0",
    "Outlier preset, mean": "873.7258 273.6179 4.8744 33.3",
    "Outlier preset, medoid": "1004.4635 176.2649 0.0000 0.0 176.2649 198.709 254.599",
    "Series without outliers": "1.031 1.081 0.9955 1.4 1.4",
    "Series with 1 outlier, mean": "0.106 0.1",
    "Series with 3 outliers, mean": "0.578 1.8",
    "Series with 5 outliers, mean": "0.836 2.7",
    "Series with 1 outlier, medoid": "0.011 0.1",
    "Series with 3 outliers, medoid": "0.050 0.1",
    "Series with 5 outliers, medoid": "0.075 0.1",
    "Series with 10 outliers, medoid": "2.056 12.6 34.2",
    "Medoid over the exact p-median, k = 3": "1.024 1.117 40",
    "Medoid over the exact p-median, k = 5": "1.081 1.097 39",
    "Half-moons": "25.4 23.9",
}


@pytest.fixture(scope="module")
def findings():
    by_case = {}
    for finding in finish(recompute()):
        by_case.setdefault(finding.case, []).append(finding)
    return by_case


@pytest.mark.parametrize("case", PUBLISHED)
def test_published_figures(findings, case):
    assert [finding.ours for finding in findings[case]] == PUBLISHED[case].split()
    assert {finding.verdict for finding in findings[case]} == {"equal"}


def test_fasterpam_removes_the_failure_of_alternating_search(findings):
    shift, wrong, _ = findings["Series with 10 outliers, medoid by FasterPAM"]
    assert (shift.ours, wrong.ours) == ("0.12", "0.06")


def articles_best_means(points):
    """Best of ten by the article's own rules, under which an empty cluster keeps its centre."""
    runs = []
    for seed in np.random.default_rng(1).integers(0, 2**31 - 1, 10):
        rng = np.random.default_rng(seed)
        centers = points[[rng.integers(len(points))]]
        while len(centers) < 3:
            squared = cdist(points, centers, "sqeuclidean").min(axis=1)
            centers = np.r_[centers, points[[rng.choice(len(points), p=squared / squared.sum())]]]
        labels = None
        while not np.array_equal(labels, labels := cdist(points, centers).argmin(axis=1)):
            for label in np.unique(labels):
                centers[label] = points[labels == label].mean(axis=0)
        runs.append((np.square(points - centers[labels]).sum(), centers))
    return min(runs, key=lambda run: run[0])[1]


def test_the_shift_printed_as_3_573_is_3_57247(findings):
    """Rounding that to four decimals and then to three gives the printed figure."""
    shifts = []
    for scenario in SERIES:
        pair = (generate(replace(scenario, outliers=count)).points for count in (0, 10))
        distances = cdist(*map(articles_best_means, pair))
        shifts.append(distances[linear_sum_assignment(distances)].mean())
    shift, wrong = findings["Series with 10 outliers, mean"]
    assert shift.ours == f"{np.mean(shifts):.5f}" == "3.57247"
    assert (shift.published, shift.verdict, wrong.ours) == ("3.573", "last digit", "21.8")
