import pytest

from tests.record.fuzzing import Fuzzer, fault


@pytest.mark.parametrize("kind", ["transcript", "hook", "command"])
def test_odd_input_neither_breaks_nor_hangs_a_reader(box, kind):
    """`benchmarks/fuzz.py` runs many more, under tighter caps."""
    trial = getattr(Fuzzer(box.root), kind)

    assert {seed: found for seed in range(60) if (found := fault(trial, seed, 30))} == {}
