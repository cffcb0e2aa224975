"""Compiled kernels on disk. A cache is never a reason to fail: at worst, we compile again.

numba's own cache fails for good on a damaged file, and probes folders with `tempfile`, which on
Windows retries billions of times in one that is read-only (numba issue 8755).
"""

import hashlib
import inspect
import os
import pickle
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from platformdirs import user_cache_path

CORE = Path(__file__).resolve().parent


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def folders() -> list[Path]:
    """Where this installation keeps kernels: read from any, written to the first that allows it."""
    installation = f"kernels-{_digest(CORE)}"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, installation)]
    return [
        CORE / "__pycache__" / "kernels",
        user_cache_path("Orange3-Discern", appauthor=False) / installation,
    ]


class KernelCache(caching.NullCache):
    """One file for each way in which a kernel was compiled.

    zlib's checksum exposes a file that is damaged or half written, so processes need no lock.
    """

    def __init__(self, kernel: Any) -> None:
        self._function, self._options = kernel.py_func, sorted(kernel.targetoptions.items())
        self._source = Path(inspect.getfile(self._function)).read_bytes()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for folder in folders():
            with suppress(Exception):
                stored = (folder / self._name(signature, context.codegen())).read_bytes()
                parts = pickle.loads(zlib.decompress(stored))
                return compiler.CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that only this process has
            return
        for folder in folders():
            with suppress(Exception):
                folder.mkdir(parents=True, exist_ok=True)
                stored = zlib.compress(serialize.dumps(compiled._reduce()), level=1)
                (folder / self._name(signature, compiled.codegen)).write_bytes(stored)
                return

    def _name(self, signature: Any, codegen: Any) -> str:
        function = self._function
        enclosed = serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()])
        what = function.__module__, function.__code__.co_firstlineno, enclosed, signature
        how = self._options, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        versions = sys.version, numba.__version__, np.__version__
        return f"{function.__name__.strip('<>')}-{_digest(what, how, versions, self._source)}.nbc"
