"""Hatchling's hook, which puts compiled kernels into a wheel.

They are for this machine alone, unless `CENTROIDAL_SYSTEM` names a system for all its processors.
"""

import os
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        project = tomllib.loads(Path(self.root, "pyproject.toml").read_text(encoding="utf-8"))
        return project["project"]["optional-dependencies"]["compiler"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root, "py")))
        from centroidal.support.compiler.target import BUILT, runnable
        from tooling.compiler.libraries import build_here, link
        from tooling.compiler.targets import SYSTEMS, Target, this_system

        if version == "editable":
            return build_here()
        if system := os.environ.get("CENTROIDAL_SYSTEM"):
            builds, tag = list(SYSTEMS[system].processors), SYSTEMS[system].wheel_tag
        else:
            system, builds = this_system(), runnable()[:1]
            tag = SYSTEMS[system].wheel_tag.replace("manylinux_2_17", "linux")
        self._folder = tempfile.TemporaryDirectory()
        inside = BUILT.relative_to(Path(self.root, "py").resolve())
        for library in link([Target(system, build) for build in builds], Path(self._folder.name)):
            build_data["force_include"][str(library)] = (inside / library.name).as_posix()
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")
        return None
