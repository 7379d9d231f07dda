"""Counts and lists as they stand in sentences."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """A, B and C; or the first few, and how many more there are."""
    shown = (
        list(items)
        if len(items) <= most
        else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
