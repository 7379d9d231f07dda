"""The sample photograph of the image view."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from tooling.assets import Asset

CREDIT = (
    "Photograph by danielbuechele, https://www.flickr.com/photos/danielbuechele/6061409035/, under "
    "CC BY 2.0 (https://creativecommons.org/licenses/by/2.0/), as distributed with scikit-learn."
)


def assets() -> Iterator[Asset]:
    path = distribution("scikit-learn").locate_file("sklearn/datasets/images/china.jpg")
    yield Asset("pagoda.jpg", Path(str(path)).read_bytes(), credit=CREDIT)
