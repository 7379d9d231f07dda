"""Fast, exact k-means for Python, the command line and the browser.

Each name is imported when it is first used: the estimators bring in scikit-learn, which takes a
second to load and which Pyodide lacks.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from centroidal.support.errors import ClusteringWarning, InputError

if TYPE_CHECKING:
    from centroidal.depots.api import plan_depots
    from centroidal.depots.solvers.problem import ImpossiblePlan, PlanNotFound
    from centroidal.depots.study import Site
    from centroidal.images.api import reduce_colours
    from centroidal.kmeans.results import Clustering
    from centroidal.methods.estimators.birch import Birch
    from centroidal.methods.estimators.family import BisectingKMeans, MiniBatchKMeans, XMeans
    from centroidal.methods.estimators.kmeans import KMeans, k_means
    from centroidal.methods.estimators.kmedoids import KMedoids
    from centroidal.methods.estimators.pieced import EnsembleKMeans, SubspaceKMeans
    from centroidal.methods.functions import fit, predict, transform, tsne
    from centroidal.methods.starts import kmeans_plusplus
    from centroidal.segments.api import SegmentModel, Segments, load_model, segment

__all__ = [
    "Birch",
    "BisectingKMeans",
    "Clustering",
    "ClusteringWarning",
    "EnsembleKMeans",
    "ImpossiblePlan",
    "InputError",
    "KMeans",
    "KMedoids",
    "MiniBatchKMeans",
    "PlanNotFound",
    "SegmentModel",
    "Segments",
    "Site",
    "SubspaceKMeans",
    "XMeans",
    "fit",
    "k_means",
    "kmeans_plusplus",
    "load_model",
    "plan_depots",
    "predict",
    "reduce_colours",
    "segment",
    "transform",
    "tsne",
]

_HOMES = {
    "Birch": "methods.estimators.birch",
    "BisectingKMeans": "methods.estimators.family",
    "Clustering": "kmeans.results",
    "EnsembleKMeans": "methods.estimators.pieced",
    "ImpossiblePlan": "depots.solvers.problem",
    "KMeans": "methods.estimators.kmeans",
    "KMedoids": "methods.estimators.kmedoids",
    "MiniBatchKMeans": "methods.estimators.family",
    "PlanNotFound": "depots.solvers.problem",
    "SegmentModel": "segments.api",
    "Segments": "segments.api",
    "Site": "depots.study",
    "SubspaceKMeans": "methods.estimators.pieced",
    "XMeans": "methods.estimators.family",
    "fit": "methods.functions",
    "k_means": "methods.estimators.kmeans",
    "kmeans_plusplus": "methods.starts",
    "load_model": "segments.api",
    "plan_depots": "depots.api",
    "predict": "methods.functions",
    "reduce_colours": "images.api",
    "segment": "segments.api",
    "transform": "methods.functions",
    "tsne": "methods.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
