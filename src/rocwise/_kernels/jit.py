"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile at the first call, release the GIL, and keep the machine code on disk."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a few lines that only kernels call, without the cost of a Python entry point."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def frozen(array: Array) -> Array:
    """A read-only view.

    Numba compiles once for writable arrays and again for read-only ones, which users may pass.
    Freezing every input keeps one signature, and keeps shared results safe from callers.
    """
    view = array.view()
    view.setflags(write=False)
    return view
