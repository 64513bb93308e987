"""Steps that the tests of the record share, all within this process."""

import json

from memlog import clock
from memlog.capture.hook import SPOOL_FORMAT
from memlog.capture.ingest import ingest
from memlog.curation import forgetting
from memlog.exchange.importers import importing
from memlog.projections import updating
from memlog.recall.records.details import show


def spool(box, payloads, agent="claude-code", at=None):
    """As the hook would."""
    for payload in payloads:
        name = f"{at or clock.now():017d}-{len(list(box.home.create().spool.iterdir())):04}"
        fields = "\0".join((name, agent, payload["hook_event_name"], "", "", json.dumps(payload)))
        (box.home.spool / name).write_bytes(SPOOL_FORMAT + b"\0" + fields.encode())


def take_in(box):
    ingest(box.home)
    updating.update(box.home)


def by_hooks(box, script):
    """Those that it hasn't fired yet."""
    spool(box, script.payloads)
    script.payloads = []
    take_in(box)


def by_import(box, script):
    script.store(box)


def imported(box, *paths):
    tally = importing.import_paths(box.home, paths)
    updating.update(box.home)
    return tally


def forget(box, **selection):
    plan = forgetting.plan(box.home, forgetting.Selection(**selection))
    forgetting.forget(box.home, plan.tombstone)
    updating.update(box.home)


def column(box, query):
    return [value for (value,) in box.sql(query)]


def outputs(box):
    ids = column(box, "SELECT id FROM observations ORDER BY at")
    return [detail.call.output for detail in show(box.home, ids)]
