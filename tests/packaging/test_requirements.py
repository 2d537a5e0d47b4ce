import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("system", "machine", "allowed"),
    [
        ("darwin", "x86_64", ["0.62.1"]),
        ("darwin", "arm64", ["0.62.1", "0.63.0"]),
        ("linux", "x86_64", ["0.62.1", "0.63.0"]),
    ],
)
def test_only_an_intel_mac_is_held_to_the_last_numba_with_a_wheel_for_it(system, machine, allowed):
    versions = ["0.62.1", "0.63.0"]
    here = {"sys_platform": system, "platform_machine": machine}
    for each in map(Requirement, PROJECT["dependencies"]):
        if each.name == "numba" and (not each.marker or each.marker.evaluate(here)):
            versions = list(each.specifier.filter(versions))
    assert versions == allowed
