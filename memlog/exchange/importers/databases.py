"""Reading another tool's SQLite file without touching it."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memlog import clock

Fields = Mapping[str, str]  # a row by column name, with "" for NULL

_MAGIC = b"SQLite format 3\0"
_WAL_HEADER = 32
_ATTEMPTS = 5


def is_database(path: Path) -> bool:
    return path.is_file() and _start_of(path, len(_MAGIC)) == _MAGIC


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """A private copy with its WAL. Even a read-only connection makes files beside the source."""
    with tempfile.TemporaryDirectory(prefix="memlog-") as folder:
        copy = Path(folder, "copy.db")
        if not any(_copy_unchanged(path.resolve(), copy) for _ in range(_ATTEMPTS)):
            raise sqlite3.OperationalError("it keeps changing; stop the tool that writes it")
        with closing(sqlite3.connect(copy)) as db:
            db.text_factory = bytes
            yield db


def columns(db: sqlite3.Connection, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {_text(name) for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}


def rows(db: sqlite3.Connection, table: str) -> Iterator[Fields]:
    """Versions differ in their tables and columns, so one that is missing reads as empty."""
    if columns(db, table):
        cursor = db.execute(f"SELECT * FROM {table} ORDER BY id")
        names = [name for name, *_ in cursor.description]
        yield from (_Row(zip(names, map(_text, row), strict=True)) for row in cursor)


def listed(value: str) -> list[str]:
    """The items of a JSON list. Any other text is one item."""
    items = [value]
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list | None):
            items = [str(item) for item in parsed or () if item is not None]
    return [text for item in items if (text := item.encode(errors="replace").decode().strip())]


def time_in(row: Fields, column: str) -> int:
    """From the column's text, or else its twin in milliseconds. Raises ValueError."""
    with suppress(ValueError, OverflowError):
        return clock.from_iso(row[column])
    with suppress(ValueError, OverflowError):
        return clock.checked(int(float(row[f"{column}_epoch"])) * 1000)
    raise ValueError(f"its {column} is not a time")


class _Row(dict[str, str]):
    def __missing__(self, column: str) -> str:
        return ""


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def _copy_unchanged(source: Path, copy: Path) -> bool:
    """A WAL that only grew meanwhile is fine, since SQLite ignores a torn end."""
    before = _state(source)
    shutil.copyfile(source, copy)
    for suffix in ("-wal", "-journal"):
        Path(f"{copy}{suffix}").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{source}{suffix}", f"{copy}{suffix}")
    return _state(source) == before


def _state(path: Path) -> tuple[int, int, bytes]:
    """A checkpoint changes the file, and a WAL that starts over changes its header."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, _start_of(Path(f"{path}-wal"), _WAL_HEADER)


def _start_of(path: Path, size: int) -> bytes:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(size)
    return b""
