"""Bringing in transcripts, exports and other tools' stores."""

from collections.abc import Callable, Sequence
from pathlib import Path

from memlog import processes
from memlog.agents import registry
from memlog.capture.gate import open_gate
from memlog.capture.ingest import drain_spool
from memlog.home import Home
from memlog.importers import sources
from memlog.jsonl import Tally
from memlog.privacy import purging
from memlog.projections import updating
from memlog.projections.follower import Progress, silently
from memlog.projections.vectors import client as vector_client


def transcript_folders() -> list[Path]:
    return [folder for agent in registry.agents() if (folder := agent.transcript_folder()).is_dir()]


def import_paths(
    home: Home, paths: Sequence[Path], on_file: Callable[[int, int], None] | None = None
) -> Tally:
    """`on_file` gets the number of files done, and of all."""
    files, tally = sources.find_files(paths), Tally()
    with open_gate(home) as gate:
        drain_spool(gate)  # which may say that a session is to be left out
        for done, path in enumerate(files, 1):
            sources.import_file(gate, path, tally)
            if on_file:
                on_file(done, len(files))
    return tally


def index_imported(home: Home, progress: Progress = silently) -> None:
    """Returns once keyword search finds it all. Embedding goes on in the background."""
    purging.finish(home)  # an export may have brought one
    updating.update(home, progress=progress)
    if not processes.wake(home, processes.WORKER):
        vector_client.ensure_running(home)
