"""Opening a generation of the index, which stays open for the searches that follow at once.

Most of a lone search's time goes to mapping the index's files. A process at rest maps none.
"""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tantivy

from memlog.projections.keyword.analysis import ANALYZER, SPELLER

_LINGER = 3.0  # seconds


def open_index(generation: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(generation))
    index.config_reader("manual")  # or a thread would poll for commits
    index.register_tokenizer("memlog", ANALYZER)
    index.register_tokenizer("speller", SPELLER)
    return index


@contextmanager
def for_reading(generation: Path) -> Iterator[tantivy.Index]:
    """As of its latest commit."""
    if not os.access(generation, os.W_OK):
        with _through_links(generation) as links:
            yield open_index(links)
    elif os.name == "nt":  # where a purge couldn't delete a mapped file
        yield open_index(generation)
    else:
        yield _LAST.at(generation)


@contextmanager
def _through_links(generation: Path) -> Iterator[Path]:
    """tantivy's readers take a lock in its folder, which a read-only one doesn't allow."""
    with tempfile.TemporaryDirectory() as links:
        for path in generation.iterdir():
            if path.suffix != ".lock":
                Path(links, path.name).symlink_to(path.absolute())
        yield Path(links)


class _LastUsed:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._index: tantivy.Index | None = None
        self._generation, self._commit, self._until = Path(), b"", 0.0

    def at(self, generation: Path) -> tantivy.Index:
        with self._lock:
            try:
                commit = (generation / "meta.json").read_bytes()
            except OSError as error:
                raise ValueError(error) from error  # as tantivy would
            if not self._index:
                self._index = open_index(generation)
                threading.Thread(target=self._close_when_unused, daemon=True).start()
            elif generation != self._generation:
                self._index = open_index(generation)
            elif commit != self._commit:
                self._index.reload()
            self._generation, self._commit = generation, commit
            self._until = time.monotonic() + _LINGER
            return self._index

    def _close_when_unused(self) -> None:
        while True:
            with self._lock:
                if (left := self._until - time.monotonic()) <= 0:
                    self._index = None
                    return
            time.sleep(left)


_LAST = _LastUsed()
