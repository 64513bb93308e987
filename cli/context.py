"""What the agent is told."""

import typer

from memlog.cli import output
from memlog.cli.output import Json, ProjectName, say, warn
from memlog.home import Home

app = typer.Typer()


@app.command()
def context(project: ProjectName = None, json: Json = False) -> None:
    """Print exactly what the next session is given."""
    from memlog.context import preview
    from memlog.text import estimate_tokens

    text = preview.context(Home(), project, output.here())
    if json:
        output.say_json({"context": text, "tokens": estimate_tokens(text)})
    elif text:
        say(text)
    else:
        warn(f"There is no context for {project or 'this project'}. See `memlog project list`.")
