"""The teaching view: made-up points, runs that can be watched, and the published depot example."""
