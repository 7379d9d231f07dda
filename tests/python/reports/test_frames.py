import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Step
from centroidal.kmeans.settings import Settings
from centroidal.reports.frames import MOST_STEPS, Recorder
from centroidal.work import collect_steps, finish

POINTS = np.array([[0.0, 0, 5], [1, 0, 5], [4, 0, 5], [5, 0, 5], [6, 0, 5]])


def watched(points, settings):
    return finish(collect_steps(fit_kmeans(points, None, settings, watch=True), Step))


def record(steps, points, project=np.asarray, final_centers=None):
    recorder = Recorder(points, project)
    recorder.rounds(steps, final_centers)
    return recorder.recording(steps[-1].stop)


def test_a_hand_worked_run():
    _, steps = watched(POINTS, Settings(2, init=POINTS[:2], tol=0))
    recording = record(steps, POINTS, project=lambda rows: rows[:, [0, 2]])
    frames = recording["frames"]
    assert [f["beat"] for f in frames] == ["start", "assign", "move", "assign", "move", "assign"]
    assert [list(f["labels"]) for f in frames[1::2]] == [[0, 1, 1, 1, 1], *[[0, 0, 1, 1, 1]] * 2]
    assert [list(f["centers"]) for f in frames[::2]] == [[0, 5, 1, 5], [0, 5, 4, 5], [0.5, 5, 5, 5]]
    assert [f["objective"] for f in frames[1::2]] == [50, 6, 2.5]
    assert list(recording["points"][:4]) == [0, 5, 1, 5]
    assert recording["stop"] == "settled"


def test_a_run_that_is_cut_short_ends_on_its_final_assignment():
    result, steps = watched(POINTS, Settings(2, init=POINTS[:2], max_iter=1))
    recording = record(steps, POINTS)
    assert recording["stop"] == "max_iter"
    assert list(recording["frames"][-1]["labels"]) == list(result.labels)


def test_frames_take_the_numbering_of_the_result():
    points = np.random.default_rng(0).normal(size=(400, 2))
    result, steps = watched(points, Settings(7, tol=0, refine=False))
    frames = record(steps, points, final_centers=result.centers)["frames"]
    assert not np.array_equal(steps[-1].moved, result.centers)
    assert list(frames[-1]["labels"]) == list(result.labels)
    assert list(frames[-2]["centers"]) == list(result.centers.ravel())


def test_a_long_run_is_thinned_but_keeps_both_ends():
    places = [np.array([[float(i), 0, 0]]) for i in range(1001)]
    steps = [Step(i + 1, places[i], places[i + 1], np.ones(1), 1, 5) for i in range(1000)]
    moves = [f["iteration"] for f in record(steps, POINTS)["frames"] if f["beat"] == "move"]
    assert (len(moves), moves[:3], moves[-1]) == (MOST_STEPS, [1, 2, 3], 1000)
    assert moves == sorted(set(moves))


def test_a_frame_keeps_every_label_and_that_of_noise():
    for k in (2, 128, 129, 300):
        labels = np.arange(-1, k)
        (recorder := Recorder(POINTS)).show("result", np.zeros((k, 2)), labels)
        assert recorder.frames[0]["labels"].tolist() == labels.tolist()
