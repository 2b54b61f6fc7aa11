"""How every kernel is compiled. Numba loads with the first one, and not for `Array`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def _undocumented(*options: str) -> dict[str, Any]:
    """Switch on those of these options that this Numba has. They only shorten compiling."""
    with suppress(Exception):
        from numba.core.registry import cpu_target

        return {name: True for name in options if hasattr(cpu_target.options, name)}
    return {}


def kernel(function: Function) -> Function:
    """Compile at the first call, release the GIL, and keep the machine code on disk."""
    import numba

    options = _undocumented("no_cfunc_wrapper")
    compiled: Any = numba.njit(error_model="numpy", nogil=True, **options)(function)
    with suppress(Exception):  # If Numba's private parts change, each process compiles for itself.
        from rocwise._kernels.cache import KernelCache

        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function, **options: Any) -> Function:
    """Compile a few lines that only kernels call, without the cost of a Python entry point."""
    import numba

    options |= _undocumented("no_cfunc_wrapper", "no_cpython_wrapper", "forceinline")
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def in_any_order(function: Function) -> Function:
    """`inline`, for a loop whose sums may be regrouped to fill vector registers."""
    return inline(function, fastmath={"reassoc"})


def frozen(array: Array, dtype: np.dtype | None = None) -> Array:
    """A read-only view, of the same bits as another type if `dtype` is given.

    Numba compiles once for writable arrays and again for read-only ones, which users may pass.
    Freezing every input keeps one signature, and keeps shared results safe from callers.
    """
    view = array.view() if dtype is None else array.view(dtype)
    view.setflags(False)  # type: ignore[call-arg]  # A keyword would double the cost.
    return view
