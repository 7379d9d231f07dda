from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from centroidal.learn.experiment import COMPARISONS, Experiment
from centroidal.learn.presets import PRESETS
from centroidal.learn.scores import numbers_like
from centroidal.learn.task import learn
from centroidal.support.errors import InputError
from centroidal.work import finish

METHODS = ["lloyd", "hamerly", "elkan", "mini-batch", "bisecting"]
STARTS = ["random", "k-means++", "greedy", "hand"]
RUNS = [
    *({"method": method, "escape": escape} for method in METHODS for escape in (False, True)),
    *({"start": start, "center": center} for start in STARTS for center in ("mean", "medoid")),
    {"center": "medoid", "escape": True},
    {"method": "bisecting", "escape": True, "noise": 98},
    {"painted": "9,9,9.5,9", "erased": "3,0,1", "strays": "-20,3", "unit": 3, "noise": 2},
    {"n": 20_000, "escape": True},
]


def watch(**values):
    return finish(learn.run(values))


def objectives(run):
    return [frame["objective"] for frame in run.recording["frames"] if "objective" in frame]


@pytest.mark.parametrize("values", RUNS, ids=str)
def test_the_snippet_repeats_the_run(values, capsys):
    run, scope = watch(run=6, centers="0,0,1,1,-2,3", **values), {}
    exec(run.python, scope)
    printed = float(capsys.readouterr().out)
    assert printed == pytest.approx(objectives(run)[-1], rel=1e-12)
    assert run.python.endswith(f"# {printed:.7g}")
    model, last = scope["model"], run.recording["frames"][-1]
    assert len(set(zip(model.labels_, last["labels"], strict=True))) == model.n_clusters


@pytest.mark.parametrize(
    ("center", "inertia", "distances", "wrong"),
    [("mean", 873.7258, 273.6179, 1 / 3), ("medoid", 1004.4635, 176.2649, 0)],
)
def test_the_outlier_preset_ends_as_published(center, inertia, distances, wrong):
    run = watch(**PRESETS["outliers"].values, center=center)
    assert (round(run.inertia, 4), round(run.distances, 4)) == (inertia, distances)
    assert run.misassigned == pytest.approx(wrong)


def test_seeding_shows_each_points_chance():
    run = watch(start="k-means++")
    points = run.recording["points"].reshape(-1, 2)
    for count, frame in enumerate(run.recording["frames"][:4], 1):
        squared = cdist(points, frame["centers"].reshape(count, 2), "sqeuclidean").min(axis=1)
        chances = frame["emphasis"] * frame["top_chance"]
        np.testing.assert_allclose(chances, squared / squared.sum(), rtol=1e-6)


@pytest.mark.parametrize("method", ["hamerly", "elkan"])
def test_skipped_points_are_counted_and_never_switch(method):
    plain, frames = (watch(method=name).recording["frames"][1::2] for name in ("lloyd", method))
    assert [list(f["labels"]) for f in frames] == [list(f["labels"]) for f in plain]
    for before, frame in pairwise(frames):
        assert not (frame["faded"] & (frame["labels"] != before["labels"])).any()
    assert frames[-1]["faded"].sum() > 250
    assert f"{frames[-1]['faded'].sum()} of 300 points" in frames[-1]["caption"]


@pytest.mark.parametrize("center", ["mean", "medoid"])
def test_an_escape_goes_on_from_the_stuck_run(center):
    stuck, freed = (watch(run=6, center=center, escape=escape) for escape in (False, True))
    assert objectives(freed)[: len(objectives(stuck))] == objectives(stuck)
    assert freed.recording["frames"][freed.n_frames_unaided]["beat"] == "escape"
    assert stuck.misassigned > 0.2 > 0.03 > freed.misassigned


def test_the_least_inertia_need_not_be_the_true_groups():
    values = PRESETS["outliers"].values | {"run": 7}
    right, lowest = (watch(**values, escape=escape) for escape in (False, True))
    assert lowest.inertia < right.inertia
    assert right.misassigned == 0 < 0.3 < lowest.misassigned


def test_a_centre_without_points_is_refilled_and_says_so():
    run = watch(k=2, start="hand", centers="0,0,500,500")
    assert "has none jumps" in run.recording["frames"][2]["caption"]
    assert len(set(run.recording["frames"][-1]["labels"])) == 2


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    places=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), max_size=14),
    values=st.fixed_dictionaries(
        {
            "k": st.integers(1, 6),
            "center": st.sampled_from(["mean", "medoid"]),
            "start": st.sampled_from(STARTS),
            "method": st.sampled_from(METHODS),
            "escape": st.booleans(),
            "run": st.integers(1, 50),
            "centers": st.sampled_from(["", "0,0", "1,1,1,1,9,9"]),
        }
    ),
)
def test_a_few_painted_points_always_give_a_sound_run(places, values):
    painted = ",".join(str(number) for place in places for number in place)
    run = watch(shape="blank", painted=painted, **values)
    last = run.recording["frames"][-1]
    assert len(last["centers"]) == 2 * min(values["k"], len(set(places)))
    if not places:
        return
    distances = cdist(
        Experiment(shape="blank", painted=painted).points, last["centers"].reshape(-1, 2)
    )
    own = distances[np.arange(len(places)), last["labels"]]
    np.testing.assert_allclose(own, distances.min(axis=1), atol=1e-12)
    assert run.inertia == pytest.approx(np.square(own).sum())
    if values["method"] != "mini-batch":
        assert (np.diff(objectives(run)) < 1e-9).all()


@pytest.mark.parametrize("method", ["lloyd", "bisecting", "mini-batch"])
@pytest.mark.parametrize("run", range(1, 5))
def test_an_escape_counts_no_renumbered_cluster_as_switching(method, run):
    frames = watch(method=method, run=run, k=7, escape=True).recording["frames"]
    assigned = [frame for frame in frames if frame["beat"] == "assign"]
    for before, frame in pairwise(assigned[-6:]):
        renumbered = numbers_like(frame["labels"], before["labels"], 7)[frame["labels"]]
        assert frame["n_changed"] <= np.count_nonzero(renumbered != before["labels"])


@pytest.mark.parametrize(
    ("centers", "words"),
    [("", "No centre has been placed"), ("0,0", "you placed 1"), ("0,0,1,1", "where you put them")],
)
def test_the_opening_says_which_centres_were_placed(centers, words):
    assert words in watch(k=2, start="hand", centers=centers).recording["frames"][0]["caption"]


@pytest.mark.parametrize("method", COMPARISONS)
def test_a_comparison_is_shown_as_its_snippet_finds_it(method):
    run, scope = watch(**PRESETS["moons"].values, method=method), {}
    exec(run.python, scope)
    assert run.recording["frames"][-1]["labels"].tolist() == scope["labels"].tolist()


@pytest.mark.parametrize("method", COMPARISONS)
@pytest.mark.parametrize("painted", ["1,1", "1,1,1,1,2,2", "0,0,0,1,5,5,5,6,9,0"])
def test_a_comparison_of_a_few_painted_points_runs_or_says_why(method, painted):
    try:
        frame = watch(shape="blank", painted=painted, method=method).recording["frames"][-1]
    except InputError as refusal:
        assert "row" in str(refusal)
    else:
        assert 2 * len(frame["labels"]) == painted.count(",") + 1
