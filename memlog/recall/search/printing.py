"""What `memlog search` prints."""

from collections.abc import Iterator
from itertools import cycle, pairwise

from memlog import terminal
from memlog.recall.records.overlap import adds
from memlog.recall.search import showing
from memlog.recall.search.query import Hit, Query, Results
from memlog.terminal import Line
from memlog.text import one_line


def page(query: Query, found: Results) -> tuple[list[Line], str]:
    """With a remark on what it leaves out."""
    shown, left_out = showing.without_repeats(found.results)
    if shown:
        return [line for hit in shown for line in _lines(hit, not query.folder)], left_out
    nothing = "No results in this project." if query.folder and not query.project else "No results."
    hint = " Try --all-projects." * bool(found.elsewhere or not query.text)
    return [((nothing + hint, ""),)], left_out


def _lines(hit: Hit, with_project: bool) -> Iterator[Line]:
    headline = showing.headline(hit)
    remarks = ", ".join(showing.marks(hit, with_project=with_project))
    yield terminal.record(hit.id, hit.created_at, hit.type, headline, remarks)
    if command := showing.command(hit):
        yield terminal.below((f"$ {command}", ""))
    if showing.matches_beyond(hit, headline, command) or adds(hit.snippet, headline, command):
        edges = [0, *(edge for span in hit.highlights for edge in span), len(hit.snippet)]
        styles = cycle(("dim", "bold"))
        yield terminal.below(*((hit.snippet[a:b], next(styles)) for a, b in pairwise(edges)))
    if hit.work_id == hit.id:
        if adds(hit.outcome, hit.snippet):
            yield terminal.below((f"Outcome: {hit.outcome}", "dim"))
    elif hit.work:
        yield terminal.below((f"Part of #{hit.work_id}: {one_line(hit.work)}", "dim"))
