"""Names for compiled kernels that change whenever their code would."""

import functools
import hashlib
import re
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (centroidal[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _source(module: str) -> str:
    path = _ROOT / f"{module.replace('.', '/')}.py"
    return path.read_text(encoding="utf-8") if path.exists() else ""


@functools.cache
def digest(module: str) -> str:
    """A hash of a kernel module and of every module of ours that it imports, and may inline."""
    seen, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            for home, names in _IMPORT.findall(_source(name)):
                # The names that come from a package may be modules.
                members = () if _source(home) else re.findall(r"\w+", names)
                waiting += [home, *(f"{home}.{member}" for member in members)]
    return hashlib.sha256("".join(map(_source, sorted(seen))).encode()).hexdigest()[:20]


def kernel_modules() -> list[str]:
    return [
        ".".join(path.relative_to(_ROOT).with_suffix("").parts)
        for path in sorted(_ROOT.glob("centroidal/**/*.py"))
        if "\n@kernel\n" in path.read_text(encoding="utf-8")
    ]
