"""What the add-on makes pip install suits the user's computer, and leaves Orange working."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))


def allows(name, version, **computer):
    return all(
        requirement.specifier.contains(version)
        for requirement in map(Requirement, PROJECT["project"]["dependencies"])
        if requirement.name == name
        and (requirement.marker is None or requirement.marker.evaluate(computer))
    )


@pytest.mark.parametrize(
    ("system", "machine", "has_wheels"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("linux", "x86_64", True)],
)
def test_only_intel_macs_stay_with_their_last_numba(system, machine, has_wheels):
    assert allows("numba", "0.62.1", sys_platform=system, platform_machine=machine)
    assert allows("numba", "0.63", sys_platform=system, platform_machine=machine) == has_wheels


def test_scikit_learn_is_the_applications_or_a_later_one_that_orange_works_with():
    versions = "1.5.1", "1.9.1", "1.10.0"
    assert [allows("scikit-learn", version) for version in versions] == [True, True, False]
    assert not allows("Orange3", "3.39.0")
