"""Compiling kernels, with a cache that is never stale and never in the install."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from pillarwise.progress import listener
from pillarwise.solver import lanes

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it would let the compiler drop the checks for NaN.
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_PURPOSES = {"panel": "the sampler of collapses", "decisions": "the search for a plan of work"}


class _Compiling(event.Listener):
    """Says why a first run is slow, and lets it be stopped between two functions."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def on_start(self, compiled: Any) -> None:
        project, _, module = compiled.data["dispatcher"].py_func.__module__.partition(".")
        if project != "pillarwise":
            return
        if (package := module.partition(".")[0]) not in self._said:
            self._said.add(package)
            listener().notice(
                f"Compiling {_PURPOSES.get(package, 'the solver')} for this machine. That takes some "
                "seconds, and is done once."
            )
        listener().pulse("Still compiling")

    def on_end(self, compiled: Any) -> None:
        """Nothing need be said."""


event.register("numba:compile", _Compiling())


def inline(function: Function) -> Function:
    """Compile a function into the kernels that call it. It cannot be called from Python."""
    compiler = numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)
    return cast(Function, compiler(function))


def routine(function: Function) -> Function:
    """Like `inline`, but compiled once and called."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function))


def kernel(function: Function, threaded: bool = False) -> Function:
    """Compile a function for Python to call. Only a `threaded` one shares out its `prange` loops."""
    twin = FunctionType(function.__code__, function.__globals__, function.__name__)
    if threaded:
        twin.__qualname__ += "_threaded"  # Numba's cache does not tell the two apart
    folder = _cache_folder()
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or usual)
    try:
        compiler = numba.njit(cache=folder is not None, parallel=threaded, **_OPTIONS)
        return cast(Function, compiler(twin))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _cache_folder() -> Path | None:
    """A folder named after all the solver's source and its lane width, or None where nothing can be written.

    Numba watches only the file of the kernel itself, and would miss a change in what it calls. Nor does
    it know the lane width, so two machines that share a home folder could load each other's kernels.
    """
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("pillarwise")
    folder = Path(root, f"{hashlib.sha256(source).hexdigest()[:16]}-{lanes.WIDTH}-lanes")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
