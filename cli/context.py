"""What the agent is told."""

import sys
from typing import Annotated

import typer

from memlog import clock
from memlog.cli import output
from memlog.cli.output import Json, ProjectName, say, say_styled, warn
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.text import counted, estimate_tokens

app = typer.Typer()

_MOMENTS = {
    "start": "at its start",
    "prompt": "at a prompt",
    "subagent": "to a subagent",
    "call": "after a call",
}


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
    from memlog.recall.context import preview
    from memlog.settings import load_settings

    home = Home()
    if session:
        if branch or prompt is not None:
            raise MemlogError("--session shows what was told, so it takes no --branch or --prompt.")
        _show_told(home, session, json)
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


def _show_told(home: Home, session: str, json: bool) -> None:
    from memlog import access
    from memlog.recall.context import told
    from memlog.recall.records.sessions import find_session

    tellings = access.read(home, lambda db: told.of_session(home, db, find_session(db, session)))
    tokens = sum(telling.tokens for telling in tellings)
    if json:
        output.say_json({"told": tellings, "tokens": tokens})
        return
    for telling in tellings:
        when, size = clock.to_local(clock.to_iso(telling.at)), counted(telling.tokens, "token")
        say_styled((f"{when}  {_MOMENTS.get(telling.moment, _MOMENTS['call'])}, {size}", "bold"))
        say(f"{telling.text}\n")
    say(
        f"{counted(tokens, 'token')} in all." if tellings else "That session was told nothing here."
    )
