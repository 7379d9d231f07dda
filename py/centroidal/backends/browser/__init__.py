"""Rows that are shared among the page's workers."""
