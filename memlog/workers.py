"""Starting and stopping the worker by hand. Hooks start it on their own."""

from memlog import processes
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.processes import VECTORS, WORKER, Address
from memlog.projections.vectors import client as vector_client

_START_SECONDS = 30


def start_worker(home: Home) -> Address:
    from memlog.settings import load_settings

    load_settings(home)  # to say now what the worker could only log
    processes.stop_other_code(home)
    if not processes.is_running(home, WORKER):
        processes.start(home, "memlog.server.worker")
    processes.wait_for(lambda: processes.find(home, WORKER), _START_SECONDS)
    if address := processes.find(home, WORKER):
        return address
    raise MemlogError(f"The worker did not start. See {home.logs / 'worker.log'}.")


def stop_all(home: Home) -> bool:
    """Returns whether the worker was running."""
    was_running = processes.stop(home, WORKER)
    vector_client.await_start(home)
    processes.stop(home, VECTORS)
    return was_running
