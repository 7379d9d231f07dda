"""Starts: rules that pick the rows from which clusters grow."""
