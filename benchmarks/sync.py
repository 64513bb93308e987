"""How long a new home takes to pull a long history from a PostgreSQL on loopback.

Usage: python -m benchmarks.sync FOLDER [--events N]   (a folder of Claude Code transcripts)

The history is those sessions over and over, each time with new keys, sessions, times and numbers.
"""

import argparse
import itertools
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memlog import clock
from memlog.capture.gate import open_gate
from memlog.exchange.importers import importing
from memlog.exchange.sync.connection import connect
from memlog.exchange.sync.exchange import BATCH, Exchange
from memlog.exchange.sync.hub import Hub
from memlog.home import Home
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.projections import updating
from memlog.projections.follower import silently
from tests.sync.postgres import Postgres, find_binaries

NUMBER = re.compile(r"(?<= )\d+(?= )")


def varied(rows: list[Row]) -> Iterator[Row]:
    for round_ in itertools.count():
        for row in rows:
            yield row._replace(
                key=f"{row.key}-{round_}",
                session=f"{row.session}-{round_}",
                at=row.at - round_ * 7 * clock.DAY,
                payload=NUMBER.sub(rf"\g<0>{round_}", row.payload or ""),
            )


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{step:<24} {wall:6.1f} s wall {cpu:6.1f} s CPU", flush=True)


def fill(hub: Hub, rows: Iterator[Row]) -> None:
    while batch := list(itertools.islice(rows, BATCH)):
        with hub.writing():
            hub.append(batch)


def measure(folder: Path, events: int, scratch: Path, url: str) -> None:
    old, new = Home(scratch / "old"), Home(scratch / "new")
    importing.import_paths(old, [folder])
    with EventLog(old) as log:
        real = [row for row in log.rows() if row.payload]
    with connect(url) as db, open_gate(new) as gate:
        hub = Hub(db)
        fill(hub, itertools.islice(varied(real), events))
        with timed("pull into the log"):
            Exchange(gate, hub, silently).pull()
        megabytes = new.events.stat().st_size / 1e6
        print(f"{gate.log.count():,} events from {len(real):,} real ones, {megabytes:.0f} MB")
    for name in ("tables", "keyword"):
        with timed(f"build {name}"):
            updating.update(new, [name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--events", type=int, default=100_000)
    options = parser.parse_args()
    if not (binaries := find_binaries()):
        parser.error("PostgreSQL is not installed")
    with Postgres(binaries) as server, tempfile.TemporaryDirectory() as scratch:
        measure(options.folder, options.events, Path(scratch), server.url)


if __name__ == "__main__":
    main()
