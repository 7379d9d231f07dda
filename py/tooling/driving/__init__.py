"""Drives real browsers, for the tests and the benchmarks."""
