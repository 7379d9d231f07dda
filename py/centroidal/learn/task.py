"""The teaching view's tasks: a watched run, the panels under it, and the published findings."""

from typing import Any

from centroidal.learn.experiment import Experiment
from centroidal.learn.scenario import SHAPES
from centroidal.learn.watching import Watched, watch
from centroidal.support.errors import InputError
from centroidal.support.options import Kind, Option
from centroidal.support.tasks import task
from centroidal.work import Work


def _option(name: str, kind: Kind, help: str, **rest: Any) -> Option:
    return Option(name, kind, getattr(Experiment, name), help, **rest)


def _slider(name: str, help: str, low: float, high: float, step: float, label: str) -> Option:
    kind: Kind = "integer" if isinstance(getattr(Experiment, name), int) else "number"
    return _option(name, kind, help, low=low, high=high, step=step, label=label)


OPTIONS = (
    _option("shape", "choice", "The form of the groups", choices=(*SHAPES, "blank")),
    _slider("n", "How many points, not counting outliers", 20, 20_000, 10, "Points"),
    _slider("groups", "How many groups the points are drawn from", 1, 12, 1, "True groups"),
    _slider("spread", "How far points stray from their group", 0.1, 0.9, 0.01, "Spread"),
    _slider("imbalance", "How much larger and wider the first group is", 0, 1, 0.05, "Imbalance"),
    _slider("outliers", "How many points lie far from all others", 0, 20, 1, "Outliers"),
    _slider("seed", "Chooses the points", 0, 2**31 - 1, 1, "Seed"),
    _option("painted", "text", "Further points, as x,y,x,y and so on"),
    _option("erased", "text", "Discs in which no point is generated, as x,y,radius and so on"),
    _option("strays", "text", "Outliers in place of the generated ones, as x,y,x,y and so on"),
    _slider("unit", "Multiplies x, as a smaller unit would", 1, 30, 0.5, "Unit of x"),
    _slider("noise", "Further columns, which hold only noise", 0, 98, 1, "Noise columns"),
    _slider("k", "How many clusters to look for", 1, 12, 1, "Clusters, k"),
    _option("center", "choice", "What a centre is", choices=("mean", "medoid"), label="Centre"),
    _option(
        "start",
        "choice",
        "How the first centres are chosen",
        choices=("random", "k-means++", "greedy", "hand"),
    ),
    _option("centers", "text", "The start by hand, as x,y,x,y and so on"),
    _slider("run", "Chooses the draws of the start", 1, 9999, 1, "Start number"),
    _option(
        "method",
        "choice",
        "How means are found",
        choices=("lloyd", "hamerly", "elkan", "mini-batch", "bisecting"),
    ),
    _option("escape", "flag", "Go on after the run has stopped, by moving centres elsewhere"),
)


@task(*OPTIONS)
def learn(**values: Any) -> Work[Watched]:
    return watch(Experiment(**values))


@task(
    Option("panel", "choice", required=True, choices=("starts", "centers", "methods", "k")),
    *OPTIONS,
)
def panel(panel: str, **values: Any) -> Work[dict[str, Any]]:
    from centroidal.learn.panels import PANELS

    experiment = Experiment(**values)
    if not experiment.n_clusters:
        raise InputError("There are no points yet. Paint some, or choose a shape.")
    return PANELS[panel](experiment)


@task(
    Option("part", "choice", "all", choices=("all", "hand", "preset", "series", "optimum", "moons"))
)
def findings(part: str) -> Work[Any]:
    from centroidal.learn.findings import recompute

    return recompute(part)
