"""Imports go one way: widgets, then scripting, then core. Tests may use everything."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = "orangecontrib.discern"
SOURCES = sorted((ROOT / "orangecontrib").rglob("*.py"))

QT = ("AnyQt", "PyQt5", "PyQt6", "pyqtgraph", "orangewidget", "orangecanvas", "Orange.widgets")
FORBIDDEN = {
    "core": (*QT, "Orange", PACKAGE),
    "scripting": (*QT, "numba", f"{PACKAGE}.widgets"),
    "widgets": ("PyQt5", "PyQt6", "numba", f"{PACKAGE}.core"),
}


def within(name, package):
    return f"{name}.".startswith(f"{package}.")


def package_of(path):
    return ".".join(path.parent.relative_to(ROOT).parts)


def imported_names(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def breaches(source, package):
    own = f"{PACKAGE}.core" if within(package, f"{PACKAGE}.core") else f"{PACKAGE}.widgets"
    layer = own.rpartition(".")[2] if within(package, own) else "scripting"
    return [
        name
        for name in imported_names(source, package)
        if any(within(name, forbidden) for forbidden in FORBIDDEN[layer])
        and not (layer == "core" and within(name, own))
    ]


def test_no_module_imports_against_the_layers():
    found = {path: breaches(path.read_text("utf-8"), package_of(path)) for path in SOURCES}
    assert found
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("package", "source"),
    [
        (".core.relief", "from Orange.data import Table"),
        (".core", "from ..tables import fit_arguments"),
        ("", "def late():\n    import AnyQt.QtCore"),
        ("", "from .widgets import common"),
        (".widgets", "from orangecontrib.discern import core"),
    ],
)
def test_a_breach_is_noticed(package, source):
    assert breaches(source, PACKAGE + package)


@pytest.mark.parametrize("folder", ["orangecontrib", "tutorials", "benchmarks", "tools"])
def test_only_the_tests_import_from_what_is_not_installed(folder):
    others = {"tests", "benchmarks", "tools"} - {folder}
    imported = {
        name.partition(".")[0]
        for path in (ROOT / folder).rglob("*.py")
        for name in imported_names(path.read_text("utf-8"), package_of(path))
    }
    assert "orangecontrib" in imported or "Orange" in imported
    assert imported & others == set()


def run(code):
    return subprocess.run(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT
    ).stdout.split()


def test_discovery_finds_every_widget_without_importing_numba():
    *names, has_numba = run(
        "import sys\n"
        "from orangecanvas.registry import WidgetRegistry\n"
        "from orangewidget.workflow.discovery import WidgetDiscovery\n"
        "found = WidgetRegistry()\n"
        f"WidgetDiscovery(found).process_category_package('{PACKAGE}.widgets')\n"
        "print(*(w.qualified_name.split('.')[-2] for w in found.widgets()), 'numba' in sys.modules)"
    )
    assert sorted(names) == [path.stem for path in SOURCES if path.match("widgets/ow*.py")]
    assert has_numba == "False"


def test_mypy_knows_the_names_of_the_core(tmp_path):
    script = (
        "from orangecontrib.discern import core\n"
        "core.ReliefF(n_neighbors=3).fit\n"
        "core.RelifF\n"
        "core.ReliefF(n_neighbours=3)\n"
    )
    options = "--no-site-packages", "--follow-imports=silent", f"--cache-dir={tmp_path}"
    command = [sys.executable, "-m", "mypy", *options, "--config-file=", "-c", script]
    report = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    assert re.findall(r"<string>:(\d): error", report) == ["3", "4"], report


def test_the_namespace_stays_open_to_other_add_ons():
    assert not (ROOT / "orangecontrib" / "__init__.py").exists()


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    assert {package_of(path) for path in SOURCES} <= set(listed["packages"])
