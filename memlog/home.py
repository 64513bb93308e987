"""The folder that holds everything memlog stores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memlog.errors import Busy, MemlogError


class Home:
    def __init__(self, path: Path | str | None = None) -> None:
        self.path = (
            Path(path or os.environ.get("MEMLOG_HOME") or "~/.memlog").expanduser().absolute()
        )
        self.settings = self.path / "settings.json"
        self.spool = self.path / "spool"
        self.set_aside = self.path / "set-aside"
        self.events = self.path / "events.db"
        self.tables = self.path / "memlog.db"
        self.tantivy = self.path / "tantivy"
        self.chroma = self.path / "chroma"
        self.embeddings = self.path / "embeddings.db"
        self.cursors = self.path / "cursors.db"
        self.state = self.path / "state"  # may hold recorded text, so a purge empties it
        self.logs = self.path / "logs"
        self.run = self.path / "run"  # locks, addresses and problems: nothing worth keeping
        self.purged = self.run / "purged"  # names the last purge that was carried out here

    def create(self) -> "Home":
        """Make the folders, for their owner alone."""
        try:
            for folder in (self.path, self.spool, self.state, self.logs, self.run):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.stat().st_mode & 0o077:
                self.path.chmod(0o700)
        except OSError as error:
            raise MemlogError(
                f"Can't use {self.path}: {error.strerror}. Set MEMLOG_HOME to a folder of yours."
            ) from error
        return self

    @contextmanager
    def lock(self, name: str, timeout: float = -1) -> Iterator[None]:
        """Exclude other processes and threads. The system frees the lock if its holder dies."""
        import filelock  # slow to import, and readers take no lock

        lock = filelock.FileLock(self.run / f"{name}.lock", mode=0o600)
        try:
            lock.acquire(timeout, poll_interval=0.01)
        except filelock.Timeout:
            raise Busy(f"Another memlog process holds the {name} lock. Try again.") from None
        try:
            yield
        finally:
            lock.release()


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
