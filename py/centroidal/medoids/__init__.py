"""k-medoids, which planners know as the p-median problem: open k sites, at least cost."""
