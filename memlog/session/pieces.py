"""Pieces of work: which turns belong together, and what is known of each run of them."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from memlog import clock, markdown
from memlog.events import SessionDelegated, Summary, SummaryImported, TurnDistilled, WorkWording
from memlog.session.calls import pull_requests
from memlog.session.calls.reading import Commit, PullRequest
from memlog.session.calls.wording import listed
from memlog.session.hindsight import Hindsight
from memlog.session.model import Piece, Quoted, Step, Turn
from memlog.session.steps import open_todos
from memlog.session.tickets import tickets_of
from memlog.session.titles import length
from memlog.text import distinct, one_line

_BREAK = 6 * clock.HOUR
_BRIEF = 5  # words of a prompt, which can then hardly set out a new task
_TITLE = 110
_OUTCOME = 300
_NAMED = 3  # commits or pull requests in an outcome


def pieces_of(turns: Sequence[Turn], hindsight: Hindsight) -> list[Piece]:
    turns = [turn for turn in turns if not turn.undone]
    runs: list[list[Turn]] = []
    for turn in turns:
        if not (runs and _carries_on(runs[-1], turn)):
            runs.append([])
        runs[-1].append(turn)
    todos = list(open_todos(turns))
    is_unattended = any(hindsight.of(SessionDelegated)) or (
        sum(bool(turn.first_prompt) for turn in turns) == 1 and any(t.scripted for t in turns)
    )
    pieces = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        piece = _described(run)
        piece.minor = is_unattended or not any(turn.calls or turn.reply for turn in run)
        _reword(piece, run, hindsight, following[0].first_at if following else clock.LATEST)
        left = piece.steps or [*_steps(run, piece), *(s for turn, s in todos if turn in run)]
        piece.steps = tuple(replace(s, closed_by=hindsight.closed_by(s.text, s.at)) for s in left)
        corrected = hindsight.corrections(run[0].keys)
        piece.title = one_line(corrected.get("piece title") or piece.title, 200)
        piece.is_named |= "piece title" in corrected
        piece.outcome = corrected.get("piece outcome", piece.outcome)
        if "piece outcome" in corrected:
            piece.is_corrected, piece.reply = True, ""
        pieces.append(piece)
    return pieces


def _carries_on(run: Sequence[Turn], turn: Turn) -> bool:
    last = run[-1]
    if turn.project_id != last.project_id or turn.first_at - last.last_at > _BREAK:
        return False
    if not last.first_prompt:
        return True  # what came before any prompt
    changed = {path for each in run for path in each.files_changed}
    if turn.plan:
        return not changed and not any(each.plan for each in run)
    if turn.has_worked and not turn.files_changed:
        return True  # it only ships the work
    is_brief = turn.words <= _BRIEF and not turn.request.text.startswith("/")
    if any(each.commits for each in run) or (changed and turn.branch != last.branch):
        return is_brief and not (turn.files_changed or turn.files_read)
    if changed and turn.files_changed:
        return not changed.isdisjoint(turn.files_changed)
    touched = changed.union(*(each.files_read for each in run))
    is_answer = last.ends_asking and not changed
    return is_brief or is_answer or not touched.isdisjoint(turn.files_changed or turn.files_read)


def _described(run: Sequence[Turn]) -> Piece:
    first, last = run[0], run[-1]
    changed = distinct(path for turn in run for path in turn.files_changed)
    commits = _without_amended(commit for turn in run for commit in turn.commits)
    requests = merged_requests(request for turn in run for request in turn.pull_requests)
    worked = [turn for turn in run if turn.files_changed or turn.commits]
    # A last "thanks" or "commit it" says less than the reply that reported on the work.
    reported = (turn for turn in reversed(run) if turn.reply and turn.files_changed)
    report = next(reported, None) or next((turn for turn in reversed(run) if turn.reply), last)
    planned = next((turn for turn in run if turn.plan), first)
    asked = max(run[:2], key=lambda turn: bool(turn.request) + (turn.words > _BRIEF))
    asked = first if first.request and first.has_worked else asked
    check = None
    for turn in run:
        check = turn.check or (
            replace(check, is_current=False) if check and turn.files_changed else check
        )
    branch = next(
        (turn.branch for turn in reversed(run) if turn.commits), (worked or run)[-1].branch
    )
    subjects = [*(commit.subject for commit in commits), *(each.title for each in requests)]
    named = distinct(key for turn in run for key in turn.keys_named)
    closing = next((turn for turn in reversed(run) if turn.reply), last)
    quoted = (*asked.request.sources, *report.reply.sources, planned.plan_key)
    piece = Piece(
        id=first.id,
        key=first.key,
        session_id=first.session_id,
        agent=first.agent,
        project=first.project,
        project_id=first.project_id,
        branch=branch,
        first_at=first.first_at,
        last_at=last.last_at,
        first_prompt=first.first_prompt,
        last_prompt=last.last_prompt,
        title="",
        request=asked.request.text,
        reply=closing.reply.text,
        reply_id=closing.reply_id,
        sources=distinct((*quoted, *(key for turn in run for key in turn.shipped_by))),
        check=check,
        files_changed=changed,
        files_read=distinct(p for turn in run for p in turn.files_read if p not in changed),
        commits=commits,
        pull_requests=requests,
        ends_committed=bool(worked) and worked[-1].ends_committed,
        tickets=tickets_of(branch, subjects, named),
        keys_named=named,
    )
    piece.title = _title(piece, planned.plan.title if planned.plan else "", report.reply)
    piece.is_named = bool(planned.plan or commits or any(each.title for each in requests))
    piece.outcome = _shipped(piece) or markdown.abridged(report.reply.text, _OUTCOME)
    bodies = (r.body for turn in run for r in turn.pull_requests if r.title == piece.title)
    reasons = (
        planned.plan.aim if planned.plan else "",
        *bodies,
        *(commit.body for commit in commits[:1] if len(commits) <= 2 and not requests),
    )
    piece.why = next(filter(None, (markdown.gist(reason, _OUTCOME) for reason in reasons)), "")
    return piece


def _title(piece: Piece, plan: str, reply: Quoted) -> str:
    """The words of somebody who knew, before the request, which may ramble or say "go on"."""
    opened = [each.title for each in piece.pull_requests if each.title]
    request = markdown.whole(markdown.sentences(piece.request), _TITLE)
    said = markdown.whole(markdown.sentences(reply.text), _TITLE)
    changed = f"Changed {listed(piece.files_changed, 70)}" if piece.files_changed else ""
    names = (
        opened[0] if len(opened) == 1 else "",
        plan,
        *opened[:1],
        *(commit.subject for commit in piece.commits[:1]),
        changed if length(request) == 1 and not request.startswith("/") else request,
        said,
        changed,
        request,
    )
    return one_line(next(filter(None, names), "Untitled work"), 3 * _TITLE // 2).removesuffix(".")


def _shipped(piece: Piece) -> str:
    requests = [
        f"{pull_requests.headline(each)}."
        for each in piece.pull_requests
        if each.number and each.action in ("opened", "merged")
    ]
    subjects = distinct(f"“{commit.subject}”" for commit in piece.commits)
    if requests:
        more = f" And {len(requests) - _NAMED} more." if len(requests) > _NAMED else ""
        return " ".join(requests[:_NAMED]) + more
    return f"Committed {listed(subjects, _OUTCOME - 60)}." if subjects else ""


def _steps(run: Sequence[Turn], piece: Piece) -> Iterable[Step]:
    last = next((turn for turn in reversed(run) if turn.has_worked or turn.steps), run[-1])
    yield from last.steps
    check = piece.check if piece.files_changed and not piece.ends_committed else None
    if check and check.kind == "tests" and check.is_current and not check.passed:
        yield Step(f"{check.id}.1", f"Get the tests to pass. {check.text}", last.last_at, check.key)


def _reword(piece: Piece, run: Sequence[Turn], hindsight: Hindsight, until: int) -> None:
    """In a model's or another tool's words, whose outcome holds until the work goes on."""
    is_alone = until == clock.LATEST and piece.first_prompt <= 1
    written = [
        ("import", event, event.at, _as_wording(body.summary), body.summary)
        for event, body in hindsight.of(SummaryImported)
    ] + [
        (
            "model",
            event,
            b.through,
            b.work or _as_wording(b.summary if is_alone else Summary()),
            b.summary,
        )
        for event, b in sorted(hindsight.of(TurnDistilled), key=lambda each: each[1].through)
    ]
    for author, event, at, wording, summary in written:
        if not piece.first_at <= at < until:
            continue
        piece.author, piece.sources = author, (*piece.sources, event.key)
        piece.is_named |= bool(wording.title)
        piece.title, piece.why = wording.title or piece.title, wording.why or piece.why
        if not any(turn.has_worked and turn.first_at > at for turn in run):
            piece.outcome, piece.failures = wording.outcome or piece.outcome, wording.failures
            texts = enumerate(filter(None, summary.next_steps), 1)
            piece.steps = tuple(Step(f"{event.seq}.{n}", text, at, event.key) for n, text in texts)


def _as_wording(summary: Summary) -> WorkWording:
    def joined(items: Sequence[str]) -> str:
        return markdown.whole((item.rstrip(".") + "." for item in items if item), _OUTCOME)

    title = one_line(summary.request, 200)
    return WorkWording(title=title, outcome=joined(summary.completed), why=joined(summary.learned))


def merged_requests(requests: Iterable[PullRequest]) -> tuple[PullRequest, ...]:
    """One for each number, with all that is known of it. An edit or a link changes no state."""
    known: dict[int | None, PullRequest] = {}
    for new in requests:
        old = known.get(new.number, new)
        is_news = new.action in ("merged", "closed", "opened") or old.action == "linked"
        fields = {
            name: getattr(new, name) or getattr(old, name) for name in ("title", "url", "branch")
        }
        known[new.number] = replace(new if is_news else old, body="", **fields)
    return tuple(known.values())


def _without_amended(commits: Iterable[Commit]) -> tuple[Commit, ...]:
    kept: list[Commit] = []
    for commit in commits:
        kept = [*(kept[:-1] if commit.amends else kept), commit]
    return tuple(kept)
