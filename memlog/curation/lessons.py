"""Listing lessons, and keeping, rewording, dismissing and sharing them."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from memlog import access, clock, words
from memlog.capture.gate import Gate
from memlog.curation import sharing
from memlog.curation.edits import editing, undo
from memlog.errors import MemlogError, NotFound
from memlog.events import Event, LessonJudged, new_event
from memlog.events.lessons import KINDS, Verdict
from memlog.home import Home
from memlog.places import observe
from memlog.projections.tables import lessons, messages, projects
from memlog.session.lesson_lines import Written
from memlog.session.model import Mention
from memlog.session.settling import Lesson
from memlog.text import one_line

_LONGEST = 600  # characters, since every session is given what is kept


def listed(
    db: sqlite3.Connection, project_id: str | None, kind: str = "", *, everything: bool = False
) -> list[Lesson]:
    """Those that stand, the kept ones first and then the latest."""
    if kind not in ("", *KINDS):
        raise MemlogError(f"{kind!r} is not a kind of lesson. Choose from {', '.join(KINDS)}.")
    stored = [] if project_id is None else lessons.of_project(db, project_id)
    found = [each.as_of(clock.now()) for each in stored]
    chosen = (each for each in found if kind in ("", each.kind) and (everything or each.stands))
    return sorted(chosen, key=lambda each: not each.is_kept)


def matching(found: Sequence[Lesson], query: str) -> list[Lesson]:
    """Those with at least half as many of the query's words as the best, which come first."""
    wanted = set(words.content_words(query) or words.tokens(query))
    finder = words.Finder(wanted)
    counted = [(len(finder.found_in(f"{each.text} {each.when}")), each) for each in found]
    most = max((count for count, _ in counted), default=0)
    ranked = sorted(counted, key=lambda each: -each[0])
    return [each for count, each in ranked if not wanted or (count and 2 * count >= most)]


def find(db: sqlite3.Connection, reference: str) -> Lesson:
    id_ = reference.strip().removeprefix("#")
    if len(found := lessons.named(db, id_)) > 1:
        several = "; ".join(f"{each.id} {one_line(each.text, 50)}" for each in found)
        raise MemlogError(f"#{id_} has several lessons. Name one: {several}")
    if not found:
        raise NotFound(f"There is no lesson #{id_}. `memlog lessons --all` lists them.")
    return found[0]


def judge(home: Home, reference: str, verdict: Verdict, text: str = "") -> Lesson:
    """Each session that learned it gets the verdict, so that any of them may be forgotten."""
    if len(text := " ".join(text.split())) > _LONGEST:
        raise MemlogError(f"The new wording is too long. Keep it to {_LONGEST} characters.")
    with editing(home) as (gate, db):
        if verdict == "reworded" and not gate.redactor.text(text).strip():
            raise MemlogError("The new wording is empty. Give one, or dismiss the lesson.")
        lesson = find(db, reference)
        text = text if verdict == "reworded" else lesson.text  # the words that the user saw
        if verdict == "dismissed" and not lesson.is_kept:
            text = ""  # they are not the user's own, so they must go with the message that has them
        first, *others = lessons.mentions_of(db, lesson)
        lead = _judged(first, verdict, text)
        gate.record(lead, *(_judged(each, verdict, text, lead.key) for each in others))
    return _as_it_is(home, lesson)


def take_back(home: Home, reference: str, edit: str = "") -> Lesson:
    """The last keeping, rewording or dismissal, provided that it is `edit` if that is given."""
    with editing(home) as (gate, db):
        lesson = find(db, reference)
        if not lesson.judged_by:
            raise MemlogError(f"There is nothing to undo: #{lesson.id} is as it was learned.")
        if edit not in ("", lesson.judged_by):
            raise MemlogError(f"#{lesson.id} has been changed again since, so nothing was undone.")
        sessions = {each.session_id for each in lessons.mentions_of(db, lesson)}
        verdicts = gate.log.events(kinds=[LessonJudged], sessions=sessions)
        undo(
            gate,
            [e for e in verdicts if lesson.judged_by in (e.key, getattr(e.body, "along_with", ""))],
        )
    return _as_it_is(home, lesson)


def spread_verdicts(gate: Gate, db: sqlite3.Connection) -> None:
    """Before a forget: give each verdict to the sessions that have said the same since."""
    for lesson in (each for each in lessons.of_project(db, "") if each.judged_by):
        mentions = lessons.mentions_of(db, lesson)
        judged = next(each for each in mentions if each.judged_by == lesson.judged_by)
        assert judged.verdict
        lacking = [each for each in mentions if not each.verdict]
        sessions = {each.session_id for each in mentions}
        said_in = (
            messages.prompts_saying(db, lesson.project_id, lesson.said) if judged.in_prompt else {}
        )
        for session in said_in.keys() - sessions:
            keys = tuple(row.key for row in gate.log.outlines(seqs=said_in[session]))
            lacking.append(replace(judged, keys=keys, sources=(), session_id=session))
        text = "" if judged.verdict == "dismissed" else lesson.text
        gate.record(*(_judged(each, judged.verdict, text, lesson.judged_by) for each in lacking))


def share(
    home: Home, references: Sequence[str], folder: str = "", *, back: bool = False
) -> tuple[Path, list[Lesson]]:
    """Into the checkout that `folder` is in, or else the project's own; or `back` out of it."""
    with editing(home) as (gate, db):
        chosen = [find(db, reference) for reference in references]
        place = observe(
            folder or next((p.path for p in projects.called(db, chosen[0].project_id)), "")
        )
        here = projects.project_of(db, place)
        for each in chosen:
            if not (place and here and here.id == each.project_id and os.path.isdir(place.path)):
                raise MemlogError(
                    f"#{each.id} is a lesson of {each.project}. Share it from a checkout of that."
                )
            if not (each.stands or back):
                raise MemlogError(
                    f"#{each.id} is {each.status}. To share it all the same, keep it first."
                )
        assert place
        hide = gate.redactor.text  # with today's patterns
        written = (Written(each.kind, hide(each.text), hide(each.when)) for each in chosen)
        change = sharing.unshare if back else sharing.share
        return change(place.root or place.path, written), chosen


def _judged(mention: Mention, verdict: Verdict, text: str, along_with: str = "") -> Event:
    text = text or mention.text
    judged = LessonJudged(
        inputs=(*mention.keys, *mention.sources),
        said=mention.said,
        verdict=verdict,
        text="" if text == mention.said else text,
        kind=mention.kind,
        when=mention.when,
        along_with=along_with,
    )
    return new_event(judged, session=mention.session_id)


def _as_it_is(home: Home, lesson: Lesson) -> Lesson:
    """One that only the user's word kept on the list is gone from it once that is undone."""
    found = access.on_snapshot(home, lambda db: lessons.named(db, lesson.id))
    return next(iter(found), replace(lesson, status="replaced", judged_by=""))
