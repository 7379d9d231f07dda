"""Recommends one k from its scores, with the reason, or says that there are no clear groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["clear groups", "overlapping groups", "no clear groups"]

_STABLE, _WELL_APART = 0.8, 0.45
# An elbow: one more cluster gains this many times less than the last one did.
_ELBOW, _SHARP_ELBOW = 2.0, 2.5


@dataclass(frozen=True)
class Trial:
    """How well k clusters fit the sample."""

    k: int
    inertia: float  # for each row
    silhouette: float
    chance: float  # the silhouette of data without groups
    luck: float  # by how much luck may raise that
    davies_bouldin: float
    calinski_harabasz: float
    stability: float  # mean adjusted Rand index against fits to random halves
    largest_share: float
    has_valley: bool  # whether the rows thin out between any two neighbouring clusters
    is_parted: bool  # whether they surely do so between each cluster and its nearest

    @property
    def is_balanced(self) -> bool:
        """A cut that only sets a few outliers aside has a fine silhouette, and is of no use."""
        return self.largest_share <= 0.98

    @property
    def beats_chance(self) -> bool:
        return self.silhouette > 1.1 * self.chance + self.luck

    @property
    def is_grouped(self) -> bool:
        # In many columns, a fit to few rows finds valleys of its own making, but never twice.
        is_parted = self.is_parted and self.stability >= 0.7
        return self.is_balanced and (self.beats_chance or is_parted)


@dataclass(frozen=True)
class Choice:
    k: int
    verdict: Verdict
    reason: str
    trials: tuple[Trial, ...]
    sampling: str  # says which figures come from a sample; empty if none does


def _bends(trials: Sequence[Trial]) -> dict[int, float]:
    """For each inner k, the share of inertia that it removed over the share that k + 1 removes."""
    return {
        trial.k: (1 - trial.inertia / before.inertia) / max(1 - after.inertia / trial.inertia, 1e-9)
        for before, trial, after in zip(trials, trials[1:], trials[2:], strict=False)
        if before.inertia and trial.inertia
    }


def _best_silhouette(trials: Sequence[Trial]) -> Trial:
    return max(
        trials, key=lambda trial: (trial.is_grouped, trial.is_balanced, round(trial.silhouette, 9))
    )


def is_still_rising(trials: Sequence[Trial], asked: int) -> bool:
    """Whether the range ends on real groups that are about as well apart as any before."""
    last, first_range = trials[-1], [trial for trial in trials if trial.k <= asked]
    has_paid = last.silhouette >= min(_WELL_APART, 1.5 * first_range[-1].silhouette)
    return (
        last.is_grouped
        and last.silhouette >= 0.95 * _best_silhouette(trials).silhouette
        and (last.k == asked or has_paid)
    )


def _pick(trials: Sequence[Trial], asked: int) -> tuple[Trial, str]:
    """Past `asked`, the range was widened on our own account, and a k needs strong evidence."""
    bends = _bends(trials)

    def stands_out(trial: Trial) -> bool:
        is_apart = trial.silhouette >= _WELL_APART
        return trial.is_grouped and (is_apart or bends.get(trial.k, 0) >= _ELBOW)

    eligible = [trial for trial in trials if trial.k <= asked or stands_out(trial)]
    best = _best_silhouette(eligible)
    rivals = [
        trial
        for trial in eligible
        if (trial.is_grouped, trial.is_balanced) == (best.is_grouped, best.is_balanced)
    ]
    # The silhouette likes to merge neighbouring groups. Elbows and valleys show them distinct.
    for trial in reversed(rivals):
        is_sharp = bends.get(trial.k, 0) >= _SHARP_ELBOW
        is_close = trial.stability >= _STABLE and trial.silhouette >= 0.8 * best.silhouette
        if best.is_grouped and trial.k > best.k and is_close and (is_sharp or trial.is_parted):
            merit = "is at a sharp elbow" if is_sharp else "has gaps between all of its clusters"
            return trial, f"{merit}, and nearly has the silhouette of k = {best.k}"
    if not stands_out(best) and not best.is_parted:
        simplest = next(
            trial
            for trial in rivals
            if trial.silhouette >= best.silhouette - abs(best.silhouette) / 10
        )
        if simplest is not best:
            return simplest, f"is the smallest that nearly has the silhouette of k = {best.k}"
    if best.is_grouped and not best.beats_chance:
        return best, "has gaps between all of its clusters"
    if best.silhouette >= max(trial.silhouette for trial in trials):
        return best, "has the best silhouette"
    if best is _best_silhouette(trials):
        return best, "has the best silhouette of those that beat chance"
    return best, f"has the best silhouette up to k = {asked}, past which no k stands out"


def recommend(trials: Sequence[Trial], asked: int, sampling: str) -> Choice:
    chosen, merit = _pick(trials, asked)
    tried = f"k from {trials[0].k} to {trials[-1].k}"
    if not (chosen.is_grouped and chosen.has_valley):
        finding = (
            f"the rows do not thin out between the clusters of the best {tried}"
            if chosen.is_grouped
            else f"no {tried} separates the rows much better than chance"
        )
        reason = (
            f"No clear groups: {finding}. Take "
            f"k = {chosen.k}, with a silhouette of {_against_chance(chosen)}, as a handy cut "
            "through one cloud, or pick the k that suits your purpose."
        )
        return Choice(chosen.k, "no clear groups", reason, tuple(trials), sampling)
    is_clear = chosen.silhouette >= 0.5 and chosen.stability >= _STABLE
    verdict: Verdict = "clear groups" if is_clear else "overlapping groups"
    reason = (
        f"{verdict.capitalize()}: of {tried}, k = {chosen.k} {merit}. Its silhouette is "
        f"{_against_chance(chosen)}, and its stability on random halves of the rows is "
        f"{chosen.stability:.2f}. {_second_opinions(trials, chosen)}."
    )
    if chosen is trials[-1] and len(trials) > 1:
        reason += " That is the end of the range, so a larger k may be better still."
    return Choice(chosen.k, verdict, reason, tuple(trials), sampling)


def _against_chance(trial: Trial) -> str:
    return f"{trial.silhouette:.2f} (data without groups gets {trial.chance:.2f})"


def _second_opinions(trials: Sequence[Trial], chosen: Trial) -> str:
    favourites = {
        "Davies-Bouldin": min(trials, key=lambda trial: trial.davies_bouldin),
        "Calinski-Harabasz": max(trials, key=lambda trial: trial.calinski_harabasz),
    }
    return "; ".join(
        f"{name} agrees" if trial is chosen else f"{name} prefers {trial.k}"
        for name, trial in favourites.items()
    )
