"""The index is in shards by id, since only a rebuild gets deleted words off the disk.

Shards stay open for the searches that follow at once: most of a lone search's time goes to mapping
their files. A process at rest maps none.
"""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import tantivy
from msgspec import Struct

from memlog.projections import seal
from memlog.projections.follower import Stamp
from memlog.words import ANALYZER

NAME = "keyword"
IDS = 1 << 16  # to a shard
_LINGER = 3.0  # seconds


class Shard(Struct, frozen=True):
    folder: str
    seq: int  # of its last commit


class Manifest(Struct, frozen=True):
    """Which shards answer. It is written after them, and writing a turn twice is harmless."""

    stamp: Stamp
    shards: dict[int, Shard]


def open_index(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")  # or a thread would poll for commits
    index.register_tokenizer("memlog", ANALYZER)
    return index


@contextmanager
def searchers(path: Path, manifest: Manifest) -> Iterator[list[tantivy.Searcher]]:
    """The newest first."""
    shards = [shard for _, shard in sorted(manifest.shards.items(), reverse=True)]
    for shard in shards:
        seal.check(NAME, path / shard.folder)
    if not os.access(path, os.W_OK):
        with ExitStack() as stack:
            yield [_searcher(stack.enter_context(_as_links(path / each.folder))) for each in shards]
    elif os.name == "nt":  # where a purge couldn't delete a mapped file
        yield [_searcher(path / shard.folder) for shard in shards]
    else:
        yield _LINGERING.searchers(path, shards)


def _searcher(folder: Path) -> tantivy.Searcher:
    return open_index(folder).searcher()


@contextmanager
def _as_links(folder: Path) -> Iterator[Path]:
    """tantivy's readers take a lock in its folder, which a read-only one doesn't allow."""
    with tempfile.TemporaryDirectory() as links:
        for path in folder.iterdir():
            if path.suffix != ".lock":
                Path(links, path.name).symlink_to(path.absolute())
        yield Path(links)


class _Lingering:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[Shard, tantivy.Searcher] = {}
        self._until = 0.0

    def searchers(self, path: Path, shards: list[Shard]) -> list[tantivy.Searcher]:
        with self._lock:
            self._open = {s: self._open.get(s) or _searcher(path / s.folder) for s in shards}
            if not self._until:
                threading.Thread(target=self._close_when_unused, daemon=True).start()
            self._until = time.monotonic() + _LINGER
            return list(self._open.values())

    def _close_when_unused(self) -> None:
        while True:
            with self._lock:
                if (left := self._until - time.monotonic()) <= 0:
                    self._open, self._until = {}, 0.0
                    return
            time.sleep(left)


_LINGERING = _Lingering()
