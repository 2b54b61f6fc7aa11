"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _helpers_version() -> float:
    return max((path.stat().st_mtime for path in Path(__file__).parent.glob("*.py")), default=0)


class _KernelCache(FunctionCache):
    """Numba's disk cache, made quick to load and harmless when it fails."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba watches only a kernel's own file, but the helpers compiled into it live in others.
        return *super()._index_key(signature, codegen), _helpers_version()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, a quarter of a second that code which is
        # already compiled does not need.
        rtsys.initialize(context)
        with suppress(OSError, EOFError, UnpicklingError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(signature, compiled)


def _compile(function: Function, **options: Any) -> Any:
    shared: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**shared, **options)(function)


def kernel(function: Function) -> Function:
    """Compile at the first call, release the GIL, and keep the machine code on disk."""
    compiled = _compile(function, nogil=True)
    with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a few lines that only kernels call, without the cost of a Python entry point."""
    return cast(Function, _compile(function, no_cpython_wrapper=True, forceinline=True))


def frozen(array: Array) -> Array:
    """A read-only view.

    Numba compiles once for writable arrays and again for read-only ones, which users may pass.
    Freezing every input keeps one signature, and keeps shared results safe from callers.
    """
    view = array.view()
    view.setflags(write=False)
    return view
