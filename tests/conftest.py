"""Every test gets a scratch user, in this process and in all that it starts."""

import os
import tarfile
from pathlib import Path

import pytest

from tests.sandbox import CHECKOUT, SHARED, Sandbox

pytest.register_assert_rewrite("tests.agents.history")

IN_CI = os.environ.get("CI", "").lower() not in ("", "0", "false")


@pytest.fixture(autouse=True)
def box(tmp_path, monkeypatch):
    with Sandbox(tmp_path) as sandbox:
        sandbox.env["MEMLOG_HOOK_WAIT"] = "4"  # or a busy machine would decide what is told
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
    pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    """A program or data that a test needs may be absent on a laptop, but never in CI."""
    if IN_CI and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"{reason}. In CI nothing may be skipped."
    return report
