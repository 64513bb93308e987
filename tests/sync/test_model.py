"""`python -m benchmarks.model` is the long form."""

import pytest

from tests.sync.machines import Machine
from tests.sync.model import Run


@pytest.mark.parametrize("seed", [0, 1])
def test_a_random_run_shows_what_the_model_says(tmp_path, url, seed):
    machines = [Machine(tmp_path / name, url if seed % 2 else "", ["*"]) for name in "ab"]

    Run(seed, machines).go(25)
