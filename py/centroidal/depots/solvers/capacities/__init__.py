"""Whole customers within capacities."""
