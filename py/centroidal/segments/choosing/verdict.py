"""Recommends one k and its alternatives from their scores, and says whether there are groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from centroidal.support.errors import InputError

Verdict = Literal["clear groups", "overlapping groups", "no clear groups"]

_STABLE, _WELL_APART = 0.8, 0.45
_NEARLY, _WITHIN_REACH = 0.8, 0.7  # shares of the best silhouette, and of the best merit
# Times the silhouette of chance: with a valley between two clusters, and without one.
_LEAD, _LEAD_ALONE = 1.1, 1.25
# An elbow: one more cluster gains this many times less than the last one did.
_ELBOW, _SHARP_ELBOW = 2.0, 2.5
# Data without groups is stretched as the real data is, and groups are part of that stretch.
_CHANCE_SHARE = 0.75
_MOST_CUTS, _UNLIKE = 3, 1.5  # of two alternatives, one has so many times the other's clusters


@dataclass(frozen=True)
class Trial:
    """How well k clusters fit the sample."""

    k: int
    inertia: float  # for each row
    silhouette: float
    # Topics have none of the rest.
    chance: float = math.nan  # the silhouette of data without groups
    luck: float = math.nan  # by how much luck may raise that
    davies_bouldin: float = math.nan
    calinski_harabasz: float = math.nan
    stability: float = math.nan  # mean adjusted Rand index against fits to the two halves
    largest_share: float = math.nan
    has_valley: bool = False  # whether the rows thin out between any two neighbouring clusters
    is_parted: bool = False  # whether they surely do so between each cluster and its nearest
    bend: float = math.nan  # the share of inertia that this cluster removed, over the next one's

    @property
    def merit(self) -> float:
        """The silhouette's lead over chance, less for a shaky cut and more for one at an elbow."""
        lead = max(self.silhouette - _CHANCE_SHARE * self.chance, 1e-3)
        steadiness = math.sqrt(min(max(self.stability / _STABLE, 1e-3), 1))
        return lead * steadiness * math.sqrt(math.sqrt(min(max(self.bend, 0.5), 3)))

    @property
    def is_clear(self) -> bool:
        return round(self.silhouette, 2) >= 0.5 and round(self.stability, 2) >= _STABLE

    @property
    def is_balanced(self) -> bool:
        """A cut that only sets a few outliers aside has a fine silhouette, and is of no use."""
        return self.largest_share <= 0.98

    @property
    def beats_chance(self) -> bool:
        return (
            self.silhouette > (_LEAD if self.has_valley else _LEAD_ALONE) * self.chance + self.luck
        )

    @property
    def has_real_gaps(self) -> bool:
        """In many columns, a fit to few rows finds valleys of its own making, but never twice."""
        return self.is_parted and self.stability >= 0.7

    @property
    def is_grouped(self) -> bool:
        return self.is_balanced and (self.beats_chance or self.has_real_gaps)


@dataclass(frozen=True)
class Cut:
    """One of the alternatives."""

    k: int
    merit: str


@dataclass(frozen=True)
class Choice:
    k: int
    verdict: Verdict
    reason: str
    trials: tuple[Trial, ...]
    sampling: str  # says which figures come from a sample; empty if none does
    alternatives: tuple[int, ...]  # from coarse to fine, with `k` among them
    cuts: tuple[Cut, ...]

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether k-means finds clear groups with valleys between them."""
        return any(each.k == self.k and each.is_clear and each.has_valley for each in self.trials)

    @property
    def caveat(self) -> str:
        """For those who are not shown the verdict."""
        return f"There are no clear groups in these columns; k = {self.k} is only a handy cut."

    def with_silhouette(self, silhouette: float) -> "Choice":
        """With that of the final fit at `k`, so that one figure stands everywhere."""
        chosen = next(trial for trial in self.trials if trial.k == self.k)
        final = replace(chosen, silhouette=silhouette)
        verdict, reason = _judged(self.trials, final)
        trials = tuple(final if trial is chosen else trial for trial in self.trials)
        cuts = tuple(_cut(final) if cut.k == self.k else cut for cut in self.cuts)
        return replace(self, verdict=verdict, reason=reason, trials=trials, cuts=cuts)


def check_range(k_min: int, k_max: int | None) -> None:
    if k_max is not None and k_max < k_min:
        raise InputError(
            f"The range of k runs from {k_min} down to {k_max}. Swap the two.", "k_min", "k_max"
        )


def too_few_rows(k_min: int) -> Choice:
    reason = f"No clear groups: there are too few different rows to try {k_min} clusters."
    return Choice(1, "no clear groups", reason, (), "", (1,), ())


def _standing(trial: Trial) -> tuple[bool, float]:
    return trial.is_balanced, round(trial.merit, 9)


def is_still_rising(trials: Sequence[Trial], asked: int) -> bool:
    """Whether the range ends on real groups that are about as well apart as any before."""
    last, first_range = trials[-1], [trial for trial in trials if trial.k <= asked]
    best = max(trial.silhouette for trial in trials if trial.is_grouped or trial is last)
    has_paid = last.silhouette >= min(_WELL_APART, 1.5 * first_range[-1].silhouette)
    return last.is_grouped and last.silhouette >= 0.95 * best and (last.k == asked or has_paid)


def _eligible(trials: Sequence[Trial], asked: int) -> list[Trial]:
    """Past `asked`, the range was widened on our own account, and a k needs strong evidence."""
    return [
        trial
        for trial in trials
        if trial.k <= asked
        or (trial.is_grouped and trial.stability >= _STABLE and trial.bend >= _ELBOW)
    ]


def pick(trials: Sequence[Trial], asked: int, least_useful: int) -> Trial:
    eligible = _eligible(trials, asked)
    best = max(eligible, key=_standing)
    if best.bend < _ELBOW and not best.is_parted:
        # Cutting up a diffuse group beside a tight one keeps a fine silhouette, and finds nothing.
        coarser = [
            each for each in eligible if each.k < best.k and each.silhouette > best.silhouette
        ]
        clear = [
            each for each in coarser if each.is_clear and each.is_grouped and each.bend >= _ELBOW
        ]
        best = max(clear or [best], key=_standing)
    if not best.is_clear:
        # Gaps all round are surer than any score. Among many k, one may beat chance by a fluke.
        grouped = [each for each in eligible if each.is_grouped]
        parted = [
            each
            for each in grouped
            if each.is_parted and each.silhouette >= _NEARLY * best.silhouette
        ]
        close = [each for each in grouped if each.merit >= _WITHIN_REACH * best.merit]
        # Without a valley, a cut in two only tells high from low.
        valleyed = [each for each in close if each.has_valley]
        if parted:
            best = max(parted, key=_standing)
        elif best not in (valleyed or close or [best]):
            best = (valleyed or close)[0]
    # The silhouette likes to merge neighbouring groups. Elbows and valleys show them distinct.
    for trial in reversed(eligible):
        is_close = trial.stability >= _STABLE and trial.silhouette >= _NEARLY * best.silhouette
        is_distinct = trial.bend >= _SHARP_ELBOW or trial.is_parted
        if trial.k > best.k and trial.is_grouped and is_close and is_distinct:
            return trial
    if best.k < least_useful and not (best.is_clear and best.has_valley):
        return max([each for each in eligible if each.k >= least_useful] or [best], key=_standing)
    return best


def alternatives(chosen: int, ranked: Sequence[int]) -> tuple[int, ...]:
    """The chosen k and the best few that are unlike it and each other, from coarse to fine."""
    offered = [chosen]
    for k in ranked:
        if len(offered) < _MOST_CUTS and all(max(k, j) >= _UNLIKE * min(k, j) for j in offered):
            offered.append(k)
    return tuple(sorted(offered))


def recommend(trials: Sequence[Trial], chosen: Trial, asked: int, sampling: str) -> Choice:
    ranked = sorted(_eligible(trials, asked), key=lambda each: -round(each.merit, 9))
    ks = alternatives(chosen.k, [each.k for each in ranked if each.is_balanced])
    cuts = tuple(_cut(trial) for trial in trials if trial.k in ks)
    return Choice(chosen.k, *_judged(trials, chosen), tuple(trials), sampling, ks, cuts)


def _cut(trial: Trial) -> Cut:
    virtues = [
        "gaps between all segments" * trial.has_real_gaps,
        "at an elbow" * (trial.bend >= _ELBOW),
        "stable" if trial.stability >= _STABLE else "varies with the sample",
    ]
    return Cut(trial.k, f"Silhouette {trial.silhouette:.2f}; {', '.join(filter(None, virtues))}")


def _judged(trials: Sequence[Trial], chosen: Trial) -> tuple[Verdict, str]:
    tried = f"k from {trials[0].k} to {trials[-1].k}"
    figures = f"{chosen.silhouette:.2f} (data without groups gets {chosen.chance:.2f})"
    if not chosen.is_grouped:
        finding = (
            "separates the rows little better than chance"
            if chosen.is_balanced
            else "only sets a few outliers aside"
        )
        return "no clear groups", (
            f"No clear groups: of {tried}, the best is k = {chosen.k}, and it {finding}. Its "
            f"silhouette is {figures}. Take it as a handy cut through one cloud, or pick the k "
            "that suits your purpose."
        )
    verdict: Verdict = "clear groups" if chosen.is_clear else "overlapping groups"
    if not chosen.beats_chance:
        merit = "has gaps between all of its clusters"
    elif all(chosen.silhouette >= each.silhouette for each in trials if each.k != chosen.k):
        merit = "has the best silhouette"
    elif chosen.bend >= _ELBOW:
        merit = "is at an elbow, and well clear of chance"
    else:
        merit = "is the best balance of detail, stability and a lead over chance"
    reason = (
        f"{verdict.capitalize()}: of {tried}, k = {chosen.k} {merit}. Its silhouette is "
        f"{figures}, and its stability on halves of the rows is {chosen.stability:.2f}. "
        f"{_second_opinions(trials, chosen)}."
    )
    if chosen.k == trials[-1].k and len(trials) > 1 and chosen.bend < _ELBOW:
        reason += " That is the end of the range, so a larger k may be better still."
    return verdict, reason


def _second_opinions(trials: Sequence[Trial], chosen: Trial) -> str:
    favourites = {
        "Davies-Bouldin": min(trials, key=lambda trial: trial.davies_bouldin),
        "Calinski-Harabasz": max(trials, key=lambda trial: trial.calinski_harabasz),
    }
    return "; ".join(
        f"{name} agrees" if trial.k == chosen.k else f"{name} prefers {trial.k}"
        for name, trial in favourites.items()
    )
