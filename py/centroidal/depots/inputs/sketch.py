"""Made-up places for a study that has only a cost matrix, so that it can still be drawn."""

from dataclasses import replace

import numpy as np

from centroidal.depots.study import Site, Study

_NUDGE = 1e-4  # of the picture's width: sites are told apart by their places


def sketched(study: Study, has_customers: bool) -> Study:
    """Sites without a place stand at the customers whom they serve most cheaply."""
    assert study.matrix is not None
    costs = np.array(list(study.matrix.values()))
    costs[np.isinf(costs)] = 1.5 * costs[np.isfinite(costs)].max()
    coordinates = study.coordinates if has_customers else _flattened(costs)
    step = _NUDGE * (float(np.ptp(coordinates[:, 0])) or 1.0)
    step *= -1 if coordinates[:, 0].mean() > 0 else 1  # away from a pole
    places, taken = {}, {site.position for site in study.existing + study.candidates}
    for name, row in zip(study.matrix, costs, strict=True):
        first, second = coordinates[row.argmin()].tolist()
        while (first, second) in taken:
            first += step
        taken.add(place := (first, second))
        places[name] = place

    def placed(sites: tuple[Site, ...]) -> tuple[Site, ...]:
        return tuple(
            replace(site, position=places[site.name]) if np.isnan(site.position[0]) else site
            for site in sites
        )

    return replace(
        study,
        coordinates=coordinates,
        existing=placed(study.existing),
        candidates=placed(study.candidates),
        sketched="sites" if has_customers else "all",
    )


def _flattened(costs: np.ndarray) -> np.ndarray:
    """Trilateration from three sites far apart, as if the costs were distances in a plane."""
    costs = costs / (costs.max() or 1.0)

    def apart(site: int) -> np.ndarray:
        return np.abs(costs - costs[site]).max(axis=1)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - values.mean(axis=-1, keepdims=True)

    first = int(apart(0).argmax())
    gaps = apart(first)
    along = centred(costs[first] * costs[first] - costs * costs) / 2
    x = along[gaps.argmax()] / (gaps.max() or 1.0)
    shifts = (along * x).sum(axis=1) / ((x * x).sum() or 1.0)
    heights = np.sqrt(np.maximum(gaps * gaps - shifts * shifts, 0))
    third = int(heights.argmax())
    y = (along[third] - shifts[third] * x) / (heights[third] or 1.0)
    return np.round(np.column_stack([x, y]) * 100, 6) + 0.0
