"""Checksums of an index's files, since neither tantivy nor Chroma notices most damage.

A writer lifts the seal, and sets a new one when it has finished. A folder with no seal is being
written, or its writer was killed, and nothing can be said of it.
"""

import os
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from memlog.projections.follower import Damaged

_NAME = "SEAL"
_PASSING = (".lock", "-wal", "-shm")  # files that mere readers change

_Touch = tuple[int, int, int]  # a file's size, and the times of its last changes
Seal = dict[str, tuple[_Touch, int]]  # with each file's checksum, by its path in the folder


def check(projection: str, folder: Path, *, thorough: bool = False) -> None:
    """Raises Damaged. Unless `thorough`, only files that were touched since are read."""
    if (sealed := _read(folder)) is None:
        return
    try:
        for name, (touch, checksum) in msgspec.json.decode(sealed, type=Seal).items():
            path = f"{folder}/{name}"
            if (thorough or _touch(path) != touch) and _checksum(path) != checksum:
                raise ValueError(f"{name} has changed")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, ValueError) as error:
        if _read(folder) == sealed:  # or else a writer came meanwhile
            raise Damaged(projection, error) from error


def lift(folder: Path) -> Seal:
    sealed = _read(folder)
    (folder / _NAME).unlink(missing_ok=True)
    with suppress(ValueError):
        return msgspec.json.decode(sealed or b"", type=Seal)
    return {}


def apply(folder: Path, former: Seal | None = None) -> None:
    """Files that are untouched since the `former` seal aren't read again."""
    seal: Seal = {}
    for path in folder.rglob("[!.]*"):
        if path.is_file() and not path.name.endswith((*_PASSING, _NAME)):
            name, touch = path.relative_to(folder).as_posix(), _touch(path)
            known = (former or {}).get(name)
            seal[name] = known if known and known[0] == touch else (touch, _checksum(path))
    draft = folder / f".{_NAME}"
    draft.write_bytes(msgspec.json.encode(seal))  # one that a power cut loses costs only a rebuild
    draft.replace(folder / _NAME)


def _read(folder: Path) -> bytes | None:
    with suppress(OSError):
        return (folder / _NAME).read_bytes()
    return None


def _touch(path: str | Path) -> _Touch:
    stat = os.stat(path)
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _checksum(path: str | Path) -> int:
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
