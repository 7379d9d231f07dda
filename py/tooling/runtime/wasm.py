"""Builds one WebAssembly file for each kernel module, and keeps it until its source changes."""

import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from centroidal.support.compiler.cache import cache_folder
from centroidal.support.compiler.sources import digest
from tooling.paths import PACKAGE

_RETARGET = Path(__file__).with_name("retarget.py")
# Numba must not optimise for this machine: LLVM does that later, for WebAssembly.
ENVIRONMENT = {
    "CENTROIDAL_TARGET": "wasm",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_OPT": "0",
    "NUMBA_LOOP_VECTORIZE": "0",
    "NUMBA_BOUNDSCHECK": "0",
}


def _cached(module: str) -> Path:
    recipe = hashlib.sha256(_RETARGET.read_bytes()).hexdigest()[:12]
    return cache_folder() / "wasm" / f"{module}-{digest(module)}-{recipe}.wasm"


def _compile(modules: list[str]) -> None:
    jobs = [part for module in modules for part in (module, str(_cached(module)))]
    command = [sys.executable, "-P", str(_RETARGET), *jobs]
    if subprocess.run(command, env=os.environ | ENVIRONMENT, check=False).returncode:
        raise SystemExit("The kernels could not be compiled to WebAssembly; see above.")


def build_kernels(out_dir: Path) -> None:
    """Fill `out_dir`, which the browser must find as `centroidal/support/compiler/wasm/`."""
    modules = [
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for path in sorted(PACKAGE.rglob("*.py"))
        if "\n@kernel\n" in path.read_text(encoding="utf-8")
    ]
    if missing := [module for module in modules if not _cached(module).exists()]:
        print(f"Compiling {len(missing)} kernel modules to WebAssembly", flush=True)
        _cached(missing[0]).parent.mkdir(parents=True, exist_ok=True)
        count = min(os.cpu_count() or 1, -(-len(missing) // 3))
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(_compile, [missing[i::count] for i in range(count)]))
    shutil.rmtree(out_dir, ignore_errors=True)
    out_dir.mkdir(parents=True)
    for module in modules:
        shutil.copyfile(_cached(module), out_dir / f"{module}.wasm")
