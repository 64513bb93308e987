"""What the agent is told."""

import sys
from typing import Annotated

import typer

from memlog import access, clock
from memlog.cli import output
from memlog.cli.output import Json, ProjectName, warn
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.recall.context import preview, told
from memlog.recall.records.sessions import find_session
from memlog.settings import load_settings
from memlog.text import counted, estimate_tokens

app = typer.Typer()

_MOMENTS = {"start": "at its start", "prompt": "at a prompt", "subagent": "to a subagent"}


@app.command()
def context(
    project: ProjectName = None,
    branch: Annotated[str | None, typer.Option(help="By default this folder's.")] = None,
    prompt: Annotated[
        str | None, typer.Option(help="Only what this prompt would then bring; - reads stdin.")
    ] = None,
    session: Annotated[str, typer.Option(help="What that session was told instead.")] = "",
    json: Json = False,
) -> None:
    """Print what the next session is given, or what a prompt would bring."""
    home = Home()
    if session:
        if branch or prompt is not None:
            raise MemlogError("--session shows what was told, so it takes no --branch or --prompt.")
        tellings = access.read(
            home, lambda db: told.of_session(home, db, find_session(db, session))
        )
        tokens = sum(telling.tokens for telling in tellings)
        output.report({"told": tellings, "tokens": tokens}, _told(tellings, tokens), json)
        return
    if prompt is None:
        text = preview.context(home, project, output.here(), branch=branch, attended=True)
        silence = f"There is no context for {project or 'this project'}. See `memlog project list`."
    else:
        asked = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if prompt == "-" else prompt
        text = preview.briefing(home, asked, project, output.here(), branch=branch)
        silence = "That prompt would bring nothing."
    if warning := preview.budget_warning(load_settings(home)):
        warn(warning)
    if text or json:
        output.report({"context": text, "tokens": estimate_tokens(text)}, text, json)
    else:
        warn(silence)


def _told(tellings: list[told.Told], tokens: int) -> output.Lines:
    for telling in tellings:
        when, size = clock.to_local(clock.to_iso(telling.at)), counted(telling.tokens, "token")
        yield ((f"{when}  {_MOMENTS.get(telling.moment, 'after a call')}, {size}", "bold"),)
        yield f"{telling.text}\n"
    yield f"{counted(tokens, 'token')} in all." if tellings else "That session was told nothing."
