"""Compiles the modules that its input names, each on a line with its systems and their files.

It is a process of its own, because kernels are imported for one instruction set at a time.
"""

import gc
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from centroidal.support.compiler.kernel import Kernel
from centroidal.support.compiler.target import build_name
from tooling.compiler.back import object_code
from tooling.compiler.front import lowered
from tooling.compiler.targets import Target


def module_text(kernels: list[Kernel[..., Any]]) -> str:
    module, *others = (
        lowered(kernel, variant) for kernel in kernels for variant in kernel.variants
    )
    for other in others:
        module.link_in(other)
    return str(module)


def main() -> None:
    for line in sys.stdin:
        name, files = json.loads(line)
        values = vars(importlib.import_module(name)).values()
        text = module_text(
            [one for one in values if isinstance(one, Kernel) and one.function.__module__ == name]
        )
        for system, path in files.items():
            # Another build may be reading the same cache.
            partial = Path(f"{path}.{os.getpid()}")
            partial.write_bytes(object_code(name, text, Target(system, build_name())))
            partial.replace(path)
        print(name, flush=True)


if __name__ == "__main__":
    gc.disable()  # Numba makes millions of small objects, and frees few
    main()
