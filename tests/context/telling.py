"""Asking what a session is told."""

import json
import time

from memlog import clock
from memlog.capture import spool
from memlog.capture.hook import _delivery
from memlog.capture.ingest import ingest
from memlog.projections import updating
from memlog.recall.context import answers, preview
from tests.scripts import Script


def context(box, **options):
    return preview.context(box.home, None, str(box.project), **options)


def briefing(box, prompt, **options):
    return preview.briefing(box.home, prompt, None, str(box.project), **options)


def section(box, heading, **options):
    """The lines under the heading that starts so."""
    return (
        context(box, **options)
        .partition(f"## {heading}")[2]
        .partition("\n")[2]
        .partition("\n\n")[0]
        .removesuffix("\n</memlog-context>")
    )


def given(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def answered(box, payload, patience=30):
    """What the worker would give for this payload to a hook that waits so many seconds."""
    event = payload["hook_event_name"]
    delivery = _delivery("claude-code", event, json.dumps(payload).encode())
    return given(json.loads(answers.answer(box.home, delivery, time.time() + patience) or "{}"))


def heard(box, script):
    """What its new hooks are answered, once all before each is stored. Returns the last answer."""
    for payload in script.payloads:
        text = answered(box, payload)
        data = _delivery("claude-code", payload["hook_event_name"], json.dumps(payload).encode())
        (box.home.create().spool / spool.parse(data).id).write_bytes(data)
        ingest(box.home)
        updating.update(box.home)
    script.payloads = []
    return text


def now(box, folder=None):
    """A session that runs as the test does."""
    return Script(folder or box.project, start=clock.to_iso(clock.now()))


def learned(box, *lessons, branch="", start=None):
    """A past session whose reply ends with these, each given as `kind: the rest`."""
    lines = ("Lesson ({}):{}".format(*lesson.split(":", 1)) for lesson in lessons)
    script = Script(box.project, start=start).on(branch).prompt("Go on")
    return script.reply("Done.\n\n" + "\n".join(lines)).store(box)


def id_of(box, words):
    ((id_,),) = box.sql("SELECT id FROM lessons WHERE instr(text, ?)", words)
    return id_
