"""Writing lessons to the repository, with nothing in them that belongs to this machine."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from memlog.errors import MemlogError
from memlog.home import write_atomically
from memlog.recall.context.shared_file import FILE, LARGEST, lessons_of, status_of, text_of
from memlog.session.lesson_lines import Written, lessons_in
from memlog.session.mentions import bare

_HEAD = """# Lessons

memlog tells these to coding agents when they bear on the task. Edit or delete any of them.
Each is one item of the form `Lesson (KIND): what was learned. When: where it matters.`

"""
# An absolute path begins a word or follows an option, unlike `app/home/page.tsx` or an address.
_START = r"(?:(?<![\w.~)\]}])|(?<=\s-[A-Za-z]))"
_END = r"(?!\.?[\w-])"
_WINDOWS_HOME = r"(?:[A-Za-z]:|(?:/mnt)?/[a-z])[\\/]Users[\\/][\w.-]*\w"
_UNIX_HOME = r"(?:/(?:home|Users)/[\w.-]*\w|/root)(?=/)"  # `/home/feed` alone may be a route
_HOME_FOLDER = re.compile(f"{_START}(?:{_WINDOWS_HOME}|{_UNIX_HOME})")
_LOCAL_ID = re.compile(r" ?(?:\(#\d+\.\d+\)|#\d+\.\d+)")


def share(checkout: str, lessons: Iterable[Written]) -> Path:
    """Add those that the file lacks, and leave the rest of it as it is."""
    path = Path(checkout, FILE)
    text = text_of(path) if status_of(path) else _HEAD
    known = {bare(lesson.text) for lesson in lessons_in(text)}
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.rstrip().split(newline)
    for lesson in (_portable(each, checkout) for each in lessons):
        if bare(lesson.text) not in known:
            known.add(bare(lesson.text))
            _insert(lines, f"- {lesson.line}")
    data = newline.join((*lines, "")).encode()
    if len(data) > LARGEST:
        raise MemlogError(f"{path} would pass {LARGEST:,} bytes. Delete some of its lessons first.")
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, data, 0o666)
    return path


def unshare(checkout: str, lessons: Iterable[Written]) -> Path:
    """Remove the lines that `share` wrote, and the file if nothing else was ever put there."""
    path = Path(checkout, FILE)
    lines = text_of(path).splitlines(keepends=True) if status_of(path) else []
    items = {f"- {_portable(each, checkout).line}" for each in lessons}
    if not items <= {line.rstrip() for line in lines}:
        raise MemlogError(f"{path} doesn't have it as memlog wrote it. Edit that file by hand.")
    text = "".join(line for line in lines if line.rstrip() not in items)
    if text.split() == _HEAD.split():
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()
    else:
        write_atomically(path, text.encode(), 0o666)
    return path


def shared_in(checkout: str) -> Callable[[str], bool]:
    """A test of whether the checkout's file has a lesson with that text."""
    known = {bare(lesson.text) for lesson in lessons_of(checkout).lessons}
    return lambda text: bool(known) and bare(_portable(Written("", text), checkout).text) in known


def _insert(lines: list[str], item: str) -> None:
    """In the order of the alphabet, so that two branches seldom add at the same line."""
    items = [number for number, line in enumerate(lines) if line.startswith("- Lesson (")]
    if (place := next((number for number in items if lines[number] > item), None)) is not None:
        lines.insert(place, item)
    else:
        lines += [item] if items[-1:] == [len(lines) - 1] else ["", item]


def _portable(lesson: Written, checkout: str) -> Written:
    def cleaned(text: str) -> str:
        text = re.sub(_START + re.escape(checkout + os.sep), "", text)
        for folder, name in ((checkout, "."), (str(Path.home()), "~")):
            if len(folder) > 1:
                text = re.sub(_START + re.escape(folder) + _END, name, text)
        return _LOCAL_ID.sub("", _HOME_FOLDER.sub("~", text))

    return Written(lesson.kind, cleaned(lesson.text), cleaned(lesson.when))
