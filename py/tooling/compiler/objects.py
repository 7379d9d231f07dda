"""An object file for each kernel module and target, kept until its source changes."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from centroidal.support.cache import cache_folder
from tooling import stamps
from tooling.compiler.sources import digest, kernel_modules
from tooling.compiler.targets import Target
from tooling.paths import ROOT

_RECIPE = [
    Path(__file__).with_name(f"{name}.py") for name in ("front", "back", "lowering", "worker")
]
_MODULES_A_WORKER, _MOST_WORKERS = 3, 8


def compiled(targets: Sequence[Target]) -> dict[Target, dict[str, Path]]:
    """Each target's files, by module. Targets with one instruction set share Numba's work."""
    folder, recipe, modules = cache_folder() / "kernels", stamps.digest(*_RECIPE), kernel_modules()
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        target: {
            module: folder
            / f"{stamps.digest(module, digest(module), recipe, *target, target.processor)}.o"
            for module in modules
        }
        for target in targets
    }
    missing: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for (system, build), own in files.items():
        for module, path in own.items():
            if not path.exists():
                missing[build][module][system] = str(path)
    for build, jobs in missing.items():
        print(f"Compiling {len(jobs)} of {len(modules)} kernel modules for {build}", flush=True)
        count = min(os.cpu_count() or 1, -(-len(jobs) // _MODULES_A_WORKER), _MOST_WORKERS)
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(_work, [build] * count, [iter(list(jobs.items()))] * count))
    return files


def _work(build: str, jobs: Iterator[tuple[str, dict[str, str]]]) -> None:
    """Takes the next job whenever its process is free."""
    path = os.pathsep.join(filter(None, [str(ROOT / "py"), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"CENTROIDAL_KERNELS": build, "PYTHONPATH": path}
    command, pipe = [sys.executable, "-P", "-m", "tooling.compiler.worker"], subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as worker:
        assert worker.stdin and worker.stdout
        for job in jobs:
            print(json.dumps(job), file=worker.stdin, flush=True)
            if not worker.stdout.readline():
                raise SystemExit(f"{job[0]} could not be compiled for {build}; see above.")
