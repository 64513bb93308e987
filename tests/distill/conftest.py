import pytest

from memlog.distill import background, distiller
from memlog.distill.backends import api
from tests.distill.model import Model
from tests.rig.mock_api import MockAPI


@pytest.fixture
def model(box, monkeypatch):
    """The mock, with every process pointed at it. Nobody has opted in yet."""
    model = Model(box)
    with MockAPI(model.answer) as model.api:
        for name, value in ("ANTHROPIC_BASE_URL", model.api.url), ("ANTHROPIC_API_KEY", "dummy"):
            box.env[name] = value
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(background, "SETTLE", 0)
        yield model


class InProcess:
    """The real SDK without the child process around it, which takes seconds to start."""

    compressor = "api"
    ask = staticmethod(api.ask)

    def is_alive(self):
        return True

    def close(self):
        pass


@pytest.fixture
def opted_in(box, model, monkeypatch):
    monkeypatch.setattr(distiller, "Child", lambda *_: InProcess())
    box.configure(COMPRESSOR="api")
