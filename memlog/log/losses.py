"""Knowing that the log has lost its end, which nothing in the log itself can tell."""

import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from memlog import problems
from memlog.home import Home, write_atomically
from memlog.text import counted

TOPIC = "lost"
NOTE = "lost.txt"
LAST_PURGE = "purged"  # names the last purge whose text a folder is known to be without


class Witness(NamedTuple):
    """The last event that was committed, and the home's id, kept beside the log."""

    seq: int
    key: str
    origin: str


def witness(home: Home) -> Witness | None:
    with suppress(OSError, ValueError):
        line, crc = home.head.read_bytes().splitlines()[:2]
        if zlib.crc32(line) == int(crc):
            return msgspec.json.decode(line, type=Witness)
    return None


def bear_witness(home: Home, last: Witness) -> None:
    """It may lag or be torn, so it is written in place, which costs no trip to the disk."""
    line = msgspec.json.encode(last)
    with suppress(OSError), open(os.open(home.head, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(b"%b\n%d\n" % (line, zlib.crc32(line)))


def told(count: int) -> str:
    return (
        f"The log has lost {counted(count, 'event')} or more from its end, or a backup took its "
        "place. `memlog salvage` brings back what it can, with `--backup FILE` if you have one."
    )


def note(home: Home, count: int) -> Path:
    """Returns the folder for the evidence. The loss is reported for as long as that is there."""
    folder = new_folder(home)
    write_atomically(folder / NOTE, f"{told(count)}\n".encode())
    problems.tell(home, TOPIC, told(count))
    return folder


def noted(home: Home) -> str:
    """The latest loss that no salvage has dealt with, or ""."""
    for folder in reversed(folders(home)):
        with suppress(OSError):
            text = (folder / NOTE).read_text("utf-8", "replace").strip()
            return f"{text} What memlog knew before is in {folder}; delete that to end this notice."
    return ""


def new_folder(home: Home) -> Path:
    name = f"damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    taken = len(list(home.path.glob(f"{name}*")))
    folder = home.path / (f"{name}-{taken + 1}" if taken else name)
    folder.mkdir(mode=0o700, exist_ok=True)
    write_atomically(folder / LAST_PURGE, home.purged.read_bytes() if home.purged.exists() else b"")
    return folder


def folders(home: Home) -> list[Path]:
    """In which evidence is kept, until the user deletes them."""
    return sorted(path for path in home.path.glob("damaged-*") if path.is_dir())
