"""Kernels for neighbours and for t-SNE."""
