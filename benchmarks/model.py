"""Random runs against a model of what must show: python -m benchmarks.model [--runs 100]"""

import argparse
import tempfile
from pathlib import Path

from tests.sync.machines import Machine
from tests.sync.model import Run
from tests.sync.postgres import Postgres, find_binaries, sql

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    with Postgres(find_binaries()) as server:
        for seed in range(options.seed, options.seed + options.runs):
            print(f"Seed {seed}", flush=True)
            sql(server.url, "DROP SCHEMA IF EXISTS memlog CASCADE")
            with tempfile.TemporaryDirectory() as scratch:
                url = server.url if seed % 2 else ""
                Run(seed, [Machine(Path(scratch, name), url, ["*"]) for name in "ab"]).go(
                    options.steps
                )
    print(f"{options.runs} runs of {options.steps} steps showed what the model says")
