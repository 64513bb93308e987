"""The folder that holds everything memlog stores."""

import os
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from memlog import locks
from memlog.errors import MemlogError


class Home:
    def __init__(self, path: Path | str | None = None) -> None:
        self.path = (
            Path(path or os.environ.get("MEMLOG_HOME") or "~/.memlog").expanduser().absolute()
        )
        self.settings = self.path / "settings.json"
        self.spool = self.path / "spool"
        self.set_aside = self.path / "set-aside"
        self.events = self.path / "events.db"
        self.migrated = self.path / ".migrated.db"  # the log in a new format, until it is in place
        self.head = self.path / "head"
        self.paused = self.path / "paused"
        self.tables = self.path / "memlog.db"
        self.tantivy = self.path / "tantivy"
        self.chroma = self.path / "chroma"
        self.embeddings = self.path / "embeddings.db"
        self.cursors = self.path / "cursors.db"
        self.sync = self.path / "sync.json"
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

    def lock(self, name: str, timeout: float = -1) -> AbstractContextManager[None]:
        """Exclude other processes and threads. The system frees the lock if its holder dies."""
        return locks.held(self.run, name, timeout)


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for _ in range(100 if os.name == "nt" else 0):  # Windows refuses while a reader has it open
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.02)
    draft.replace(path)
