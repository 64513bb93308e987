"""Dividing a session's activity into turns, and saying in brief what each did."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from msgspec.structs import replace

from memlog import clock, markdown
from memlog.events import (
    CommitSeen,
    Event,
    NoteImported,
    Place,
    PromptSubmitted,
    PullRequestLinked,
    ToolCalled,
)
from memlog.session import messages, tickets, titles
from memlog.session.calls import pull_requests
from memlog.session.calls.paths import is_scratch
from memlog.session.calls.reading import LOOK, Commit, Plan, PullRequest
from memlog.session.hindsight import Hindsight
from memlog.session.lesson_lines import lessons_anywhere, without_lessons
from memlog.session.mentions import bare
from memlog.session.messages import Copies
from memlog.session.model import Check, Quoted, Recorded, TodoChange, Turn, Utterance
from memlog.session.observations import Observed, observe
from memlog.session.steps import before_steps, labelled_steps

_BRANCH_LAG = clock.MINUTE  # a prompt's branch may have come with a slightly later copy
_CHECKS = ("tests", "lint", "types", "build")
_QUOTED = 400  # characters of a closing reply
_MOST_FILES = 50

Said = tuple[Utterance, Copies]


@dataclass
class TurnRecords:
    """The records of one turn, each list in the order of time."""

    prompts: list[Said] = field(default_factory=list)
    replies: list[Said] = field(default_factory=list)
    calls: list[Observed] = field(default_factory=list)

    @property
    def records(self) -> Iterator[tuple[Recorded, Sequence[Event]]]:
        """Each with the events that tell of it."""
        yield from ((said, copies.events) for said, copies in (*self.prompts, *self.replies))
        yield from ((call.record, [call.event]) for call in self.calls)

    @property
    def events(self) -> Iterator[Event]:
        return (event for _, events in self.records for event in events)

    @property
    def closing(self) -> Said | None:
        """Its last reply, unless the agent went on working after that."""
        last = next((said for said in reversed(self.replies) if said[0].type == "reply"), None)
        own = (call.record.at for call in reversed(self.calls) if not call.record.subagent)
        return last if last and ("hook" in last[1].vias or last[0].at >= next(own, 0)) else None


def divide(events: Sequence[Event], hindsight: Hindsight, before: Turn | None) -> list[TurnRecords]:
    """The first is what comes before any prompt that opens a turn, which is mostly nothing."""
    kept = (c for c in messages.paired(events) if hindsight.misread.isdisjoint(c.keys))
    said = [(messages.utterance(copies, hindsight), copies) for copies in kept]
    said.sort(key=lambda each: (each[0].at, each[0].key))
    turns = [TurnRecords()]
    number, running = (before.last_prompt, before.agent_turn) if before else (0, "")
    # Any source's copy of a prompt opens its turn, so the sources' clocks need not agree.
    openings = [(0, number, turns[0])]
    for prompt, copies in (each for each in said if each[1].is_prompt):
        prompt.prompt_number = number = number + 1
        prompt.given, running = messages.how_given(copies, running), messages.agent_turn(copies)
        seen_at = max(e.at for e in copies.events if e.at <= prompt.at + _BRANCH_LAG)
        prompt.branch = hindsight.branch_at(seen_at)
        if prompt.given == "turn":
            turns.append(TurnRecords())
        turns[-1].prompts.append((prompt, copies))
        openings += [(event.at, number, turns[-1]) for event in copies.events]
    openings.sort(key=lambda opening: opening[:2])
    times = [at for at, *_ in openings]
    for reply, copies in (each for each in said if not each[1].is_prompt):
        _, reply.prompt_number, turn = openings[bisect_right(times, reply.at) - 1]
        reply.branch = hindsight.branch_at(reply.at)
        turn.replies.append((reply, copies))
    calls = (event for event in events if isinstance(event.body, ToolCalled | NoteImported))
    for event in sorted(calls, key=lambda event: event.order):
        if event.key not in hindsight.misread:
            observed = observe(event, hindsight)
            _, observed.record.prompt_number, turn = openings[bisect_right(times, event.at) - 1]
            observed.record.branch = hindsight.branch_at(event.at)
            turn.calls.append(observed)
    return turns


def outline(activity: TurnRecords, hindsight: Hindsight, start: Event, home: Place | None) -> Turn:
    """`start` is the session's, and `home` the place in which it began."""
    events, prompts = list(activity.events), activity.prompts
    opening = prompts[0] if prompts and prompts[0][0].given == "turn" else None
    vias = {via for _, copies in (*prompts, *activity.replies) for via in copies.vias}
    is_undone = bool(opening and opening[0].undone)
    for call in activity.calls:
        call.record.undone |= is_undone
    # No rewind takes back a commit or a pull request.
    calls = [c for c in activity.calls if not c.record.undone or c.record.has_shipped]
    turn = Turn(
        id=opening[0].id if opening else start.seq,
        key=opening[0].key if opening else start.key,
        keys=opening[1].keys if opening else (start.key,),
        session_id=start.session,
        agent=events[0].agent,
        agent_turn=messages.agent_turn(prompts[-1][1]) if prompts else "",
        place=_place(activity, hindsight, home),
        first_at=min(event.at for event in events),
        last_at=max(event.at for event in events),
        first_prompt=opening[0].prompt_number if opening else 0,
        last_prompt=prompts[-1][0].prompt_number if prompts else 0,
        live=not vias.isdisjoint(("hook", "http")),
        historic=bool(vias & {"transcript", "import"}) or any(not c.call for c in activity.calls),
        scripted=any(isinstance(e.body, PromptSubmitted) and e.body.scripted for e in events),
        undone=is_undone and not calls,
        calls=len(calls),
    )
    records = [said[0] for said in (*prompts, *activity.replies)] + [c.record for c in calls]
    last = max(records, key=lambda record: record.at, default=None)
    turn.branch = last.branch if last else ""
    if prompts:
        text, sources = prompts[0][0].content, prompts[0][1].keys
        turn.request, turn.words = Quoted(titles.request_in(text), sources), titles.length(text)
        turn.keys_named = tickets.keys_in(*(prompt.content for prompt, _ in prompts))
        if plan := titles.plan_in(text):
            turn.plan, turn.plan_key = plan, sources[0]
    _add_calls(turn, calls)
    _add_closing(turn, activity)
    _add_sightings(turn, hindsight)
    heard = [prompt.content for prompt, _ in prompts]
    heard += [each.call.output for each in activity.calls if each.call and not each.call.edits]
    turn.hearsay = tuple(bare(lesson.text) for text in heard for lesson in lessons_anywhere(text))
    return turn


def _place(activity: TurnRecords, hindsight: Hindsight, home: Place | None) -> Place | None:
    """Where its last edit was made, or else its first event, if that is in a repository."""
    edits = (each.event for each in reversed(activity.calls) if each.record.action == "edit")
    place = hindsight.place_of(next(chain(edits, activity.events)))
    return place if place and (place.git_dir or place.remote) else home


def _add_calls(turn: Turn, calls: Sequence[Observed]) -> None:
    turn.files_changed = _commonest(p for each in calls for p in each.record.files_modified)
    turn.files_read = _commonest(p for each in calls for p in each.record.files_read)
    for record, _, call, reading in calls:
        if any(not is_scratch(path) for path in record.files_modified):
            turn.ends_committed = False
            turn.check = turn.check and replace(turn.check, is_current=False)
        if (kind := record.verifies.partition(" ")[0]) in _CHECKS and not record.commits:
            turn.check = Check(record.id, record.key, kind, record.passed, record.title, True)
        if record.has_shipped:
            turn.commits += record.commits
            turn.pull_requests += record.pull_requests
            turn.shipped_by += (record.key,)
        if record.commits:
            turn.ends_committed, turn.branch = True, record.commits[-1].branch or record.branch
            turn.todos_are_current = False
        merged = (each.branch or record.branch for each in record.pull_requests if _ends(each))
        turn.merged += tuple(filter(None, (reading.merged, *merged)))
        if reading.plan:
            turn.plan = Plan(record.title) if record.corrected else reading.plan
            turn.plan_key = record.key
        # A subagent's own list is its business, but tasks are shared by the whole session.
        whole = record.action == "todos"
        if (
            call
            and record.outcome == "ok"
            and (record.action == "task" or (whole and not call.subagent))
        ):
            change = TodoChange(record.id, record.key, record.at, whole, call.todos)
            turn.todos = (change,) if whole else (*turn.todos, change)
            turn.todos_are_current = True


def _ends(request: PullRequest) -> bool:
    """With a number and no branch, it may be another branch's."""
    return request.action == "merged" and bool(request.branch or not request.number)


def _add_closing(turn: Turn, activity: TurnRecords) -> None:
    closing = activity.closing
    for reply, _ in activity.replies:
        if (
            reply.type == "reply"
            and not (closing and reply is closing[0])
            and len(reply.content) < 200
        ):
            reply.weight = LOOK  # a remark on what the agent will do next
    if closing and not closing[0].undone:
        reply, copies = closing
        blocks = before_steps(without_lessons(markdown.first_blocks(reply.content, 2 * _QUOTED)))
        turn.reply, turn.reply_id = Quoted(markdown.opening(blocks, _QUOTED), copies.keys), reply.id
        turn.ends_asking = reply.content.rstrip("*_ \n").endswith(("?", "？"))
        turn.steps = labelled_steps(reply)
        if linked := pull_requests.linked_in(
            reply.content, turn.place.remote if turn.place else ""
        ):
            turn.pull_requests += tuple(linked)


def _add_sightings(turn: Turn, hindsight: Hindsight) -> None:
    """The commits that git showed, whoever made them."""
    for event, seen in hindsight.of(CommitSeen):
        known = (c for c in turn.commits if c.subject == seen.subject)
        if not set(seen.inputs).isdisjoint(turn.keys) and not any(known):
            turn.commits += (Commit(seen.subject, hash=seen.hash[:7], branch=turn.branch),)
            turn.shipped_by += (event.key,)
            turn.ends_committed |= event.at >= turn.last_at or bool(turn.reply)


def with_links(turns: Sequence[Turn], hindsight: Hindsight) -> list[Turn]:
    """With the pull requests that the client linked the session to."""
    linked, known = list(turns), set[int]()
    for event, link in hindsight.of(PullRequestLinked):
        if turns and link.number not in known:
            known.add(link.number)
            index = max(bisect_right(turns, event.at, key=lambda turn: turn.first_at) - 1, 0)
            request = PullRequest("linked", link.number, url=link.url)
            turn = linked[index]
            linked[index] = replace(turn, pull_requests=(*turn.pull_requests, request))
    return linked


def _commonest(paths: Iterable[str]) -> tuple[str, ...]:
    counts = Counter(path for path in paths if not is_scratch(path))
    return tuple(path for path, _ in counts.most_common(_MOST_FILES))
