"""One HTML file that explains a segmentation."""

import math
from collections.abc import Iterable, Iterator, Sequence

from centroidal.reports.html import cluster_color, page, table, tag
from centroidal.segments.choosing.verdict import Choice
from centroidal.segments.drawing.maps import has_map, map_picture
from centroidal.segments.drawing.picture import draw
from centroidal.segments.explaining.account import methods_paragraph
from centroidal.segments.explaining.findings import Example, Findings, find_out
from centroidal.segments.exporting import figures
from centroidal.segments.preparing.relations import MOST_COMPARED
from centroidal.segments.segmentation import Segmentation, column_remarks
from centroidal.segments.topics.describing import Trend
from centroidal.support.wording import counted, listed
from centroidal.work import Work

_SCORES = {
    "silhouette": "Silhouette (higher is better)",
    "inertia": "Inertia per row (the elbow)",
    "davies_bouldin": "Davies-Bouldin (lower is better)",
    "calinski_harabasz": "Calinski-Harabasz (higher is better)",
    "stability": "Stability (higher is better)",
}


def report_html(segmentation: Segmentation, color_numbers: Sequence[int] = ()) -> Work[str]:
    findings, labelling = (yield from find_out(segmentation)), segmentation.labelling
    colors = [cluster_color(number) for number in color_numbers or range(len(labelling.names))]
    names = [f"{j}. {name}" for j, name in enumerate(labelling.names)]
    parts = [
        *(yield from overview(segmentation, colors)),
        *_profiles(segmentation, names, colors),
        *(_trend(segmentation.trend, names) if segmentation.trend else ()),
        *(_choice(segmentation.choice, len(colors)) if segmentation.choice else ()),
        *_rows(findings, names, colors),
        tag("h2", "Methods"),
        tag("p", methods_paragraph(segmentation)),
    ]
    return page(_title(segmentation), parts)


def _title(segmentation: Segmentation) -> str:
    labelling = segmentation.labelling
    return f"{counted(len(labelling.names), 'segment')} in {labelling.table.name}"


def overview(segmentation: Segmentation, colors: Sequence[str]) -> Work[list[str]]:
    """The cards and the picture."""
    picture = yield from (map_picture if has_map(segmentation) else draw)(segmentation)
    labelling, outcome = segmentation.labelling, segmentation.outcome
    remarks = column_remarks(segmentation.prepared) if segmentation.prepared else []
    basis = f"Formed by {listed(segmentation.columns, MOST_COMPARED)}."
    return [
        tag("h1", _title(segmentation)),
        tag("p", " ".join([basis, *remarks]), "note"),
        *([tag("p", f"In all rows: {outcome.overall.account}.", "note")] if outcome else ()),
        *(tag("p", warning, "note") for warning in labelling.warnings),
        *_themed(segmentation, [*_cards(segmentation, colors)]),
        tag("h2", "The rows, by segment"),
        figures.picture_of_rows(picture, colors),
        _legend([f"{j}. {name}" for j, name in enumerate(labelling.names)], colors),
        tag("p", picture.note, "note"),
    ]


def _themed(segmentation: Segmentation, cards: list[str]) -> Iterator[str]:
    themes = [(theme.name, theme.topics) for theme in segmentation.themes]
    for name, members in themes or [("", [*range(len(cards))])]:
        yield tag("h2", name) if name else ""
        yield f'<div class="grid">{"".join(cards[j] for j in members)}</div>'


def _trend(trend: Trend, names: Sequence[str]) -> Iterator[str]:
    yield tag("h2", f"Texts by month of {trend.column}")
    yield table(["Topic", *trend.months], map(_row, names, trend.counts))


def _legend(names: Sequence[str], colors: Sequence[str]) -> str:
    pairs = zip(names, colors, strict=True)
    entries = (tag("span", name, style=f"border-color:{color}") for name, color in pairs)
    return f'<p class="note legend">{"".join(entries)}</p>'


def _row(heading: object, cells: Iterable[object]) -> list[str]:
    return [tag("th", heading), *(tag("td", cell) for cell in cells)]


def _cards(segmentation: Segmentation, colors: Sequence[str]) -> Iterator[str]:
    sizes, outcome = segmentation.labelling.sizes.tolist(), segmentation.outcome
    for j, name in enumerate(segmentation.labelling.names):
        card = segmentation.cards[j]
        lines = [
            tag("h3", f"{j}. {name}"),
            tag("p", outcome.segments[j].account, "outcome") if outcome else "",
            tag("p", f"{counted(sizes[j], 'row')}, {sizes[j] / sum(sizes):.1%}"),
            tag("p", card.sentence or " ".join(card.traits)),
            tag("p", f"Rule: {card.rule.text} ({card.rule.account}).") if card.rule else "",
        ]
        yield f'<article style="border-color:{colors[j]}">{"".join(lines)}</article>'


def _profiles(
    segmentation: Segmentation, names: Sequence[str], colors: Sequence[str]
) -> Iterator[str]:
    for forms, heading in (
        (True, "Columns that formed the segments"),
        (False, "Columns that only describe them"),
    ):
        rows = [
            [
                *_row(
                    profile.column + (f": {measure.level}" if measure.level else ""),
                    [measure.overall],
                ),
                *map(_shaded, measure.shown, measure.effects, colors),
            ]
            for profile in segmentation.profiles
            if profile.forms == forms
            for measure in profile.measures
        ]
        if rows:
            yield tag("h2", heading)
            yield tag(
                "p",
                "Averages and shares. ▲ and ▼ mark those well above and below all rows.",
                "note",
            )
            yield table(["Column", "All rows", *names], rows)


def _shaded(text: str, effect: float, color: str) -> str:
    if abs(effect) < 0.3:
        return tag("td", text)
    hue, strength = color if effect > 0 else "gray", min(abs(effect), 2) * 16
    tint = f"background:color-mix(in srgb,{hue} {strength:.0f}%,transparent)"
    return tag("td", f"{'▲' if effect > 0 else '▼'}\N{NO-BREAK SPACE}{text}", style=tint)


def _choice(choice: Choice, k: int) -> Iterator[str]:
    yield tag("h2", "How many segments?")
    yield tag("p", choice.reason)
    if not choice.trials:
        return
    yield f"<ul>{''.join(tag('li', f'{cut.k} segments: {cut.merit}.') for cut in choice.cuts)}</ul>"
    ks = [trial.k for trial in choice.trials]
    scores = {
        title: [getattr(trial, name) for trial in choice.trials] for name, title in _SCORES.items()
    }
    scores = {title: values for title, values in scores.items() if not math.isnan(values[0])}
    curves = (figures.curve(title, ks, values, k) for title, values in scores.items())
    yield f'<div class="grid">{"".join(curves)}</div>'
    yield tag("p", choice.sampling, "note")
    rows = [
        _row(at, (f"{values[row]:,.3f}" for values in scores.values())) for row, at in enumerate(ks)
    ]
    yield f"<details>{tag('summary', 'Show the numbers')}{table(['k', *scores], rows)}</details>"


def _rows(findings: Findings, names: Sequence[str], colors: Sequence[str]) -> Iterator[str]:
    if silhouettes := findings.silhouettes:
        yield tag("h2", "How well each row fits")
        yield figures.silhouette_plot(silhouettes, colors)
        yield _legend(names, colors)
        meaning = "Near 1, a row is deep inside its segment; below 0, it is nearer to another."
        yield tag(
            "p",
            f"The mean silhouette is {silhouettes.score:.2f}. {meaning} {silhouettes.note}",
            "note",
        )

    def cells(example: Example) -> list[object]:
        return [example.line, *example.cells]

    yield tag("h2", "Typical rows")
    yield table(
        ["Segment", "Row", *findings.headings],
        (_row(names[row.cluster], cells(row)) for row in findings.typical),
    )
    yield tag("h2", "The most unusual rows")
    yield table(
        ["Segment", "Distance", "Most unusual in", "Row", *findings.headings],
        (
            _row(names[row.cluster], [f"{row.distance:.3g}", row.oddest, *cells(row)])
            for row in findings.anomalies
        ),
    )
