"""Our classes where scikit-learn's stood."""

import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import sklearn.cluster
from sklearn.exceptions import ConvergenceWarning

import centroidal
from parity import blobs

ROWS = blobs(600, 3, 12, spread=1.5)
NAMES = "KMeans", "MiniBatchKMeans", "BisectingKMeans"
# Each of scikit-learn's tests that fails, with the reason, and what its message must then hold.
FLOAT64 = "the centres are always float64", "dtype('float64') == <class 'numpy.float32'>"
WORDING = "the error has our own words", "Regex pattern did not match"
WARNING = "the warning has our own words", "Regex pattern did not match"
ADVICE = "there is no advisory warning", "DID NOT WARN"
EXPECTED_FAILURES = {
    "test_float_precision": FLOAT64,
    "test_wrong_params": WORDING,
    "test_kmeans_warns_less_centers_than_unique_points": WARNING,
    "test_relocating_with_duplicates": WARNING,
    "test_minibatch_kmeans_warning_init_size": ADVICE,
    "test_warning_n_init_precomputed_centers": ADVICE,
    "test_warning_elkan_1_cluster": ADVICE,
}


def test_scikit_learns_own_tests_pass(tmp_path):
    folder = Path(sklearn.cluster.__file__).with_name("tests")
    files = [folder / name for name in ("test_k_means.py", "test_bisect_k_means.py")]
    flags = [
        "-p",
        "scikit_learn_plugin",
        "-p",
        "no:cacheprovider",
        "-c",
        os.devnull,
        "--junitxml=ran.xml",
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([sys.executable, "-m", "pytest", *flags, *files], cwd=tmp_path, env=environment)
    cases = ElementTree.parse(tmp_path / "ran.xml").findall(".//testcase")
    failed = [
        (case.get("name").partition("[")[0], fault.get("message"))
        for case in cases
        for fault in case
        if fault.tag in ("failure", "error")
    ]
    assert len(cases) > 266
    assert {name for name, _ in failed} == EXPECTED_FAILURES.keys()
    assert [fault for fault in failed if EXPECTED_FAILURES[fault[0]][1] not in fault[1]] == []


@pytest.mark.parametrize("name", NAMES)
def test_their_parameters_are_taken_and_give_as_good_a_fit(name):
    theirs = getattr(sklearn.cluster, name)(12, n_init=3, random_state=0)
    ours = getattr(centroidal, name)(**theirs.get_params()).fit(ROWS)
    assert ours.inertia_ <= 1.05 * theirs.fit(ROWS).inertia_


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("refine", ["auto", True])
def test_no_more_rounds_are_counted_than_were_allowed(name, refine):
    for rows in ROWS, np.random.default_rng(0).normal(size=(40_000, 2)):
        for most in 1, 2, 7:
            assert (
                getattr(centroidal, name)(9, max_iter=most, refine=refine).fit(rows).n_iter_ <= most
            )


@pytest.mark.parametrize("plain", [{"init": "random"}, {"n_init": 1}, {"max_iter": 2}])
def test_a_plain_run_is_not_refined(plain):
    def inertia(**options):
        return centroidal.KMeans(20, **plain, **options).fit(ROWS).inertia_

    assert inertia() == inertia(refine=False) > inertia(refine=True)


@pytest.mark.parametrize("seed", range(8))
def test_an_empty_cluster_is_refilled_as_scikit_learn_does(seed):
    rows = blobs(60, 2, 3, seed)
    options = {"init": np.vstack([rows[:3], [500, 500]]), "n_init": 1, "tol": 0}
    theirs, ours = (own.KMeans(4, **options).fit(rows) for own in (sklearn.cluster, centroidal))
    assert (ours.labels_.tolist(), ours.n_iter_) == (theirs.labels_.tolist(), theirs.n_iter_)


def test_filters_for_their_warning_catch_ours():
    with warnings.catch_warnings(), pytest.raises(centroidal.ClusteringWarning) as caught:
        warnings.simplefilter("error", ConvergenceWarning)
        centroidal.fit([[0], [0], [1]], 3)
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


def test_the_mini_batch_options_do_what_they_say():
    start = np.vstack([ROWS[:3], [500, 500, 500]])
    for ratio in 0, 0.01:
        model = centroidal.MiniBatchKMeans(4, init=start, reassignment_ratio=ratio)
        assert (model.partial_fit(ROWS).cluster_centers_.max() == 500) == (ratio == 0)
    model = centroidal.MiniBatchKMeans(12, compute_labels=False).fit(ROWS)
    assert not hasattr(model, "labels_")
    assert model.inertia_ == pytest.approx(-model.score(ROWS), rel=0.1)
    few, many = (centroidal.MiniBatchKMeans(12, init_size=size).fit(ROWS) for size in (12, 600))
    assert few.inertia_ > many.inertia_


def test_a_function_starts_every_split():
    sizes = []

    def ends(rows, n_clusters, random_state):
        sizes.append(len(rows))
        return rows[[rows[:, 0].argmin(), rows[:, 0].argmax()]]

    centroidal.BisectingKMeans(3, init=ends, n_init=1).fit(ROWS[:100])
    assert sizes[0] == 100 > sizes[1]
    with pytest.raises(centroidal.InputError, match="init has shape"):
        centroidal.BisectingKMeans(3, init=lambda rows, *_, **__: rows[:3]).fit(ROWS)
