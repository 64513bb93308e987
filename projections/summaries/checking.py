"""What the checks of a piece of work came to, and what failed on the way."""

from collections.abc import Iterable, Sequence

from memlog.projections.rules.failures import is_a_slip
from memlog.projections.summaries.material import Call, Turn
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.work import Check

CHECKS = ("tests", "types", "build", "lint")  # the most telling first
_FAILURES = 3


def last_runs(calls: Iterable[Call]) -> dict[str, Call]:
    """Of each kind of check."""
    ran = (call for call in calls if call.verifies and call.outcome in ("ok", "failed"))
    return {kind: call for call in ran for kind in call.verifies.split(" && ") if kind in CHECKS}


def _still_fails(call: Call, turns: Sequence[Turn]) -> bool:
    """Whether nothing that followed a failed check puts its result in doubt."""
    later = [turn for turn in turns if turn.last_at >= call.at]
    return not is_a_slip(call.error) and not any(
        turn.changed_at > call.at
        or any(reply.at > call.at and reply.closing.excuses for reply in turn.closings)
        or any(each.commits and each.at > call.at for each in turn.calls)
        for turn in later
    )


def failed_runs(turns: Sequence[Turn]) -> dict[str, Call]:
    """Of each kind of check that still fails. Some other tests passing doesn't settle it."""
    calls = [call for turn in turns for call in turn.calls]
    runs = last_runs(calls)
    for kind, call in last_runs(each for each in calls if not each.details.is_partial).items():
        if runs[kind].passed and not call.passed:
            runs[kind] = call
    return {
        kind: call for kind, call in runs.items() if not call.passed and _still_fails(call, turns)
    }


def last_check(piece: Piece) -> Check | None:
    """One that fails comes first."""
    passed = {kind: call for kind, call in last_runs(piece.calls).items() if call.passed}
    runs = failed_runs(piece.turns) or passed
    if not runs:
        return None
    kind = min(runs, key=CHECKS.index)
    call = runs[kind]
    text = f"Ran {kind}: passed" if call.commits else call.title
    is_current = all(turn.changed_at <= call.at for turn in piece.turns)
    text += "" if is_current else " (before the last changes)"
    return Check(call.id, kind, bool(call.passed), text, is_current)


def failures(piece: Piece) -> tuple[str, ...]:
    """What the agent said was a dead end, and then the latest errors that teach something.

    A slip of the shell or of git doesn't, nor a compiler's or linter's finding that was put right.
    """
    dead_ends = (text for turn in piece.turns for text in turn.closing.dead_ends)
    mended = {kind for kind, call in last_runs(piece.calls).items() if call.passed} - {"tests"}
    errors = {
        call.error or call.title: _with_its_error(call)
        for call in piece.calls
        if not call.passed and (call.details.failing or (call.error and not is_a_slip(call.error)))
        if call.verifies not in ("", *mended) and not call.verifies.startswith(("git ", "gh "))
    }
    return tuple(filter(None, dict.fromkeys([*dead_ends, *reversed(errors.values())])))[:_FAILURES]


def _with_its_error(call: Call) -> str:
    """A bare count tells nothing, and an error that is no exception may be a passing test's log."""
    if not call.details.is_bare:
        return call.title
    return f"{call.title} ({call.error})" if "Error" in call.error else ""
