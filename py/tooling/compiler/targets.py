"""The systems that kernels are built for, and the processors of each."""

import platform
import sys
from typing import NamedTuple

from centroidal.support.compiler.target import CHECKED


class System(NamedTuple):
    triple: str
    suffix: str
    wheel_tag: str
    processors: dict[str, str]  # LLVM's name and further features, for each instruction set


_X86 = {"baseline": "x86-64-v2", "avx2": "x86-64-v3", "avx512": "x86-64-v4,+avx512vnni"}
SYSTEMS = {
    "linux-x86_64": System("x86_64-unknown-linux-gnu", ".so", "manylinux_2_17_x86_64", _X86),
    "linux-arm64": System(
        "aarch64-unknown-linux-gnu", ".so", "manylinux_2_17_aarch64", {"baseline": "generic"}
    ),
    "macos-x86_64": System("x86_64-apple-macosx10.15", ".dylib", "macosx_10_15_x86_64", _X86),
    "macos-arm64": System(
        "arm64-apple-macosx11.0", ".dylib", "macosx_11_0_arm64", {"baseline": "apple-m1"}
    ),
    "windows-x86_64": System("x86_64-pc-windows-msvc", ".dll", "win_amd64", _X86),
    "browser": System(
        "wasm32-unknown-unknown",
        ".wasm",
        "any",
        {"wasm": "generic,+simd128,+nontrapping-fptoint,+bulk-memory,+sign-ext"},
    ),
}


class Target(NamedTuple):
    system: str
    build: str  # an instruction set, which may be checked

    @property
    def processor(self) -> str:
        return SYSTEMS[self.system].processors[self.build.removesuffix(CHECKED)]


def this_system() -> str:
    machine = platform.machine().lower()
    name = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    name += "-" + {"amd64": "x86_64", "aarch64": "arm64"}.get(machine, machine)
    if name not in SYSTEMS:
        raise SystemExit(f"Centroidal has no build for {name}. It has: {', '.join(SYSTEMS)}.")
    return name
