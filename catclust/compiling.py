"""How kernels are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Index = int | np.integer[Any]
"""Kernels index with unsigned numbers where they can, which spares numba's check for negative ones."""

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a function on first use, cached on disk, to run without the GIL.

    A kernel may call only kernels of its own folder: that is what its cache entry watches.
    """
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    # numba watches the function's own file alone, and would keep stale copies of what it calls.
    compiled._cache._cache_file._source_stamp = _digest(Path(inspect.getfile(function)).parent)
    return cast(Function, compiled)


def inner_kernel(function: Function) -> Function:
    """A step of a kernel's hot loop. It cannot allocate, and so spends no time counting references."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))


@cache
def _digest(folder: Path) -> str:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(source for source in sources if b"kernel" in source)).hexdigest()
