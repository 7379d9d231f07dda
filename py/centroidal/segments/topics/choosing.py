"""How many topics there are."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sparse import fit_sparse
from centroidal.metrics.silhouette import silhouette_values
from centroidal.rows.metric import COSINE
from centroidal.rows.sparse import AnyRows, SparseRows
from centroidal.rows.sums import labelled_means
from centroidal.segments.choosing.verdict import (
    Choice,
    Cut,
    Trial,
    Verdict,
    alternatives,
    check_range,
    too_few_rows,
)
from centroidal.segments.topics.steady import cosines, hierarchy_of
from centroidal.support.kernels import portable
from centroidal.work import Progress, Work, reporting

SAMPLED_TEXTS = 4_000
_MOST_TOPICS, _FEW_TOPICS, _TEXTS_A_TOPIC, _GROWTH = 200, 10, 12, 1.3
_EFFORT, _ROUNDS = 0.1, 8
# Any texts get a better silhouette in smaller groups, by about so much times the root of k / n.
_WORD_PENALTY, _MEANING_PENALTY = 0.7, 0.2
# Loose texts have no peak, and a few large topics of them would have no names.
_NAMED_WORTH, _NAMED_ENOUGH = 0.15, 0.75
_PATIENCE = 4  # steps of k past the best, if its merit has fallen by this share
_FALLEN = 0.25
_FLAT = 0.02  # of merit


def fit_topics(rows: AnyRows, k: int, seed: int | None, effort: float = 1.0) -> Work[Clustering]:
    settings = Settings(k, metric="cosine", random_state=seed, refine=effort)
    if isinstance(rows, SparseRows):
        return fit_sparse(rows, None, settings)
    return fit_kmeans(rows, None, settings)


def taken(rows: AnyRows, places: np.ndarray) -> AnyRows:
    return rows.take(places) if isinstance(rows, SparseRows) else rows[places]


def cosine_silhouettes(rows: AnyRows, labels: np.ndarray, k: int) -> Work[np.ndarray]:
    """Of rows of length one. A mean of cosines is a product with a mean, so no pair is measured."""
    sizes, everyone = np.bincount(labels, minlength=k), np.arange(len(labels))
    if isinstance(rows, SparseRows):
        places = labels[rows.owners()].astype(np.intp) * rows.n_columns + rows.entries.columns
        sums = np.bincount(places, rows.entries.values, k * rows.n_columns).reshape(k, -1)
        products = yield from rows.times(sums.T)
    else:
        means = labelled_means(rows, labels, None, k)
        lengths = np.sqrt((means * means).sum(axis=1)) * sizes
        products = (yield from cosines(rows, COSINE.embed(means))).T * lengths
    distances = np.maximum(sizes - products, 0)
    own = distances[everyone, labels]
    distances[everyone, labels] = distances[:, sizes == 0] = np.inf
    other = (distances / np.maximum(sizes, 1)).min(axis=1)
    return silhouette_values(own, sizes[labels] - 1, np.where(np.isfinite(other), other, own * 0))


def choose_topics(
    sample: AnyRows,
    n_distinct: int,
    k_min: int,
    k_max: int | None,
    seed: int | None,
    named_share: Callable[[np.ndarray], float],
) -> Work[tuple[Choice, dict[int, np.ndarray]]]:
    """Also gives the sample's labels under each alternative."""
    check_range(k_min, k_max)
    most = min(
        k_max
        or min(
            _MOST_TOPICS,
            max(len(sample) // _TEXTS_A_TOPIC, min(len(sample) // 3, _FEW_TOPICS), k_min),
        ),
        n_distinct,
        len(sample) - 1,
    )
    if most < k_min:
        return too_few_rows(k_min), {}
    hierarchy = None if isinstance(sample, SparseRows) else (yield from hierarchy_of(sample, most))
    penalty = _MEANING_PENALTY if hierarchy else _WORD_PENALTY
    trials, merits, labels = dict[int, Trial](), dict[int, float](), dict[int, np.ndarray]()

    leads: dict[int, float] = {}  # over the silhouette of any texts

    def attempt(k: int) -> Work[None]:
        if hierarchy:
            rounds = Settings(k, init=hierarchy.rough_centers(k), metric="cosine", max_iter=_ROUNDS)
            fit = yield from fit_kmeans(sample, None, rounds)
        else:
            fit = yield from fit_topics(sample, k, seed, _EFFORT)
        score = float((yield from cosine_silhouettes(sample, fit.labels, k)).sum() / len(sample))
        trials[k], labels[k] = Trial(k, fit.inertia / len(sample), score), fit.labels
        leads[k] = round(score - penalty * math.sqrt(k / len(sample)), 9)
        named = 0 if hierarchy else min(named_share(fit.labels), _NAMED_ENOUGH)
        merits[k] = leads[k] + _NAMED_WORTH * named

    def best() -> int:
        return max(merits, key=lambda k: (merits[k], -k))

    steps = [k_min]
    while steps[-1] < most:
        steps.append(min(max(round(steps[-1] * _GROWTH), steps[-1] + 1), most))
    for at, k in enumerate(steps):
        yield from reporting(attempt(k), Progress(f"Trying k = {k}", at / len(steps)))
        is_past = at - steps.index(best()) >= _PATIENCE and k > _FEW_TOPICS
        if is_past and merits[k] < merits[best()] - _FALLEN * abs(merits[best()]):
            break
    if (chosen := _middle_of_peak(merits)) not in trials:
        yield from reporting(attempt(chosen), Progress(f"Trying k = {chosen}"))
    offered = alternatives(chosen, sorted(merits, key=lambda k: -merits[k]))
    verdict: Verdict = "overlapping groups" if leads[chosen] > 0 else "no clear groups"
    tried = tuple(trials[k] for k in sorted(trials))
    choice = Choice(chosen, verdict, "", tried, "", offered, ())
    return explained(choice, trials[chosen].silhouette), {k: labels[k] for k in offered}


def _middle_of_peak(merits: dict[int, float]) -> int:
    """The top is often flat, and its highest point mere chance."""
    ks, least = sorted(merits), max(merits.values()) - _FLAT
    top = ks.index(max(ks, key=merits.__getitem__))
    run = [
        *takewhile(lambda k: merits[k] > least, ks[top::-1]),
        *takewhile(lambda k: merits[k] > least, ks[top + 1 :]),
    ]
    heights = np.array([merits[k] - least for k in run])
    return round(float(portable.exp((heights * portable.log(run)).sum() / heights.sum())))


def explained(choice: Choice, silhouette: float) -> Choice:
    """With this silhouette at its k."""
    trials = tuple(
        replace(each, silhouette=silhouette) if each.k == choice.k else each
        for each in choice.trials
    )
    verdict: Verdict = "clear groups" if round(silhouette, 2) >= 0.5 else choice.verdict
    reason = (
        f"{verdict.capitalize()}: of k from {trials[0].k} to {trials[-1].k}, k = {choice.k} is "
        "the best balance of topics that lie apart and topics that can be named. "
        f"Its silhouette is {silhouette:.2f}."
    )
    cuts = tuple(
        Cut(each.k, f"Silhouette {each.silhouette:.2f}")
        for each in trials
        if each.k in choice.alternatives
    )
    return replace(choice, verdict=verdict, reason=reason, trials=trials, cuts=cuts)
