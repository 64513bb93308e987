"""What a piece of work shows about the steps that were named before it."""

import json
from collections.abc import Iterator, Sequence

from memlog.projections.rules.paths import file_name, is_a_plan, is_a_todo
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.steps import has_reservations
from memlog.projections.summaries.checking import CHECKS
from memlog.projections.summaries.material import Amendment, Call, Reply, Turn
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.work import Evidence, Work

_MARKDOWN_FILE = regex(r"(?<![\w./-])[\w./-]+\.md\b")


def evidence_in(piece: Piece, work: Work, closed: Sequence[Amendment]) -> tuple[Evidence, ...]:
    """`closed` has the steps that a model found done."""
    found = [each for turn in piece.turns for each in _evidence_in(turn, work)]
    found += [
        Evidence(each.at, "closed", text, work.branch)
        for each in closed
        if work.first_at <= each.at <= work.last_at
        for text in json.loads(each.content)
    ]
    found += [Evidence(call.at, "done", text, work.branch) for call, text in piece.ticked_off]
    taken_up = [*plans_followed(piece, work), *map(file_name, filter(is_a_todo, piece.changed))]
    found += [Evidence(work.last_at, "did", name, work.branch) for name in taken_up]
    if _did_as_asked(piece, work):
        found.append(Evidence(work.last_at, "done", work.title, work.branch))
    return tuple({each[1:]: each for each in sorted(found)}.values())


def _did_as_asked(piece: Piece, work: Work) -> bool:
    last = piece.turns[-1]
    if last.closing.next_steps or last.request.objects or (work.check and not work.check.passed):
        return False
    is_reported = last.closings and not has_reservations(last.closing.outcome.partition(". ")[0])
    return bool(piece.changed and (work.commits or is_reported))


def plans_followed(piece: Piece, work: Work) -> list[str]:
    """The plans that it carries out: by the name of their file, or else by their title."""
    if all(map(is_a_plan, piece.changed)):
        return []
    asked = [turn for turn in piece.turns if turn.changed or turn is piece.turns[0]]
    paths = [path for turn in asked for path in _MARKDOWN_FILE.findall(turn.prompt[:1000])]
    if any(turn.changes_code for turn in asked):
        paths += (*work.files_changed, *work.files_read)
    titles = [turn.request.plan.title for turn in asked if turn.request.plan]
    return [*map(file_name, filter(is_a_plan, paths)), *titles]


def _evidence_in(turn: Turn, work: Work) -> Iterator[Evidence]:
    def said(source: Turn | Reply | Call, kind: str, texts: Sequence[str]) -> list[Evidence]:
        return [Evidence(source.at, kind, text, source.branch or work.branch) for text in texts]

    yield from said(turn, "done", turn.request.finished)
    yield from said(turn, "withdrawn", turn.request.withdrawn)
    if number := turn.request.says_merged:
        yield from said(turn, "merged", [turn.branch if number == "#" else number])
    for reply in turn.closings:
        yield from said(reply, "done", reply.closing.finished)
        yield from said(reply, "withdrawn", reply.closing.withdrawn)
    for call in turn.calls:
        passed = [kind for kind in call.verifies.split(" && ") if call.passed and kind in CHECKS]
        opened = [each.title for each in call.pull_requests if each.action == "opened"]
        merged = [
            each.branch or (f"#{each.number}" if each.number else turn.branch)
            for each in call.pull_requests
            if each.action == "merged"
        ]
        merged += [call.details.merged] * (call.details.merged != call.branch)  # or it only syncs
        yield from said(call, "did", passed if turn.changed or not call.details.is_partial else ())
        yield from said(call, "done", [*(commit.subject for commit in call.commits), *opened])
        yield from said(call, "merged", list(filter(None, merged)))
