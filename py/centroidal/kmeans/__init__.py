"""The k-means family."""
