"""A pytest plugin under which scikit-learn's own tests import our classes in place of its own."""

import sklearn.cluster

import centroidal

for name in "KMeans", "MiniBatchKMeans", "BisectingKMeans", "k_means", "kmeans_plusplus":
    setattr(sklearn.cluster, name, getattr(centroidal, name))
