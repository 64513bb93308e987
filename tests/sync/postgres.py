"""A PostgreSQL of our own, on a free loopback port and in a scratch folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

PASSWORD = "made-up-sesame"
_USER = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root


def find_binaries():
    """Their folder. Debian keeps them off the PATH."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    return Path(found[0]).resolve().parent if found[0] else None


class Postgres:
    def __init__(self, binaries):
        self._binaries = binaries

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="memlog-postgres-"))
        (self.folder / "password").write_text(PASSWORD)
        if _USER:
            shutil.chown(self.folder, _USER)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"postgresql://dev:{PASSWORD}@127.0.0.1:{port}/postgres"
        self._run("initdb", "--no-sync", "-U", "dev", "-A", "scram-sha-256", "--pwfile=password")
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")
        shutil.rmtree(self.folder)

    def files_holding(self, text):
        """Among those of the database, which leaves out the write-ahead log."""
        sql(self.url, "CHECKPOINT")
        [(oid,)] = sql(self.url, "SELECT oid FROM pg_database WHERE datname = current_database()")
        files = (self.folder / f"data/base/{oid}").iterdir()
        return [path.name for path in files if text.encode() in path.read_bytes()]

    def _run(self, program, *arguments):
        subprocess.run(
            [self._binaries / program, "-D", "data", *arguments],
            cwd=self.folder,
            env={"PATH": os.defpath},
            user=_USER,
            stdout=subprocess.DEVNULL,
            check=True,
        )


def sql(url, query):
    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(query)
        return cursor.fetchall() if cursor.description else None
