"""The report: HTML that runs no script and requests nothing. A plan prints on one sheet."""

from typing import BinaryIO

import numpy as np

from centroidal.depots.outputs.review import Review
from centroidal.depots.outputs.scenarios import Comparison
from centroidal.depots.results import Plan
from centroidal.depots.spelling import amount
from centroidal.depots.study import Study, positions
from centroidal.reports.html import cluster_color, page, table, tag
from centroidal.reports.svg import scatter, svg
from centroidal.support.wording import counted

_WIDTH, _HEIGHT, _MOST_DOTS, _MOST_ROWS = 720, 330, 8000, 20
_SMALL = 360, 250
_SKETCHES = {
    "nothing": "",
    "sites": "A site without coordinates is drawn at its nearest customer. ",
    "all": "The picture is a sketch from those costs, and no map. ",
}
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
h2 { break-before: page }
h3 { margin: 0.8rem 0 0; font-size: 0.9rem; break-after: avoid }
.maps { display: grid; grid-template-columns: 1fr 1fr; gap: 0.5rem; text-align: center }
.maps figure { margin: 0; break-inside: avoid }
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
        _map(review.intake.study, review.plan, _WIDTH, _HEIGHT),
        table(header, ([tag("td", cell) for cell in row] for row in rows[:_MOST_ROWS])),
        *(tag("p", note, "note") for note in notes),
        *(_compared(review.comparison) if review.comparison else ()),
    ]
    stream.write(page(title, parts, _STYLE).encode())


def _compared(comparison: Comparison) -> list[str]:
    """A second sheet."""

    def text_table(rows: list[list[str]]) -> str:
        return table(rows[0], ([tag("td", cell) for cell in row] for row in rows[1:]))

    maps = (
        f"<figure>{_map(comparison.study, plan, *_SMALL)}{tag('figcaption', name)}</figure>"
        for name, plan in comparison.scenarios
    )
    parts = [
        tag("h2", "Scenarios"),
        text_table(comparison.table()),
        f'<div class="maps">{"".join(maps)}</div>',
    ]
    base = comparison.scenarios[comparison.against].name
    for number, (name, _) in enumerate(comparison.scenarios):
        if len(moves := comparison.moves(number)) > 1:
            parts += [tag("h3", f"Who changes depot, from {base} to {name}"), text_table(moves)]
    return parts


def _method(review: Review) -> str:
    study, rules, weight = review.intake.study, review.plan.rules, review.intake.columns["weight"]
    distance = "great-circle distance" if study.space.sphere else "straight distance"
    distance += f" times a detour of {rules.detour:g}" * (rules.detour != 1)
    distance = distance if study.matrix is None else "entry in the cost matrix"
    return (
        f"Each customer costs its {f'demand ({weight}) times its ' if weight else ''}{distance}"
        f"{', squared' * (rules.objective == 'squared')}"
        f"{f', at a rate of {amount(rules.rate)}' * (rules.rate != 1)}. "
        f"{_SKETCHES[study.sketched]}No customer is split between depots. Planned with Centroidal"
        f"{'; places from GeoNames (CC BY 4.0)' * study.space.sphere}."
    )


def _map(study: Study, plan: Plan, width: int, height: int) -> str:
    rows = np.arange(0, len(study.demand), len(study.demand) // _MOST_DOTS + 1)
    places = np.concatenate([positions(plan.sites), study.coordinates[rows]])
    places = _flattened(places) if study.space.sphere else places
    k, usual = len(plan.sites), 5 if len(rows) < 1000 else 2
    widths = np.clip(np.rint(usual * np.sqrt(study.demand[rows] / study.demand.mean())), 1, 12) + 1
    colors, box = [*map(cluster_color, range(k))], (20, 15, width - 40, height - 30)
    marks = scatter(places[k:], plan.labels[rows], widths, places[:k], colors, box)
    return svg(width, height, "The customers, coloured by depot", marks)


def _flattened(coordinates: np.ndarray) -> np.ndarray:
    """Equirectangular, cut at the widest gap in longitude and true at the middle latitude."""
    latitudes, longitudes = coordinates.T
    ordered = np.sort(longitudes)
    west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]
    narrowing = max(np.cos(np.radians((latitudes.min() + latitudes.max()) / 2)), 0.1)
    return np.column_stack([(longitudes - west) % 360 * narrowing, latitudes])
