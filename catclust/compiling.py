"""How kernels are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a function on first use, cached on disk, to run without the GIL.

    numba's cache watches only the function's own file, so a kernel calls no kernel of another file.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
