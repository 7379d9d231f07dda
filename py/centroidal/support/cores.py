"""How many threads this process is meant to run: by its cores, its container and its user."""

import functools
import math
import os
import re
import sys
from pathlib import Path
from typing import Any

_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def allowed_threads() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()  # joblib sets it too
    limits = [cores, _quota(), int(asked) if asked.isdecimal() else 0]
    if "threadpoolctl" in sys.modules:
        limits += [pool.num_threads for pool in _pools("sklearn" in sys.modules)]
    return min(filter(None, limits))


@functools.cache
def _pools(has_scikit_learn: bool) -> list[Any]:
    """Those that `threadpool_limits` sets: OpenMP's, which scikit-learn brings, or else NumPy's."""
    pools = sys.modules["threadpoolctl"].ThreadpoolController()
    if openmp := pools.select(user_api="openmp").lib_controllers:
        return openmp
    return [] if "OPENBLAS_NUM_THREADS" in os.environ else pools.lib_controllers


@functools.cache
def _quota() -> int:
    """The least share of the processors that a Linux control group above this process allows."""
    shares = []
    for line in filter(re.compile(r"\d+:(|.*\bcpu\b.*):").match, _words(_OWN_GROUPS)):
        own = Path(line.rpartition(":")[2].lstrip("/"))
        for group in own, *own.parents:
            old = _GROUPS / "cpu" / group
            limit = _words(_GROUPS / group / "cpu.max")
            limit = limit or _words(old / "cpu.cfs_quota_us") + _words(old / "cpu.cfs_period_us")
            if len(limit) == 2 and limit[0].isdecimal():
                shares.append(math.ceil(int(limit[0]) / int(limit[1])))
    return min(shares, default=0)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
