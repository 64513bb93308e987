"""The rules' readings of the next batches, made in other processes while one batch is written."""

from collections.abc import Iterator
from pathlib import Path

from memlog.events import ReplyGiven, ToolCalled
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections import parallel
from memlog.projections.rules import Closing, Reading, read_call, read_reply

Readings = dict[int, Reading | Closing]  # by seq


def of_batch(log: EventLog, after: int, through: int, goal: int, size: int) -> Readings:
    """As far as they are at hand."""
    home = log.home.path

    def coming(start: int) -> Iterator[tuple[Path, int, int]]:
        while (end := log.last_of(after=start, through=goal, limit=size)) and end.seq < goal:
            yield home, start, end.seq
            start = end.seq

    return parallel.ready(_read, (home, after, through), coming(through)) or {}


def _read(batch: tuple[Path, int, int]) -> Readings:
    home, after, through = batch
    readings: Readings = {}
    with EventLog(Home(home)) as log:
        for event in log.events(after=after, through=through):
            match event.body:
                case ToolCalled() as call:
                    readings[event.seq] = read_call(call, event.place)
                case ReplyGiven(text=text):
                    readings[event.seq] = read_reply(text)
    return readings
