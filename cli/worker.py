"""The processes that stay: the worker, which serves the dashboard, and the MCP server."""

import sys
import webbrowser
from typing import Annotated

import typer

from memlog import problems, processes, workers
from memlog.cli import output
from memlog.cli.output import Json, say
from memlog.errors import Busy, MemlogError
from memlog.home import Home

app = typer.Typer()
worker = typer.Typer(
    no_args_is_help=True, help="Start and stop the worker. Hooks start it on demand."
)
app.add_typer(worker, name="worker")


@app.command("open")
def open_(
    browser: Annotated[bool, typer.Option(help="Open it, or only print its address.")] = True,
    json: Json = False,
) -> None:
    """Open the live dashboard in your browser, starting the worker if needed."""
    worker = workers.start_worker(Home())
    # Linux tells the worker who is asking, so there the token stays off the browser's command line.
    query = "" if sys.platform == "linux" else f"?token={worker.token}"
    url = f"http://127.0.0.1:{worker.port}/{query}"
    output.report({"url": url}, f"The dashboard is at {url}", json)
    if browser and not webbrowser.open(url):
        output.warn("No browser was found. Open that address yourself.")


@app.command()
def mcp() -> None:
    """Serve the agent's tools over stdio. `install` registers this."""
    from memlog.server.mcp import serve

    serve(Home())


@worker.command()
def start(json: Json = False) -> None:
    """Start it in the background, unless it is running."""
    home = Home()
    pid, port, _ = workers.start_worker(home)
    told = f"The worker (process {pid}) serves http://127.0.0.1:{port}"
    output.report({"pid": pid, "port": port}, told, json)
    if trouble := problems.current(home).get("port"):
        raise MemlogError(trouble)


@worker.command()
def stop() -> None:
    """Stop it, and the vector process."""
    say("Stopped the worker." if workers.stop_all(Home()) else "The worker was not running.")


@worker.command()
def run() -> None:
    """Run it in the foreground."""
    from memlog.server.worker import run_worker

    try:
        run_worker(Home(), on_start=lambda port: say(f"Serving http://127.0.0.1:{port}"))
    except Busy:
        raise MemlogError(
            "A worker is running for this home. `memlog worker stop` ends it."
        ) from None


@worker.command()
def token(json: Json = False) -> None:
    """Print the running worker's token, for scripts on systems other than Linux."""
    if not (address := processes.find(Home(), processes.WORKER)):
        raise MemlogError("The worker is not running. Run `memlog worker start`.")
    output.report({"token": address.token}, address.token, json)
