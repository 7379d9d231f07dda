"""Pyodide, NumPy and our own package, trimmed and compiled so that they start quickly."""

import json
import re
import shutil
import struct
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from centroidal.support.cache import cache_folder
from centroidal.support.compiler.target import BUILT
from tooling.assets import Asset
from tooling.compiler.libraries import copy_webassembly
from tooling.environment import run
from tooling.paths import NODE_MODULES, PACKAGE, ROOT
from tooling.runtime import wheels
from tooling.stamps import digest, kept, latest

PYODIDE = NODE_MODULES / "pyodide"
_HERE = Path(__file__).parent

_UNUSED = re.compile(
    r".*(\.dist-info/|/tests/|_tests\.|/include/|/_examples/|\.(pyi|pxd|a|ini|pc)$)"
    r"|numpy/(_pyinstaller|conftest|core/|f2py|testing|linalg/lapack_lite)"
    r"|(_pyrepl|bdb|doctest|multiprocessing|pdb|pydoc|unittest)(/|\.py)"
)
# These are downloaded only if something imports them, as micropip does.
_RARE = re.compile(
    r"numpy/(fft/|polynomial/|lib/recfunctions|ma/mrecords)"
    r"|(_pydatetime|_pydecimal|_pyio|argparse|cProfile|cmd|compileall|configparser|dbm|email|filecmp"
    r"|fileinput|ftplib|getopt|getpass|http|imaplib|mailbox|mimetypes|modulefinder|netrc|optparse"
    r"|pickletools|plistlib|poplib|profile|pstats|pyclbr|shelve|smtplib|socketserver|sqlite3"
    r"|statistics|stringprep|symtable|tabnanny|tarfile|timeit|tomllib|trace|uuid|wave|wsgiref|xml"
    r"|xmlrpc|zipapp)(/|\.py)"
)
# All that these do is attach docstrings, which takes a tenth of NumPy's import.
_EMPTIED = ("numpy/_core/_add_newdocs.py", "numpy/_core/_add_newdocs_scalars.py")
# What the page never imports, or loads as an asset when it needs it.
_NATIVE_ONLY = ("cli", "methods/estimators", "__main__.py", "depots/data")
# The first screen does not wait for the other views' code.
_LATER = ("centroidal.depots", "centroidal.images", "centroidal.segments")


def runtime_assets() -> Iterator[Asset]:
    """What a worker loads, under the names by which it asks."""
    yield Asset("pyodide.asm.wasm", (PYODIDE / "pyodide.asm.wasm").read_bytes())
    for path in sorted(_libraries().iterdir()):
        yield Asset(path.name, path.read_bytes())
    for name in "centroidal", *_LATER:
        yield Asset(name, (_own_package() / name).read_bytes())
    yield Asset("highs.wasm", (NODE_MODULES / "highs/build/highs.wasm").read_bytes())
    for path in map(wheels.wheel, wheels.ON_DEMAND.values()):
        yield Asset(path.name, path.read_bytes())


def runtime_facts() -> dict[str, object]:
    """What the worker must know before it loads anything."""
    lock = json.loads((PYODIDE / "pyodide-lock.json").read_bytes())
    on_demand = {module: wheels.wheel(pin).name for module, pin in wheels.ON_DEMAND.items()}
    return {
        "lock": {"info": lock["info"], "packages": {}},
        "wheels": on_demand,
        "archives": ["chardet", *_LATER],
    }


def own_wheel() -> Path:
    """Our wheel with the compiled kernels inside, for other Pyodide pages."""
    return next(_own_package().glob("*.whl"))


def _libraries() -> Path:
    def fill(folder: Path) -> None:
        sources = folder / "sources"
        _extract(PYODIDE / "python_stdlib.zip", sources / "standard", sources / "rare")
        for requirement in wheels.BUILT_IN:
            _extract(wheels.wheel(requirement), sources / "wheels", sources / "rare")
        _extract(wheels.wheel(wheels.DETECTOR), sources / "chardet", sources / "rare")
        for name in _EMPTIED:
            (sources / "wheels" / name).write_text("")
        print("Compiling Python's library and NumPy to bytecode (once)", flush=True)
        _compile(sources)
        # Stored, not deflated: the whole is gzipped, which is smaller and quicker to open.
        with zipfile.ZipFile(folder / "python_stdlib.zip", "w") as archive:
            for name, content in _files(sources / "standard").items():
                archive.writestr(zipfile.ZipInfo(name), content)
        (folder / "libraries").write_bytes(_archive(sources / "wheels"))
        (folder / "rare-libraries").write_bytes(_archive(sources / "rare"))
        (folder / "chardet").write_bytes(_archive(sources / "chardet"))
        shutil.rmtree(sources)

    recipe = [_HERE / name for name in ("archives.py", "bytecode.py", "bytecode.mjs")]
    key = digest(PYODIDE / "package.json", *wheels.BUILT_IN, wheels.DETECTOR, *recipe)
    return kept(cache_folder() / "libraries" / key, fill)


def _own_package() -> Path:
    def fill(folder: Path) -> None:
        project = folder / "project"
        package = project / PACKAGE.relative_to(ROOT)
        shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__", BUILT.name))
        copy_webassembly(package / BUILT.relative_to(PACKAGE))
        for path in metadata:
            shutil.copy(path, project)
        command = [
            sys.executable,
            "-m",
            "hatchling",
            "build",
            "--no-hooks",
            "-t",
            "wheel",
            "-d",
            str(folder),
        ]
        run(command, "The wheel could not be built; see above.", cwd=project)
        for path in (package / name for name in _NATIVE_ONLY):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        _compile(package.parent, _libraries() / "python_stdlib.zip")
        for module in _LATER:
            (later := folder / "later" / package.name).mkdir(parents=True)
            room = module.partition(".")[2]
            (package / room).rename(later / room)
            (folder / module).write_bytes(_archive(later.parent))
            shutil.rmtree(later.parent)
        (folder / "centroidal").write_bytes(_archive(package.parent))
        shutil.rmtree(project)

    metadata = [ROOT / name for name in ("pyproject.toml", "README.md", "LICENSE")]
    tools = [Path(__file__), _HERE.parent / "compiler"]
    return latest("package", digest(PACKAGE, *metadata, *tools, _libraries().name), fill)


def _extract(archive_path: Path, usual: Path, rare: Path) -> None:
    with zipfile.ZipFile(archive_path) as archive:
        for name in archive.namelist():
            if not _UNUSED.match(name):
                archive.extract(name, rare if _RARE.match(name) else usual)


def _compile(*arguments: Path) -> None:
    run(["node", _HERE / "bytecode.mjs", *arguments], "Pyodide could not compile; see above.")


def _files(folder: Path) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _archive(folder: Path) -> bytes:
    """A length, a JSON index of names and sizes, then the files: see `web/engine/python.js`."""
    files = _files(folder)
    index = json.dumps([[name, len(content)] for name, content in files.items()]).encode()
    return b"".join([struct.pack("<I", len(index)), index, *files.values()])
