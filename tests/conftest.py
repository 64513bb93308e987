"""Every test gets a scratch user, in this process and in all that it starts."""

import os
import tarfile
from pathlib import Path

import pytest

from tests.sandbox import CHECKOUT, SHARED, Sandbox


@pytest.fixture(autouse=True)
def box(tmp_path, monkeypatch):
    with Sandbox(tmp_path) as sandbox:
        for name in os.environ.keys() - {"PYTEST_CURRENT_TEST", "RIG_CLAUDE", "CI"}:
            monkeypatch.delenv(name)
        for name, value in sandbox.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(sandbox.project)
        yield sandbox


@pytest.fixture
def home(box):
    return box.home


@pytest.fixture
def claude(box, monkeypatch):
    """The path of the real Claude Code, which `make test` installs from npm."""
    path = Path(os.environ.get("RIG_CLAUDE") or CHECKOUT / ".tools/node_modules/.bin/claude")
    if not path.exists():
        missing("Claude Code is not installed in .tools; `make test` does that with npm")
    monkeypatch.setenv("RIG_CLAUDE", str(path.resolve()))
    return path.resolve()


@pytest.fixture(scope="session")
def public_data(tmp_path_factory):
    """A function that unpacks one of the archives in ../shared/data, and returns its folder."""
    folder = tmp_path_factory.mktemp("data")

    def unpack(name):
        archive = SHARED / "data" / f"{name}.tar.xz"
        if not archive.exists():
            pytest.skip(f"{archive.name} is not distributed with memlog")
        if not (folder / name).exists():
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter="data")
        return folder / name

    return unpack


def missing(reason):
    """A program that a test needs may be absent on a laptop, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
