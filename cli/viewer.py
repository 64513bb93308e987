"""The dashboard."""

import sys
from typing import Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json
from memlog.home import Home

app = typer.Typer()


@app.command("open")
def open_(
    browser: Annotated[bool, typer.Option(help="Open it, or only print its address.")] = True,
    json: Json = False,
) -> None:
    """Open the live dashboard in your browser, starting the worker if needed."""
    import webbrowser

    from memlog import workers

    worker = workers.start_worker(Home())
    # Linux tells the worker who is asking, so there the token stays off the browser's command line.
    query = "" if sys.platform == "linux" else f"?token={worker.token}"
    url = f"http://127.0.0.1:{worker.port}/{query}"
    output.report({"url": url}, f"The dashboard is at {url}", json)
    if browser and not webbrowser.open(url):
        output.warn("No browser was found. Open that address yourself.")
