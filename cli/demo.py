"""A tour on a sample, in a scratch home."""

import os
import re
import tempfile
from pathlib import Path

import typer

import memlog
from memlog import clock
from memlog.cli import context, lessons, log, records, search, setup
from memlog.cli.output import say, say_styled, warn
from memlog.errors import MemlogError
from memlog.home import Home

app = typer.Typer()

_PROJECT = "my-blog"
_TIME = re.compile(r'(?<="timestamp":")[^"]+')


@app.command()
def demo() -> None:
    """Show a lesson being learned and told, a search and a replay, in a scratch home."""
    from memlog import workers

    with tempfile.TemporaryDirectory(prefix="memlog-demo-") as scratch:
        home = Home(Path(scratch, "home"))
        os.environ["MEMLOG_HOME"] = str(home.path)
        try:
            _tour(home, _sample_of_yesterday(Path(scratch, "sample")))
        finally:
            workers.stop_all(home)
    say("\nThat home is deleted. `memlog install` starts your own.")


def _tour(home: Home, sample: Path) -> None:
    from memlog import access
    from memlog.admin import replaying

    _step("Six sessions of a small blog.", "import my-blog")
    setup.import_([sample])
    projections = None
    try:
        replaying.catch_up(home)  # the first run downloads the embedding model
    except MemlogError as error:
        warn(str(error))
        projections = ["tables", "keyword"]
    (lesson,) = access.read(home, lambda db: db.execute("SELECT id FROM lessons").fetchone())
    reply = lesson.partition(".")[0]
    _step("An agent ended this reply with what it had learned.", f"show {reply}")
    records.show([reply])
    _step("memlog keeps that.", "lessons")
    lessons.list_lessons(project=_PROJECT)
    _step("The next session is told, and is asked for its own lessons.", "context")
    context.context(project=_PROJECT)
    prompt = "Add tags to posts, with a migration like the one for comments"
    _step("Where no lesson bears on a prompt, earlier work may.", f'context --prompt "{prompt}"')
    context.context(project=_PROJECT, prompt=prompt)
    question = "why did the migration fail"
    _step("All the rest can be looked up.", f'search "{question}"')
    search.search([question], project=_PROJECT, limit=3)
    _step("It all comes from one log, and can be rebuilt.", "replay --check")
    log.replay(projections, check=True)


def _sample_of_yesterday(folder: Path) -> Path:
    """A copy whose last session ended a day ago, so that it reads the same in any year."""
    package = Path(memlog.__file__).parent
    packaged = package / "sample"  # in a wheel
    sample = packaged if packaged.is_dir() else package.parent / "fixtures/my-blog"
    paths = (*sample.glob("transcripts/**/*.json*"), *sample.glob("demo/*"))
    texts = {folder / path.relative_to(sample): path.read_text("utf-8") for path in paths}
    last = max(clock.from_iso(time) for text in texts.values() for time in _TIME.findall(text))
    shift = clock.now() - clock.DAY - last
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        moved = _TIME.sub(lambda time: clock.to_iso(clock.from_iso(time[0]) + shift), text)
        path.write_text(moved, "utf-8")
    return folder


def _step(why: str, command: str) -> None:
    say_styled((f"\n# {why}\n$ memlog {command}", "bold"))
