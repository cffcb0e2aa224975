"""What `tools/freeze.py` wrote for each release. Never write it anew: mend the code instead."""

import json
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


def each_frozen(pattern):
    """Runs a test for each such file of each release, as `path`."""
    paths = sorted(ROOT.glob(f"tests/data/releases/*/{pattern}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parts[-3]}-{path.stem}")


def recorded(path):
    answers = json.loads(path.with_name("answers.json").read_text("utf-8"))
    return answers[path.stem]


def assert_same(now, then, tolerance=1e-5):
    """Everything that was recorded is as it was. There may be more now."""
    for name, value in then.items():
        if np.asarray(value).dtype.kind == "f":
            np.testing.assert_allclose(now[name], value, atol=tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(now[name], value, err_msg=name)
