"""What a piece of work was, how it ended and why, in the words of those who knew."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from memlog.projections.rules import Commit, PullRequest, pull_requests
from memlog.projections.rules.accounts import ACCOUNT_LENGTH, is_routine, unnumbered
from memlog.projections.rules.causes import reason_in
from memlog.projections.rules.failures import is_a_slip
from memlog.projections.rules.paths import file_name, is_a_plan
from memlog.projections.rules.planning import aim_of_compaction
from memlog.projections.rules.reading import Document, Plan
from memlog.projections.rules.tickets import tickets_in, tickets_of_branch
from memlog.projections.rules.wording import as_sentence, listed, whole
from memlog.projections.rules.words import share, topics
from memlog.projections.summaries.material import Call, Turn
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.work import Check, Work
from memlog.source_code import is_markdown
from memlog.text import one_line

CHECKS = ("tests", "types", "build", "lint")  # the most telling first
_OUTCOME_LENGTH = 360
_FAILURES = 3
_UNFINISHED = "It had not finished when last seen."
_ASKED = 4000
_NAMES = 40  # of each file


def describe(piece: Piece, fallback_id: int, session: dict[str, Any]) -> Work:
    """`session` has the fields that all its pieces share."""
    turns = piece.turns
    commits = _standing(commit for turn in turns for commit in turn.commits)
    requests = merged_requests(_requests_of(piece))
    branch = _branch(piece, commits)
    title = one_line(_title(piece, commits, requests), 200)
    read = sum((turn.read for turn in turns), Counter[str]())
    subjects = (*(commit.subject for commit in commits), *(each.title for each in requests))
    tickets = [*tickets_of_branch(branch), *(key for turn in turns for key in turn.request.tickets)]
    return Work(
        **session,
        id=next((turn.id for turn in turns if turn.id), fallback_id),
        branch=branch,
        first_at=turns[0].at,
        last_at=turns[-1].last_at,
        first_prompt=turns[0].number,
        last_prompt=turns[-1].number,
        author="rules",
        title=title,
        asked="\n\n".join(turn.prompt for turn in turns if turn.prompt)[:_ASKED],
        outcome=_outcome(piece, title, commits, requests),
        why=_why(piece, commits, requests),
        failures=_failures(piece),
        check=_last_check(piece),
        files_changed=_by_weight(piece.changed),
        files_read=tuple(path for path in _by_weight(read) if path not in piece.changed),
        names=_names(piece),
        commits=commits,
        pull_requests=requests,
        tickets=tuple(dict.fromkeys([*tickets, *tickets_in("\n".join(subjects))])),
    )


def merged_requests(handled: Iterable[PullRequest]) -> tuple[PullRequest, ...]:
    """Each once, with all that is known of it. One that isn't named is the one before."""
    known: list[PullRequest] = []
    for new in handled:
        old = next((each for each in reversed(known) if _is_same_request(new, each)), None)
        if old is None:
            known.append(new)
            continue
        said = {name: value for name in new.__struct_fields__ if (value := getattr(new, name))}
        said |= {"action": old.action} if new.action == "edited" else {}
        known[known.index(old)] = replace(old, **said | {"branch": old.branch or new.branch})
    return tuple(known)


def last_runs(calls: Iterable[Call]) -> dict[str, Call]:
    """Of each kind of check."""
    ran = (call for call in calls if call.verifies and call.outcome in ("ok", "failed"))
    return {kind: call for call in ran for kind in call.verifies.split(" && ") if kind in CHECKS}


def _is_same_request(new: PullRequest, old: PullRequest) -> bool:
    if new.number and old.number:
        return new.number == old.number
    return new.action != "opened" and (not new.branch or new.branch == old.branch)


def _requests_of(piece: Piece) -> Iterator[PullRequest]:
    """A pull request is opened from the branch that was last committed to, or is checked out."""
    committed_to = ""
    for call in piece.calls:
        committed_to = call.commits[-1].branch if call.commits else committed_to
        for each in call.pull_requests:
            head = committed_to or call.branch if each.action == "opened" else ""
            yield replace(each, branch=each.branch or head)


def _standing(commits: Iterable[Commit]) -> tuple[Commit, ...]:
    """An amended commit stands for the one that it amends."""
    return tuple({commit.subject: commit for commit in commits}.values())


def _branch(piece: Piece, commits: Sequence[Commit]) -> str:
    """Where its changes went, though the session may have gone back to another branch since."""
    changing = [turn for turn in piece.turns if turn.changed] or piece.turns
    seen = [turn.branch for turn in piece.turns]
    seen += [
        each for turn in changing for each in (turn.branch, *(r.branch for r in turn.closings))
    ]
    seen += [commit.branch for commit in commits]
    return next(filter(None, reversed(seen)), "")


def _plans(piece: Piece) -> list[Plan]:
    given = [turn.request.plan for turn in piece.turns]
    made = [call.details.plan for call in piece.calls]
    return [plan for plan in (*given, *reversed(made)) if plan and plan.title]


def _title(piece: Piece, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> str:
    turns = piece.turns
    asked = [turn.request for turn in turns if turn.request.title]
    shipped = topics(" ".join([*(c.subject for c in commits), *(r.title for r in requests)]))
    # Later in a session, a prompt may be a mere remark that led to the work.
    is_remark = (
        bool(asked and shipped and turns[0].number > 1) and share(asked[0].topics, shipped) < 0.3
    )
    if asked and asked[0].is_telling and not is_remark:
        return asked[0].title
    candidates = (
        *(each.title for each in requests),
        *(plan.title for plan in _plans(piece)),
        *(commit.subject for commit in commits),
        *(each.title for each in _documents(piece) if not any(t.changes_code for t in turns)),
        *(aim_of_compaction(turn.compaction) for turn in turns if turn.compaction),
        *(request.error for request in asked[:1] if not request.command),
        *(request.title for request in asked[:1] if not request.is_pasted and request.topics),
        *(request.title for request in asked if request.is_telling),
        *(whole([turn.closing.cause], 100) for turn in turns),
        *(request.title for request in asked),
        *(turn.closing.outcome for turn in turns),
        _changes(piece.changed),
        *(call.title for call in piece.calls),
    )
    return next(filter(None, candidates), "")


def _outcome(
    piece: Piece, title: str, commits: Sequence[Commit], requests: Sequence[PullRequest]
) -> str:
    changing = [turn for turn in piece.unchallenged if turn.changed]
    shipped = _shipping(title, commits, requests)
    if not changing and piece.changed and not shipped:
        return f"{_changes(piece.changed)}. The user objected to the change."
    if not changing:
        return shipped or _finding(piece)
    first, later = _reports(piece, changing)
    if shipped and piece.is_shipped:
        # A commit's subject has the last word, and an account that was revised since may be wrong.
        return whole([shipped, first] if first and not later else [shipped], _OUTCOME_LENGTH)
    first = first or f"{changing[0].closing.verdict} {_changes(piece.changed)}.".lstrip()
    if shipped:
        return f"{shipped} Not committed since: {later or first}"
    told = f"{first} Later: {later}" if later else first
    last = next(turn for turn in reversed(piece.turns) if turn.changed)
    if last is not changing[-1]:
        return f"{told} The user objected to the last change."
    return f"{told} {_UNFINISHED}" if last is piece.turns[-1] and not last.closings else told


def _reports(piece: Piece, changing: list[Turn]) -> tuple[str, str]:
    """What was said of the main change, and of the last one if that is another."""
    told = {turn.number: text for turn in changing if (text := turn.account)}
    numbers = {turn.number for turn in changing}
    done = [(call.prompt_number, unnumbered(text)) for call, text in ticked_off(piece)]
    done = [(number, text) for number, text in done if number in numbers and not is_routine(text)]
    names = [file_name(path) for path in _by_weight(piece.changed)]
    is_on_paper = all(map(is_markdown, names)) and not any(turn.ships for turn in piece.turns)
    if len(done) > bool(told) and not is_on_paper:  # the list has the breadth that an opening lacks
        texts = [text.rstrip(".") for _, text in done]
        main, first = done[-1][0], f"Finished: {listed(texts, ACCOUNT_LENGTH, '; ')}."
    else:
        most = max(turn.changed.total() for turn in changing)
        weighty = [turn for turn in changing if 4 * turn.changed.total() > most or is_on_paper]
        main = next((turn.number for turn in weighty if turn.number in told), weighty[0].number)
        first = told.get(main, "")
    if is_on_paper:  # which must be plain, or a plan would pass for the work
        written = _documents(piece)
        if written and (all(is_a_plan(each.path) for each in written) or not first):
            return f"Wrote {_listed_documents(written)}, and changed no code.", ""
        if first and not any(name in first for name in names):
            lead = (
                f"Wrote {_listed_documents(written)}."
                if written
                else f"Changed only {listed(names, 80)}:"
            )
            first = f"{lead} {first}"
    return first, told[max(told)] if told and max(told) > main else ""


def _documents(piece: Piece) -> list[Document]:
    return list(
        dict.fromkeys(call.details.document for call in piece.calls if call.details.document)
    )


def _listed_documents(documents: list[Document]) -> str:
    named = [
        f"“{title}” ({file_name(path)})" if title else file_name(path) for path, title in documents
    ]
    return listed(named, 240)


def ticked_off(piece: Piece) -> Iterator[tuple[Call, str]]:
    """Each to-do, with the call that completed it."""
    texts: dict[str, str] = {}
    seen = set()
    for call in piece.calls:
        for todo in call.todos or ():
            text = texts[todo.id] = todo.text or texts.get(todo.id, "")
            if text and todo.status == "completed" and text not in seen:
                seen.add(text)
                yield call, text


def _finding(piece: Piece) -> str:
    """Of work that changed nothing: its plan, its cause or its answer."""
    proposed = [call for call in piece.calls if call.details.plan and call.details.plan.title]
    if proposed and (plan := proposed[-1].details.plan):
        verb = "Approved" if proposed[-1].outcome == "ok" else "Proposed"
        return as_sentence(f"{verb} a plan, and changed nothing yet: {plan.title}")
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


def _changes(changed: Counter[str]) -> str:
    names = list(dict.fromkeys(map(file_name, _by_weight(changed))))
    return f"Changed {listed(names, 90)}" if names else ""


def _why(piece: Piece, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> str:
    last_change = max((turn.number for turn in piece.turns if turn.changed), default=None)

    def is_aside(turn: Turn) -> bool:
        return last_change is not None and turn.number > last_change

    candidates = (
        *(turn.closing.cause for turn in reversed(piece.unchallenged) if not is_aside(turn)),
        *(plan.aim for plan in _plans(piece)),
        *(reason_in(commit.body) for commit in commits),
        *(reason_in(request.body) for request in requests),
    )
    return next(filter(None, candidates), "")


def _failures(piece: Piece) -> tuple[str, ...]:
    """What the agent said was a dead end, and then the latest errors that teach something.

    A slip of the shell or of git doesn't, nor a compiler's or linter's finding that was put right.
    """
    dead_ends = (text for turn in piece.turns for text in turn.closing.dead_ends)
    mended = {kind for kind, call in last_runs(piece.calls).items() if call.passed} - {"tests"}
    errors = {
        call.error or call.title: call.title
        for call in piece.calls
        if not call.passed and (call.details.failing or (call.error and not is_a_slip(call.error)))
        if call.verifies not in ("", *mended) and not call.verifies.startswith(("git ", "gh "))
    }
    return tuple(dict.fromkeys([*dead_ends, *reversed(errors.values())]))[:_FAILURES]


def still_fails(call: Call, turns: Sequence[Turn]) -> bool:
    """Whether nothing that followed a failed check puts its result in doubt."""
    later = [turn for turn in turns if turn.last_at >= call.at]
    return not is_a_slip(call.error) and not any(
        turn.changed_at > call.at
        or any(reply.at > call.at and reply.closing.excuses for reply in turn.closings)
        or any(each.commits and each.at > call.at for each in turn.calls)
        for turn in later
    )


def _last_check(piece: Piece) -> Check | None:
    """One that fails comes first."""
    runs = last_runs(piece.calls)
    ran = [kind for kind in CHECKS if kind in runs]
    known = [kind for kind in ran if runs[kind].passed or still_fails(runs[kind], piece.turns)]
    if not known:
        return None
    kind = min(known, key=lambda kind: runs[kind].passed)
    call = runs[kind]
    text = f"Ran {kind}: passed" if call.commits else call.title
    return Check(call.id, kind, bool(call.passed), text)


def _names(piece: Piece) -> dict[str, tuple[str, ...]]:
    seen: dict[str, dict[str, None]] = {}
    for path, names in (each for turn in piece.turns for each in turn.names):
        seen.setdefault(path, {}).update(dict.fromkeys(names))
    return {path: tuple(names)[:_NAMES] for path, names in seen.items()}


def _by_weight(files: Counter[str]) -> tuple[str, ...]:
    """Those outside the project last."""
    paths = (path for path, _ in files.most_common())
    return tuple(sorted(paths, key=lambda path: path.startswith(("/", "~", "../"))))
