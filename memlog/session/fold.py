"""One pure function from a session's events to its rows. The order of arrival changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memlog import clock
from memlog import events as kinds
from memlog.events import Event, Place
from memlog.session import turns as turning
from memlog.session.hindsight import Hindsight
from memlog.session.mentions import bare, files_named, mentions_in
from memlog.session.messages import MESSAGES
from memlog.session.model import (
    Ending,
    Mention,
    Observation,
    Piece,
    Reversal,
    Session,
    SessionSummary,
    Telling,
    Turn,
    Utterance,
)
from memlog.session.observations import type_edits
from memlog.session.pieces import pieces_of
from memlog.session.settling import TRUNKS
from memlog.session.summary import summarise
from memlog.session.turns import TurnRecords

ACTIVITY = (*MESSAGES, kinds.ToolCalled, kinds.NoteImported)  # the events that lie within turns
BOUNDS = (kinds.SessionStarted, kinds.SessionEnded, kinds.SummaryImported)

ProjectOf = Callable[[Place | None], tuple[str, str]]  # its id and its name


class Earlier(NamedTuple):
    """The first turns of a session, as an earlier fold left them."""

    turns: Sequence[Turn] = ()
    mentions: Sequence[Mention] = ()


class Folded(NamedTuple):
    session: Session | None = None
    summary: SessionSummary | None = None
    pieces: Sequence[Piece] = ()
    endings: Sequence[Ending] = ()
    reversals: Sequence[Reversal] = ()
    tellings: Sequence[Telling] = ()
    # These are of the turns after the earlier ones.
    turns: Sequence[Turn] = ()
    prompts: Sequence[Utterance] = ()
    replies: Sequence[Utterance] = ()
    observations: Sequence[Observation] = ()
    mentions: Sequence[Mention] = ()


def fold(events: Sequence[Event], project_of: ProjectOf, earlier: Earlier) -> Folded:
    """`events` lack the activity of the `earlier` turns.

    It is empty if nothing happened, or if only that activity could say where the session began.
    """
    hindsight = Hindsight(event for event in events if not isinstance(event.body, ACTIVITY))
    own = sorted(
        (e for e in events if isinstance(e.body, (*ACTIVITY, *BOUNDS))), key=lambda e: e.order
    )
    starts = [event for event, _ in hindsight.of(kinds.SessionStarted)]
    started_in = _first_place(map(hindsight.place_of, starts))
    if not own or (earlier.turns and not (started_in and started_in.path)):
        return Folded()
    starts = starts or own[:1]
    start = replace(starts[0], seq=min(event.seq for event in starts))
    home = _first_place(map(hindsight.place_of, (*starts, *own)))
    activities = turning.divide(own, hindsight, earlier.turns[-1] if earlier.turns else None)
    activities = [each for each in activities if each.prompts or each.replies or each.calls]
    turns, mentions = list(earlier.turns), list(earlier.mentions)
    for activity in activities:
        turns.append(turn := turning.outline(activity, hindsight, start, home))
        turn.project_id, turn.project = project_of(turn.place)
        if not (turn.branch or hindsight.knows_branch_by(turn.last_at)) and len(turns) > 1:
            turn.branch = turns[-2].branch  # which a commit has shown
        type_edits([call.record for call in activity.calls], turn.branch)
        _file_under(turn, activity)
        mentions += _mentions(activity, turns, hindsight)
    session = _session(own, turns, hindsight, home, project_of)
    pieces = pieces_of(turning.with_links(turns, hindsight), hindsight)
    endings = list(_endings(turns, hindsight, project_of))
    return Folded(
        session=session,
        summary=summarise(session, pieces, mentions, endings, hindsight),
        pieces=pieces,
        endings=endings,
        reversals=list(_reversals(session, hindsight)),
        tellings=[
            Telling(event.session, event.at, *lesson)
            for event, told in hindsight.of(kinds.LessonsTold)
            for lesson in told.lessons
        ],
        turns=turns[len(earlier.turns) :],
        prompts=[prompt for each in activities for prompt, _ in each.prompts],
        replies=[reply for each in activities for reply, _ in each.replies],
        observations=[call.record for each in activities for call in each.calls],
        mentions=mentions[len(earlier.mentions) :],
    )


def _first_place(places: Iterator[Place | None]) -> Place | None:
    """A folder that was seen says more than a bare name from another tool, however early."""
    return min(filter(None, places), key=lambda place: not place.path, default=None)


def _file_under(turn: Turn, activity: TurnRecords) -> None:
    for record, _ in activity.records:
        record.session_id, record.turn_id = turn.session_id, turn.id
        record.project_id, record.project = turn.project_id, turn.project


def _mentions(
    activity: TurnRecords, turns: Sequence[Turn], hindsight: Hindsight
) -> Iterator[Mention]:
    """Of the last turn. A message that has some gets them as its facts."""
    turn = turns[-1]
    for record, copies in activity.records:
        steps = len(turn.steps) if record.id == turn.reply_id else 0
        if record.undone or not (found := mentions_in(record, copies, hindsight, steps)):
            continue
        touched = {path for each in turns for path in (*each.files_changed, *each.files_read)}
        found = [each for each in found if not _is_hearsay(each, activity, turns)]
        for mention in found:
            mention.files = files_named(mention, touched)
        if isinstance(record, Utterance):
            standing = [each for each in found if each.verdict != "dismissed"]
            record.facts, record.weight = tuple(each.text for each in standing), 3
            if record.type == "reply" and any(each.kind == "decision" for each in standing):
                record.type = "decision"
        yield from found


def _is_hearsay(mention: Mention, activity: TurnRecords, turns: Sequence[Turn]) -> bool:
    """Whether it only repeats what the agent read."""
    said = bare(mention.said)
    outputs = (each.call.output for each in activity.calls if each.call and not each.call.edits)
    return not mention.verdict and (
        any(said in turn.hearsay for turn in turns)
        or any(f" {said} " in f" {bare(output)} " for output in outputs)
    )


def _session(
    events: Sequence[Event],
    turns: Sequence[Turn],
    hindsight: Hindsight,
    place: Place | None,
    project_of: ProjectOf,
) -> Session:
    bounds = [event for event in events if isinstance(event.body, BOUNDS)]
    times = [e.at for e in bounds] + [at for turn in turns for at in (turn.first_at, turn.last_at)]
    first_at, last_at = min(times, default=events[0].at), max(times, default=events[0].at)
    starts = list(hindsight.of(kinds.SessionStarted))
    live = any(turn.live for turn in turns) or any(start.source for _, start in starts)
    historic = any(turn.historic for turn in turns) or any(hindsight.of(kinds.SummaryImported))
    has_ended = any(event.at == last_at for event, _ in hindsight.of(kinds.SessionEnded))
    # History has no ending of its own: all that will be known of it is there.
    completed = has_ended or (historic and not live)
    project_id, project = project_of(place)
    return Session(
        sdk_session_id=events[0].session,
        project=project,
        project_id=project_id,
        agent=min(
            [e.agent for e in bounds] + [turn.agent for turn in turns], default=events[0].agent
        ),
        status="completed" if completed else "active",
        created_at=clock.to_iso(first_at),
        completed_at=clock.to_iso(last_at) if completed else None,
        summary_id=min((event.seq for event, _ in starts), default=None),
        branch=hindsight.last_branch,
        continues=next((body.previous for _, body in hindsight.of(kinds.SessionContinued)), ""),
        place=place,
        first_at=first_at,
        last_at=last_at,
    )


def _endings(
    turns: Sequence[Turn], hindsight: Hindsight, project_of: ProjectOf
) -> Iterator[Ending]:
    for turn in turns:
        for branch in () if turn.undone else dict.fromkeys(turn.merged):
            if branch not in TRUNKS:  # which goes on, whatever it is merged into
                yield Ending(turn.session_id, turn.project_id, branch, turn.last_at, merged=True)
    for event, seen in hindsight.of(kinds.BranchEnded):
        project_id, _ = project_of(event.place)
        yield Ending(event.session, project_id, seen.branch, event.at, seen.merged, seen.tip)


def _reversals(session: Session, hindsight: Hindsight) -> Iterator[Reversal]:
    for _, answer in hindsight.of(kinds.TurnDistilled):
        at, branch = answer.through, hindsight.branch_at(answer.through)
        for name in (*answer.reversed, *answer.replaced, *answer.finished):
            yield Reversal(session.sdk_session_id, session.project_id, branch, at, name)
