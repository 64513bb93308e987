"""Feed the transcript readers, the hook readers and the shell parser with damaged and odd input.

    python benchmarks/fuzz.py [TRIALS] [SEED] [FOLDER...]

The folders hold more transcripts to start from. POSIX only.
"""

import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.record import fuzzing

MEMORY = 1 << 30
SECONDS = 2.0  # of CPU, for one trial


def main(trials: str = "2000", seed: str = "0", *folders: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    with tempfile.TemporaryDirectory() as scratch:
        fuzzer = fuzzing.Fuzzer(Path(scratch), map(Path, folders))
        for trial in (fuzzer.transcript, fuzzer.field, fuzzer.hook, fuzzer.command):
            seeds = range(int(seed), int(seed) + int(trials))
            faults = {
                each: fault for each in seeds if (fault := fuzzing.fault(trial, each, SECONDS))
            }
            print(f"{trial.__name__}: {len(faults)} of {trials} trials failed")
            first = {fault: each for each, fault in reversed(faults.items())}
            for fault, count in Counter(faults.values()).most_common():
                print(f"  {count} like seed {first[fault]}: {fault}")


if __name__ == "__main__":
    main(*sys.argv[1:])
