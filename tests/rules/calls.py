"""Calls as the rules receive them."""

from memlog.capture.redaction.trimming import trim
from memlog.events import Edit, Place, ToolCalled
from memlog.session.calls.tools import read_call

PLACE = Place(path="/home/dev/shop", root="/home/dev/shop")


def call(action, output="", *, outcome="ok", place=PLACE, tool="Tool", edits=(), **arguments):
    body = ToolCalled(
        tool=tool,
        action=action,
        input=arguments,
        output=trim(output),
        outcome=outcome,
        edits=edits,
        size=len(output),
    )
    return read_call(body, place)


def run(command, output="", **more):
    return call("run", output, command=command, **more)


def fail(command, output="", **more):
    return run(command, output, outcome="failed", **more)


def edit(path, diff, change="modified", **more):
    return call("edit", edits=(Edit(f"{PLACE.root}/{path}", diff, change),), **more)


def text_of(reading):
    return " ".join((reading.wording.title, reading.wording.narrative, *reading.wording.facts))
