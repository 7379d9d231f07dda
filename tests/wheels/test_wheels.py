"""Each build gives the parity cases' answers, and an installed wheel does the main job."""

import functools
import json
import os
import subprocess
import sys
import zipfile

import pytest

from centroidal.support.compiler.target import runnable
from foreign import SYSTEMS, python_for, serving
from parity import CASES, call_natively, outcome
from tooling.compiler.targets import SYSTEMS as ALL_SYSTEMS
from tooling.compiler.targets import this_system
from tooling.paths import ROOT
from tooling.wheels import NATIVE, build_wheels

# Emulation is too slow for the public data sets.
SMALL_CASES = [case for case in CASES if "$data" not in json.dumps(case.values)]
MAGIC = {"linux": b"\x7fELF", "macos": b"\xcf\xfa\xed\xfe", "windows": b"MZ"}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    return dict(zip(NATIVE, build_wheels(NATIVE, tmp_path_factory.mktemp("wheels")), strict=True))


@pytest.mark.parametrize("system", NATIVE)
def test_a_wheel_has_its_systems_libraries_and_needs_no_compiler(wheels, system):
    archive = zipfile.ZipFile(wheels[system])
    built = [name for name in archive.namelist() if "/built/" in name]
    own = ALL_SYSTEMS[system]
    assert {name.rpartition("/")[2] for name in built} == {
        name + own.suffix for name in own.processors
    }
    assert all(archive.read(name).startswith(MAGIC[system.partition("-")[0]]) for name in built)
    assert (
        sum(part.compress_size for part in archive.infolist() if "/data/" not in part.filename)
        < 10e6
    )
    [metadata] = (archive.read(name).decode() for name in archive.namelist() if "METADATA" in name)
    needs = [
        line for line in metadata.split("\n") if "Requires-Dist" in line and "extra" not in line
    ]
    assert needs
    assert not [line for line in needs if "numba" in line or "llvm" in line]


@pytest.fixture(scope="module", params=[*runnable(), *SYSTEMS])
def other(request, wheels, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("unpacked"), request.param
    if name in SYSTEMS:
        server = serving(wheels[name], folder, *python_for(name))
    else:
        server = serving(wheels[this_system()], folder, environment={"CENTROIDAL_KERNELS": name})
    with server as (ask, (platform, build, place)):
        assert folder.name in place
        assert (platform == "win32") == name.startswith("windows")
        assert build == {"linux-arm64": "baseline", "windows-x86_64": runnable()[0]}.get(name, name)
        yield functools.partial(call_natively, ask=ask)


@pytest.mark.parametrize("case", SMALL_CASES)
def test_every_build_gives_one_answer(other, case, request):
    assert outcome(case, other, request) == outcome(case, call_natively, request)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_outside_the_checkout_does_the_main_job(wheels, tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    given = wheels[this_system()] if source == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([programs / "pip", "install", "-q", "--no-compile", given], check=True)
    rows = "".join(f"{i % 7 + 50 * (i % 2)},{i % 5 + 30 * (i % 2)}\n" for i in range(80))
    (tmp_path / "rows.csv").write_text("visits,spend\n" + rows)
    homeless = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    homeless["HOME"] = str(tmp_path / "absent")

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=homeless, text=True)

    assert json.loads(run(programs / "centroidal", "cluster", "rows.csv", "--json"))["k"] == 2
    code = "import centroidal, importlib.util; print(centroidal.KMeans(2).fit([[0], [1], [9]])"
    code += ".labels_, importlib.util.find_spec('numba'))"
    assert run(programs / "python", "-c", code).strip() == "[0 0 1] None"
    assert not (tmp_path / "absent").exists()
