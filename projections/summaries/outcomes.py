"""How a piece of work ended."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from memlog.projections.rules import Commit, PullRequest, pull_requests
from memlog.projections.rules.accounts import ACCOUNT_LENGTH, is_routine, unnumbered
from memlog.projections.rules.paths import file_name, is_a_plan
from memlog.projections.rules.reading import Document
from memlog.projections.rules.wording import as_sentence, listed, whole
from memlog.projections.summaries.material import Turn
from memlog.projections.summaries.pieces import Piece, by_weight
from memlog.source_code import is_markdown

_OUTCOME_LENGTH = 360
_UNFINISHED = "It had not finished when last seen."


def outcome_of(
    piece: Piece, title: str, commits: Sequence[Commit], requests: Sequence[PullRequest]
) -> str:
    changing = [turn for turn in piece.unchallenged if turn.changed]
    shipped = _shipping(title, commits, requests)
    if not changing and piece.changed and not shipped:
        return f"{changes_in(piece.changed)}. The user objected to the change."
    if not changing:
        return shipped or _finding(piece)
    first, later = _reports(piece, changing)
    if shipped and piece.is_shipped:
        # A commit's subject has the last word, and an account that was revised since may be wrong.
        if first and not later:
            return whole([shipped, first], _OUTCOME_LENGTH)
        says_what = any(each.title not in ("", title) for each in requests) or (
            not requests and any(each.subject != title for each in commits)
        )
        return shipped if says_what else f"{shipped} {changes_in(piece.changed)}."
    first = first or _from_the_edits(changing, piece.changed)
    if shipped:
        return f"{shipped} After that: {later or first}"
    told = f"{first} Later: {later}" if later else first
    last = next(turn for turn in reversed(piece.turns) if turn.changed)
    if last is not changing[-1]:
        return f"{told} The user objected to the last change."
    is_unfinished = last is piece.turns[-1] and last.worked_at and not last.closings
    return f"{told} {_UNFINISHED}" if is_unfinished else told


def _reports(piece: Piece, changing: list[Turn]) -> tuple[str, str]:
    """What was said of the main change, and of the last one if that is another."""
    told = {turn.number: text for turn in changing if (text := turn.account)}
    numbers = {turn.number for turn in changing}
    done = [(call.prompt_number, unnumbered(text)) for call, text in piece.ticked_off]
    done = [(number, text) for number, text in done if number in numbers and not is_routine(text)]
    names = [file_name(path) for path in by_weight(piece.changed)]
    is_on_paper = all(map(is_markdown, names)) and not any(turn.ships for turn in piece.turns)
    if len(done) > bool(told) and not is_on_paper:  # the list has the breadth that an opening lacks
        texts = [text.rstrip(".") for _, text in done]
        main, first = done[-1][0], f"Finished: {listed(texts, ACCOUNT_LENGTH, '; ')}."
    else:
        most = max(turn.changed.total() for turn in changing)
        weighty = [turn for turn in changing if 4 * turn.changed.total() > most or is_on_paper]
        main = next((turn.number for turn in weighty if turn.number in told), weighty[0].number)
        first = told.get(main, "")
    later = told[max(told)] if told and max(told) > main else ""
    return _on_paper(piece.documents, names, first, later) if is_on_paper else (first, later)


def _on_paper(written: list[Document], names: list[str], first: str, later: str) -> tuple[str, str]:
    """It must be plain that only documents changed, or a plan would pass for the work."""
    titled = [
        f"“{title}” ({file_name(path)})" if title else file_name(path) for path, title in written
    ]
    wrote = f"Wrote {listed(titled, 240)}"
    if written and (all(is_a_plan(each.path) for each in written) or not first):
        return f"{wrote}.", ""
    if not first or any(name in first for name in names):
        return first, later
    return f"{wrote}. {first}" if written else f"Changed only {listed(names, 80)}: {first}", later


def _from_the_edits(changing: list[Turn], changed: Counter[str]) -> str:
    """For want of an account: the files, and what the edits added to them or removed."""
    notes = list(dict.fromkeys(title for turn in changing for title in turn.edits))
    return whole(map(as_sentence, (changes_in(changed), *notes)), ACCOUNT_LENGTH)


def _finding(piece: Piece) -> str:
    """Of work that changed nothing: its plan, its cause or its answer."""
    proposed = [call for call in piece.calls if call.details.plan and call.details.plan.title]
    if proposed and (plan := proposed[-1].details.plan):
        verb = "Approved" if proposed[-1].outcome == "ok" else "Proposed"
        return as_sentence(f"{verb} a plan: {plan.title}")
    told = [turn for turn in piece.unchallenged if turn.closing.outcome]
    revised = [turn for turn in told if turn.closing.cause or turn.closing.withdrawn]
    if told:
        return (revised[-1] if revised else told[0]).account
    last = piece.turns[-1]
    return last.closing.verdict if last.closings else _UNFINISHED * bool(last.worked_at)


def _shipping(title: str, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> str:
    if requests:
        shown = (replace(each, title="") if each.title == title else each for each in requests[-3:])
        headlines = " ".join(as_sentence(pull_requests.headline(each)) for each in shown)
        if not commits or any(each.title for each in requests):
            return headlines
        return f"{_shipping(title, commits, ())} {headlines}"
    if [commit.subject for commit in commits] == [title]:
        return f"Committed as {commits[0].hash}." if commits[0].hash else "Committed."
    subjects = [f"“{commit.subject}”" for commit in commits]
    return f"Committed {listed(subjects, 240)}." if commits else ""


def changes_in(changed: Counter[str]) -> str:
    names = list(dict.fromkeys(map(file_name, by_weight(changed))))
    return f"Changed {listed(names, 90)}" if names else ""
