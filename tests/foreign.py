"""Our wheels on other systems than this: under qemu and Wine, with Pythons from conda-forge."""

import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import pytest

from centroidal.support.cache import cache_folder
from tooling.stamps import kept

PYTHON = "3.11"  # later ones ask Windows for its version in a way that Wine 8 lacks
NEEDED = ("numpy==2.4.6", "chardet", "highspy", "sqlglot")
SYSTEMS = {  # the program that runs it, conda's name and packages, and pip's names
    "linux-arm64": (
        "qemu-aarch64",
        "linux-aarch64",
        ["sysroot_linux-aarch64"],
        ["manylinux_2_28_aarch64", "manylinux2014_aarch64"],
    ),
    "windows-x86_64": ("wine", "win-64", [], ["win_amd64"]),
}
# Answers each request with the bridge's last event, after a first line that names the build.
SERVER = """
import pickle, sys
from centroidal import bridge
from centroidal.support.compiler.target import build_name
def say(value):
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()
say((sys.platform, build_name(), bridge.__file__))
while sys.stdin.buffer.peek(1):
    *_, last = bridge.handle(*pickle.load(sys.stdin.buffer))
    say((last.text, last.arrays))
"""


def python_for(system):
    """The command that starts that system's Python, and its environment."""
    runner, platform, packages, tags = SYSTEMS[system]
    for program in runner, "micromamba":
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")

    def install(folder):
        conda = ["-p", folder / "python", "-c", "conda-forge", "--platform", platform]
        subprocess.run(
            ["micromamba", "create", "-qy", *conda, f"python={PYTHON}", *packages], check=True
        )
        pip = ["--target", folder / "site", "--python-version", PYTHON, "--only-binary=:all:"]
        pip += [f"--platform={tag}" for tag in tags]
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", *pip, *NEEDED], check=True)

    folder = kept(cache_folder() / "foreign" / f"{system}-{PYTHON}", install)
    if runner == "wine":
        # NumPy needs Microsoft's own C library, which conda's Python brings.
        wine = {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
            "WINEDEBUG": "-all",
        }
        subprocess.run([runner, "winecfg", "-v", "win10"], env=os.environ | wine, check=True)
        return [runner, folder / "python/python.exe"], wine, folder / "site"
    root = folder / "python/aarch64-conda-linux-gnu/sysroot"
    return [runner, "-L", root, folder / f"python/bin/python{PYTHON}"], {}, folder / "site"


@contextmanager
def serving(wheel, folder, python=(sys.executable,), environment=(), site=None):
    """A function from a packed request to its packed answer, and what the other Python is."""
    zipfile.ZipFile(wheel).extractall(folder)
    code = f"import sys; sys.path[:0] = {[str(path) for path in (folder, site) if path]}{SERVER}"
    own = {name: value for name, value in os.environ.items() if name != "CENTROIDAL_KERNELS"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine takes no file
    with subprocess.Popen([*python, "-c", code], env=own | dict(environment), **streams) as other:

        def ask(*request):
            pickle.dump(request, other.stdin)
            other.stdin.flush()
            return pickle.load(other.stdout)

        try:
            yield ask, pickle.load(other.stdout)
        finally:
            other.stdin.close()
            print(other.stderr.read().decode(errors="replace"), file=sys.stderr)
