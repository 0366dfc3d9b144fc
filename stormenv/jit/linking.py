"""Kernels are compiled apart, and optimised together.

Numba would give every kernel a wrapper for Python, optimise it with all that it calls, and make machine code, and then
do all that again for each caller above it. Here a kernel that others call stays as LLVM code, barely optimised, until
it is linked into one that Python calls. That about halves the time of a first compile.
"""

import copy
import functools
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Nothing is optimised before it is linked."""
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._keep_recursive_callees()
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:  # LLVM assumes more of what nothing else can see
                function.linkage = binding.Linkage.internal
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def _keep_recursive_callees(self) -> None:
        """Kernels that call each other do so by address, so they must outlive their inlining, and cannot be cached."""
        prefix = codegen.RuntimeLinker.PREFIX
        addresses = [each.name for each in self._final_module.global_variables if each.name.startswith(prefix)]
        self._dynamic_globals.extend(addresses)
        for function in self._final_module.functions:
            if prefix + function.name in addresses:
                function.linkage = binding.Linkage.weak_odr


class _Part(_Library):
    """It is never loaded."""

    def _optimize_final_module(self) -> None:
        """Inlining must go from the bottom up, or LLVM forgets which arguments cannot overlap."""
        self._keep_recursive_callees()
        passes = binding.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def serialize_using_object_code(self) -> Any:
        return self.serialize_using_bitcode()


@functools.cache
def _maker_of_parts(generator: Any) -> Any:
    other = copy.copy(generator)
    other._library_class, other.set_env = _Part, lambda name, environment: None
    return other


def for_parts(context: Any) -> Any:
    """The target context in which to read a part from the cache."""
    return context.subtarget(_internal_codegen=_maker_of_parts(context.codegen()))


class PartCompiler(compiler.Compiler):
    """For a kernel that others call."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Part(_maker_of_parts(self.state.targetctx.codegen()), function.__qualname__)
        return super().compile_extra(function)


class WholeCompiler(compiler.Compiler):
    """For a kernel that Python calls."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        for environment in result._find_referenced_environments():  # a part needs its own to `print`
            result.codegen.set_env(environment.env_name, environment)
        return result
