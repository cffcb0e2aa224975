"""Compiled kernels on disk. A cache is never a reason to fail: at worst, we compile again.

numba's own cache sees changes only in a kernel's own file, so old code would survive an upgrade.
It also fails for good on a damaged file, and probes folders with `tempfile`, which on Windows
retries billions of times in one that is read-only (numba issue 8755).
"""

import hashlib
import os
import pickle
import shutil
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


# Taken as the first kernel loads, since an upgrade may replace the files while we run.
SOURCE = _digest(
    *(hashlib.sha256(file.read_bytes()).digest() for file in sorted(CORE.rglob("*.py")))
)


def folders() -> list[Path]:
    """Where this installation keeps kernels: read from any, written to the first that allows it."""
    installation = f"kernels-{_digest(CORE)}"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, installation)]
    return [
        CORE / "__pycache__" / "kernels",
        user_cache_path("Orange3-Discern", appauthor=False) / installation,
    ]


def _clear_outdated(folder: Path) -> None:
    """pip leaves behind what earlier versions compiled, here or in numba's own cache."""
    for other in set(folder.iterdir()) - {folder / SOURCE}:
        shutil.rmtree(other, ignore_errors=True)
    for file in CORE.glob("**/__pycache__/*.nb[ic]"):
        with suppress(OSError):
            file.unlink()


class KernelCache(caching.NullCache):
    """One file for each way in which a kernel was compiled.

    zlib's checksum exposes a file that is damaged or half written, so processes need no lock.
    """

    def __init__(self, kernel: Any) -> None:
        self._function, self._options = kernel.py_func, sorted(kernel.targetoptions.items())

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for folder in folders():
            with suppress(Exception):
                stored = (folder / SOURCE / self._name(signature, context.codegen())).read_bytes()
                parts = pickle.loads(zlib.decompress(stored))
                return compiler.CompileResult._rebuild(context, *parts)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that only this process has
            return
        for folder in folders():
            with suppress(Exception):
                (folder / SOURCE).mkdir(parents=True, exist_ok=True)
                stored = zlib.compress(serialize.dumps(compiled._reduce()), level=1)
                (folder / SOURCE / self._name(signature, compiled.codegen)).write_bytes(stored)
                _clear_outdated(folder)
                return

    def _name(self, signature: Any, codegen: Any) -> str:
        function = self._function
        enclosed = serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()])
        what = function.__module__, function.__code__.co_firstlineno, enclosed, signature
        how = self._options, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        versions = sys.version, numba.__version__, np.__version__
        return f"{function.__name__.strip('<>')}-{_digest(what, how, versions)}.nbc"
