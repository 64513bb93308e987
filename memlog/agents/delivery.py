"""What one run of the hook hands over."""

from typing import NamedTuple

from memlog.log.copies import HOOK_KEY


class Delivery(NamedTuple):
    id: str  # begins with the time
    agent: str
    event: str
    project_dir: str
    entrypoint: str
    payload: bytes

    @property
    def at(self) -> int:
        return int(self.id.partition("-")[0])

    @property
    def key(self) -> str:
        """For what the agent gives no id."""
        return f"{self.agent}{HOOK_KEY}{self.id}"
