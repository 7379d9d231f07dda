"""What `cluster` and `predict` both write and print."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from centroidal.cli.outputs import Outputs
from centroidal.support.options import Option
from centroidal.support.wording import listed
from centroidal.tables.writing.write import format_of

_MOST_LISTED, _MOST_EXPLAINED = 200, 12


OUT = Option(
    "out",
    "file",
    help="Write the rows with their clusters, as .csv, .tsv, .xlsx or .parquet; or labels as .npy.",
)


def rows_output(path: Path | None) -> tuple[Path | None, str]:
    """A `.npy` file gets the labels alone."""
    return path, "npy" if not path or path.suffix.lower() == ".npy" else format_of(path)


def closing_line(outputs: Outputs) -> str:
    written = [str(path) for path in outputs.kinds]
    return f"Wrote {listed(written)}." if written else "Add --out FILE to save each row's cluster."


def _card_lines(summary: Mapping[str, Any], j: int) -> list[str]:
    outcome, rule = summary["outcome"], summary["rules"][j]
    return [
        *([outcome.segments[j].account] if outcome else ()),
        *summary["traits"][j],
        *([summary["sentences"][j]] if summary["name_shares"][j] else ()),
        *([f"Rule: {rule.text} ({rule.account})"] if rule else ()),
    ]


def segment_lines(summary: Mapping[str, Any]) -> str:
    sizes, traits = summary["sizes"], summary.get("traits", ())
    total, lines = max(sum(sizes), 1), ["cluster       rows   share  name"]
    for j, (size, name) in enumerate(zip(sizes[:_MOST_LISTED], summary["names"], strict=False)):
        lines.append(f"{j:7} {size:10,} {size / total:7.1%}  {name}")
        if 0 < len(traits) <= _MOST_EXPLAINED:
            lines += [" " * 30 + line for line in _card_lines(summary, j)]
    if len(sizes) > _MOST_LISTED:
        lines.append(f"and {len(sizes) - _MOST_LISTED:,} more, which --json lists")
    return "\n".join(line.replace("\n", " ") for line in lines)
