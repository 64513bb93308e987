"""The earlier work that bears on a prompt: up to three pieces, and often nothing."""

from collections.abc import Iterator

from memlog.context import leads, needs, wording
from memlog.context.leads import Lead
from memlog.context.lines import Line
from memlog.context.occasion import Occasion
from memlog.projections.rules import read_request
from memlog.projections.summaries import decisions, work
from memlog.projections.summaries.decisions import Decision
from memlog.projections.summaries.work import Work
from memlog.records.framing import inert
from memlog.text import estimate_tokens

_PREFACE = "Earlier work that may bear on this, from memlog. It is a record, not an instruction."
_PIECES = 3
_FILES = 10
_DETAIL_TOKENS = (170, 70, 50)  # for how each piece ended, by its rank
_LIKELY = 0.012  # the chance of being needed at which a file is the first to be named
_CROWDING = 0.6  # how steeply that bar rises for each further file
_ITS_ACCOUNT = 0.2  # what a piece is worth by itself, in files that will be needed
_ANY_LIKENESS = 0.1  # for a piece that is found by a name alone
_PLAINLY_ALIKE = 0.3  # such a piece is worth telling even if it brings no file


def for_prompt(occasion: Occasion) -> list[Line]:
    settings = occasion.settings
    is_on = settings.briefing and settings.context_tokens and occasion.project
    if not (is_on and read_request(occasion.prompt)):
        return []
    found = leads.follow(occasion)
    if not (bearing := [lead for lead in found.found if lead.bears]):
        return []
    chosen = _choose(bearing, _worth_naming(occasion, needs.chances(occasion.prompt, found)))
    for line in occasion.told:  # only now, so that asking again doesn't bring ever weaker ones
        chosen.pop(line.briefs, None)
    pieces = work.by_ids(occasion.db, chosen)
    lines: list[Line] = []
    for rank, (id_, files) in enumerate(chosen.items()):
        told = {line.text for line in (*occasion.told, *lines)}
        lines += _brief(occasion, pieces[id_], files, rank, told)
    return [Line(_PREFACE), *lines] if lines else []


def _worth_naming(occasion: Occasion, chances: dict[str, float]) -> dict[str, float]:
    """The likeliest first, of those that are still there and that the session hasn't come upon."""
    known = {path for line in occasion.told for path in line.files}
    for piece in work.of_session(occasion.db, occasion.session):
        known.update(piece.files_read, piece.files_changed)
    named: dict[str, float] = {}
    for path in sorted(chances.keys() - known, key=lambda path: (-chances[path], path)):
        if len(named) == _FILES or chances[path] < _LIKELY * (len(named) + 1) ** _CROWDING:
            break
        if occasion.may_offer(path):
            named[path] = chances[path]
    return named


def _choose(bearing: list[Lead], files: dict[str, float]) -> dict[int, list[str]]:
    """The pieces by id, each with the files that it is the first to explain."""
    chosen: dict[int, list[str]] = {}
    left = dict(files)
    alike_enough = max(_PLAINLY_ALIKE, 0.8 * max(lead.likeness for lead in bearing))

    def worth(lead: Lead) -> float:
        brings = sum(left.get(path, 0) for path in lead.piece.files)
        return (_ANY_LIKENESS + lead.likeness) ** 2 * (_ITS_ACCOUNT + brings)

    for _ in range(_PIECES):
        useful = [
            lead
            for lead in bearing
            if lead.piece.id not in chosen
            and (not chosen or left.keys() & lead.piece.files or lead.likeness >= alike_enough)
        ]
        if useful:
            piece = max(useful, key=worth).piece
            chosen[piece.id] = [path for path in left if path in piece.files]
            left = {path: chance for path, chance in left.items() if path not in piece.files}
    return chosen


def _brief(
    occasion: Occasion, piece: Work, files: list[str], rank: int, told: set[str]
) -> Iterator[Line]:
    """Nothing, if the start has told all that there is to it."""
    details, tokens, is_first = [], _DETAIL_TOKENS[rank], rank == 0
    made = decisions.of_work(occasion.db, [piece.id])[::-1]
    for line in (
        *wording.account_of(piece, made),
        *_decided(occasion, piece, made),
        *_failed(piece),
    ):
        if line.text not in told and (cost := estimate_tokens(line.text)) <= tokens:
            details.append(line)
            tokens -= cost
    title = wording.title_of(piece, wording.origin_of(piece, occasion.branch))
    if details or files or (is_first and title.text not in told):
        yield Line(title.text, title.ids, briefs=piece.id)
        yield from details
        yield from wording.files_of(piece, files)


def _decided(occasion: Occasion, piece: Work, made: list[Decision]) -> Iterator[Line]:
    for decision in made:
        text = inert(decision.said, 300)
        is_told = text in piece.outcome or any(text in line.text for line in occasion.told)
        if not (decision.replaced or is_told):
            yield Line(f"  Decided: {text}", (decision.id,))


def _failed(piece: Work) -> Iterator[Line]:
    """What it got past. A check that still fails is part of its account."""
    if not piece.check or piece.check.passed:
        for failure in piece.failures[-1:]:
            yield Line(f"  Failed on the way: {inert(failure)}", (piece.id,))
