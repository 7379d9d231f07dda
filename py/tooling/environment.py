"""Sets up `.venv` and `node_modules`. It runs before they exist, so it imports no package."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from tooling.paths import BENCHMARKS, NODE_MODULES, ROOT
from tooling.stamps import digest, once

VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
_PREPARED = "CENTROIDAL_PREPARED"
_OLDEST_NODE = 20


def run(
    command: Sequence[str | Path],
    failure: str,
    cwd: Path = ROOT,
    environment: Mapping[str, str] = {},
) -> None:
    """Run a tool. If it fails, show what it said, then stop the build with `failure`."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode:
        raise SystemExit(f"{done.stdout.decode(errors='replace')}\n{failure}".strip())


def node_tool(name: str) -> str:
    return shutil.which(name, path=NODE_MODULES / ".bin") or name


def prepare(with_peers: bool) -> None:
    """Install what the project's files declare; `with_peers` adds what benchmarks compare with."""
    npm = _find_npm()
    if not shutil.which("pip", path=PYTHON.parent):
        failure = "Python could not make .venv. On Debian and Ubuntu, install python3-venv."
        run([sys.executable, "-m", "venv", VENV], failure)
    _install_python("dev")
    _install_node(npm, ROOT)
    if with_peers:
        _install_python("bench")
        _install_node(npm, BENCHMARKS)


def is_active() -> bool:
    return os.environ.get(_PREPARED) == str(ROOT)


def rerun(arguments: Sequence[str]) -> int:
    """Carry on in `.venv`, with its commands first on the path."""
    os.environ[_PREPARED] = str(ROOT)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"
    if sys.platform != "win32":  # which cannot replace a process
        os.execv(PYTHON, [str(PYTHON), *arguments])
    return subprocess.call([PYTHON, *arguments])


def _find_npm() -> str:
    node, npm = shutil.which("node"), shutil.which("npm")
    needed = f"Centroidal needs Node.js {_OLDEST_NODE} or newer, with npm"
    if not node or not npm:
        raise SystemExit(f"{needed}, and {'npm' if node else 'node'} is not on the PATH.")
    version = subprocess.check_output([node, "--version"], text=True).strip()
    if int(version.lstrip("v").split(".")[0]) < _OLDEST_NODE:
        raise SystemExit(f"{needed}, and this is Node.js {version}.")
    return npm


def _install_python(extra: str) -> None:
    def install() -> None:
        print(f"Installing Python packages ({extra}) into .venv", flush=True)
        # The kernels are compiled later, with what this installs.
        command: list[str | Path] = [PYTHON, "-m", "pip", "install", "-e", f".[{extra}]"]
        run(command, "pip failed; see above.", environment={"HATCH_BUILD_NO_HOOKS": "1"})

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    once(VENV / f"{extra}.stamp", digest(repr(project), str(ROOT)), install)


def _install_node(npm: str, folder: Path) -> None:
    def install() -> None:
        print("Installing JavaScript packages into node_modules", flush=True)
        run([npm, "ci", "--include=dev"], "npm failed; see above.", cwd=folder)

    once(folder / "node_modules" / ".stamp", digest(folder / "package-lock.json"), install)
