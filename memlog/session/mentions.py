"""The lessons that one record holds: the agent's, a model's, and those that the user has judged."""

import re
from collections.abc import Collection, Iterator, Sequence

from memlog.events import Event, LessonJudged, LessonsDistilled, TurnDistilled
from memlog.patterns import regex
from memlog.session.hindsight import Hindsight
from memlog.session.lesson_lines import Written, lessons_in
from memlog.session.model import Mention, Observation, Recorded, Utterance
from memlog.text import one_line

_PATH = regex(r"(?<![\w/.:@-])(?:[\w.@()\[\]-]+/)*[\w.-]*\w\.[A-Za-z]\w{0,7}(?![\w/(])")


def bare(text: str) -> str:
    """Its words alone, so that a copy is known whatever its marks and spaces."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def mentions_in(
    record: Recorded, copies: Sequence[Event], hindsight: Hindsight, after: int = 0
) -> list[Mention]:
    """They are numbered `after` the record's steps."""
    keys = tuple(event.key for event in copies)
    cites = {id_: key for e in copies for id_, key in getattr(e.body, "cites", {}).items()}
    written = list(_written(record, keys, hindsight))
    verdicts = {
        body.said: (event, body)
        for event, body in hindsight.of(LessonJudged)
        if not set(body.inputs).isdisjoint(keys)
    }
    known = {lesson.text for lesson, _ in written}
    judged = (body for said, (_, body) in verdicts.items() if said not in known)
    written += [(Written(body.kind, body.said, body.when), ()) for body in judged]
    corrections, mentions = hindsight.corrections(keys) if written else {}, []
    for number, (lesson, sources) in enumerate(written, after + 1):
        mention = Mention(
            record=record.id,
            number=number,
            keys=keys,
            sources=sources,
            source_id=record.source_id if isinstance(record, Utterance) else None,
            session_id=record.session_id,
            agent=record.agent,
            project=record.project,
            project_id=record.project_id,
            branch=record.branch,
            prompt_number=record.prompt_number,
            at=record.at,
            in_prompt=record.type == "prompt",
            kind=lesson.kind,
            said=lesson.text,
            text=corrections.get(f"lesson {number}", lesson.text),
            when=lesson.when,
            replaces=tuple((cites[id_], n) for id_, n in lesson.replaces if id_ in cites),
        )
        if lesson.kind == "open":
            mention.closed_by = hindsight.closed_by(mention.said, record.at)
        if lesson.text in verdicts:
            event, body = verdicts[lesson.text]
            mention.verdict, mention.judged_at = body.verdict, event.at
            mention.judged_by, mention.text = body.along_with or event.key, body.text or lesson.text
        if mention.text:
            mentions.append(mention)
    return mentions


def paths_in(text: str) -> list[str]:
    """What has the shape of a file's name."""
    return [name.lstrip("([").removeprefix("./") for name in _PATH.findall(text)]


def files_named(mention: Mention, touched: Collection[str]) -> tuple[str, ...]:
    """The paths in it. A bare name counts only if its session has touched one such file."""
    found = []
    for name in paths_in(f"{mention.text} {mention.when}"):
        fitting = [path for path in touched if f"/{path}".endswith(f"/{name}")]
        found += fitting if len(fitting) == 1 else ([name] if "/" in name else [])
    return tuple(dict.fromkeys(found))


def _written(
    record: Recorded, keys: Sequence[str], hindsight: Hindsight
) -> Iterator[tuple[Written, tuple[str, ...]]]:
    """Each with the key of the model's answer that gave it, if one did."""
    if isinstance(record, Utterance) and record.type == "reply":
        yield from ((lesson, ()) for lesson in lessons_in(record.content))
    if isinstance(record, Observation) and record.type == "decision" and record.author != "rules":
        text = one_line(f"{record.title.rstrip('.')}. {record.narrative}", 600)
        yield (
            Written("decision", text),
            (hindsight.reworded[record.key][0],) if record.author == "model" else (),
        )
    if isinstance(record, Utterance) and record.type == "prompt" and not record.corrected:
        for event, turn in hindsight.of(TurnDistilled):
            quoted = (each for each in turn.instructions if each in record.content)
            if not set(keys).isdisjoint(turn.covers):
                yield from ((Written("preference", each), (event.key,)) for each in quoted)
    for event, answer in hindsight.of(LessonsDistilled):
        for line in (line for key in keys for line in answer.lessons.get(key, ())):
            yield from ((lesson, (event.key,)) for lesson in lessons_in(line))
