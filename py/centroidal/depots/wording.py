"""Numbers and lists as messages and reports spell them."""

import math
from collections.abc import Sequence


def amount(value: float, digits: int = 10) -> str:
    """Grouped thousands, no noise in the last bits, and an exponent only for extremes."""
    if 10**digits <= abs(value) < 1e21:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}" if math.isfinite(value) else "unlimited"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(str(item) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")
