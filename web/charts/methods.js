/** @type {Record<string, string>} */
export const METHOD_NAMES = {
  "k-means": "k-means",
  "mini-batch": "Mini-batch k-means",
  bisecting: "Bisecting k-means",
  "x-means": "X-means",
  "k-medoids": "k-medoids",
  ensemble: "Ensemble",
  subspace: "Subspace k-means",
  birch: "BIRCH",
  mixture: "Gaussian mixture",
  dbscan: "DBSCAN",
  ward: "Ward",
  spectral: "Spectral",
};
