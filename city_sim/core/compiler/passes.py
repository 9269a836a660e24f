"""numba's compiler, less the work that a kernel does not need.

numba optimises each function three times, and makes machine code of it. A helper's is never run,
since every kernel that Python calls gets its own copy of the helpers that it reaches.
"""

from collections.abc import Iterable
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

VERSION = 2  # raise it when a change here makes cached kernels unfit
_NUMBAS_PREFIX = "_Z"  # of the functions that it compiles, and not those of its runtime
_WRAPPER_PREFIX = "_ZN7cpython"
_ENVIRONMENT_PREFIX = "_ZN08NumbaEnv"


def _pointers(names: Iterable[str]) -> Any:
    """A module that defines these names, and has no code."""
    return llvm.parse_assembly("\n".join(f'@"{name}" = common global ptr null' for name in names))


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimise(self, **options: Any) -> None:
        passes, builder = self._codegen._module_pass_manager(**options)
        passes.run(self._final_module, builder)


class _HelperLibrary(_Library):
    def _optimize_final_module(self) -> None:
        self._optimise(opt=min(1, numba.config.OPT), loop_vectorize=False)

    def _finalize_final_module(self) -> None:
        """Keeps the code for linking, and loads only the variable that numba goes on to set."""
        self._finalize_dynamic_globals()
        self._finalized = True
        whole = self._get_module_for_linking()
        names = (each.name for each in whole.global_variables)
        self._final_module = _pointers(
            each for each in names if each.startswith(_ENVIRONMENT_PREFIX)
        )
        self._final_module.triple, self._final_module.data_layout = whole.triple, whole.data_layout
        super()._finalize_final_module()


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Private helpers can be fitted to their callers, and dropped once they are inlined."""
        for function in self._final_module.functions:
            is_linked_in = function.linkage == llvm.Linkage.linkonce_odr
            if is_linked_in and function.name.startswith(_NUMBAS_PREFIX):
                # An `internal` one keeps its symbol, and other code would call this altered copy.
                function.linkage = llvm.Linkage.private
            elif function.name.startswith(_WRAPPER_PREFIX):  # long, and run once a call
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        self._optimise()

    def serialize_using_object_code(self) -> Any:
        """Its bitcode is slow to load, and numba needs only the names: no code links to this."""
        symbols = (*self._final_module.functions, *self._final_module.global_variables)
        defined = (each.name for each in symbols if not each.is_declaration)
        names = (name for name in defined if name.startswith(_NUMBAS_PREFIX))
        return self.name, "object", (self._get_compiled_object(), _pointers(names).as_bitcode())


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        kind = _HelperLibrary if state.flags.no_cpython_wrapper else _EntryLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)
