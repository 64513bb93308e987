"""The steps that a session leaves open."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from memlog.projections.rules.accounts import is_a_chore
from memlog.projections.rules.paths import file_name, is_a_plan, is_a_todo
from memlog.projections.rules.steps import resembles
from memlog.projections.rules.wording import listed
from memlog.projections.summaries import steps
from memlog.projections.summaries.checking import failed_runs
from memlog.projections.summaries.evidence import plans_followed
from memlog.projections.summaries.material import Call, Reply
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.steps import Step
from memlog.projections.summaries.todos import open_todos
from memlog.projections.summaries.work import Sequel, Work
from memlog.text import one_line

_MOST = 24
_OVERTAKEN = 6  # turns of work, after which a step that was last named before them is stale
_FAILS = {"tests": "A test", "types": "The type check", "build": "The build", "lint": "Lint"}


def left_open(
    described: Sequence[tuple[Piece, Work]],
    sequels: Sequence[Sequel],
    written: Sequence[Step],
    since: int,
) -> list[Step]:
    """`written` are the steps that a model or another tool saw at the time `since`."""
    planned = list(_planned(described))
    said = [step for piece, work in reversed(described) for step in _said(piece, work, sequels)]
    worked = [
        turn.at for piece, _ in described for turn in piece.turns if turn.changed or turn.ships
    ]
    said = [step for step in said if len(worked) - bisect(worked, step.at) < _OVERTAKEN]
    # One that the rules found too keeps their id, so that its tick outlasts the model's answer.
    kept = [s for s in said if s.at > since or any(resembles(s.text, w.text) for w in written)]
    added = [w for w in written if not any(resembles(w.text, s.text) for s in (*planned, *kept))]
    kept = [s for s in kept if not any(resembles(s.text, item.text) for item in planned)]
    named = [
        *_failing(described),
        *planned,
        *kept,
        *added,
        *_unbegun(described),
        *_filed(described),
    ][: 4 * _MOST]
    named = [step for step in named if not is_a_chore(step.text)]
    over = steps.settled(named, sequels)
    return steps.distinct(step for step in named if step.id not in over)[:_MOST]


def _step_of(work: Work, source: Reply | Call, number: int, text: str) -> Step:
    return Step(
        id=f"{source.id}.{number}",
        text=one_line(text, steps.STEP_LENGTH),
        session_id=work.session_id,
        project_id=work.project_id,
        work_id=work.id,
        branch=source.branch or work.branch,
        at=source.at,
        source=source.key,
    )


def _planned(described: Sequence[tuple[Piece, Work]]) -> Iterator[Step]:
    works = {turn.number: (piece, work) for piece, work in described for turn in piece.turns}
    for item in open_todos([turn for piece, _ in described for turn in piece.turns]):
        piece, work = works[item.call.prompt_number]
        plan = "".join(plans_followed(piece, work)[:1])  # later work on it makes its own list
        yield replace(_step_of(work, item.call, item.number, item.text), at=item.at, awaits=plan)


def _said(piece: Piece, work: Work, sequels: Sequence[Sequel]) -> list[Step]:
    """The latest mentions first."""
    named: list[Step] = []
    is_drafting = was_changed = False
    for turn in piece.turns:
        is_drafting |= turn.request.wants_draft
        own = [sequel for sequel in sequels if sequel.id == work.id]
        if named and turn.changed and turn.request.only_goes_on and not steps.settled(named, own):
            named = []  # it was told to go on, and did, but nobody can tell how far
        if turn.closing.cause and not was_changed:
            named = []  # they were guesses at a cause that is now known
        was_changed |= bool(turn.changed)
        for reply in () if is_drafting and not turn.changes_code else turn.closings:
            texts = reply.closing.next_steps
            new = [_step_of(work, reply, number, text) for number, text in enumerate(texts, 1)]
            named = new if len(new) > 1 else [*new, *named]  # a passing remark replaces no list
    return named


def _unbegun(described: Sequence[tuple[Piece, Work]]) -> Iterator[Step]:
    """Plans that were approved or written down, after which no code has changed."""
    turns = [(turn, work) for piece, work in described for turn in piece.turns]
    is_untouched = True  # an approved plan may be about documents, or be dropped in talk
    for turn, work in takewhile(lambda each: not each[0].changes_code, reversed(turns)):
        is_untouched &= not turn.changed
        for call in turn.calls:
            if call.details.document and is_a_plan(path := call.details.document.path):
                step = _step_of(work, call, 1, f"Carry out the plan in {path}")
                yield replace(step, awaits=file_name(path))
            elif (plan := call.details.plan) and call.outcome == "ok" and is_untouched:
                step = _step_of(work, call, 1, f"Carry out the approved plan: {plan.title}")
                yield replace(step, awaits=plan.title)
        is_untouched &= not turn.request.objects


def _filed(described: Sequence[tuple[Piece, Work]]) -> Iterator[Step]:
    """To-dos that were written down as files, which are open until other work touches them."""
    for piece, work in reversed(described):
        for call in piece.calls:
            if (todo := call.details.document) and todo.title and is_a_todo(todo.path):
                step = _step_of(work, call, 1, f"{todo.title}, filed as {todo.path}")
                yield replace(step, awaits=file_name(todo.path))


def _failing(described: Sequence[tuple[Piece, Work]]) -> Iterator[Step]:
    """Checks whose last run failed for a reason that it names."""
    works = {turn.number: work for piece, work in described for turn in piece.turns}
    turns = [turn for piece, _ in described for turn in piece.turns]
    for kind, call in failed_runs(turns).items():
        failing = call.details.failing
        if failing or call.error:
            text = f"{_FAILS[kind]} still fails: {call.error}"
            text = f"Fix the failing tests: {listed(failing, 160)}" if failing else text
            yield replace(_step_of(works[call.prompt_number], call, 1, text), awaits=kind)
