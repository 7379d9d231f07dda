"""The lessons' figures. Every number under one comes from the run that it loads into the stage."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from centroidal.learn.experiment import Experiment
from centroidal.learn.panels import other_k
from centroidal.learn.presets import PRESETS
from centroidal.learn.watching import Watched, watch
from centroidal.rows.distances import distance_table
from centroidal.work import finish


@dataclass(frozen=True)
class Shot:
    """One moment of a run: its recording ends there."""

    title: str
    detail: str
    values: dict[str, Any]
    recording: dict[str, Any]
    setting: dict[str, Any]


@dataclass(frozen=True)
class Illustration:
    shots: list[Shot]
    charts: list[dict[str, Any]] = field(default_factory=list)


def _run(preset: str, **changes: Any) -> tuple[dict[str, Any], Watched]:
    values = PRESETS[preset].values | changes
    return values, finish(watch(Experiment(**values)))


def _shot(title: str, detail: str, preset: str, at: int = -1, **changes: Any) -> Shot:
    """`detail` may name `{objective}` and `{wrong}`, the share misassigned."""
    values, run = _run(preset, **changes)
    frames = run.recording["frames"]
    frames = frames[: at % len(frames) + 1]
    detail = detail.format(
        objective=f"{frames[-1].get('objective', 0):,.0f}",
        wrong=f"{100 * (run.misassigned or 0):.0f}%",
    )
    if at == -1:
        frames = frames[-1:]
    setting = run.setting | {"spokes": len(run.truth) <= 150}
    return Shot(title, detail, values, run.recording | {"frames": frames}, setting)


def _chart(title: str, x_label: str, x: Any, y: Any, **rest: Any) -> dict[str, Any]:
    return {"title": title, "xLabel": x_label, "series": [{"name": title, "x": x, "y": y}], **rest}


def _descent() -> Illustration:
    frames = _run("five")[1].recording["frames"][1:]
    rounds = [1 + half / 2 for half in range(len(frames))]
    chart = _chart("Inertia", "Round", rounds, [f["objective"] for f in frames], marked=rounds[-1])
    return Illustration(
        [_shot("The end", f"No point switched in round {rounds[-1]:g}", "five")], [chart]
    )


def _choice_of_k() -> Illustration:
    results = finish(other_k(Experiment()))["results"]
    charts = [
        _chart(
            name, "k", *zip(*((r["k"], r[name.lower()]) for r in results), strict=True), marked=5
        )
        for name in ("Inertia", "Silhouette")
    ]
    shots = [
        _shot("k = 3 merges groups", "Inertia {objective}", "five", k=3, escape=True),
        _shot("k = 8 cuts them", "Inertia {objective}", "five", k=8, escape=True),
    ]
    return Illustration(shots, charts)


def _many_columns() -> Illustration:
    counts, ratios = [0, 3, 8, 18, 28, 48, 73, 98], []
    for noise in counts:
        points = Experiment(noise=noise).points
        distances = np.sort(distance_table(points, points), axis=1)
        ratios.append(round(float((distances[:, 1] / distances[:, -1]).mean()), 2))
    columns = [noise + 2 for noise in counts]
    chart = _chart("Nearest over furthest distance", "Columns", columns, ratios, marked=100)
    shot = _shot("2 of 100 columns", "The rest is noise: {wrong} misassigned", "five", noise=98)
    mended = _shot(
        "Subspace k-means",
        "The same columns: {wrong} misassigned",
        "five",
        noise=98,
        method="subspace",
    )
    return Illustration([shot, mended], [chart])


def illustrations() -> dict[str, Illustration]:
    """By the names that the lessons' text gives them."""
    wrong, inertia = "{wrong} misassigned", "Inertia {objective}"
    three = {"outliers": 0, "run": 1}
    pairs = {
        "two-steps": [
            _shot("Assign", "Points join their nearest centre", "overlap", 1, run=3),
            _shot("Move", "Centres go to the mean of their points", "overlap", 2, run=3),
        ],
        "stuck": [
            _shot("Stuck", inertia, "five", run=6),
            _shot("After the escape", inertia, "five", run=6, escape=True),
        ],
        "seeding": [
            _shot(
                "Far points are likelier",
                "The larger a dot, the greater its chance",
                "outliers",
                1,
                **three,
            ),
            _shot(
                "Outliers are likeliest",
                "5 points of 125 hold about half the chance",
                "outliers",
                1,
                run=1,
            ),
        ],
        "medoid": [
            _shot("Mean", wrong, "outliers"),
            _shot("Medoid", wrong, "outliers", center="medoid"),
        ],
        "shapes": [
            _shot("Mean", wrong, "moons"),
            _shot("Medoid", wrong, "rings", center="medoid"),
            _shot("The ensemble", wrong, "moons", method="ensemble"),
            _shot("The ensemble", wrong, "rings", method="ensemble"),
        ],
        "units": [
            _shot("Both columns in one unit", wrong, "outliers", **three),
            _shot("x in a unit 12 times smaller", wrong, "outliers", unit=12, **three),
        ],
        "scale": [
            _shot("Skipping work", "Faded points were not measured", "five", 13, method="hamerly"),
            _shot("A codebook", "300 points become 12 codes", "uniform", k=12, escape=True),
        ],
        "choice": [
            _shot("k-means", wrong, "stretched", escape=True),
            _shot("Gaussian mixture", wrong, "stretched", method="mixture"),
            _shot("DBSCAN", wrong, "moons", method="dbscan"),
            _shot("Spectral", wrong, "rings", method="spectral"),
            _shot("The ensemble", wrong, "stretched", method="ensemble"),
            _shot("BIRCH", wrong, "five", method="birch"),
        ],
    }
    charted = {"descent": _descent(), "k": _choice_of_k(), "columns": _many_columns()}
    return {name: Illustration(shots) for name, shots in pairs.items()} | charted
