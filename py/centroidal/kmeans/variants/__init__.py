"""Mini-batch, bisecting, X-means, and the exact solver for one column."""
