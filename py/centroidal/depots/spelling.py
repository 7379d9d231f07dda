"""Numbers as messages and reports spell them."""

import math
from typing import Literal


def amount(value: float, digits: int = 10) -> str:
    """Grouped thousands, no noise in the last bits, and an exponent only for extremes."""
    for size, name in (1e12, "trillion"), (1e9, "billion"):
        if digits < 6 and size <= abs(value) < 1e16:  # a headline, which has little room
            return f"{value / size:,.5g} {name}"
    if 10 ** (digits - 1) <= abs(value) < 1e21:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}" if math.isfinite(value) else "unlimited"


def percent(share: float, rounding: Literal["nearest", "up", "down"] = "nearest") -> str:
    """A promise is rounded to its safe side: a gap up, and a coverage down."""
    digits = 2 if share < 0.001 else 1
    steps = round(share * 10 ** (digits + 2), 6)
    whole = math.ceil(steps) if rounding == "up" else math.floor(steps + 0.5 * (rounding != "down"))
    return f"{whole / 10**digits:,g}%"
