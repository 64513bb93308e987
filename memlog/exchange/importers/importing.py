"""Bringing in transcripts, exports and other tools' stores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from memlog import processes
from memlog.agents import registry
from memlog.capture import enriching, noticing
from memlog.capture.gate import open_gate
from memlog.capture.ingest import drain_spool
from memlog.curation import purging
from memlog.exchange.importers import claude_memory, ordering, sources
from memlog.home import Home
from memlog.jsonl import Tally
from memlog.projections import updating
from memlog.projections.follower import Progress, silently
from memlog.projections.trailing import trailing
from memlog.projections.vectors import client as vector_client
from memlog.text import counted, one_line

_NAMED_FILES = 50
_LARGE = 16 << 20  # bytes, whose reading takes longer than starting a process


def transcript_folders() -> list[Path]:
    listed = ((agent.transcript_folder(), *agent.archive_folders()) for agent in registry.agents())
    return [folder for folders in listed for folder in folders if folder.exists()]


def import_paths(
    home: Home, paths: Sequence[Path], on_file: Callable[[int, int], None] | None = None
) -> Tally:
    """`on_file` gets the number of files done, and of all."""
    tally = Tally()
    files = sources.find_files(paths, tally)
    if is_large := _are_large(files):
        files = ordering.recent_ahead(files)
    with open_gate(home) as gate:
        drain_spool(gate)  # which may say that a session is to be left out
        with trailing(home) if is_large else nullcontext():
            for done, path in enumerate(files, 1):
                sources.import_file(gate, path, tally)
                if on_file:
                    on_file(done, len(files))
        claude_memory.follow_deletions(gate, paths, tally)
    tally.warnings = list(noticing.untold(home, tally))
    if not paths:  # there are no transcripts left, so none could add anything
        enriching.mark_done(home)
    return tally


def _are_large(files: Sequence[Path]) -> bool:
    with suppress(OSError):  # which reading the file will report
        return sum(file.stat().st_size for file in files) > _LARGE
    return False


def passed_over(tally: Tally) -> Iterator[str]:
    """Lines that name what an import could not read, or didn't know."""
    yield from (f"Skipped {error}" for error in tally.errors if sources.UNKNOWN not in error)
    if files := tally.unknown_files:
        yield f"Skipped {counted(len(files), 'file')}, as {sources.UNKNOWN}:"
        yield from (f"  {one_line(file, 400)}" for file in files[:_NAMED_FILES])
    if len(files) > _NAMED_FILES:
        yield f"  and {len(files) - _NAMED_FILES:,} more, which --json lists"
    for kind, count in sorted(tally.unknown_records.items()):
        yield f"Skipped {counted(count, 'record')} of a kind that memlog doesn't know. {kind}"
    yield from tally.warnings


def index_imported(home: Home, progress: Progress = silently) -> None:
    """Returns once keyword search finds it all. Embedding goes on in the background."""
    purging.finish(home)  # an export may have brought one
    updating.update(home, progress=progress)
    if not processes.wake(home, processes.WORKER):
        vector_client.ensure_running(home)
