"""The teaching view's tasks: a watched run, the panels under it, and the published findings."""

from typing import Any

from centroidal.learn.experiment import Experiment
from centroidal.learn.watching import Watched, watch
from centroidal.support.errors import InputError
from centroidal.support.options import Option, options_of
from centroidal.support.tasks import task
from centroidal.work import Work

OPTIONS = options_of(Experiment)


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
