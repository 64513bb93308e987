"""A tour on a sample, in a scratch home."""

import os
import tempfile
from pathlib import Path

import typer

import memlog
from memlog.cli import context, log, search, setup
from memlog.cli.output import say, say_styled, warn
from memlog.errors import MemlogError
from memlog.home import Home

app = typer.Typer()


@app.command()
def demo() -> None:
    """Show a search, the context, a briefing and a replay, on sample sessions in a scratch home."""
    from memlog import workers
    from memlog.admin import replaying

    with tempfile.TemporaryDirectory(prefix="memlog-demo-") as scratch:
        os.environ["MEMLOG_HOME"] = scratch
        try:
            _step("import my-blog")
            setup.import_([_sample()])
            projections = None
            try:
                replaying.catch_up(Home())  # the first run downloads the embedding model
            except MemlogError as error:
                warn(str(error))
                projections = ["tables", "summaries", "keyword"]
            question = "why did the migration fail"
            _step(f'search "{question}"')
            search.search([question], project="my-blog", limit=5)
            _step("context")
            context.context(project="my-blog")
            prompt = "Add tags to posts, with a migration like the one for comments"
            _step(f'context --prompt "{prompt}"')
            context.context(project="my-blog", prompt=prompt)
            _step("replay")
            log.replay(projections)
            _step("replay --check")
            log.replay(projections, check=True)
        finally:
            workers.stop_all(Home(scratch))
    say("\nThat home is deleted. `memlog install` starts your own.")


def _sample() -> Path:
    """In the package when it is installed from a wheel, and beside it in a checkout."""
    package = Path(memlog.__file__).parent
    packaged = package / "sample"
    return packaged if packaged.is_dir() else package.parent / "fixtures/my-blog/transcripts"


def _step(command: str) -> None:
    say_styled((f"\n$ memlog {command}", "bold"))
