import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party reference data, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip("the reference data is absent")
    return SHARED
