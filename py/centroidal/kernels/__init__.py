"""Hot loops: typed Python that Numba compiles for this machine and for WebAssembly."""
