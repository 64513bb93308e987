"""Each platform's dependencies, resolved with wheels alone."""

import subprocess

import pytest

from tests.platforms import TOOLS
from tests.test_wheels import MACHINES, PYTHONS, VECTORS, required

_TARGETS = {
    ("linux", "x86_64"): "x86_64-manylinux_2_28",
    ("linux", "aarch64"): "aarch64-manylinux_2_28",
    ("win32", "AMD64"): "x86_64-pc-windows-msvc",
    ("darwin", "arm64"): "aarch64-apple-darwin",
    ("darwin", "x86_64"): "x86_64-apple-darwin",
}


def resolve(box, requirements, target, minor, macos=0):
    """uv can't be told a system's release, so it gets requirements whose markers are settled."""
    done = subprocess.run(
        [
            *(TOOLS / "linux/bin/uv", "pip", "compile", "-", "--system-certs", "--no-annotate"),
            *("--only-binary=:all:", f"--python-platform={target}", f"--python-version=3.{minor}"),
        ],
        input="\n".join(f"{name}{versions}" for name, versions in requirements.items()),
        env=box.env
        | {"UV_CACHE_DIR": str(TOOLS / "cache"), "MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("minor", PYTHONS)
@pytest.mark.parametrize("machine", [m[:3] for m in MACHINES if m[:2] in _TARGETS], ids="-".join)
def test_all_that_is_installed_has_a_wheel(box, machine, minor):
    system, processor, release = machine
    macos = int(release[:2]) - 9 if system == "darwin" else 0

    resolve(box, required(*machine, minor), _TARGETS[system, processor], minor, macos)


@pytest.mark.parametrize("minor", PYTHONS)
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_on_alpine_all_but_the_vectors_has_a_wheel(box, processor, minor):
    wanted = required("linux", processor, "6", minor)
    rest = {name: versions for name, versions in wanted.items() if name not in VECTORS}

    resolve(box, rest, f"{processor}-unknown-linux-musl", minor)
