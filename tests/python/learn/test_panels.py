"""The panels, and the claims that the lessons make about their figures."""

import re

import numpy as np
import pytest

from centroidal.learn import task as learn
from centroidal.learn.illustrations import illustrations
from centroidal.learn.panels import MOST_SKETCHED, PANELS
from centroidal.learn.presets import PRESETS
from centroidal.support.errors import InputError
from centroidal.work import finish
from tooling.assets.learn import TEXTS


def panel(name, preset="five", **changes):
    return finish(learn.panel.run({"panel": name, **PRESETS[preset].values, **changes}))


def by_name(answer):
    return {result["name"]: result for result in answer["results"]}


def test_the_starts_are_the_articles_and_each_can_be_watched():
    answer = panel("starts", "outliers", center="medoid")
    means = np.reshape([run["objective"] for run in answer["runs"]], (3, 40)).mean(axis=1)
    assert list(means[:2].round(3)) == [198.709, 254.599]
    for ending in answer["endings"]:
        chosen = {"center": "medoid", "start": ending["start"], "run": ending["run"]}
        run = finish(learn.learn.run(PRESETS["outliers"].values | chosen))
        assert run.distances == pytest.approx(ending["objective"])


def test_mean_beside_medoid_is_the_articles():
    results = by_name(panel("centers", "outliers"))
    measures = "inertia", "distances", "shift", "misassigned"
    figures = {name: [round(result[m], 4) for m in measures] for name, result in results.items()}
    assert figures.pop("mean") == [873.7258, 273.6179, 4.8744, 0.3333]
    assert figures == {
        name: [1004.4635, 176.2649, 0, 0] for name in ("medoid", "fasterpam", "exact")
    }
    assert results["exact"]["gap"] == 0


def test_a_p_median_that_is_hard_to_prove_is_bounded_instead():
    results = by_name(panel("centers", shape="rings", k=12))
    assert 0 < results["exact"]["gap"] < 0.02
    assert results["exact"]["distances"] <= results["medoid"]["distances"]


@pytest.mark.parametrize(
    ("preset", "winners"),
    [
        ("moons", "ensemble dbscan spectral"),
        ("rings", "ensemble dbscan spectral"),
        ("stretched", "mixture"),
    ],
)
def test_other_methods_find_what_k_means_cannot(preset, winners):
    results = by_name(panel("methods", preset))
    assert results["k-means"]["misassigned"] > 0.2
    assert [results[name]["misassigned"] for name in winners.split()] == [0] * len(winners.split())


def test_a_method_past_its_limit_says_so_and_the_rest_run():
    answer = panel("methods", n=20_000, outliers=1)
    assert "up to 20,000 rows" in by_name(answer)["spectral"]["refusal"]
    assert by_name(answer)["ward"]["n_clusters"] == 5
    assert len(answer["points"]) <= 2 * (MOST_SKETCHED + 1)


def test_the_silhouette_peaks_at_the_true_k():
    assert max(panel("k")["results"][1:], key=lambda result: result["silhouette"])["k"] == 5


@pytest.mark.parametrize("name", PANELS)
@pytest.mark.parametrize("painted", ["1,1", "1,1,1,1,2,2", "0,0,0,1,5,5,5,6,9,9,9,9"])
def test_panels_take_a_few_painted_points(name, painted):
    for center in ("mean", "medoid"):
        answer = panel(name, shape="blank", painted=painted, strays="7,7", k=3, center=center)
        assert answer.get("results") or answer["endings"]
    with pytest.raises(InputError, match="no points yet"):
        panel(name, shape="blank")


def test_the_lessons_figures_bear_out_their_claims():
    figures = illustrations()
    text = TEXTS["lessons"].read_text(encoding="utf-8")
    assert sorted(re.findall(r'data-figure="(.+?)"', text)) == sorted(figures)

    def numbers(name):
        return [int(re.search(r"\d+", shot.detail)[0]) for shot in figures[name].shots]

    assert numbers("medoid") == [33, 0]
    assert numbers("stuck")[0] > 2 * numbers("stuck")[1]
    assert min(numbers("shapes")[:2]) > 20 and numbers("shapes")[2:] == [0, 0]
    assert numbers("units")[0] == 0 < 25 < numbers("units")[1]
    assert numbers("choice")[0] > 20 and numbers("choice")[1:4] == [0, 0, 0]
    assert max(numbers("choice")[4:]) < 5
    assert numbers("columns")[0] > 40 and numbers("columns")[1] < 5
    assert (np.diff(figures["descent"].charts[0]["series"][0]["y"]) <= 1e-9).all()
    seeding = figures["seeding"].shots[1].recording["frames"][-1]
    assert 0.4 < seeding["emphasis"][-5:].sum() * seeding["top_chance"] < 0.6
