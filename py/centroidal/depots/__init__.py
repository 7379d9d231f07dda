"""Depot planning: where depots should stand, and who is served by which."""
