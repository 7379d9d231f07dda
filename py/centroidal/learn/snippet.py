"""The Python that repeats a run of the stage."""

import dataclasses
import textwrap
from typing import Any, TypeAlias

from centroidal.learn.experiment import Experiment

# An estimator's name, and its arguments other than k.
Call: TypeAlias = tuple[str, dict[str, Any]]

_ABOUT_THE_RUN = {"k", "center", "start", "centers", "run", "method", "escape"}
_IMPORT = "from centroidal.learn.experiment import Experiment"
_WIDTH = 88


class Code(str):
    """An argument that is written as it stands."""

    def __repr__(self) -> str:
        return str(self)


def write(experiment: Experiment, calls: list[Call], objective: float) -> str:
    fits = [_line("model", name, experiment.n_clusters, **named) for name, named in calls]
    return "\n".join(
        [
            f"from centroidal import {', '.join(sorted({name for name, _ in calls}))}",
            _IMPORT,
            "",
            _points_line(experiment),
            *(fit + ".fit(points)" for fit in fits),
            f"print(model.inertia_)  # {objective:.7g}",
        ]
    )


def write_comparison(experiment: Experiment, sizes: list[int]) -> str:
    return "\n".join(
        [
            "import numpy as np",
            "from centroidal.comparisons.methods import compare",
            _IMPORT,
            "from centroidal.work import finish",
            "",
            _points_line(experiment),
            f'labels = finish(compare("{experiment.method}", points, {experiment.n_clusters}))',
            f"print(np.bincount(labels[labels >= 0]).tolist())  # {sizes}",
        ]
    )


def _points_line(experiment: Experiment) -> str:
    scenario = {
        field.name: value
        for field in dataclasses.fields(experiment)
        if field.name not in _ABOUT_THE_RUN
        and (value := getattr(experiment, field.name)) != field.default
    }
    return _line("points", "Experiment", **scenario) + ".points"


def _line(variable: str, function: str, *given: Any, **named: Any) -> str:
    arguments = ", ".join([*map(repr, given), *(f"{n}={v!r}" for n, v in named.items())])
    arguments = arguments.replace("'", '"')
    if len(line := f"{variable} = {function}({arguments})") <= _WIDTH - len(".fit(points)"):
        return line
    indent = " " * 4
    lines = textwrap.wrap(arguments, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return f"{variable} = {function}(\n{textwrap.indent(chr(10).join(lines), indent)}\n)"
