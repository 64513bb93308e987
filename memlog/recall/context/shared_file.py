"""`.memlog/lessons.md`: lessons that travel with a repository. It is a stranger's text."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memlog.errors import MemlogError
from memlog.session.lesson_lines import Written, lessons_in

FILE = ".memlog/lessons.md"
LARGEST = 1 << 20  # bytes


@dataclass(frozen=True, eq=False)  # so that it is known by its identity
class Shared:
    lessons: tuple[Written, ...] = ()
    refusal: str = ""


_NONE = Shared()


def lessons_of(checkout: str) -> Shared:
    """As the file is now, on whichever branch is checked out."""
    try:
        status = status_of(Path(checkout, FILE)) if checkout else None
        return (
            _read(checkout, status.st_mtime_ns, status.st_size, status.st_ino) if status else _NONE
        )
    except MemlogError as error:
        return _refused(str(error))


def status_of(path: Path) -> os.stat_result | None:
    """None if there is no such file. Raises MemlogError for one that must not be read."""
    if path.parent.is_symlink() or path.is_symlink():
        raise MemlogError(f"{path} is behind a symbolic link, so memlog doesn't use it.")
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST:
            raise MemlogError(
                f"{path} is not a file of at most {LARGEST:,} bytes, so memlog doesn't use it."
            )
        return status
    return None


def text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise MemlogError(f"{path} can't be read as UTF-8 text: {error}") from None


@lru_cache(16)
def _read(checkout: str, *_version: int) -> Shared:
    return Shared(tuple(lessons_in(text_of(Path(checkout, FILE)))))


@lru_cache(16)
def _refused(why: str) -> Shared:
    return Shared(refusal=why)
