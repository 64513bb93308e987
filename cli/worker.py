"""The processes that stay."""

import typer

from memlog import problems, processes
from memlog.cli import output
from memlog.cli.output import Json, say
from memlog.errors import Busy, MemlogError
from memlog.home import Home

app = typer.Typer()
worker = typer.Typer(
    no_args_is_help=True, help="Start and stop the worker. Hooks start it on demand."
)
app.add_typer(worker, name="worker")


@app.command()
def mcp() -> None:
    """Serve the agent's tools over stdio. `install` registers this."""
    from memlog.server.mcp import serve

    serve(Home())


@worker.command()
def start(json: Json = False) -> None:
    """Start it in the background, unless it is running."""
    from memlog import workers

    home = Home()
    pid, port, _ = workers.start_worker(home)
    output.report(
        {"pid": pid, "port": port},
        f"The worker (process {pid}) serves http://127.0.0.1:{port}",
        json,
    )
    if trouble := problems.current(home).get("port"):
        raise MemlogError(trouble)


@worker.command()
def stop() -> None:
    """Stop it, and the vector process."""
    from memlog import workers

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
