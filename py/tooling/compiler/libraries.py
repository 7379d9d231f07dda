"""Links the kernels into one library for each target, with Zig's linkers and no C compiler."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from centroidal.support.compiler.target import BUILT, CHECKED, build_name, runnable
from tooling.compiler.objects import compiled
from tooling.compiler.targets import SYSTEMS, Target, this_system
from tooling.environment import run
from tooling.stamps import digest, once

# LLVM turns some loops into calls of these. Every Windows process has them in ntdll.
_FROM_NTDLL = "LIBRARY ntdll.dll\nEXPORTS\nmemcpy\nmemmove\nmemset\n__chkstk\n"


def build_here(builds: Sequence[str] = ()) -> None:
    """Bring a checkout's libraries up to date: the best, the one in use, and any `builds`."""
    wanted = dict.fromkeys([runnable()[0], build_name(), *builds])
    link([Target(this_system(), build) for build in wanted], BUILT)


def checked_build() -> str:
    return runnable()[0] + CHECKED


def link(targets: Sequence[Target], folder: Path) -> list[Path]:
    """The libraries of one system, in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    libraries = []
    for target, objects in compiled(targets).items():
        library = folder / f"{target.build}{SYSTEMS[target.system].suffix}"
        key = digest(Path(__file__), *(path.name for path in objects.values()))
        if not library.exists():
            library.with_suffix(".stamp").unlink(missing_ok=True)
        once(
            library.with_suffix(".stamp"),
            key,
            partial(_link, target, list(objects.values()), library),
        )
        libraries.append(library)
    return libraries


def _link(target: Target, objects: list[Path], library: Path) -> None:
    def zig(*arguments: str | Path) -> None:
        run([sys.executable, "-m", "ziglang", *arguments], f"{library.name} could not be linked.")

    with tempfile.TemporaryDirectory(dir=library.parent) as name:
        draft = Path(name) / library.name
        system, _, machine = target.system.partition("-")
        if system == "linux":
            zig("ld.lld", "-shared", "-s", "-z", "noexecstack", "-o", draft, *objects)
        elif system == "windows":
            (listing := draft.with_name("ntdll.def")).write_text(_FROM_NTDLL)
            zig(
                "dlltool",
                "-m",
                "i386:x86-64",
                "-d",
                listing,
                "-l",
                imports := draft.with_name("ntdll.lib"),
            )
            flags = (
                "/dll",
                "/noentry",
                "/nodefaultlib",
                "/Brepro",
                "/alternatename:_fltused=__imp_memset",
            )
            zig("lld-link", *flags, f"/out:{draft}", *objects, imports)
        else:
            version = SYSTEMS[target.system].triple.rpartition("macosx")[2]
            goal = f"{machine.replace('arm64', 'aarch64')}-macos.{version}"
            caches = "--cache-dir", name, "--global-cache-dir", name
            kind = "-dynamic", "-fstrip", "-fno-compiler-rt", "-lc"
            zig("build-lib", *kind, "-target", goal, f"-femit-bin={draft}", *caches, *objects)
        # Not written in place: a running process may have the old one mapped.
        os.replace(draft, library)


def copy_webassembly(folder: Path) -> None:
    """One file for each module, so that the page compiles only what it runs."""
    target = Target("browser", "wasm")
    folder.mkdir()
    for module, path in compiled([target])[target].items():
        shutil.copyfile(path, folder / f"{module}.wasm")
