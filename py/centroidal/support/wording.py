"""Counts and lists as they stand in sentences."""

from collections import Counter
from collections.abc import Sequence

_LONGEST_ITEM = 120
LONGEST_MESSAGE = 2000


def clipped(text: str, most: int) -> str:
    """Both ends are kept, because a message gives the place first and the remedy last."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    """A, B and C; or the first few, and how many more there are."""
    shown = [clipped(item, _LONGEST_ITEM) for item in items[: most - (len(items) > most)]]
    if len(items) > most:
        shown.append(f"{len(items) - most + 1:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def numbered(names: Sequence[str]) -> list[str]:
    """With its number after each name that is not the only one."""
    uses = Counter(names)
    return [f"{text} ({j})" if uses[text] > 1 else text for j, text in enumerate(names)]
