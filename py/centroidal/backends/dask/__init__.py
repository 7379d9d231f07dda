"""Rows that stay with their Dask workers."""
