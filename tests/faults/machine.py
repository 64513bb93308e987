"""A home that is driven within this process, under a clock that the test sets."""

import json
import os
from contextlib import contextmanager
from unittest.mock import patch

from memlog import access, clock
from memlog.capture.hook import SPOOL_FORMAT
from memlog.capture.ingest import ingest
from memlog.curation import forgetting
from memlog.exchange.importers import importing
from memlog.projections.records import all_records
from tests.scripts import Script

_true_time = clock.now


@contextmanager
def clock_off_by(microseconds):
    with patch.object(clock, "now", lambda: _true_time() + microseconds):
        yield


class Session(Script):
    """Its transcript is dated by the clock, as its hooks are."""

    def _record(self, *arguments, **fields):
        self._at = clock.now() + 1000 - clock.SECOND  # a transcript has only milliseconds
        return super()._record(*arguments, **fields)

    def spool(self, home):
        """What its hooks have not handed over yet."""
        for payload in self.payloads:
            ident = f"{clock.now():017d}-{os.urandom(8).hex()}"
            fields = (ident, "claude-code", payload["hook_event_name"], self.folder, "cli")
            data = "\0".join((SPOOL_FORMAT.decode(), *fields, json.dumps(payload)))
            (home.create().spool / ident).write_text(data)
        self.payloads = []
        return self

    def capture(self, home):
        self.spool(home)
        ingest(home)
        return self

    def aside(self, text):
        """A reply that only the transcript has."""
        return self._record("assistant", [{"type": "text", "text": text}])

    def read_in(self, home):
        importing.import_paths(home, [self.write(home.path.parent / "transcripts")])
        return self


def records(home, *kinds):
    return access.read(home, lambda db: [r for r in all_records(db) if r.kind in kinds])


def messages(home):
    return sorted(record.text for record in records(home, "prompt", "reply"))


def forget(home, **selection):
    return forgetting.forget(
        home, forgetting.plan(home, forgetting.Selection(**selection)).tombstone
    )
