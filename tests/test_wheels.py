"""What is installed where. `make test-platforms` also checks that it has wheels there."""

import tomllib

import pytest
from packaging.requirements import Requirement

from tests.sandbox import CHECKOUT

DEPENDENCIES = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
VECTORS = {"chromadb", "onnxruntime"}
MACHINES = [  # sys_platform, platform_machine, platform_release, and the last Python with vectors
    ("linux", "x86_64", "6.1.0-21.amd64", 14),
    ("linux", "aarch64", "5.15.167.4-microsoft-standard-WSL2", 14),
    ("win32", "AMD64", "11", 14),
    ("win32", "ARM64", "11", 0),
    ("darwin", "arm64", "21.6.0", 12),
    ("darwin", "x86_64", "21.6.0", 12),
    ("darwin", "arm64", "22.6.0", 13),
    ("darwin", "x86_64", "24.6.0", 13),
    ("darwin", "arm64", "23.6.0", 14),
]
PYTHONS = range(11, 16)


def required(system, machine, release, minor):
    environment = {
        "sys_platform": system,
        "platform_machine": machine,
        "platform_release": release,
        "python_version": f"3.{minor}",
    }
    return {
        each.name: each.specifier
        for each in map(Requirement, DEPENDENCIES)
        if not each.marker or each.marker.evaluate(environment)
    }


@pytest.mark.parametrize(("system", "machine", "release", "last"), MACHINES)
def test_the_vectors_are_installed_wherever_they_can_run(system, machine, release, last):
    for minor in PYTHONS:
        wanted = VECTORS if minor <= last else set()
        assert required(system, machine, release, minor).keys() & VECTORS == wanted


def test_the_list_for_keyword_search_has_every_other_dependency():
    _, *listed = (CHECKOUT / "keyword-only.txt").read_text().splitlines()

    assert listed == [line for line in DEPENDENCIES if Requirement(line).name not in VECTORS]


def test_without_the_vectors_all_else_works_and_doctor_says_what_is_missing(box):
    (box.root / "sitecustomize.py").write_text(
        f"import sys; sys.modules |= dict.fromkeys({VECTORS})"
    )
    box.env["PYTHONPATH"] = str(box.root)
    box.run("install")

    demo, findings = box.run("demo"), box.json("doctor")["findings"]

    assert "FOREIGN KEY constraint failed" in demo.stdout
    assert "only keyword search" not in demo.stdout + demo.stderr
    (warning,) = (finding for finding in findings if finding["level"] != "ok")
    assert "lacks chromadb and onnxruntime" in warning["message"]
