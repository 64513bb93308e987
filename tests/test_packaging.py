import subprocess
import sys
import sysconfig
import venv

from tests.sandbox import CHECKOUT


def test_the_demo_runs_from_a_wheel_outside_the_checkout(box):
    """Built from an sdist, which has no links. Dependencies are borrowed, to be quick."""
    box.use_model()
    python = box.root / "venv/bin/python"

    def run(*command):
        done = subprocess.run(command, env=box.env, cwd=box.project, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", box.root / "dist", CHECKOUT)
    venv.create(box.root / "venv")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *(box.root / "dist").glob("*.whl"),
    )
    (packages,) = (box.root / "venv").glob("lib/*/site-packages")
    assert sorted(path.name.partition("-")[0] for path in packages.iterdir()) == [
        "memlog",
        "memlog",
    ]
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    shown = run(python.with_name("memlog"), "demo")

    assert "FOREIGN KEY constraint failed" in shown
    assert "## Checks that work here" in shown
    assert "(gotcha, 2d ago) SQLite's LIKE" in shown
    assert "From memlog" in shown
    assert "vectors: same as a rebuild" in shown
    assert not box.home.path.exists()
