"""Lines for a terminal. Recorded text is never markup, and its own escape codes are dropped."""

from memlog import clock
from memlog.text import one_line, printable

Line = tuple[tuple[str, str], ...]  # texts, each with a style or ""

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def rendered(line: Line, *, styled: bool = True) -> str:
    return "".join(
        f"\x1b[{_CODES[style]}m{printable(text)}\x1b[0m" if style and styled else printable(text)
        for text, style in line
    )


def record(id_: int, created_at: str, type_: str, title: str, remark: str = "") -> Line:
    return (
        (f"{f'#{id_}':<7} ", "cyan"),
        (f"{clock.to_local(created_at)}  ", "dim"),
        (type_ and f"{type_:<10} ", "yellow"),
        (one_line(title, 140), ""),
        (f"  {one_line(remark)}" if remark else "", "dim"),
    )


def below(*parts: tuple[str, str]) -> Line:
    """A further line of a record."""
    return (" " * 8, ""), *parts
