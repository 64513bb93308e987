"""What one run of the hook hands over."""

from typing import NamedTuple

from memlog.log.copies import HOOK_KEY


class Surroundings(NamedTuple):
    """What the hook saw beside its input."""

    entrypoint: str = ""  # Claude Code's, as is the next
    attended: str = ""  # 1 or 0
    parent: str = ""  # the id of that process
    job_at_keyboard: str = ""  # the id of the process group that has taken over the terminal


class Delivery(NamedTuple):
    id: str  # begins with the time
    agent: str
    event: str
    project_dir: str
    clues: str  # a line for each of its surroundings
    payload: bytes

    @property
    def surroundings(self) -> Surroundings:
        return Surroundings(*self.clues.split("\n")[: len(Surroundings._fields)])

    @property
    def at(self) -> int:
        return int(self.id.partition("-")[0])

    @property
    def key(self) -> str:
        """For what the agent gives no id."""
        return f"{self.agent}{HOOK_KEY}{self.id}"
