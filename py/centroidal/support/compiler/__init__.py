"""Takes typed Python to machine code natively, and to WebAssembly in the page."""
