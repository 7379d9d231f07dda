"""Compiles the kernels ahead of time: Numba lowers them, LLVM emits objects and Zig links them."""
