"""Builds the wheels that are released, for every system from any one."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from tooling.compiler.objects import compiled
from tooling.compiler.targets import SYSTEMS, Target
from tooling.environment import run
from tooling.paths import ROOT

WHEELS = ROOT / "wheelhouse"
NATIVE = [name for name in SYSTEMS if name != "browser"]


def build_wheels(systems: Sequence[str], folder: Path = WHEELS) -> list[Path]:
    compiled([Target(name, build) for name in systems for build in SYSTEMS[name].processors])
    wheels = []
    for name in systems:
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
        run(
            command,
            "The wheel could not be built; see above.",
            environment={"CENTROIDAL_SYSTEM": name},
        )
        wheels.append(max(folder.glob(f"*-{SYSTEMS[name].wheel_tag}.whl"), key=os.path.getmtime))
        print(f"Built {wheels[-1]} ({wheels[-1].stat().st_size / 1e6:.1f} MB)", flush=True)
    return wheels
