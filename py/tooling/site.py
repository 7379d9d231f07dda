"""Builds `dist/`."""

import gzip
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from centroidal.bridge import TASK_MODULES, tasks_of
from centroidal.segments.topics.embedding.encoders import RUNTIME
from tooling import bundles, pages
from tooling.assets import Asset, view_assets
from tooling.manual import manual_files
from tooling.notices import notices
from tooling.paths import BUILD, DIST, GENERATED, ROOT, WEB
from tooling.runtime.archives import own_wheel, runtime_assets, runtime_facts
from tooling.runtime.encoder import ENCODER, encoder_assets, with_runtime
from tooling.stamps import digest, hashed_name, latest, once

_INPUTS = (
    "py",
    "web",
    "pyproject.toml",
    "package-lock.json",
    "docs",
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
)


def build() -> None:
    """Bring `dist/` up to date."""
    if not GENERATED.exists():
        shutil.rmtree(DIST, ignore_errors=True)
    version = digest(*(ROOT / name for name in _INPUTS))
    once(DIST / ".stamp", version, lambda: _write(site_files(version)))


def site_files(version: str) -> dict[str, bytes]:
    """Every file of the site, by its path."""
    assets = _assets()
    packed = {asset.name: _gzipped(asset) for asset in assets}
    # Not ".gz": some hosts would unpack that on the way, or label it as an encoding.
    paths = {name: f"assets/{hashed_name(f'{name}.bin', packed[name])}" for name in packed}
    places = {
        name: {"path": paths[name], "size": len(packed[name]), "unpackedSize": len(content)}
        for name, content in ((asset.name, asset.content) for asset in assets)
    }
    _generate("assets.json", json.dumps(places).encode())

    app = bundles.app_script_and_styles()
    large = {asset.name: asset.content for asset in assets if asset.on_demand}
    usual = {name: content for name, content in packed.items() if name not in large}
    files = {paths[name]: content for name, content in usual.items()}
    files |= pages.hosted_pages(*app, version) | manual_files(version)
    files["centroidal.js"] = bundles.embed_script("centroidal.js").encode()
    files["sw.js"] = bundles.service_worker(
        version, files, [paths[name] for name in large]
    ).encode()
    files |= {paths[name]: packed[name] for name in large}
    # These are for downloading, so they are not kept for offline use.
    files["centroidal.html"] = pages.one_file(*app, packed)
    if ENCODER in large:
        files[ENCODER] = _made(
            ENCODER, digest(*large.values()), lambda: with_runtime(large[ENCODER], large[RUNTIME])
        )
    files["centroidal.d.ts"] = (WEB / "types.d.ts").read_bytes()
    files["notices.txt"] = next(asset.content for asset in assets if asset.name == "notices.txt")
    files[f"wheels/{own_wheel().name}"] = own_wheel().read_bytes()
    return files


def _assets() -> list[Asset]:
    """What the page loads on demand. What JavaScript imports is written out along the way."""
    _generate("runtime.json", json.dumps(runtime_facts()).encode())
    _generate("options.json", _option_tables())
    _generate("element-styles.json", bundles.element_styles())
    assets = [*runtime_assets(), *view_assets(), *encoder_assets()]
    for asset in assets:
        if asset.bundled:
            _generate(asset.name, asset.content)
    return [
        *(asset for asset in assets if not asset.bundled),
        Asset("worker.js", bundles.worker_script().encode()),
        Asset("encoder.js", bundles.encoder_script().encode()),
        Asset("notices.txt", notices(assets).encode()),
    ]


def _option_tables() -> bytes:
    tables = {
        name: list(map(asdict, task.options))
        for group in TASK_MODULES
        for name, task in tasks_of(group).items()
    }
    return json.dumps(tables, allow_nan=False).encode()


def _generate(name: str, content: bytes) -> None:
    (GENERATED / name).parent.mkdir(parents=True, exist_ok=True)
    (GENERATED / name).write_bytes(content)


def _gzipped(asset: Asset) -> bytes:
    return _made(
        f"gzip/{asset.name}", digest(asset.content), lambda: gzip.compress(asset.content, mtime=0)
    )


def _made(name: str, key: str, make: Callable[[], bytes]) -> bytes:
    def fill(folder: Path) -> None:
        (folder / "packed").write_bytes(make())

    return (latest(name, key, fill) / "packed").read_bytes()


def _write(files: dict[str, bytes]) -> None:
    draft = BUILD / "dist"
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)
    shutil.rmtree(DIST, ignore_errors=True)
    draft.rename(DIST)
    print("Built dist/", flush=True)
