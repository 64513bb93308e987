"""Asking what a session is told."""

import json
import time

from memlog.capture.hook import _delivery
from memlog.recall.context import answers, preview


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
    )


def given(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def answered(box, payload, patience=30):
    """What the worker would give for this payload to a hook that waits so many seconds."""
    event = payload["hook_event_name"]
    delivery = _delivery("claude-code", event, json.dumps(payload).encode())
    return given(json.loads(answers.answer(box.home, delivery, time.time() + patience) or "{}"))
