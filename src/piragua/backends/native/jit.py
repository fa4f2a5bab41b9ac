"""LLVM IR -> object code -> addresses in this process."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from typing import Any

import llvmlite.binding as llvm

from piragua.backends.native import llvm_ir
from piragua.backends.native.target import Target

# LLVM has a lock of its own, and a fork while that is held would leave the child stuck.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def _machine(target: Target) -> Any:
    if target.triple == llvm.get_process_triple():
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    else:  # All of them take time and memory.
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, opt=2, reloc="pic", codemodel="small"
    )


def compile_object(functions: dict[str, llvm_ir.Emitted], target: Target) -> bytes:
    with _lock:
        machine = _machine(target)
        module = llvm.parse_assembly(llvm_ir.module(functions, 32 * target.lanes))
        module.triple, module.data_layout = target.triple, str(machine.target_data)
        module.verify()  # Invalid IR would abort the process later.
        # The kernels are vectorised and unrolled as they should be.
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
        return bytes(machine.emit_object(module))


class Library:
    """Loaded object code, which is freed with this object."""

    def __init__(self, code: bytes, names: Sequence[str], target: Target) -> None:
        with _lock:
            self._engine = llvm.create_lljit_compiler(_machine(target))
            builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
            for name in names:
                builder.export_symbol(name)
            self._tracker = builder.link(self._engine, "kernels")
            self.addresses: list[int] = [self._tracker[name] for name in names]
