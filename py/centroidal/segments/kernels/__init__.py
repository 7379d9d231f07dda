"""Kernels for choosing and explaining segments."""
