import os
import sys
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


@pytest.fixture(autouse=True)
def released_keys():
    """Qt takes Ctrl to be held after a simulated Ctrl+C, which would toggle a later selection."""
    yield
    qt = sys.modules.get("AnyQt.QtWidgets")
    if qt and qt.QApplication.instance():
        from AnyQt.QtCore import Qt
        from AnyQt.QtTest import QTest

        if qt.QApplication.keyboardModifiers() != Qt.NoModifier:
            QTest.keyRelease(qt.QWidget(), Qt.Key_Control)
