"""Compiled kernels are reused when they are right, and the cache never makes a call fail."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest

from orangecontrib.discern.core import cache
from orangecontrib.discern.core.compilation import kernel


def doubled(number):
    return 2 * number


def second(numbers):
    return numbers[1]


def compiles(number=21):
    """Whether a process that starts now would have to compile."""
    fresh = kernel(doubled)
    assert fresh(number) == 2 * number
    return not fresh.stats.cache_hits


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """An installation and a user's cache folder, both empty."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(cache, "CORE", tmp_path / "core")
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path / "user")
    return cache.folders()


def files(folder):
    return list(folder.rglob("*.nbc"))


def forbid(monkeypatch, *folders):
    """As root may write anywhere, refuse by hand. `tempfile` would try for hours on Windows."""
    for name in "mkdir", "write_bytes":

        def guarded(path, *arguments, allowed=getattr(Path, name), **options):  # noqa: B008
            if any(path.is_relative_to(folder) for folder in folders):
                raise PermissionError(path)
            return allowed(path, *arguments, **options)

        monkeypatch.setattr(Path, name, guarded)
    monkeypatch.setattr(tempfile, "_sanitize_params", lambda *_: pytest.fail("tempfile was used"))


def test_each_signature_is_compiled_once(folders):
    assert [compiles(1), compiles(0.5), compiles(2), compiles(0.25)] == [True, True, False, False]
    assert [len(files(folder)) for folder in folders] == [2, 0]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-9], lambda data: data[:999] + b"?!" + data[1001:]],
    ids=["emptied", "cut", "changed"],
)
def test_a_damaged_file_is_replaced(folders, damage):
    compiles()
    (file,) = files(folders[0])
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_a_read_only_installation_gives_what_it_has_and_the_user_keeps_the_rest(
    folders, monkeypatch
):
    compiles(1)
    forbid(monkeypatch, cache.CORE)
    assert [compiles(1), compiles(0.5), compiles(0.5)] == [False, True, False]
    assert [len(files(folder)) for folder in folders] == [1, 1]


def test_with_nowhere_to_write_everything_works(tmp_path, monkeypatch):
    forbid(monkeypatch, tmp_path)
    assert [compiles(), compiles()] == [True, True]


def test_a_chosen_folder_is_the_only_one(tmp_path, monkeypatch):
    compiles()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "chosen"))
    assert [compiles(), compiles()] == [True, False]
    assert len(files(tmp_path / "chosen")) == 1


def test_code_with_and_without_bounds_checks_is_kept_apart(monkeypatch):
    first_of_two = np.arange(2)[:1]
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "0")
    numba.config.reload_config()
    assert kernel(second)(first_of_two) == 1
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    numba.config.reload_config()
    try:
        with pytest.raises(IndexError):
            kernel(second)(first_of_two)
    finally:
        monkeypatch.undo()
        numba.config.reload_config()


def test_kernels_made_by_one_function_are_kept_apart():
    def adding(step):
        return kernel(lambda number: number + step)

    assert [adding(step)(10) for step in (1, 2, 1)] == [11, 12, 11]


def test_after_an_upgrade_new_code_runs_and_the_old_is_cleared_out(tmp_path):
    """Only a function that the kernel calls changes, which numba's own cache would miss."""
    core = tmp_path / "orangecontrib" / "discern" / "core"
    (core / "__pycache__").mkdir(parents=True)
    (core.parent / "__init__.py").touch()
    for name in "cache.py", "compilation.py":
        shutil.copy(Path(cache.__file__).with_name(name), core)
    (core / "__init__.py").write_text(
        "from .compilation import kernel\nfrom .part import part\nwhole = kernel(lambda: part())"
    )
    (core / "__pycache__" / "left-by-numba.nbc").touch()

    def answer_after_installing(value):
        source = f"from .compilation import step\npart = step(lambda: {value})"
        (core / "part.py").write_text(source)
        script = "from orangecontrib.discern.core import whole; print(whole())"
        return int(subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path))

    assert answer_after_installing(1) == 1
    (old,) = files(core)
    assert answer_after_installing(2) == 2
    (new,) = files(core)
    assert new != old
