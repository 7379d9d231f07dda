"""The site's HTML pages."""

import base64
import json

from tooling.bundles import embed_script, gate_script
from tooling.paths import WEB
from tooling.stamps import hashed_name

_ICON = WEB / "app" / "icon.svg"
_TOO_LARGE_TO_MAIL = ("arro3", "encoder.zip", "onnxruntime")
_MANIFEST = {
    "name": "Centroidal",
    "description": "A k-means workbench that runs wholly on your device.",
    "start_url": "./",
    "display": "standalone",
    "icons": [{"src": "icon.svg", "sizes": "any", "type": "image/svg+xml"}],
}


def version_stamp(version: str) -> str:
    """The service worker keeps a page only if it is of the same version as everything else."""
    return f'<meta name="centroidal-version" content="{version}">'


def hosted_pages(script: str, styles: str, version: str) -> dict[str, bytes]:
    """The pages of the hosted site, and the files that only they use."""
    frame_script = embed_script("embed/frame.js").encode()
    app, frame = hashed_name("app.js", script.encode()), hashed_name("embed.js", frame_script)
    stamp = version_stamp(version)
    head = f'{stamp}<link rel="manifest" href="app.webmanifest">'
    head += f'<script type="module" src="{app}"></script><style>{styles}</style>'
    return {
        app: script.encode(),
        "index.html": page("app/index.html", head),
        frame: frame_script,
        "embed.html": page(
            "embed/frame.html", f'{stamp}<script type="module" src="{frame}"></script>'
        ),
        "example.html": page("embed/example.html", stamp),
        "app.webmanifest": json.dumps(_MANIFEST).encode(),
        "icon.svg": _ICON.read_bytes(),
    }


def one_file(script: str, styles: str, packed: dict[str, bytes]) -> bytes:
    """The whole app, with each asset inside it where `web/engine/assets.js` looks."""
    inlined = "".join(
        f'<script type="text/plain" id="asset:{name}">{_base64(content)}</script>'
        for name, content in packed.items()
        if not name.startswith(_TOO_LARGE_TO_MAIL)
    )
    head = f'<meta name="centroidal-one-file" content=""><style>{styles}</style>'
    return page("app/index.html", head, f'<script type="module" async>{script}</script>{inlined}')


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def page(template: str, head: str, tail: str = "") -> bytes:
    icon = _base64(_ICON.read_bytes())
    head = f'<link rel="icon" href="data:image/svg+xml;base64,{icon}">{head}'
    text = (WEB / template).read_text(encoding="utf-8")
    text = text.replace("<!-- gate -->", f"<script>{gate_script()}</script>")
    return text.replace("<!-- tail -->", tail).replace("<!-- head -->", head).encode()
