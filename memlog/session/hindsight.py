"""What a session's other events say about its prompts, replies and calls."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from memlog import events as kinds
from memlog.events import Body, Event, Place, ToolCalled, Wording

B = TypeVar("B", bound=Body)


class Hindsight:
    """Whatever is about a record names it by the key of any of its copies."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._by_kind: dict[type, list[Event]] = defaultdict(list)
        for event in sorted(not_undone(events), key=lambda event: event.order):
            self._by_kind[type(event.body)].append(event)
        self.undone = {key for _, body in self.of(kinds.TakenBack) for key in body.keys}
        self.misread = {key for _, body in self.of(kinds.Misread) for key in body.keys}
        self._places = {key: e.place for e, body in self.of(kinds.Relocated) for key in body.keys}
        self._branches = [(event.at, body.branch) for event, body in self.of(kinds.BranchSeen)]
        self.reworded: dict[str, tuple[str, Wording]] = {  # a model's, with the key of its answer
            key: (event.key, note)
            for event, body in self.of(kinds.TurnDistilled)
            for key, note in body.notes.items()
        }
        self._corrections: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
        for event, correction in self.of(kinds.RecordCorrected):
            for change in correction.changes:
                self._corrections[change.key][change.part] = event.at, change.text
        self._updates: dict[str, list[kinds.CallUpdated]] = defaultdict(list)
        for _, update in self.of(kinds.CallUpdated):
            self._updates[update.inputs[0]].append(update)

    def of(self, kind: type[B]) -> Iterator[tuple[Event, B]]:
        """Oldest first."""
        return ((e, e.body) for e in self._by_kind.get(kind, ()) if isinstance(e.body, kind))

    def place_of(self, event: Event) -> Place | None:
        return self._places.get(event.key, event.place)

    def knows_branch_by(self, at: int) -> bool:
        return any(branch for seen_at, branch in self._branches if seen_at <= at)

    def branch_at(self, at: int) -> str:
        index = bisect_right(self._branches, at, key=lambda seen: seen[0])
        return self._branches[index - 1][1] if index else ""

    @property
    def last_branch(self) -> str:
        return next((branch for _, branch in reversed(self._branches) if branch), "")

    def corrections(self, keys: Sequence[str]) -> dict[str, str]:
        """The latest wording of each part that was corrected."""
        return {part: text for part, (_, text) in self.dated_corrections(keys).items()}

    def dated_corrections(self, keys: Sequence[str]) -> dict[str, tuple[int, str]]:
        changes = (change for key in keys for change in self._corrections.get(key, {}).items())
        return dict(sorted(changes, key=lambda change: change[1][0])) if self._corrections else {}

    def call(self, key: str, call: ToolCalled) -> ToolCalled:
        """With all that was learnt of it later."""
        for update in sorted(self._updates.get(key, ()), key=_precedence):
            call = replace(call, outcome=update.outcome or call.outcome)
            if update.size > call.size:
                call = replace(call, output=update.output, size=update.size)
        return call

    def closed_by(self, text: str, at: int) -> str:
        """The key of what ticked off a step that was named at that time, or ""."""
        ticks = (event for event, body in self.of(kinds.StepClosed) if body.text == text)
        found = (
            e for e, b in self.of(kinds.TurnDistilled) if text in b.finished and b.through > at
        )
        return next((event.key for event in (*ticks, *found) if event.at >= at), "")


def not_undone(events: Iterable[Event]) -> list[Event]:
    """Without the edits that have been taken back."""
    events = list(events)
    undone = {event.body.edit for event in events if isinstance(event.body, kinds.EditUndone)}
    return [event for event in events if event.key not in undone]


def _precedence(update: kinds.CallUpdated) -> tuple[bool, bool]:
    """A verdict may be stamped before the call's own result, and a refusal is the last word."""
    return update.outcome != "unknown", update.outcome == "declined"
