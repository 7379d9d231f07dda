"""Kernels: how they are written, and how the compiled ones are called. `tooling` compiles them."""
