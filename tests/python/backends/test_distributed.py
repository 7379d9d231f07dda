import os
import signal

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import centroidal
from centroidal import InputError, KMeans
from centroidal.backends import shards
from centroidal.kmeans.results import Step
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.support.options import checked
from centroidal.work import finish
from clouds import assert_same
from parity import blobs


def test_a_worker_may_die_in_the_middle_of_a_fit():
    points = blobs(20_000, 9, 4, spread=7, decimals=1, dtype="float32")
    options = {"n_clusters": 7, "init": points[:7], "tol": 0, "max_iter": 8}
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster,
        Client(cluster) as client,
    ):

        def shards_held():
            return client.run(lambda: (len(shards._kept), os.getpid()), on_error="ignore").values()

        work = fit_method(da.from_array(points, (2500, 5)), None, checked(FitSettings, options))
        next(step for step in work if isinstance(step, Step) and step.iteration == 3)
        count, process = max(shards_held())
        assert count > 0
        os.kill(process, signal.SIGKILL)
        result = finish(work)
        client.wait_for_workers(2)
        assert {count for count, _ in shards_held()} == {0}
    assert_same(result, finish(fit_method(points, None, checked(FitSettings, options))))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_weights_ragged_blocks_and_an_empty_cluster(metric):
    points = blobs(3000, 3, 4, spread=4)
    points[5] = 0
    weights = np.random.default_rng(0).random(3000) * (np.arange(3000) > 200)
    options = {"init": np.vstack([points[:4], [1e3] * 3]), "metric": metric, "max_iter": 6}
    array = da.from_array(points, ((100, 0, 1, *[100] * 20, 899), 3))
    assert_same(
        centroidal.fit(array, 5, sample_weight=da.from_array(weights, 700), **options),
        centroidal.fit(points, 5, sample_weight=weights, **options),
    )
    assert not shards._kept


def test_the_estimator_seeds_in_parallel_whatever_the_blocks():
    points = blobs(6000, 10, 6)
    expected = KMeans(6).fit(points)
    for array in (
        da.from_array(points, 1000),
        da.from_array(points, 2500)[da.ones(6000, dtype=bool)],
    ):
        model = KMeans(6, n_init=2).fit(array)
        assert model.labels_.compute().tolist() == expected.labels_.tolist()
        assert model.predict(array).compute().tolist() == expected.labels_.tolist()


def test_fewer_distinct_rows_than_clusters():
    with pytest.warns(centroidal.ClusteringWarning, match="2 of the 3"):
        result = centroidal.fit(da.from_array(np.array([[0], [0], [0], [1], [1]]), 2), 3)
    assert result.labels.compute().tolist() == [0, 0, 0, 1, 1]


def test_a_missing_value_is_named_by_its_row_in_the_whole_array():
    points = blobs(3000, 3, 4)
    points[2345, 1] = np.nan
    with pytest.raises(InputError, match="NaN at row 2345, column 1"):
        KMeans(3).fit(da.from_array(points, 500))


def test_lazy_labels_name_a_missing_value_by_its_row_in_the_whole_array():
    points = blobs(900, 3, 2)
    points[700, 1] = np.nan
    labels = centroidal.predict(da.from_array(points, (250, 2)), points[:2])
    with pytest.raises(centroidal.InputError, match="row 700, column 1"):
        labels.compute(scheduler="synchronous")
