"""How Python calls a compiled kernel, natively and in the page alike.

An entry point takes two addresses and returns a double. The first is that of a tuple's items: the
arrays, and the scalars as floats. The second is that of `FACTS`, with which it finds each array's
data and shape where NumPy's C interface puts them, and checks its type, rank and layout.
"""

import numpy as np

DTYPES = (
    "float16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "bool",
)
HEADER, ARRAY_TYPE, FIRST_DTYPE = range(3)  # places in `FACTS`
FACTS = np.array(
    [object.__basicsize__, id(np.ndarray), *(id(np.dtype(name)) for name in DTYPES)], np.uintp
)
ITEMS = tuple.__basicsize__  # from a tuple's address to its items

# Results that no kernel computes.
REFUSED = float.fromhex("-0x1.badbadbadbad1p+1023")  # an array is not plainly as declared
OUT_OF_BOUNDS = float.fromhex("-0x1.badbadbadbad2p+1023")  # only a checked build can tell


def symbol(module: str, function: str, variant: str) -> str:
    return f"{module.replace('.', '_')}_{function}_{variant}"
