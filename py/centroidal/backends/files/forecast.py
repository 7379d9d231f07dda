"""Words for the progress of a streamed fit, with the time left. The clock affects no result."""

import math
import time

import numpy as np

from centroidal.kmeans.results import Step
from centroidal.work import Progress


def in_words(seconds: float) -> str:
    for unit, size in ("h", 3600), ("min", 60):
        if seconds >= 1.5 * size:
            return f"{round(seconds / size)} {unit}"
    return f"{max(1, round(seconds))} s"


class Forecast:
    """The rounds to come are extrapolated from how fast the centres are slowing down."""

    def __init__(self, max_iter: int, least_shift: float, done: int = 0) -> None:
        self._max_iter, self._least_shift, self._done = max_iter, least_shift, done
        self._remains: list[float] = []  # for each round, how many times too large its change was
        self._rounds_left: float | None = None
        self._round_seconds = self._share = self._first_share = 0.0
        self._round_began = self._pass_began = time.monotonic()

    def note(self, step: Step) -> None:
        now = time.monotonic()
        self._round_seconds, self._round_began = now - self._round_began, now
        self._done = step.iteration
        shift = float(np.square(step.moved - step.centers).sum())
        by_shift = shift / self._least_shift if self._least_shift else math.inf
        self._remains = [
            *self._remains[-4:],
            math.log(max(1.0, min(by_shift, 1.0 + step.n_changed))),
        ]
        if step.stop:
            self._rounds_left = 0
        elif len(self._remains) > 1:
            pace = (self._remains[0] - self._remains[-1]) / (len(self._remains) - 1)
            to_go = self._remains[-1] / pace if pace > 0 else math.inf
            self._rounds_left = min(max(to_go, 1), self._max_iter - step.iteration)

    def describe(self, progress: Progress, stage: str = "") -> Progress:
        """`progress` through one pass, with what is known of the rest."""
        now, share = time.monotonic(), progress.fraction or 0.0
        if share <= self._share:
            self._pass_began, self._first_share = now, share
        self._share = share
        stage = stage or ("Finishing" if self._rounds_left == 0 else f"Round {self._done + 1}")
        if self._rounds_left:
            seconds = (self._rounds_left + 2) * self._round_seconds - (now - self._round_began)
            left = f", about {in_words(seconds)} left"
        elif self._first_share < share:
            seconds = (now - self._pass_began) * (1 - share) / (share - self._first_share)
            left = f", about {in_words(seconds)} left in this pass"
        else:
            left = ""
        return Progress(f"{stage}: {progress.message}{left}", progress.fraction)
