"""Flip a byte of, cut, empty or delete each file of a home: python -m benchmarks.damage"""

import argparse
import logging
import os
import tempfile
from collections import Counter, defaultdict

from tests.faults.harming import HEALED, REPORTED, WRONG, Victim
from tests.sandbox import Sandbox

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable()
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch, Sandbox(scratch) as box:
        box.use_model()
        os.environ.clear()
        os.environ.update(box.env)
        victim = Victim(box, vectors=True)
        for file, how, outcome in victim.trials(options.trials, options.seed):
            for group in (file.parts[0], "~ in all"):
                counts[group][outcome] += 1
            if outcome == WRONG:
                print(f"{outcome}: {file}, {how}", flush=True)
    print(f"{len(victim.files)} files\n{'':<16}{HEALED:>20}{REPORTED:>10}{WRONG:>16}")
    for group, count in sorted(counts.items()):
        print(f"{group:<16}{count[HEALED]:>20}{count[REPORTED]:>10}{count[WRONG]:>16}")
