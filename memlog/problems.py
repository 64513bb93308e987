"""What is wrong right now, so that no failure in the background stays silent.

Whoever meets a failure reports it under a topic, and clears the topic on the next success.
`status` and `doctor` list them all.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memlog.errors import FAILURES, Busy, MemlogError
from memlog.home import Home, write_atomically
from memlog.text import one_line

CAPTURE = "capture"  # the one topic that the user is told of at each session's start
RERANKER = "reranker"


def report(home: Home, topic: str, message: str) -> None:
    with suppress(OSError):  # a full disk must not hide the error being reported
        write_atomically(home.run / f"{topic}.problem", one_line(message, 500).encode())


def clear(home: Home, topic: str) -> None:
    for suffix in ("problem", "notice"):
        with suppress(OSError):
            (home.run / f"{topic}.{suffix}").unlink()


def announce(home: Home, topic: str, message: str) -> None:
    """Report it, and if it is news, `tell` the user once, at the next session's start."""
    if current(home).get(topic) != one_line(message, 500):
        tell(home, topic, message)
    report(home, topic, message)


def tell(home: Home, topic: str, message: str) -> None:
    with suppress(OSError):
        write_atomically(home.run / f"{topic}.notice", one_line(message, 500).encode())


def take_notices(home: Home) -> list[str]:
    notices = []
    for path in sorted(home.run.glob("*.notice")):
        with suppress(OSError):
            notice = path.read_text("utf-8", "replace")
            path.unlink()
            notices.append(notice)
    return notices


def current(home: Home) -> dict[str, str]:
    found = {}
    for path in sorted(home.run.glob("*.problem")):
        with suppress(OSError):
            found[path.stem] = path.read_text("utf-8", "replace")
    return found


@contextmanager
def reported(home: Home, topic: str) -> Iterator[None]:
    """Report a failure within this under the topic, and clear the topic if there is none."""
    try:
        yield
    except Busy:
        raise
    except FAILURES as error:
        cure = ". Check the disk, then run `memlog doctor`."
        report(home, topic, str(error) if isinstance(error, MemlogError) else f"{error}{cure}")
        raise
    clear(home, topic)
