"""Both methods' kernels with every position checked, and compiled for a generic processor."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np


def results(file, **settings):
    """Little optimising, as these kernels are compiled afresh."""
    command = [sys.executable, "-m", "tests.core.awkward", file]
    environment = os.environ | {f"NUMBA_{name}": value for name, value in settings.items()}
    subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
    with np.load(file) as saved:
        return dict(saved)


def test_kernels_stay_in_bounds_and_a_generic_processor_agrees(tmp_path):
    cache = str(tmp_path / "kernels")
    checked = results(tmp_path / "checked.npz", BOUNDSCHECK="1", OPT="0", CACHE_DIR=cache)
    generic = results(tmp_path / "generic.npz", CPU_NAME="generic", OPT="1", CACHE_DIR=cache)
    assert checked.keys() == generic.keys()
    assert len(checked) > 40
    for name, expected in checked.items():
        np.testing.assert_allclose(generic[name], expected, rtol=0, atol=1e-12, err_msg=name)
