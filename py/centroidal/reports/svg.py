"""Figures as inline SVG. They are drawn here because the command has no browser."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np


def svg(width: int, height: int, label: str, marks: Iterable[str]) -> str:
    opening = f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(label)}">'
    return f"{opening}{''.join(marks)}</svg>"


def svg_text(x: float, y: float, words: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {extra}>{escape(words)}</text>'


def scatter(
    points: np.ndarray,
    labels: np.ndarray,
    widths: np.ndarray,
    centers: np.ndarray,
    colors: Sequence[str],
    box: tuple[float, float, float, float],
) -> list[str]:
    """Dots and numbered centres at one scale on both axes, within left, top, width and height."""
    places, (left, top, width, height) = np.concatenate([centers, points]), box
    low, high = places.min(axis=0), places.max(axis=0)
    scale = 1 / (((high - low) / (width, height)).max() or 1.0)
    pixels = (places - (low + high) / 2) * (scale, -scale) + (left + width / 2, top + height / 2)
    marks = []
    for label, size in sorted({*zip(labels.tolist(), widths.tolist(), strict=True)}):
        dots = pixels[len(centers) :][(labels == label) & (widths == size)].tolist()
        path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in dots)
        color = colors[label] if label >= 0 else "var(--muted)"
        marks.append(
            f'<path class="dots" style="stroke:{color}" stroke-width="{size:g}" d="{path}"/>'
        )
    for label, (x, y) in enumerate(pixels[: len(centers)].tolist()):
        ring = f'style="stroke:{colors[label]}" cx="{x:.1f}" cy="{y:.1f}" r="10"'
        marks += [
            f'<circle class="center" {ring}/>',
            svg_text(x, y + 4, str(label), extra='class="strong"'),
        ]
    return marks
