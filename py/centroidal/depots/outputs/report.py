"""The one-page report: HTML that runs no script, requests nothing and prints on one sheet."""

from typing import BinaryIO

import numpy as np

from centroidal.depots.outputs.review import Review
from centroidal.depots.spelling import amount
from centroidal.depots.study import positions
from centroidal.reports.html import cluster_color, page, table, tag
from centroidal.reports.svg import scatter, svg
from centroidal.support.wording import counted

_WIDTH, _HEIGHT, _MOST_DOTS, _MOST_ROWS = 720, 330, 8000, 20
_STYLE = """
body { margin: 1.5rem auto; font-size: 14px }
h1 { margin: 0; font-size: 1.4rem }
p { max-width: none; margin: 0.3rem 0 }
.figures { display: flex; flex-wrap: wrap; gap: 0.2rem 1.8rem; margin: 0.8rem 0 }
.figures b { display: block; font-size: 1.15rem }
.note { font-size: 0.75rem }
table { margin: 0.5rem 0; font-size: 0.75rem }
th, td { padding: 0.05rem 0.5rem }
tr > :nth-child(2) { text-align: left }
@page { margin: 12mm }
@media print { body { margin: 0 auto } }
"""


def write_report(review: Review, stream: BinaryIO) -> None:
    header, *rows = review.depot_table()
    figures = (
        f"<div>{tag('span', name, 'note')}{tag('b', value)}</div>"
        for name, value in review.figures()
    )
    notes = [_method(review), *review.warnings[:3]]
    if len(rows) > _MOST_ROWS:
        notes.insert(
            0, f"The plan file and GeoJSON list the other {len(rows) - _MOST_ROWS:,} depots."
        )
    if len(review.warnings) > 3:
        notes.append(f"{counted(len(review.warnings) - 3, 'more warning')} came with the plan.")
    title = f"{review.title()} in {review.intake.table.name}"
    parts = [
        tag("h1", title),
        f'<div class="figures">{"".join(figures)}</div>',
        *(tag("p", sentence) for sentence in review.findings()),
        _map(review),
        table(header, ([tag("td", cell) for cell in row] for row in rows[:_MOST_ROWS])),
        *(tag("p", note, "note") for note in notes),
    ]
    stream.write(page(title, parts, _STYLE).encode())


def _method(review: Review) -> str:
    study, rules, weight = review.intake.study, review.plan.rules, review.intake.columns["weight"]
    distance = "great-circle distance" if study.space.sphere else "straight distance"
    distance += f" times a detour of {rules.detour:g}" * (rules.detour != 1)
    distance = distance if study.matrix is None else "entry in the cost matrix"
    return (
        f"Each customer costs its {f'demand ({weight}) times its ' if weight else ''}{distance}"
        f"{', squared' * (rules.objective == 'squared')}"
        f"{f', at a rate of {amount(rules.rate)}' * (rules.rate != 1)}. "
        "No customer is split between depots. Planned with Centroidal"
        f"{'; town names from GeoNames (CC BY 4.0)' * study.space.sphere}."
    )


def _map(review: Review) -> str:
    study, plan = review.intake.study, review.plan
    rows = np.arange(0, len(study.demand), len(study.demand) // _MOST_DOTS + 1)
    places = np.concatenate([positions(plan.sites), study.coordinates[rows]])
    places = _flattened(places) if study.space.sphere else places
    k, usual = len(plan.sites), 5 if len(rows) < 1000 else 2
    widths = np.clip(np.rint(usual * np.sqrt(study.demand[rows] / study.demand.mean())), 1, 12) + 1
    colors, box = [*map(cluster_color, range(k))], (20, 15, _WIDTH - 40, _HEIGHT - 30)
    marks = scatter(places[k:], plan.labels[rows], widths, places[:k], colors, box)
    return svg(_WIDTH, _HEIGHT, "The customers, coloured by depot", marks)


def _flattened(coordinates: np.ndarray) -> np.ndarray:
    """Equirectangular, cut at the widest gap in longitude and true at the middle latitude."""
    latitudes, longitudes = coordinates.T
    ordered = np.sort(longitudes)
    west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]
    narrowing = max(np.cos(np.radians((latitudes.min() + latitudes.max()) / 2)), 0.1)
    return np.column_stack([(longitudes - west) % 360 * narrowing, latitudes])
