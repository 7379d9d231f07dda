"""Runs the checks, and the benchmarks."""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tooling.compiler.libraries import build_here, checked_build
from tooling.driving.browsers import ensure_chromium
from tooling.environment import node_tool
from tooling.paths import BENCHMARKS, ROOT

_PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-rfEs")
# As pytest sums them up: "SKIPPED [3] tests/test_x.py:12: the reason".
_SKIPPED = re.compile(r"^SKIPPED \[(\d+)\] \S+?(?::\d+)?: (.*)$", re.MULTILINE)

# These reach kernels only through layers that have tests of their own.
_ABOVE_KERNELS = [
    f"--ignore=tests/python/{name}"
    for name in ("backends/test_distributed.py", "cli", "methods", "test_examples.py", "tooling")
]


@dataclass(frozen=True)
class Check:
    command: Sequence[str]
    environment: dict[str, str] = field(default_factory=dict)


# The longest come first, so that the cores finish together.
CHECKS = {
    "browser": Check([*_PYTEST, "tests/browser"]),
    "wheels": Check([*_PYTEST, "tests/wheels"]),
    "python": Check([*_PYTEST, "tests/python"]),
    # WebAssembly checks no bounds within its heap, so a stray index must be caught natively.
    "bounds": Check(
        [*_PYTEST, "tests/python", *_ABOVE_KERNELS], {"CENTROIDAL_KERNELS": checked_build()}
    ),
    "mypy": Check([sys.executable, "-m", "mypy"]),
    "web": Check(["node", "--test", *map(str, sorted(ROOT.glob("tests/web/*.test.js")))]),
    "tsc": Check([node_tool("tsc")]),
    "imports": Check(["lint-imports"]),
    "ruff": Check([sys.executable, "-m", "ruff", "check"]),
    "format": Check([sys.executable, "-m", "ruff", "format", "--check"]),
    "biome": Check([node_tool("biome"), "ci", "--error-on-warnings", "--colors=off"]),
}


def run_checks(names: Sequence[str]) -> int:
    """Run the named checks, or all of them, side by side. Only a failure shows its whole output."""
    names = chosen(names, list(CHECKS), "check")
    if "bounds" in names:
        build_here([checked_build()])
    if "browser" in names:
        ensure_chromium()
    print(f"Checking: {', '.join(names)}", flush=True)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        done = dict(zip(names, pool.map(_run, names), strict=True))
    failed = [name for name, (has_passed, _) in done.items() if not has_passed]
    # The second run of the Python tests skips the same ones again.
    outputs = [
        output for name, (_, output) in done.items() if name != "bounds" or "python" not in done
    ]
    print(verdict(failed, "\n".join(outputs)))
    return 1 if failed else 0


def verdict(failed: Sequence[str], output: str) -> str:
    """What failed, and how many tests did not run, for each reason."""
    skipped = Counter[str]()
    for count, reason in _SKIPPED.findall(output):
        skipped[reason] += int(count)
    outcome = f"Failed: {', '.join(failed)}." if failed else "Every check passed."
    if not skipped:
        return outcome
    reasons = [f"{count:5}  {reason}" for reason, count in skipped.most_common()]
    outcome = outcome if failed else "No check failed."
    return "\n".join([f"{outcome} Tests that were skipped: {skipped.total()}.", *reasons])


def run_benchmarks(areas: Sequence[str], full: bool) -> int:
    """Run each area's script, one at a time. They print Markdown."""
    known = sorted(path.stem.removeprefix("bench_") for path in BENCHMARKS.glob("bench_*.py"))
    areas = chosen(areas, known, "benchmark")
    ensure_chromium()
    flags = ["--full"] if full else []
    scripts = [[sys.executable, str(BENCHMARKS / f"bench_{area}.py"), *flags] for area in areas]
    statuses = [subprocess.call(script, cwd=ROOT) for script in scripts]
    return 1 if any(statuses) else 0


def chosen(names: Sequence[str], known: list[str], kind: str) -> Sequence[str]:
    for name in names:
        if name not in known:
            raise SystemExit(f"There is no {kind} {name!r}. Choose from: {', '.join(known)}.")
    return names or known


def _run(name: str) -> tuple[bool, str]:
    check, start = CHECKS[name], time.monotonic()
    done = subprocess.run(
        check.command,
        cwd=ROOT,
        env=os.environ | check.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    output = done.stdout.decode(errors="replace").strip()
    line = f"{'FAILED' if done.returncode else 'passed'} {name} in {time.monotonic() - start:.0f} s"
    last_line = output.rpartition("\n")[2]
    print(f"{output}\n{line}" if done.returncode else f"{line}  {last_line}", flush=True)
    return done.returncode == 0, output
