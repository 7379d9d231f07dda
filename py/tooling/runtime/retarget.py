"""Takes kernels through Numba's LLVM output to WebAssembly: `retarget.py MODULE FILE ...`.

It runs in a process of its own, which `wasm.py` sets up. Retargeting lies outside the public
interfaces of Numba and llvmlite, so the build pins both.
"""

import importlib
import itertools
import os
import re
import sys
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from centroidal.support.compiler.kernel import Kernel, pending_helpers
from centroidal.support.compiler.native import OPTIONS, numba_type, register_helpers
from centroidal.support.compiler.signatures import fields, is_record

_FEATURES = "+simd128,+nontrapping-fptoint,+bulk-memory,+sign-ext"
# In 32-bit words, within NumPy's PyArrayObject on a 32-bit machine.
_DATA_WORD, _SHAPE_WORD = 2, 4


def _array_reader(kind: Any) -> Any:
    """An operation that turns the address of a NumPy object into an array of type `kind`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def word(address: Any, index: int) -> Any:
            words = builder.inttoptr(address, ir.IntType(32).as_pointer())
            return builder.load(builder.gep(words, [ir.IntType(32)(index)]))

        array = context.make_array(kind)(context, builder)
        extents = word(arguments[0], _SHAPE_WORD)
        shape = [builder.zext(word(extents, axis), cgutils.intp_t) for axis in range(kind.ndim)]
        strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
        for extent in shape[:0:-1]:
            strides.insert(0, builder.mul(strides[0], extent))
        data = builder.inttoptr(word(arguments[0], _DATA_WORD), array.data.type)
        populate_array(array, data, shape, strides, strides[-1], meminfo=None)
        return array._getvalue()

    return numba.extending.intrinsic(lambda typer, address: (kind(numba.int32), emit))


def _arguments(owner: Any, variant: str, names: dict[str, Any], inputs: Iterator[str]) -> str:
    """Source text that builds the arguments of `owner` from the entry point's flat inputs."""
    built = []
    for hint in fields(owner).values():
        maker = f"make{len(names)}"
        if is_record(hint):
            names[maker] = hint
            built.append(f"{maker}({_arguments(hint, variant, names, inputs)})")
        else:
            kind = numba_type(hint, variant)
            names[maker] = _array_reader(kind) if isinstance(kind, numba.types.Array) else kind
            built.append(f"{maker}({next(inputs)})")
    return ", ".join(built)


def _entry(kernel: Kernel[..., Any], variant: str, name: str, machine: Any) -> Any:
    """An LLVM module that exports the kernel as `name`, as `compiler/browser.py` calls it."""
    inputs = [f"input{position}" for position in range(len(kernel.leaves))]
    names = {"function": kernel.function}
    arguments = _arguments(kernel.function, variant, names, iter(inputs))
    function = eval(f"lambda {', '.join(inputs)}: function({arguments})", names)
    is_silent = typing.get_type_hints(kernel.function)["return"] is type(None)
    kinds = [numba.int32 if leaf.rank else numba.float64 for leaf in kernel.leaves]
    signature = (numba.void if is_silent else numba.float64)(*kinds)
    options = OPTIONS | {"no_cfunc_wrapper": False, "forceinline": True}
    entry = numba.cfunc(signature, **options)(function)

    text = re.sub(r"target (triple|datalayout) = .*", "", entry.inspect_llvm())
    text = text.replace(entry.native_name, name)
    text = re.sub(rf'(define .*@"?{name}"?\(.*)\{{', rf'\1 "wasm-export-name"="{name}" {{', text)
    # The dummies that `compiler/lowering.py` wrote become the instructions they stand for.
    text = re.sub(r"^define .*@\"?wasm\.(?:.*\n)+?\}$", _declare, text, flags=re.MULTILINE)
    module = llvm.parse_assembly(re.sub(r'@("?)wasm\.', r"@\1llvm.wasm.", text))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for value in itertools.chain(module.functions, module.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    return module


def _declare(definition: re.Match[str]) -> str:
    result, name = re.findall(r'(<\w+ x \w+>) (@"?wasm\.[\w.]+"?)', definition[0])[0]
    parameters = re.findall(r"<\w+ x \w+>", definition[0].partition("\n")[0])[1:]
    return f"declare {result} {name}({', '.join(parameters)})"


def refuse_impure(module: Any, assembly: str) -> None:
    """Nothing links the file: static data would land at address 0 of Pyodide's heap."""
    defined = {function.name for function in module.functions if not function.is_declaration}
    calls = set(re.findall(r"^\s*call\s+(\S+)", assembly, re.MULTILINE)) - defined
    data = re.findall(r"\.section\s+\.(?:rodata|data|bss)(\S*)", assembly)
    if calls or data:
        raise SystemExit(
            f"{module.name}: a kernel raises, holds static data or calls a library (calls: "
            f"{sorted(calls)}; data: {data[:3]}). Look for a range with a variable step, a slice "
            "assignment, a power, a constant array, or a tuple indexed by a variable."
        )


def compile_kernels(name: str, found: list[Kernel[..., Any]]) -> bytes:
    register_helpers(pending_helpers)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("wasm32-unknown-unknown").create_target_machine(
        features=_FEATURES, opt=3, reloc="static", codemodel="default"
    )
    module, *others = (
        _entry(kernel, variant, f"{kernel.function.__name__}_{variant}", machine)
        for kernel in found
        for variant in kernel.variants
    )
    for other in others:
        module.link_in(other)
    module.name = name
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    refuse_impure(module, machine.emit_assembly(module.clone()))
    return machine.emit_object(module)


def main(jobs: list[str]) -> None:
    for name, path in zip(jobs[::2], map(Path, jobs[1::2]), strict=True):
        source = importlib.import_module(name)
        found = [
            value
            for value in vars(source).values()
            if isinstance(value, Kernel) and value.function.__module__ == source.__name__
        ]
        # Another build may be reading the same cache.
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(compile_kernels(name, found))
        partial.replace(path)


if __name__ == "__main__":
    main(sys.argv[1:])
