"""Lloyd's passes on a GPU: one set of WGSL shaders, through WebGPU or `wgpu`."""
