"""What `centroidal cluster FILE [--out FILE]` does, as an analyst would script it.

The samples have the same sizes. Each fit is scikit-learn's default of one start, its fastest.
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.cluster import KMeans

frame = pd.read_csv(sys.argv[1])
numbers = frame.select_dtypes("number")
numbers = numbers.apply(lambda column: np.log1p(column) if column.skew() > 1.5 else column)
categories = frame.select_dtypes(exclude="number").iloc[:, 1:]
scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
points = np.hstack([scaled, pd.get_dummies(categories, dtype=float) * 0.85])

rng = np.random.default_rng(0)
sample = points[rng.permutation(len(points))[:8000]]
scored, scores = sample[:2000], {}
deviations = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(scored.T))))
for k in range(2, 11):
    groupless = rng.random((1000, len(deviations))) * deviations
    fit = KMeans(k, random_state=0).fit(sample)
    labels = fit.labels_[:2000]
    halves = [rng.permutation(scored)[: len(scored) // 2] for _ in range(4)]
    refits = [KMeans(k, random_state=0).fit(half).predict(scored) for half in halves]
    scores[k] = (
        metrics.silhouette_score(scored, labels),
        metrics.silhouette_score(groupless, KMeans(k, random_state=0).fit_predict(groupless)),
        fit.inertia_,
        metrics.davies_bouldin_score(sample, fit.labels_),
        metrics.calinski_harabasz_score(sample, fit.labels_),
        np.mean([metrics.adjusted_rand_score(labels, refit) for refit in refits]),
    )
best = max(scores, key=scores.get)
frame["cluster"] = KMeans(best, random_state=0).fit_predict(points)
means = frame.groupby("cluster").mean(numeric_only=True)
shares = [pd.crosstab(frame["cluster"], frame[name], normalize="index") for name in categories]
if sys.argv[2:]:
    frame.to_csv(sys.argv[2], index=False)
print(json.dumps({"k": best}))
