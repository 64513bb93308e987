"""Which turns of a session make up one piece of work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memlog import clock
from memlog.projections.rules.reading import Document
from memlog.projections.rules.words import share, topics
from memlog.projections.summaries.material import Call, Turn

_BREAK = 6 * clock.HOUR
_FEW_WORDS = 4


@dataclass
class Piece:
    turns: list[Turn] = field(default_factory=list)
    changed: Counter[str] = field(default_factory=Counter)
    topics: set[str] = field(default_factory=set)  # of its prompts and outcomes
    has_aim: bool = False
    is_shipped: bool = False  # it has changed nothing since a commit or a pull request

    def add(self, turn: Turn) -> None:
        self.turns.append(turn)
        self.changed.update(turn.changed)
        self.topics |= turn.request.topics | topics(
            f"{turn.account} {' '.join(turn.closing.finished)}"
        )
        self.has_aim |= bool(
            turn.changed or turn.ships or (_asks_something(turn) and _got_on(turn))
        )
        self.is_shipped = turn.ships or (self.is_shipped and not turn.changed)

    @property
    def unchallenged(self) -> list[Turn]:
        """Without each attempt that the user said didn't work, or wanted undone."""
        kept: list[Turn] = []
        attempt = 0  # where the latest one began
        for turn in self.turns:
            if turn.request.objects:
                del kept[attempt:]
                attempt = len(kept)
            elif turn.changed:
                attempt = len(kept)
            kept.append(turn)
        return kept

    @property
    def calls(self) -> Iterator[Call]:
        return (call for turn in self.turns for call in turn.calls)

    @property
    def documents(self) -> list[Document]:
        """Those that it created."""
        return list(dict.fromkeys(filter(None, (call.details.document for call in self.calls))))

    @property
    def ticked_off(self) -> list[tuple[Call, str]]:
        """Each to-do, with the call that completed it."""
        texts: dict[str, str] = {}
        completed: dict[str, Call] = {}
        for call in self.calls:
            for todo in call.todos or ():
                text = texts[todo.id] = todo.text or texts.get(todo.id, "")
                if text and todo.status == "completed":
                    completed.setdefault(text, call)
        return [(call, text) for text, call in completed.items()]


def by_weight(files: Counter[str]) -> tuple[str, ...]:
    """The most used first, and those outside the project last."""
    paths = (path for path, _ in files.most_common())
    return tuple(sorted(paths, key=lambda path: path.startswith(("/", "~", "../"))))


def pieces_of(turns: Sequence[Turn]) -> list[Piece]:
    pieces: list[Piece] = []
    for turn in turns:
        if not pieces or (pieces[-1].turns[-1].number and _begins_anew(pieces[-1], turn)):
            pieces.append(Piece())
        pieces[-1].add(turn)
        if _hands_in(turn) and (start := _start_of_shipped(pieces, turn)) is not None:
            for later in (each for piece in pieces[start + 1 :] for each in piece.turns):
                pieces[start].add(later)
            del pieces[start + 1 :]
    return pieces


def _hands_in(turn: Turn) -> bool:
    """A merge that the prompt has words of its own for may be of anybody's pull request."""
    opens = any(each.action == "opened" for call in turn.calls for each in call.pull_requests)
    return bool(turn.commits) or opens or (turn.ships and not turn.request.topics)


def _start_of_shipped(pieces: list[Piece], turn: Turn) -> int | None:
    """A commit is that of an earlier piece if only talk or small touches have come in between."""
    subjects = topics(" ".join(commit.subject for commit in turn.commits))
    since = Counter(pieces[-1].changed)
    if since and pieces[-1].turns[0].request.topics & subjects:
        return None
    for start in reversed(range(len(pieces) - 1)):
        piece = pieces[start]
        if piece.is_shipped or _has_left_the_branch(piece, pieces[start + 1].turns[0]):
            return None
        is_named = len(piece.turns[0].request.topics & subjects) > 1
        if piece.changed and (not since or (is_named and since.total() <= piece.changed.total())):
            return start
        since += piece.changed
    return None


def _begins_anew(piece: Piece, turn: Turn) -> bool:
    request, last = turn.request, piece.turns[-1]
    if not turn.opens or (request.title and request.title == last.request.title):
        return False
    if not piece.has_aim:  # a greeting, or a prompt that was taken back to be put another way
        asked = last.request.topics
        return _asks_something(last) and _asks_something(turn) and not asked & request.topics
    if request.plan:  # unless it is the one that was just proposed
        return bool(piece.changed) or not any(call.details.plan for call in piece.calls)
    if not _asks_something(turn) or _only_ships(piece, turn):
        return piece.is_shipped and _turns_elsewhere(piece, turn) and not request.objects
    is_cut_in = bool(last.worked_at) and not (last.closings or last.ships)
    if turn.at - last.last_at > _BREAK:
        return True
    is_news = len(request.topics) > 3 and request.topics.isdisjoint(piece.topics)
    if (request.objects and not is_news) or (
        is_cut_in and not (request.is_order or request.command)
    ):
        return False
    if _has_left_the_branch(piece, turn) and not request.refers_back:
        return True
    if turn.changed:
        return _is_another_change(piece, turn)
    if piece.changed and any(call.details.plan for call in turn.calls):
        return True
    if request.refers_back or request.is_pasted or _answers(last, turn):
        return False
    return share(request.topics, piece.topics) < (0.5 if piece.is_shipped else 0.2)


def _is_another_change(piece: Piece, turn: Turn) -> bool:
    request, last = turn.request, piece.turns[-1]
    if piece.is_shipped:
        return True
    if request.is_pasted:
        return False
    alike = share(request.topics, piece.topics)
    if not piece.changed:  # a talk that leads to the work, unless the work has a name of its own
        is_named = bool(request.command) or (request.is_order and request.is_telling)
        return is_named or not (request.refers_back or _answers(last, turn) or alike >= 0.2)
    if request.refers_back or _answers(last, turn):
        return _turns_elsewhere(piece, turn) and request.is_order and not alike
    if _turns_elsewhere(piece, turn):
        return alike <= 0.5 or bool(request.command)
    return not alike and request.is_order


def _asks_something(turn: Turn) -> bool:
    """In any language, what comes of a brief request repeats its words, and not those of assent."""
    request = turn.request
    if not (request.title and (request.topics or request.command)):
        return False
    if request.words > _FEW_WORDS or request.is_order or request.command:
        return True
    echo = " ".join((turn.account, *turn.changed, *(c.subject for c in turn.commits)))
    return not request.topics.isdisjoint(topics(echo))


def _got_on(turn: Turn) -> bool:
    return bool(turn.closings or turn.worked_at)


def _only_ships(piece: Piece, turn: Turn) -> bool:
    """A commit or a pull request for the work so far, perhaps with a last touch."""
    if not turn.changed:
        return _hands_in(turn) and bool(piece.changed) and not (piece.is_shipped and turn.commits)
    return turn.ships and not (
        piece.is_shipped or turn.request.is_order or _turns_elsewhere(piece, turn)
    )


def _turns_elsewhere(piece: Piece, turn: Turn) -> bool:
    return bool(turn.changed) and share(frozenset(turn.changed), set(piece.changed)) < 0.5


def _has_left_the_branch(piece: Piece, turn: Turn) -> bool:
    last = piece.turns[-1]
    before = last.closings[-1].branch if last.closings else last.branch
    return bool(before and turn.branch) and before != turn.branch


def _answers(last: Turn, turn: Turn) -> bool:
    question = last.closing.question
    if not question or turn.request.command:
        return False
    is_new_order = turn.request.is_order and turn.request.topics.isdisjoint(topics(question))
    return not is_new_order
