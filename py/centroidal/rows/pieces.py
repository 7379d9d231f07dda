"""How new rows are labelled where a cluster is not simply all that is nearest to its mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.rows.assign import assign
from centroidal.rows.checks import survey
from centroidal.rows.metric import EUCLIDEAN, comparable
from centroidal.rows.sparse import as_dense
from centroidal.work import Work


@dataclass(frozen=True, eq=False)
class Pieces:
    """A row belongs to the cluster of the nearest piece."""

    centers: np.ndarray  # (p, d), in the rows' own units
    clusters: np.ndarray  # (p,)
    scales: np.ndarray | None = None  # (d,) a factor for each column; 0 leaves it out
    confidence: np.ndarray | None = None  # (p,) from 0 to 1

    @classmethod
    def scaling(cls, scales: np.ndarray) -> "Pieces":
        """One cluster, for the sake of `scaled`."""
        return cls(np.zeros((1, len(scales))), np.zeros(1, np.int32), scales)

    @property
    def n_clusters(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def used(self) -> np.ndarray:
        """The columns that count."""
        return np.arange(self.centers.shape[1]) if self.scales is None else self.scales.nonzero()[0]

    def scaled(self, points: np.ndarray) -> np.ndarray:
        return (
            points
            if self.scales is None
            else points.take(self.used, axis=1) * self.scales[self.used]
        )

    def about(self, scaled: np.ndarray) -> "Pieces":
        """With these centres, of `scaled` rows, as its pieces, and each a cluster."""
        centers = np.zeros((len(scaled), self.centers.shape[1]))
        centers[:, self.used] = scaled if self.scales is None else scaled / self.scales[self.used]
        return Pieces(centers, np.arange(len(scaled), dtype=np.int32), self.scales)

    def label(
        self, values: Any, n_threads: int | None = None
    ) -> Work[tuple[np.ndarray, np.ndarray | None]]:
        """The cluster of each of a user's rows, and its confidence if the pieces have one."""
        rows, centers = comparable(as_dense(values, "this method"), self.centers, EUCLIDEAN)
        assert isinstance(rows, np.ndarray)
        if self.scales is not None:
            survey(rows)
        found = yield from assign(self.scaled(rows), self.scaled(centers), n_threads=n_threads)
        confidence = None if self.confidence is None else self.confidence[found.labels]
        return self.clusters.astype(np.int32)[found.labels], confidence

    def is_sound(self, k: int, d: int) -> bool:
        """Of pieces that have been stored or sent."""
        return (
            self.centers.shape == (self.clusters.size, d)
            and self.clusters.ndim == 1
            and self.clusters.size > 0
            and bool(np.isin(self.clusters, np.arange(k)).all())
            and (self.scales is None or (self.scales.shape == (d,) and bool(self.scales.any())))
            and (self.confidence is None or self.confidence.shape == self.clusters.shape)
        )
