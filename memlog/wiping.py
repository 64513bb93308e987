"""Zeroing the unused middle of each page in a SQLite file: `python wiping.py FILE`.

`secure_delete` zeroes what is deleted, but not the copies that rows leave there when SQLite moves
them between pages. VACUUM would, at the price of writing the whole file twice. SQLite never reads
these bytes (sqlite.org/fileformat.html, "B-tree Pages"), so only writers must be kept out.

It is a process of its own, since closing a file drops all of a process's locks on it.
"""

import mmap
import sys

_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}  # of a b-tree page, by its first byte
MOST_PAGES = 2 << 24  # below this, any other page begins with a 0 or a 1


def wipe(path: str) -> None:
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        size = int.from_bytes(data[16:18])
        for page in range(size, len(data), size):  # the first holds only the schema
            if header := _HEADER_SIZES.get(data[page]):
                cells = int.from_bytes(data[page + 3 : page + 5])
                start, end = (
                    page + header + 2 * cells,
                    page + int.from_bytes(data[page + 5 : page + 7]),
                )
                if end <= page + size and data[start:end].strip(b"\0"):
                    data[start:end] = bytes(end - start)
        data.flush()


if __name__ == "__main__":
    wipe(sys.argv[1])
