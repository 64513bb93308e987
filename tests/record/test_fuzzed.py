from pathlib import Path

import pytest

from memlog.agents.claude_code.files import start_folder
from tests.record.fuzzing import Fuzzer, fault


@pytest.mark.parametrize("kind", ["transcript", "field", "hook", "command"])
def test_odd_input_neither_breaks_nor_hangs_a_reader(box, kind):
    """`benchmarks/fuzz.py` runs many more, under tighter caps."""
    trial = getattr(Fuzzer(box.root), kind)

    assert {seed: found for seed in range(60) if (found := fault(trial, seed, 30))} == {}


def test_a_folder_with_a_huge_path_is_still_traced_to_its_start():
    transcript = Path("projects/-home-dev-my-blog/session.jsonl")

    assert start_folder("/home/dev/my-blog" + "/a" * 500_000, transcript) == "/home/dev/my-blog"
    assert start_folder("/home/dev/my-blog-2", transcript) == "/home/dev/my-blog-2"
