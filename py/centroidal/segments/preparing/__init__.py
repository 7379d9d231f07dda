"""From a table's columns to points."""
