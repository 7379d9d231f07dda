"""The list of segments that `cluster` and `predict` both print."""

from collections.abc import Sequence
from pathlib import Path

from centroidal.segments.labelling import Labelling
from centroidal.tables.writing.write import format_of

_MOST_LISTED, _MOST_EXPLAINED = 100, 12


def output_format(path: Path) -> str:
    """A `.npy` file gets the labels alone."""
    return "npy" if path.suffix.lower() == ".npy" else format_of(path)


def segment_lines(labelling: Labelling, traits: Sequence[Sequence[str]] = ()) -> str:
    sizes = labelling.sizes.tolist()
    total, lines = max(sum(sizes), 1), ["cluster       rows   share  name"]
    for j, (size, name) in enumerate(zip(sizes[:_MOST_LISTED], labelling.names, strict=False)):
        lines.append(f"{j:7} {size:10,} {size / total:7.1%}  {name}")
        if 0 < len(traits) <= _MOST_EXPLAINED:
            lines += [" " * 30 + trait for trait in traits[j]]
    if len(sizes) > _MOST_LISTED:
        lines.append(f"and {len(sizes) - _MOST_LISTED:,} more, which --json lists")
    # Names come from the user's cells, which must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
