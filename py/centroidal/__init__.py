"""Fast, exact k-means for Python, the command line and the browser."""
