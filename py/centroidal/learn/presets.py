"""The scenarios on offer, from easy to treacherous. Six are those of the depot example."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    title: str
    values: dict[str, Any]  # options of the task `learn`


def _preset(title: str, n: int, groups: int, spread: float, seed: int, **rest: Any) -> Preset:
    return Preset(
        title, {"n": n, "groups": groups, "k": groups, "spread": spread, "seed": seed} | rest
    )


PRESETS = {
    "easy": _preset("Easy", 60, 3, 0.15, 1),
    "five": Preset("Five groups", {}),
    "overlap": _preset("Overlap", 120, 4, 0.4, 7),
    "unequal": _preset("Unequal", 150, 5, 0.15, 1, imbalance=0.9),
    "many": _preset("Many groups", 240, 8, 0.4, 11, imbalance=0.3),
    # From this one start, the mean and the medoid each reach the article's best of ten.
    "outliers": _preset("Outliers", 120, 3, 0.25, 3, outliers=5, start="k-means++", run=163),
    "stretched": _preset("Stretched", 300, 3, 0.2, 1, shape="stretched"),
    "moons": _preset("Half-moons", 150, 2, 0.1, 2, shape="moons"),
    "rings": _preset("Rings", 300, 2, 0.15, 1, shape="rings"),
    "uniform": _preset("No groups", 300, 6, 0.22, 1, shape="uniform"),
}
