"""Small transcripts, and what a reader makes of them."""

import json

from memlog.agents.reader import Cursor, Mistakable, Rewound
from memlog.events import Message, ToolCalled
from memlog.jsonl import Tally
from memlog.session.calls.tools import read_call

FOLDER = "/home/dev/blog"


def time(second):
    return f"2026-01-05T10:00:{second:02}.000Z"


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read(reader, path, cursor=None):
    tally = Tally()
    found = reader.read_transcript(path, cursor or Cursor(), tally)
    events = [event for event in found if not isinstance(event.body, Mistakable | Rewound)]
    assert tally.errors == []
    return events


def texts(events):
    return [event.body.text for event in events if isinstance(event.body, Message)]


def titles(events):
    calls = (event for event in events if isinstance(event.body, ToolCalled))
    return [read_call(event.body, event.place).wording.title for event in calls]


def read_as_it_grows(reader, path, records):
    """The first event under each key, as the log keeps it when a line comes at a time."""
    cursor, kept = Cursor(), {}
    for count in range(1, len(records) + 1):
        for event in read(reader, write(path, records[:count]), cursor):
            kept.setdefault(event.key, event)
    return list(kept.values())
