"""What the views need from the build: samples, maps and recorded runs.

Each module here has `assets() -> Iterable[Asset]`. It runs again when its own file or
`package-lock.json` changes, or any path in its optional `DEPENDS_ON`.
"""

import pickle
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from tooling.paths import ROOT
from tooling.stamps import digest, latest


@dataclass(frozen=True)
class Asset:
    """The page fetches it on demand by `name`, or imports "#generated/NAME" if it is `bundled`."""

    name: str
    content: bytes
    credit: str = ""  # source, authors and licence, for the notices
    bundled: bool = False
    on_demand: bool = False  # too large to keep for offline use unasked


def view_assets() -> Iterator[Asset]:
    for module in pkgutil.iter_modules(__path__):
        yield from _assets_of(import_module(f"{__name__}.{module.name}"))


def _assets_of(module: ModuleType) -> list[Asset]:
    def fill(folder: Path) -> None:
        (folder / "assets").write_bytes(pickle.dumps(list(module.assets())))

    inputs = [Path(str(module.__file__)), ROOT / "package-lock.json"]
    key = digest(*inputs, *getattr(module, "DEPENDS_ON", ()))
    return pickle.loads((latest(module.__name__, key, fill) / "assets").read_bytes())
