"""The report's charts, as inline SVG. They are drawn here because the command has no browser."""

from collections.abc import Sequence

import numpy as np

from centroidal.reports.svg import scatter, svg, svg_text
from centroidal.segments.drawing.picture import Picture
from centroidal.segments.explaining.silhouettes import Silhouettes


def picture_of_rows(picture: Picture, colors: Sequence[str]) -> str:
    result = picture.recording["frames"][-1]
    points, centers = picture.recording["points"].reshape(-1, 2), result["centers"].reshape(-1, 2)
    widths = np.full(len(points), 7 if len(points) < 1000 else 4)
    marks = [
        '<path class="rule" d="M28 0V410H720"/>',
        *scatter(points, result["labels"], widths, centers, colors, (44, 15, 660, 380)),
        svg_text(374, 430, picture.x_label),
        svg_text(-205, 16, picture.y_label, extra='transform="rotate(-90)"'),
    ]
    return svg(720, 440, "The rows, coloured by segment", marks)


def curve(title: str, ks: Sequence[int], values: Sequence[float], marked: int) -> str:
    """One score against k."""
    scores = np.nan_to_num(np.array(values), posinf=0.0)
    low, high = min(scores.min(), 0.0), scores.max() or 1.0
    xs = 52 + 178 * (np.array(ks) - ks[0]) / max(ks[-1] - ks[0], 1)
    ys = 110 - 80 * (scores - low) / (high - low or 1.0)
    line = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in zip(xs, ys, strict=True))
    marks = [
        svg_text(0, 14, title, "start", 'class="strong"'),
        '<path class="rule" d="M46 30H236M46 110H236"/>',
    ]
    marks += [
        svg_text(42, 34, f"{high:,.0f}" if high >= 100 else f"{high:.2g}", "end"),
        svg_text(42, 114, f"{low:.2g}", "end"),
    ]
    marks.append(f'<path class="line" d="{line}"/>')
    for k, x, y in zip(ks, xs, ys, strict=True):
        marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{4.5 if k == marked else 1.8}"/>')
        if (k - marked) % (len(ks) // 10 + 1) == 0:
            marks.append(svg_text(x, 127, str(k)))
    return svg(244, 136, f"{title}, by k", marks)


def silhouette_plot(silhouettes: Silhouettes, colors: Sequence[str]) -> str:
    """Every row is a sliver, and each segment a wedge of them."""
    count = sum(map(len, silhouettes.values))
    gap = min(8.0, 200 / len(silhouettes.values))
    width = (680 - gap * len(silhouettes.values)) / count
    lowest = min(-0.1, *(values[-1] for values in silhouettes.values if len(values)))

    def height(value: float) -> float:
        return 10 + 170 * (1 - value) / (1 - lowest)

    marks, left = [], 36.0
    for label, values in enumerate(silhouettes.values):
        right = left + width * len(values)
        edge = "".join(f"V{height(value):.1f}h{width:.3f}" for value in values.tolist())
        marks.append(
            f'<path style="fill:{colors[label]}" d="M{left:.1f} '
            f'{height(0):.1f}{edge}V{height(0):.1f}z"/>'
        )
        marks.append(svg_text((left + right) / 2, 198, str(label)) if right - left > 10 else "")
        left = right + gap
    marks += [svg_text(28, height(tick) + 4, f"{tick:g}", "end") for tick in (0, 0.5, 1)]
    marks.append(
        f'<path class="line" stroke-dasharray="5 4" d="M34 {height(silhouettes.score):.1f}H720"/>'
    )
    return svg(720, 206, "The silhouette of each row, by segment", marks)
