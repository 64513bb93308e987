"""These run only under `make test-platforms`, which installs what they need."""

from tests.sandbox import CHECKOUT

TOOLS = CHECKOUT / ".tools/platforms"
