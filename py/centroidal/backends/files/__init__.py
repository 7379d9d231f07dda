"""Rows that stay in a file, and are read a block at a time."""
