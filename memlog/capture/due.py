"""The checkouts in which a session has started or a turn has ended since git was last asked."""

import os
from contextlib import suppress

from memlog.home import Home


def note(home: Home, folders: set[str]) -> None:
    with suppress(OSError):  # the next turn asks again
        for folder in folders:
            (home.run / f"{os.urandom(8).hex()}.due").write_bytes(os.fsencode(folder))


def is_any(home: Home) -> bool:
    return any(home.run.glob("*.due"))


def take(home: Home) -> set[str]:
    folders = set()
    for path in home.run.glob("*.due"):
        with suppress(OSError):
            folders.add(os.fsdecode(path.read_bytes()))
            path.unlink()
    return folders
