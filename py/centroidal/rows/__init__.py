"""Rows in memory: checking them, summing them exactly and finding their nearest centres."""
