"""The licences of everything that the site ships, and the credits for its data."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from tooling.assets import Asset
from tooling.paths import ROOT
from tooling.runtime import wheels

_LICENCE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
# Pyodide's npm package holds no licence text, for itself or for what it is built from.
_PYODIDE = Path(__file__).parent / "runtime/pyodide-notice.txt"


def notices(assets: Iterable[Asset]) -> str:
    credits = dict.fromkeys(asset.credit for asset in assets if asset.credit)
    sections = [
        ("Centroidal", (ROOT / "LICENSE").read_text(encoding="utf-8")),
        ("Sample data", "\n\n".join(credits)),
        ("Pyodide and Python", _PYODIDE.read_text(encoding="utf-8")),
        # The npm package has only its wrapper's licence; the solver's comes with its Python build.
        ("HiGHS", metadata.distribution("highspy").read_text("licenses/LICENSE.txt") or ""),
        *_python_licences(),
        *_javascript_licences(),
    ]
    return "\n\n".join(
        f"{title}\n{'=' * len(title)}\n\n{text.strip()}\n" for title, text in sections
    )


def _python_licences() -> Iterator[tuple[str, str]]:
    for requirement in (*wheels.BUILT_IN, wheels.DETECTOR, *wheels.ON_DEMAND.values()):
        with zipfile.ZipFile(wheels.wheel(requirement)) as archive:
            names = [name for name in archive.namelist() if _LICENCE.match(Path(name).name)]
            names = [name for name in names if not name.endswith(("/", ".py"))]
            texts = dict.fromkeys(archive.read(name).decode(errors="replace") for name in names)
        yield requirement.replace("==", " "), "\n\n".join(texts)


def _javascript_licences() -> Iterator[tuple[str, str]]:
    for place, entry in json.loads((ROOT / "package-lock.json").read_bytes())["packages"].items():
        if place and not entry.get("dev"):
            paths = sorted(path for path in (ROOT / place).glob("*") if _LICENCE.match(path.name))
            if text := "\n\n".join(path.read_text(encoding="utf-8") for path in paths):
                yield f"{place.rpartition('node_modules/')[2]} {entry['version']}", text
