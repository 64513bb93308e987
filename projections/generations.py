"""An index lives in a generation folder, and an atomic pointer says which one answers."""

import os
import shutil
from pathlib import Path

from memlog.home import write_atomically


class Generations:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pointer = folder / "CURRENT"

    def current(self) -> Path | None:
        try:
            name = self._pointer.read_text("ascii")
        except (OSError, ValueError):
            return None
        return self._folder / name if name.isalnum() and (self._folder / name).is_dir() else None

    def begin(self) -> Path:
        """A new, empty one. What an interrupted rebuild left goes first."""
        if self._folder.is_file():
            self._folder.unlink()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self.sweep()
        path = self._folder / os.urandom(6).hex()
        path.mkdir(mode=0o700)
        return path

    def publish(self, path: Path) -> None:
        write_atomically(self._pointer, path.name.encode())
        self.sweep()

    def sweep(self) -> None:
        keep = self.current()
        for path in self._folder.iterdir():
            if path.is_dir() and path != keep:
                shutil.rmtree(path)
