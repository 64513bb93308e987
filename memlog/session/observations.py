"""Observations: each call in the rules' words, unless a model or the user has reworded it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from memlog.events import Event, NoteImported, ToolCalled, Wording
from memlog.session.calls.git import type_of_change
from memlog.session.calls.reading import MILESTONE, RESULT, Reading, settles
from memlog.session.calls.repeatable import repeatable_check
from memlog.session.calls.tools import read_call
from memlog.session.hindsight import Hindsight
from memlog.session.model import Observation
from memlog.text import one_line

_LONGEST_TITLE = 2000  # of those that a person gives
_LONGEST_FIX = 40  # calls from a failure to the pass


class Observed(NamedTuple):
    record: Observation
    event: Event
    call: ToolCalled | None  # as far as it is known by now
    reading: Reading


def observe(event: Event, hindsight: Hindsight) -> Observed:
    place, call = hindsight.place_of(event), None
    if isinstance(event.body, NoteImported):
        reading = Reading(event.body.note, _weight(event.body.note))
    else:
        assert isinstance(event.body, ToolCalled)
        call = hindsight.call(event.key, event.body)
        reading = read_call(call, place)
    record = Observation(
        id=event.seq,
        key=event.key,
        agent=event.agent,
        at=event.at,
        undone=event.key in hindsight.undone,
        weight=reading.weight,
        error=reading.error,
        commits=reading.commits,
        pull_requests=reading.pull_requests,
        **asdict(reading.wording),
    )
    if call:
        record.tool_name, record.action, record.outcome = call.tool, call.action, call.outcome
        record.subagent, record.raw_size = call.subagent, call.size
        record.verifies, record.passed = reading.check, reading.passed and call.outcome != "unknown"
        if call.action == "run" and (reading.check or call.outcome == "declined"):
            record.command, record.folder = repeatable_check(call, place)
    elif isinstance(event.body, NoteImported):
        record.author, record.former_id = event.body.source, event.body.former_id
    return Observed(_reworded(record, hindsight), event, call, reading)


def type_edits(calls: Sequence[Observation], branch: str) -> None:
    """An edit that made a check pass is a fix. Any other is what its commit or branch says."""
    edits = {n: call for n, call in enumerate(calls) if call.action == "edit" and call.passed}
    edits = {n: call for n, call in edits.items() if call.author == "rules"}
    stated = type_of_change(branch) if "/" in branch else "change"
    for index in reversed(range(len(calls))):
        if commits := calls[index].commits:
            stated = type_of_change(commits[0].subject)
        if index in edits and stated != "change":
            edits[index].type = stated
    for failure, call in enumerate(calls):
        if call.verifies and not call.passed:
            later = enumerate(calls[failure : failure + _LONGEST_FIX + 1], failure)
            passes = (
                n for n, each in later if each.passed and settles(each.verifies, call.verifies)
            )
            for index in edits.keys() & range(failure, next(passes, 0)):
                edits[index].type = "bugfix"


def _reworded(record: Observation, hindsight: Hindsight) -> Observation:
    if record.key in hindsight.reworded:
        _, wording = hindsight.reworded[record.key]
        wording = replace(
            wording, files_read=record.files_read, files_modified=record.files_modified
        )
        weight = max(record.weight, _weight(wording))
        record = replace(record, author="model", weight=weight, **asdict(wording))
    parts = hindsight.corrections([record.key])
    if "title" in parts:
        record.title = one_line(parts["title"], _LONGEST_TITLE)
    if "body" in parts:
        record.narrative, record.facts = parts["body"], ()
    if "title" in parts or "body" in parts:
        record.corrected, record.weight = True, max(record.weight, RESULT)
    return record


def _weight(wording: Wording) -> int:
    """Somebody thought it worth writing."""
    return MILESTONE if wording.type == "decision" else RESULT
