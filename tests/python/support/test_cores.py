import os

import pytest
import threadpoolctl
from sklearn.utils.parallel import Parallel, delayed

from centroidal.support import cores
from centroidal.support.threads import thread_count


def test_threads_obey_the_environment_and_threadpoolctl(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "_quota", lambda: 0)
    with threadpoolctl.threadpool_limits(5):
        monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
        assert (thread_count(), thread_count(9)) == (5, 9)
        monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
        assert thread_count() == 3


def test_parallel_jobs_share_the_cores():
    n_jobs = max(thread_count(), 2)
    assert Parallel(n_jobs)(delayed(thread_count)() for _ in range(2)) == [1, 1]


@pytest.mark.parametrize(
    ("own", "files", "quota"),
    [
        ("0::/pod/job", {"pod/cpu.max": "250000 100000", "pod/job/cpu.max": "max 100000"}, 3),
        (
            "4:cpu,cpuacct:/docker/a",
            {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"},
            1,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 0),
    ],
)
def test_a_containers_quota_is_read(tmp_path, monkeypatch, own, files, quota):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    assert cores._quota.__wrapped__() == quota
