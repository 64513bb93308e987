"""A full disk, a suspended process or a stray file stops as little as it can."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from memlog import processes
from memlog.admin.status import status
from memlog.capture import spool
from memlog.curation import purging
from memlog.curation.pausing import set_paused
from memlog.errors import Busy
from memlog.log.store import EventLog
from memlog.projections import updating
from tests.conftest import missing
from tests.faults.machine import Session, forget, messages
from tests.scripts import Script

READS = (["search", "zebra", "--mode", "keyword"], ["context"], ["export"])


def memlog(*arguments, prefix=(), **options):
    command = [*prefix, sys.executable, "-m", "memlog", *map(str, arguments)]
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


def test_reading_needs_no_room(box):
    Script(box.project).prompt("Feed the zebra").edit("zoo.py").store(box)

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    for command in READS:
        done = memlog(*command, preexec_fn=no_room)
        assert "Feed the zebra" in done.stdout, done.stderr


def test_a_read_only_home_is_read_with_its_wal_and_backed_up(box, home):
    unprivileged = ["unshare", "--user"] if os.getuid() == 0 else []
    if subprocess.run([*unprivileged, "true"]).returncode:
        missing("root can write anything, and can't give that up here")
    with EventLog(home.create()):  # while it is open, the events stay in the WAL
        Script(box.project).prompt("Feed the zebra").edit("zoo.py").store(box)
        frozen = shutil.copytree(
            home.path, box.root / "frozen", ignore=shutil.ignore_patterns("*-shm")
        )
    for path in (frozen, *frozen.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    options = {"prefix": unprivileged, "env": box.env | {"MEMLOG_HOME": str(frozen)}}

    for command in READS:
        done = memlog(*command, **options)
        assert "Feed the zebra" in done.stdout, done.stderr
    assert memlog("backup", box.root / "backup.db", **options).returncode == 0
    assert b"Feed the zebra" in (box.root / "backup.db").read_bytes()


def test_an_export_to_a_full_disk_says_so(box):
    with open("/dev/full", "w") as full:
        done = memlog("export", stdout=full)

    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "No space left" in done.stderr


_HOLDER = """
import contextlib, os, signal, sqlite3
from memlog.home import Home
home = Home()
with home.lock("ingest"), home.lock("log"), home.lock("tables"):
    db = sqlite3.connect(home.tables)
    db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    os.kill(os.getpid(), signal.SIGSTOP)
"""


@contextmanager
def suspended_writer():
    with subprocess.Popen([sys.executable, "-c", _HOLDER]) as holder:
        os.waitpid(holder.pid, os.WUNTRACED)
        try:
            yield holder.pid
        finally:
            holder.send_signal(signal.SIGKILL)


def test_a_suspended_writer_holds_up_neither_a_read_nor_a_pause_and_is_named(box, home):
    session = Session(box.project).prompt("Stored").capture(home)
    updating.update(home)

    with suspended_writer() as pid:
        session.prompt("Spooled").spool(home)
        assert messages(home) == ["Stored"]
        assert set_paused(home, True)
        assert status(home).paused
        session.prompt("Hush").spool(home)
        with pytest.raises(Busy, match=f"Process {pid} is suspended"):
            forget(home, matching="Stored")
    set_paused(home, False)
    session.read_in(home)

    assert messages(home) == ["Spooled", "Stored"]


def test_a_suspended_worker_is_not_waited_for(box, home):
    box.start_worker()
    os.kill(processes.find(home, "worker").pid, signal.SIGSTOP)

    assert processes.ask(home, "worker", "/hook", b"", 3600) is None


def test_strays_in_every_folder_of_the_home_stop_nothing(box, home):
    Script(box.project).prompt("Old").prompt("Drop").store(box)
    home.set_aside.mkdir()
    for folder in [home.path, *filter(os.path.isdir, home.path.rglob("*"))]:
        for name in ("@eaDir", ".AppleDouble", "2024", "x.txt", "x.log", "x.problem", "x.holder"):
            (folder / name / "inner").mkdir(parents=True)
            os.utime(folder / name, (0, 0))
        for name in (".DS_Store", "Thumbs.db", "damaged-1", "2024-notes.md"):
            (folder / name).write_bytes(b"\xff\0")
        (folder / "1-link").symlink_to("nowhere")
        os.mkfifo(folder / "1-pipe")

    Session(box.project).prompt("New").capture(home)
    spool.tidy(home)
    forget(home, matching="Drop")
    purging.purge(home)

    assert messages(home) == ["New", "Old"]
    now = status(home)
    assert (now.spooled, now.set_aside, now.problems) == (0, 0, {})
