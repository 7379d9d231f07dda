"""The volume algorithm (Barahona and Anbil, 2000), which raises a Lagrangian bound.

Prices move from the best so far along a running average of the subgradients.
"""

import numpy as np

_GROWTH, _SHRINKAGE, _LONGEST_STEP = 1.1, 0.66, 2.0
_PATIENCE = 10  # failures before the step shrinks


class Ascent:
    """Each price moves in proportion to its `scales`. `blend` is the newest subgradient's share."""

    def __init__(
        self,
        shortfall: np.ndarray,
        scales: np.ndarray,
        weights: np.ndarray,
        step: float,
        blend: float,
    ) -> None:
        self.step, self._blend, self._failures = step, blend, 0
        self._direction, self._scales, self._metric = shortfall, scales, scales * weights

    def next_prices(self, prices: np.ndarray, gap: float) -> np.ndarray | None:
        """From the best `prices`, whose bound is `gap` short of the goal. None at the optimum."""
        slope = float((self._direction * self._direction * self._metric).sum())
        if not slope:
            return None
        return np.maximum(prices + self.step * gap / slope * self._scales * self._direction, 0)

    def learn(self, shortfall: np.ndarray, has_risen: bool) -> None:
        """From the subgradient at the prices just tried."""
        is_on_course = (shortfall * self._direction * self._metric).sum() >= 0
        self._direction += self._blend * (shortfall - self._direction)
        self._failures = 0 if has_risen else self._failures + 1
        if has_risen and is_on_course:
            self.step = min(_LONGEST_STEP, self.step * _GROWTH)
        elif not has_risen and self._failures % _PATIENCE == 0:
            self.step *= _SHRINKAGE
