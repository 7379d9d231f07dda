"""Builds the Python that the page runs."""
