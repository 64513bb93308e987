"""From a prompt to the earlier pieces of work that are like it, by its words, names and meaning."""

import math
import re
from collections import Counter
from typing import NamedTuple

from memlog.context.occasion import Occasion
from memlog.projections import records
from memlog.projections.foresight import index
from memlog.projections.foresight.index import Entry, Match
from memlog.projections.summaries import work
from memlog.search import semantic

_ALIKE = 40  # pieces that have a say in which files are needed
_LATEST = 8
_NAMES = 40  # of a prompt
_USES = 12  # of each name
_RELATED = 0.1  # the likeness below which a piece is about something else
_ENOUGH_WORDS = 600  # characters of a prompt, past which its meaning adds little to its words
_NEAREST = 40
_CHANCE = 0.16  # how near in meaning one unrelated piece comes
_CHANCE_TENFOLD = 0.125  # and how much nearer the nearest of ten times as many does
_AS_NEAR = 0.05
_MEANING_SECONDS = {True: 0.15, False: 5.0}  # in a hurry, and otherwise


class Lead(NamedTuple):
    piece: Entry
    likeness: float
    bears: bool  # on the prompt, so that it may be told


class Leads(NamedTuple):
    found: list[Lead]  # newest first
    words: frozenset[str]  # of the prompt
    mentioned: int  # how many files it names, known or not
    named: set[str]  # the known ones
    defining: dict[str, float]  # the files that define a name in it, shared among namesakes


def follow(occasion: Occasion) -> Leads:
    db, prompt = occasion.db, occasion.prompt[: 5 * index.TEXT_READ]
    words = index.words_of(prompt[: index.TEXT_READ])
    matches = index.alike(db, occasion.project_id, words, _ALIKE, occasion.session)
    likeness = {id_: match.likeness for id_, match in matches.items()}
    bearing = _on_the_subject(matches)
    is_short = len(prompt) <= _ENOUGH_WORDS
    if is_short and len(set(words)) > 1:
        for id_, nearness in _by_meaning(occasion).items():
            likeness[id_] = max(likeness.get(id_, 0), _RELATED) + nearness
            bearing.add(id_)
    names = index.names_in(prompt)
    named, defining, touching = _by_name(occasion, names[:_NAMES])
    if bearing or is_short:  # a long text names all sorts of things in passing
        bearing |= touching
    entries = index.entries(db, occasion.project_id, {*likeness, *touching}, _LATEST)
    found = [
        Lead(entry, likeness.get(entry.id, 0), entry.id in bearing)
        for entry in entries
        if entry.session_id != occasion.session
    ]
    return Leads(found, frozenset(words), sum("." in name for name in names), named, defining)


def _on_the_subject(matches: dict[int, Match]) -> set[int]:
    """None, unless one of them is more alike than chance would make it."""

    def beats_chance(match: Match) -> bool:
        # One shared word is often an accident, and any two long texts share many.
        return match.likeness >= (0.22 if match.words == 1 else 0.12 if match.words < 12 else 0.18)

    if not any(map(beats_chance, matches.values())):
        return set()
    return {
        id_
        for id_, match in matches.items()
        if beats_chance(match) or (match.words > 1 and match.likeness >= _RELATED)
    }


def _by_name(occasion: Occasion, names: list[str]) -> tuple[set[str], dict[str, float], set[int]]:
    """The files that are named, those that define a name, and the pieces that touched either."""
    named, touching = set[str](), set[int]()
    defining: dict[str, float] = Counter()  # type: ignore[assignment]
    for name in names:
        uses = index.named(occasion.db, occasion.project_id, name, _USES)
        paths = {path for path, _ in uses}
        for path, id_ in uses:
            if len(paths) == 1 or path in occasion.prompt:
                touching.add(id_)
                named.update([path] if path.endswith(name) else [])
        for path in (path for path in paths if not path.endswith(name)):
            defining[path] += 1 / len(paths)
    return named, defining, touching


def _by_meaning(occasion: Occasion) -> dict[int, float]:
    """The nearest pieces, each with how much nearer it is than chance would bring one."""
    db, project = occasion.db, occasion.project
    assert project
    # The project's name is near all of its work.
    text = re.sub(rf"(?i)\b{re.escape(project.name)}\b", "", occasion.prompt)
    question = semantic.Nearest([text], (project.id,), _NEAREST, occasion.hurried)
    if not (near := semantic.nearest(occasion.home, question, _MEANING_SECONDS[occasion.hurried])):
        return {}
    chance = _CHANCE + _CHANCE_TENFOLD * math.log10(index.size(db, project.id) or 1)
    close = {id_: value - chance for id_, value in near.similarities.items() if value > chance}
    nearness: dict[int, float] = {}
    for record in records.records_by_id(db, close).values():
        piece = work.containing(db, record.session_id, record.prompt_number)
        if piece and piece.session_id != occasion.session and _says_the_subject(record, piece):
            nearness[piece.id] = max(nearness.get(piece.id, 0), close[record.id])
    best = max(nearness.values(), default=0)
    return {id_: value for id_, value in nearness.items() if value > best - _AS_NEAR}


def _says_the_subject(record: records.Record, piece: work.Work) -> bool:
    """Notes and running commentary are alike for their form, such as "All tests pass"."""
    is_last_word = record.kind == "reply" and record.at >= piece.last_at
    return record.kind in ("prompt", "summary") or is_last_word
