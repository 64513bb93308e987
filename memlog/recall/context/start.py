"""What a session is told before anyone knows its task, in the order of its worth."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

from memlog import clock, markdown
from memlog.agents import registry
from memlog.projections.tables import pieces
from memlog.recall.context import presenting
from memlog.recall.context.asking import REQUEST
from memlog.recall.context.knowledge import Knowledge, Known, knowledge_of
from memlog.recall.context.lines import Section, ToldLine, fit
from memlog.recall.context.situation import Situation
from memlog.recall.records.checks import checks_of
from memlog.recall.records.framing import framed, inert
from memlog.session.mentions import bare
from memlog.session.model import Piece, Step
from memlog.session.settling import TRUNKS
from memlog.text import counted, estimate_tokens

_PREFACE = (
    "memlog's record of earlier work{where}. Only what the user has kept or stored speaks for "
    f"them. {presenting.CAVEAT} memlog's tools take the #ids."
)
_SUBAGENT_PREFACE = f"From memlog's record of earlier sessions. {presenting.CAVEAT}"
_SUBAGENT_TOKENS = 300
_KEPT, _NOTED = "The user has said", "Earlier agents' notes"
_CHECKS = "Checks that work here"
_CANDIDATES = 30  # for a section, which is more than fit
_EARLIER = 3
_STEPS = 5
_FILES = 5
_QUOTED = 260


def for_session(situation: Situation) -> list[ToldLine]:
    settings, knowledge = situation.settings, knowledge_of(situation)
    has_room = settings.context_tokens >= estimate_tokens(framed(REQUEST))
    asks = situation.attended and settings.lessons and has_room
    request = [ToldLine(f"\n{REQUEST}", topic="request")] if asks else []
    where = f" on {inert(situation.project.name, 60)}" if situation.project else ""
    if situation.borrowed:
        where += ", the repository around this submodule, which has no history of its own"
    own = pieces.of_session(situation.db, situation.session) if situation.goes_on else []
    kept, preferences, others = _lessons(situation, knowledge)
    remembered = _memories(situation, knowledge)
    sections = [
        Section("This session so far", 0.5, _so_far(situation, knowledge, own)),
        Section(_KEPT, 0.3, kept),
        Section("Remembered", 0.25, remembered, "are told when they bear on a prompt"),
        Section(f"{_NOTED} of what the user prefers", 0.3, preferences),
        *_branch(situation),
        Section(_CHECKS, 0.06, _checks(situation, knowledge)),
        Section(_NOTED, 0.4, others),
        Section("Earlier work", 0, _earlier(situation)),
    ]
    tokens = settings.context_tokens - sum(estimate_tokens(line.text) for line in request)
    return fit(_PREFACE.format(where=where), sections, tokens) + request


def for_subagent(situation: Situation) -> list[ToldLine]:
    """Its brief holds the task. It lacks only how this user and this project work."""
    knowledge = knowledge_of(situation)
    kept, preferences, _ = _lessons(situation, knowledge, "preference")
    sections = [
        Section(_KEPT, 0.3, kept),
        Section("Remembered", 0.2, _memories(situation, knowledge, "preference")),
        Section(_CHECKS, 0.2, _checks(situation, knowledge)),
        Section(f"{_NOTED} of what the user prefers", 0.3, preferences),
    ]
    return fit(
        _SUBAGENT_PREFACE, sections, min(situation.settings.context_tokens, _SUBAGENT_TOKENS)
    )


def _lessons(
    situation: Situation, knowledge: Knowledge, only: str = ""
) -> list[Iterator[ToldLine]]:
    """What the user has kept, the other preferences, and the rest."""
    items = (
        [item for item in knowledge.foremost if item.kind == only] if only else knowledge.foremost
    )
    kept = [item for item in items if item.voice == "user"]
    preferences = [item for item in items if item.kind == "preference" and item.voice != "user"]
    others = (item for item in items if item.kind != "preference" and item.voice != "user")
    written = _rule_files(situation) if kept or preferences else ""

    def is_due(item: Known) -> bool:
        is_own = situation.goes_on and item.session_id == situation.session
        is_for_here = not (is_own or item.is_of_another_branch(situation.branch))
        is_written = written and bare(item.text) in written
        return (item.voice == "user" or is_for_here) and not is_written

    def lines(items: Iterable[Known]) -> Iterator[ToldLine]:
        chosen = list(presenting.fresh(filter(is_due, items), situation, _CANDIDATES))
        yield from presenting.lines_for(chosen, knowledge, situation)

    return [lines(kept), lines(preferences), lines(others)]


def _rule_files(situation: Situation) -> str:
    """What the agent reads by itself, from the session's folder up to the top of the checkout."""
    agent, texts = registry.find(situation.agent), []
    folder = Path(situation.place.path) if situation.place and situation.checkout else None
    for each in (folder, *folder.parents) if folder and agent else ():
        for name in agent.rule_files if agent and each.is_relative_to(situation.checkout) else ():
            with suppress(OSError, ValueError):
                texts += [bare((each / name).read_text("utf-8"))] if (each / name).is_file() else []
    return " ".join(texts)


def _memories(situation: Situation, knowledge: Knowledge, category: str = "") -> list[ToldLine]:
    """Without those from the agent's own memory, of which it has an index."""
    return [
        presenting.line_for(item, situation)
        for item in knowledge.memories.values()
        if category in ("", item.kind) and item.agent != situation.agent
    ]


def _so_far(situation: Situation, knowledge: Knowledge, own: list[Piece]) -> Iterator[ToldLine]:
    """What a compaction is apt to lose: the goal, the plan, the lessons and the files."""
    if not own:
        return
    *earlier, current = own
    yield from (_title(piece, "first") for piece in earlier[:1])
    yield _title(current, "last" if earlier else "the task")
    if current.request and current.title not in current.request:
        yield ToldLine(f"  The user asked: “{inert(current.request, _QUOTED)}”", (current.id,))
    yield from _state(current)
    for piece in [each for each in own if each.has_worked or each.steps][-1:]:
        yield from _steps((step for step in piece.steps if not step.closed_by), piece.branch)
    turns = pieces.turns_of(situation.db, situation.session)
    for turn in [turn for turn in turns if turn.plan and not turn.undone][-1:]:
        assert turn.plan
        yield ToldLine(
            f"- #{turn.id} Plan: {inert(f'{turn.plan.title}. {turn.plan.aim}', 400)}", (turn.id,)
        )
    learned = (item for item in knowledge.items if item.session_id == situation.session)
    agents = [item for item in presenting.fresh(learned, situation) if item.voice == "agent"]
    yield from presenting.lines_for(agents, knowledge, situation)
    if changed := list(dict.fromkeys(path for piece in own[::-1] for path in piece.files_changed)):
        more = f" and {counted(len(changed) - _FILES, 'other')}" if len(changed) > _FILES else ""
        yield ToldLine(f"- Changed: {', '.join(map(inert, changed[:_FILES]))}{more}", (current.id,))


def _branch(situation: Situation) -> Iterator[Section]:
    if not (piece := _last_piece(situation)):
        return
    db, branch = situation.db, piece.branch
    names = [f"Branch {inert(branch, 80)}" if branch else "Where the work stands"]
    names += [
        f"PR {r.number}" for r in piece.pull_requests[-1:] if r.number and r.action == "opened"
    ]
    names += [key for key in piece.tickets if key not in branch][:2]
    if (ending := pieces.ending_of(db, piece.project_id, branch)) and ending.at >= piece.last_at:
        names.append("since merged" if ending.merged else "since deleted")
    work = pieces.last_work(db, piece.project_id, branch)
    is_own = work and situation.goes_on and work.session_id == situation.session
    steps = pieces.open_steps(db, work) if work and not is_own else []
    lines = [_title(piece), *(_carried_on(db, piece) or _state(piece)), *_steps(steps, branch)]
    yield Section(ToldLine(", ".join(names), (piece.id,)), 0.2, lines)


def _last_piece(situation: Situation) -> Piece | None:
    """Another session's, and a person's if there is one. The branch of old work may be unknown."""
    branches = (situation.branch, "") if situation.branch else (None,)
    for minor, branch in product((False, True), branches) if situation.project else ():
        latest = pieces.latest(situation.db, situation.project_id, branch, minor=minor, limit=8)
        if piece := next((each for each in latest if each.session_id != situation.session), None):
            return piece
    return None


def _earlier(situation: Situation) -> Iterator[ToldLine]:
    if situation.project:
        told = _last_piece(situation)
        latest = pieces.latest(situation.db, situation.project_id, minor=False, limit=4 * _EARLIER)
        others = (
            p for p in latest if p.has_worked and p != told and p.session_id != situation.session
        )
        for piece in islice(others, _EARLIER):
            yield _title(piece, _origin(piece) + presenting.elsewhere(piece.branch, situation))


def _origin(piece: Piece) -> str:
    return f"{clock.age(piece.last_at)}, {inert(piece.agent, 30)}"


def _title(piece: Piece, about: str = "") -> ToldLine:
    return ToldLine(f"- #{piece.id} ({about or _origin(piece)}) {inert(piece.title)}", (piece.id,))


def _carried_on(db: sqlite3.Connection, piece: Piece) -> list[ToldLine]:
    """Work that shipped nothing, such as a plan, may have been finished on another branch."""
    if piece.commits or piece.pull_requests:
        return []
    later = (p for p in pieces.of_session(db, piece.session_id) if p.first_at > piece.last_at)
    there = next((p for p in later if p.has_worked and p.project_id == piece.project_id), None)
    if not there:
        return []
    text = f"  That session then worked on {inert(there.branch, 60)}: {inert(there.title)}"
    return [ToldLine(text, (there.id,))]


def _state(piece: Piece) -> Iterator[ToldLine]:
    if (
        piece.outcome
        and piece.title not in piece.outcome
        and (piece.commits or piece.author != "rules" or not piece.reply)
    ):
        yield ToldLine(f"  {inert(piece.outcome, 400)}", (piece.id,))
    if piece.reply and piece.author == "rules":
        said = inert(markdown.abridged(piece.reply, _QUOTED), 2 * _QUOTED)
        yield ToldLine(
            f"  The agent last said: “{said}”",
            (piece.id, piece.reply_id),
            f"quote {piece.reply_id}",
        )


def _steps(steps: Iterable[Step], branch: str) -> Iterator[ToldLine]:
    for step in islice(steps, _STEPS):
        text = f"- Open: #{step.id} {inert(step.text, 300)} ({clock.age(step.at)})"
        record = int(step.id.partition(".")[0])
        yield ToldLine(text, (record,), until_merged=branch not in TRUNKS)


def _checks(situation: Situation, knowledge: Knowledge) -> Iterator[ToldLine]:
    for check in checks_of(situation.db, situation.project_id, knowledge.items):
        where = f" (in {inert(check.folder)}/)" if check.folder != "." else ""
        yield ToldLine(f"- `{check.command}`{where}", (check.id,))
