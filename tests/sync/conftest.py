from contextlib import ExitStack

import pytest

from tests.conftest import missing
from tests.sync.machines import Machine
from tests.sync.postgres import Postgres, find_binaries, sql


@pytest.fixture(scope="session")
def postgres():
    if not (binaries := find_binaries()):
        missing("PostgreSQL is not installed; on Debian, `apt-get install postgresql`")
    with Postgres(binaries) as server:
        yield server


@pytest.fixture
def url(postgres):
    sql(postgres.url, "DROP SCHEMA IF EXISTS memlog CASCADE")
    return postgres.url


@pytest.fixture
def machine(tmp_path, url):
    """A function that sets up one more."""
    with ExitStack() as stack:
        yield lambda name, projects=("blog",): stack.enter_context(
            Machine(tmp_path / name, url, projects)
        )


@pytest.fixture
def laptop(machine):
    return machine("laptop")


@pytest.fixture
def desktop(machine):
    return machine("desktop")
