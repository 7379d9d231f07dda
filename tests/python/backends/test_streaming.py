import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import centroidal
from centroidal import InputError, KMeans
from centroidal.backends.files import blocks, shelf
from centroidal.backends.files import sweeps as file_sweeps
from centroidal.backends.files.spool import working_folder
from centroidal.kmeans.results import Step
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.support.options import checked
from centroidal.tables import samples
from centroidal.tables.formats.row_file import RowFile
from centroidal.work import Progress, finish
from clouds import assert_same
from parity import blobs


@pytest.fixture(autouse=True)
def small_limits(monkeypatch, tmp_path):
    """Every file is large, has many blocks, and overflows the shelf's memory."""
    monkeypatch.setattr(samples, "STREAM_BYTES", 0)
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 700)
    monkeypatch.setattr(shelf, "MEMORY_BYTES", 20_000)
    monkeypatch.setattr("centroidal.backends.files.spool.cache_folder", lambda: tmp_path / "cache")


@pytest.fixture(params=["shelved", "usual", "no disk"])
def either_sweep(request, monkeypatch):
    monkeypatch.setattr(file_sweeps, "_MOST_LEAN_CENTERS", 99 if request.param == "usual" else 0)
    if request.param == "no disk":
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))


@pytest.fixture
def saved(tmp_path):
    def save(points, name="rows.npy"):
        path = tmp_path / name
        if path.suffix == ".fvecs":
            lengths = np.full((len(points), 1), points.shape[1], np.int32)
            np.hstack([lengths.view(np.float32), points]).tofile(path)
        elif path.suffix == ".csv":
            header = ",".join(f"x{j}" for j in range(points.shape[1]))
            np.savetxt(path, points, "%.2f", ",", header=header, comments="")
        else:
            np.save(path, points)
        return path

    return save


@pytest.mark.usefixtures("either_sweep")
@pytest.mark.parametrize("columns", [1, 3, 20])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.filterwarnings("ignore::centroidal.ClusteringWarning")
def test_equals_the_fit_in_memory_to_the_last_bit(saved, columns, metric, is_weighted):
    points = blobs(5003, columns, 5, spread=4, decimals=1, dtype="float32")
    points[17::1000] = 0
    start = np.vstack([points[:6], np.full(columns, 1e3)])  # the last cluster starts empty
    weights = np.random.default_rng(0).integers(0, 4, len(points)) / 3 if is_weighted else None
    options = {"init": start, "metric": metric, "sample_weight": weights, "max_iter": 25}
    assert_same(centroidal.fit(saved(points), 7, **options), centroidal.fit(points, 7, **options))


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("rows.fvecs", np.float32),
        ("rows.npy", np.asfortranarray),
        ("rows.npy", lambda points: points.astype(">f4")),
        ("rows.npy", np.float16),
        ("rows.npy", np.int8),
        ("rows.csv", np.float64),
    ],
)
def test_every_way_of_storing_rows(saved, name, convert):
    points = convert(blobs(3000, 7, 4, spread=5, decimals=2))
    path, expected = saved(points, name), centroidal.fit(points, 4, init=points[:4])
    assert_same(centroidal.fit(path, 4, init=points[:4]), expected)
    assert centroidal.predict(str(path), expected.centers).tolist() == expected.labels.tolist()


def test_the_estimator_takes_a_path_or_a_map_and_large_labels_stay_on_disk(saved, monkeypatch):
    monkeypatch.setattr(file_sweeps, "LABEL_BYTES", 0)
    points = blobs(4000, 6, 5)
    expected, path = KMeans(5).fit(points), saved(points)
    for rows in path, np.load(path, mmap_mode="r"):
        model = KMeans(5).fit(rows)
        assert isinstance(model.labels_, np.memmap)
        assert model.labels_.tolist() == expected.labels_.tolist()
        assert model.n_features_in_ == 6
    part = np.load(path, mmap_mode="r")[1000:]
    assert KMeans(5).fit(part).inertia_ == KMeans(5).fit(points[1000:]).inertia_
    assert not list(working_folder().iterdir())


def test_the_sample_holds_a_small_far_cluster_and_ignores_the_thread_count(saved):
    points = blobs(400_000, 2, 3, dtype="float32")
    points[123_456:123_459] += 5000
    one, two = (centroidal.fit(saved(points), 4, n_threads=count) for count in (1, 2))
    assert np.bincount(one.labels)[3] == 3
    assert_same(one, two)


@pytest.mark.parametrize(
    ("scale", "offset", "dtype"),
    [
        (1, 5.8e6, "f4"),
        (1e-25, 0, "f4"),
        (1e30, 0, "f4"),
        (1e-3, 1e9, "f8"),
        (1e100, 0, "f8"),
        (1e-20, 0, "f8"),
    ],
)
@pytest.mark.parametrize("columns", [2, 5])
def test_ties_offsets_and_extreme_scales_in_few_columns(saved, scale, offset, dtype, columns):
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (3001, 1))
    points = (rng.integers(12, size=(3001, columns)) * scale + offset * signs).astype(dtype)
    options = {"init": points[:9], "max_iter": 8, "tol": 0}
    assert_same(centroidal.fit(saved(points), 9, **options), centroidal.fit(points, 9, **options))


def test_settled_blocks_are_not_read_again(saved, monkeypatch):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(1000, 1, (6300, 2)), rng.random((700, 2))])
    reads, read = [], RowFile.read
    monkeypatch.setattr(RowFile, "read", lambda file, rows: reads.append(rows) or read(file, rows))
    counts = []
    options = {"n_clusters": 4, "init": points[[0, -1, -2, -3]], "tol": 0}
    for report in fit_method(saved(points), None, checked(FitSettings, options)):
        if isinstance(report, Step):
            counts.append(len(reads))
    assert len(counts) > 4
    assert set(np.diff(counts)) == {1}


@pytest.mark.parametrize("rounds", [1, 4])
def test_resumes_after_an_interruption(saved, rounds):
    path, options = saved(blobs(5000, 8, 3, spread=9)), {"n_clusters": 9, "tol": 0, "refine": False}
    options["init"] = np.load(path)[:9]
    expected = finish(fit_method(path, None, checked(FitSettings, options)))
    work = fit_method(path, None, checked(FitSettings, options))
    next(step for step in work if isinstance(step, Step) and step.iteration == rounds)
    work.close()

    def first_round(values):
        return next(
            s.iteration
            for s in fit_method(path, None, checked(FitSettings, values))
            if isinstance(s, Step)
        )

    assert first_round(options) == rounds
    assert_same(finish(fit_method(path, None, checked(FitSettings, options))), expected)
    assert not list(working_folder().iterdir())


def test_a_checkpoint_is_ignored_once_it_or_the_file_has_changed(saved):
    points = blobs(3000, 8, 3, spread=9)
    options = {"n_clusters": 9, "init": points[:9], "tol": 0}

    def first_round_then_stop(path):
        steps = (
            step
            for step in fit_method(path, None, checked(FitSettings, options))
            if isinstance(step, Step)
        )
        first, _, _ = next(steps), next(steps), next(steps)
        return first.iteration

    assert first_round_then_stop(saved(points)) == 1
    assert first_round_then_stop(path := saved(points[:-1])) == 1
    for checkpoint in working_folder().iterdir():
        checkpoint.write_bytes(checkpoint.read_bytes()[:100])
    assert first_round_then_stop(path) == 1
    assert first_round_then_stop(path) == 3


def test_progress_tells_the_round_and_the_time_left(saved):
    points = blobs(30_000, 8, 3, spread=9)
    work = fit_method(
        saved(points), None, checked(FitSettings, {"n_clusters": 9, "init": points[:9]})
    )
    messages = [report.message for report in work if isinstance(report, Progress)]
    assert any(re.fullmatch(r"Round 4: assigning rows, about \d+ \w+ left", m) for m in messages)


def test_bad_files_are_named(saved):
    points = blobs(3000, 3, 2, dtype="float32")
    path = saved(points)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(InputError, match=r"rows\.npy is cut short"):
        centroidal.fit(path)
    with pytest.raises(InputError, match=r"missing\.npy cannot be read"):
        centroidal.fit(path.with_name("missing.npy"))
    with pytest.raises(InputError, match="not in memory, as bisecting needs"):
        centroidal.fit(saved(points), method="bisecting")
    work = fit_method(saved(points), None, checked(FitSettings, {}))
    next(work)
    saved(points[:100])
    with pytest.raises(InputError, match="changed while it was being read"):
        finish(work)
    points[2345, 1] = np.nan
    with pytest.raises(InputError, match=r"rows\.npy has nan in row 2346, column 2"):
        centroidal.fit(saved(points))
    with pytest.raises(InputError, match=r"'nan' in row 2347, column x1"):
        centroidal.fit(saved(points, "rows.csv"))
