"""Builds `dist/`."""

import base64
import gzip
import json
import shutil
from dataclasses import asdict
from pathlib import Path

from centroidal.tasks import all_tasks
from tooling import bundles
from tooling.assets import Asset, view_assets
from tooling.notices import notices
from tooling.paths import BUILD, DIST, GENERATED, ROOT, WEB
from tooling.runtime import own_wheel, runtime_assets, runtime_facts
from tooling.stamps import digest, latest, once

_INPUTS = ("py", "web", "pyproject.toml", "package-lock.json", "README.md", "LICENSE")


def build() -> None:
    """Bring `dist/` up to date."""
    if not GENERATED.exists():
        shutil.rmtree(DIST, ignore_errors=True)
    once(DIST / ".stamp", digest(*(ROOT / name for name in _INPUTS)), _build)


def _build() -> None:
    _generate("runtime.json", json.dumps(runtime_facts()).encode())
    _generate("options.json", _option_tables())
    _generate("element-styles.json", bundles.element_styles())
    assets = [*runtime_assets(), *view_assets()]
    for asset in assets:
        if asset.bundled:
            _generate(asset.name, asset.content)
    assets.append(Asset("worker.js", bundles.worker_script().encode()))
    assets.append(Asset("notices.txt", notices(assets).encode()))

    packed = {asset.name: _gzipped(asset) for asset in assets if not asset.bundled}
    # Not ".gz": some hosts would unpack that on the way, or label it as an encoding.
    places = {name: f"assets/{_named(f'{name}.bin', packed[name])}" for name in packed}
    sizes = {asset.name: len(asset.content) for asset in assets}
    manifest = {
        name: {"path": places[name], "size": len(packed[name]), "unpackedSize": sizes[name]}
        for name in packed
    }
    _generate("assets.json", json.dumps(manifest).encode())

    script, styles = bundles.app_script_and_styles()
    files = {places[name]: content for name, content in packed.items()}
    files |= _pages(script, styles)
    files["notices.txt"] = assets[-1].content
    files["centroidal.js"] = bundles.library_script().encode()
    files["centroidal.html"] = _one_file(script, styles, packed)
    files[f"wheels/{own_wheel().name}"] = own_wheel().read_bytes()
    _write(files)
    print("Built dist/", flush=True)


def _option_tables() -> bytes:
    tables = {name: list(map(asdict, task.options)) for name, task in all_tasks().items()}
    return json.dumps(tables, allow_nan=False).encode()


def _generate(name: str, content: bytes) -> None:
    (GENERATED / name).parent.mkdir(parents=True, exist_ok=True)
    (GENERATED / name).write_bytes(content)


def _gzipped(asset: Asset) -> bytes:
    def fill(folder: Path) -> None:
        (folder / "packed").write_bytes(gzip.compress(asset.content, mtime=0))

    folder = latest(f"gzip/{asset.name}", digest(asset.content), fill)
    return (folder / "packed").read_bytes()


def _named(name: str, content: bytes) -> str:
    """A name that changes with the content, so that no cache can mix two versions."""
    stem, _, suffix = name.rpartition(".")
    return f"{stem}.{digest(content)[:10]}.{suffix}"


def _page(head: str, tail: str = "") -> bytes:
    icon = base64.b64encode((WEB / "app/icon.svg").read_bytes()).decode()
    head = f'<link rel="icon" href="data:image/svg+xml;base64,{icon}">{head}'
    template = (WEB / "app/index.html").read_text(encoding="utf-8")
    return template.replace("<!-- tail -->", tail).replace("<!-- head -->", head).encode()


def _pages(script: str, styles: str) -> dict[str, bytes]:
    name = _named("app.js", script.encode())
    head = f'<style>{styles}</style><script type="module" src="{name}"></script>'
    return {name: script.encode(), "index.html": _page(head)}


def _one_file(script: str, styles: str, packed: dict[str, bytes]) -> bytes:
    inlined = "".join(
        f'<script type="text/plain" id="asset:{name}">{base64.b64encode(content).decode()}</script>'
        for name, content in packed.items()
    )
    return _page(f'<style>{styles}</style><script type="module">{script}</script>', inlined)


def _write(files: dict[str, bytes]) -> None:
    draft = BUILD / "dist"
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)
    shutil.rmtree(DIST, ignore_errors=True)
    draft.rename(DIST)
