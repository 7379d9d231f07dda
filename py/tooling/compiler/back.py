"""From LLVM code to an object file for one target."""

import re
from typing import Any

import llvmlite.binding as llvm

from centroidal.support.compiler.target import CHECKED
from tooling.compiler.targets import SYSTEMS, Target

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()


def object_code(name: str, text: str, target: Target) -> bytes:
    """`text` is a module whose only visible functions are its entry points."""
    triple, (processor, _, features) = (
        SYSTEMS[target.system].triple,
        target.processor.partition(","),
    )
    is_wasm, level = target.build == "wasm", 1 if target.build.endswith(CHECKED) else 3
    machine = llvm.Target.from_triple(triple).create_target_machine(
        processor, features, level, "static" if is_wasm else "pic", "default"
    )
    text = re.sub(r"(?m)^target (triple|datalayout) = .*", "", text)
    entry = re.compile(r"^define (double @(\w+)\(.*\)[^{\n]*)\{", re.MULTILINE)
    if is_wasm:
        text = entry.sub(r'define \1 "wasm-export-name"="\2" {', text)
    elif "windows" in triple:
        text = entry.sub(r"define dllexport \1{", text)
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization, tuning.slp_vectorization = level == 3, is_wasm
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    if is_wasm:
        _refuse_impure(name, module, machine.emit_assembly(module.clone()))
    return machine.emit_object(module)


def _refuse_impure(name: str, module: Any, assembly: str) -> None:
    """Nothing links WebAssembly: static data would land at address 0 of Pyodide's heap."""
    defined = {function.name for function in module.functions if not function.is_declaration}
    calls = set(re.findall(r"^\s*call\s+(\S+)", assembly, re.MULTILINE)) - defined
    data = re.findall(r"\.section\s+\.(?:rodata|data|bss)(\S*)", assembly)
    if calls or data:
        raise SystemExit(
            f"{name}: a kernel raises, holds static data or calls a library (calls: "
            f"{sorted(calls)}; data: {data[:3]}). Look for a range with a variable step, a slice "
            "assignment, a power, a constant array, or a tuple indexed by a variable."
        )
