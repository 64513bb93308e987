"""What every event has, whatever happened."""

import os
from typing import ClassVar, Generic

from msgspec import Struct
from typing_extensions import TypeVar

from memlog import clock
from memlog.events.texts import Identifier


class Place(Struct, frozen=True, omit_defaults=True):
    """Where something happened, as it was seen. A projection groups places into projects."""

    path: str = ""  # the folder in which the session started
    root: str = ""  # the top of the working tree
    git_dir: str = ""  # the git folder that worktrees share
    commit: str = ""  # the root commit
    remote: str = ""  # host and path, without scheme or credentials
    name: str = ""  # for sources that know a project by its name alone
    upstream: str = ""  # the remote of that name, as a fork has
    is_home: bool = False  # the repository is the user's home folder


class Body(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What happened. The tag is the stored type, and outlives any renaming of the class."""

    version: ClassVar[int] = 1

    @classmethod
    def tag(cls) -> str:
        return str(cls.__struct_config__.tag)


class Bookkeeping(Body, frozen=True):
    """Not a record of work, so forgetting a span of time leaves it alone."""


class Derived(Body, frozen=True, kw_only=True):
    """Something that drew on other events, and is forgotten when any of them is."""

    inputs: tuple[Identifier, ...]


B_co = TypeVar("B_co", bound=Body, default=Body, covariant=True)


class Event(Struct, Generic[B_co], frozen=True, kw_only=True):
    key: str  # `agent:id`, the same on every machine, so appending twice is harmless
    at: int  # UTC microseconds
    agent: str
    body: B_co
    session: str = ""
    turn: str = ""  # the agent's id for the turn, on prompts and replies that have one
    place: Place | None = None
    origin: str = ""  # the home that recorded it; the log fills this in
    seq: int = 0  # its position in this home's log; 0 until appended

    @property
    def order(self) -> tuple[int, str]:
        """The order of events in time, which is the same in every home."""
        return self.at, self.key


def new_event(body: Body, *, session: str = "", place: Place | None = None) -> Event:
    """Something that happens now, in memlog itself."""
    key = f"memlog:{os.urandom(16).hex()}"
    return Event(key=key, at=clock.now(), agent="memlog", body=body, session=session, place=place)
