"""The long form of the kill test: python -m benchmarks.kills [--calls 10000] [--kills 200]"""

import argparse
import tempfile
import time

from tests.faults.storm import weather
from tests.sandbox import Sandbox

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=200)
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, Sandbox(scratch) as box:
        handed_over, killed = weather(box, options.calls, options.kills)
    print(f"{handed_over:,} calls handed over, each stored once; no process was left")
    print(f"Killed {dict(killed)} in {time.monotonic() - began:.0f} s")
