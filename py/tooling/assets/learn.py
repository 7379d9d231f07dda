"""The presets' recorded runs, which play before Python has loaded, and the illustrated lessons."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from centroidal.support.messages import plain
from centroidal.work import finish
from tooling.assets import Asset
from tooling.paths import PACKAGE, WEB

TEXTS = {name: WEB / "views/learn/lessons" / f"{name}.html" for name in ("lessons", "reference")}
DEPENDS_ON = [PACKAGE, *TEXTS.values()]


def _compact(value: Any) -> bytes:
    """Three decimals place a dot well within a pixel."""

    def rounded(array: np.ndarray) -> Any:
        is_real = array.dtype.kind == "f"
        return (array.astype(np.float64).round(3) if is_real else array.astype(int)).tolist()

    return json.dumps(plain(value, rounded), separators=(",", ":")).encode()


def assets() -> Iterator[Asset]:
    from centroidal.learn.experiment import Experiment
    from centroidal.learn.illustrations import illustrations
    from centroidal.learn.presets import PRESETS
    from centroidal.learn.watching import watch

    presets = [
        {
            "name": name,
            "title": title,
            "values": values,
            "runs": {
                center: finish(watch(Experiment(**values, center=center)))
                for center in ("mean", "medoid")
            },
        }
        for name, (title, values) in PRESETS.items()
    ]
    yield Asset("learn-presets.json", _compact(presets), bundled=True)
    texts = {name: path.read_text(encoding="utf-8") for name, path in TEXTS.items()}
    yield Asset("learn-lessons.json", _compact({**texts, "figures": illustrations()}))
