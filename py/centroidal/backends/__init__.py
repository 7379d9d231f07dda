"""Sweeps over rows that are not simply an array in memory, and the choice among them."""
