"""Which places are one project. A pure function of the places seen, and of what users said."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import astuple

from memlog.events import Event, Place, ProjectRenamed, ProjectsMerged

_AGENT_WORKTREE = re.compile(r"/\.claude/worktrees/.*")


class Project(Struct, frozen=True):
    id: str
    name: str
    path: str
    aliases: tuple[str, ...]  # the names of all its folders
    place: Place  # one that stands for it in events


def group(first_seen: Mapping[Place, int], edits: Sequence[Event]) -> dict[Place, Project]:
    """`edits` are the merges and renames, in order; their places must be among those seen."""
    # The first of a project's places names it: a repository before a folder before a bare name.
    places = sorted(
        first_seen, key=lambda p: (not p.git_dir, not p.path, first_seen[p], astuple(p))
    )
    sets = _DisjointSets(places)
    for link in (_same_repository, _inside_repository, _same_folder):
        for first, second in link(places):
            sets.join(first, second)
    for first, second in list(_same_name(places, sets)):
        sets.join(first, second)

    names: dict[Place, str] = {}
    for edit in edits:
        if edit.place and isinstance(edit.body, ProjectsMerged):
            sets.absorb(edit.body.into, edit.place)
        elif edit.place and isinstance(edit.body, ProjectRenamed):
            names[sets.leader(edit.place)] = edit.body.name

    members = defaultdict(list)
    for place in places:
        members[sets.leader(place)].append(place)
    projects: dict[Place, Project] = {}
    taken: set[str] = set()
    for lead, all_ in members.items():
        projects[lead] = _project(lead, _free_id(lead, taken), names.get(lead), all_)
    return {place: projects[sets.leader(place)] for place in places}


def folder_of(place: Place) -> PurePosixPath:
    """A repository's main folder, even from one of its worktrees."""
    git_dir = _portable(place.git_dir)
    if git_dir.name == ".git":
        return git_dir.parent
    return _portable(place.root or place.path)


def _portable(path: str) -> PurePosixPath:
    return PurePosixPath(_AGENT_WORKTREE.sub("", path.replace("\\", "/")))


def name_of(place: Place) -> str:
    return place.name or folder_of(place).name or place.path


def _free_id(lead: Place, taken: set[str]) -> str:
    identity = lead.commit or lead.remote or (str(folder_of(lead)) if lead.path else lead.name)
    while identity in taken:
        identity += f" {lead.remote}"
    taken.add(identity)
    return hashlib.sha256(identity.encode()).hexdigest()[:10]


def _project(lead: Place, id_: str, name: str | None, members: list[Place]) -> Project:
    aliases = {alias for place in members for alias in (name_of(place), _portable(place.root).name)}
    return Project(
        id=id_,
        name=name or name_of(lead),
        path=str(folder_of(lead)) if lead.path else "",
        aliases=tuple(sorted(aliases - {""})),
        place=lead,
    )


def _same_repository(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    """No mark tells by itself: a folder can be emptied and used for another repository, and
    repositories that began as clones of one template share their root commit.
    """
    first: dict[Hashable, Place] = {}
    published = {(place.commit, place.git_dir) for place in places if _published_as(place)}
    for place in sorted(places, key=lambda place: not _published_as(place)):
        if place.remote:
            yield first.setdefault(("remote", place.remote), place), place
        if place.commit:
            yield first.setdefault((place.commit, place.git_dir), place), place
            oldest = first.setdefault((place.commit,), place)
            if name := _published_as(place):  # a fork keeps the name
                yield first.setdefault((place.commit, "as", name), place), place
            elif (place.commit, place.git_dir) not in published:
                yield oldest, place
        if place.git_dir and (other := first.setdefault(place.git_dir, place)).root != place.root:
            yield other, place  # a worktree, perhaps of a branch with a history of its own


def _published_as(place: Place) -> str:
    """The repository's name on its host. A remote that is a folder says nothing."""
    is_hosted = re.match(r"\w[\w.-]+/", place.remote)
    return place.remote.rpartition("/")[2].lower() if is_hosted else ""


def _inside_repository(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    """Folders that were gone when they were seen, or had no commit or no repository yet."""
    roots: dict[PurePosixPath, Place] = {}
    for place in sorted(places, key=lambda place: not (place.commit or place.remote)):
        if place.git_dir:
            roots.setdefault(_portable(place.root), place)
            roots.setdefault(folder_of(place), place)
    for place in places:
        if place.path and not (place.commit or place.remote):
            folder = folder_of(place)
            if around := next((roots[f] for f in (folder, *folder.parents) if f in roots), None):
                yield around, place


def _same_folder(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    first: dict[PurePosixPath, Place] = {}
    for place in places:
        if place.path and not place.git_dir:
            yield first.setdefault(folder_of(place), place), place


def _same_name(places: list[Place], sets: "_DisjointSets") -> Iterator[tuple[Place, Place]]:
    """A bare name joins the project of that name, if there is just one."""
    called = defaultdict(set)
    for place in places:
        if place.path:
            called[name_of(place)].add(sets.leader(place))
    for place in places:
        if not place.path and len(candidates := called[place.name]) == 1:
            yield next(iter(candidates)), place


class _DisjointSets:
    def __init__(self, places: list[Place]) -> None:
        self._rank = {place: index for index, place in enumerate(places)}
        self._parent = {place: place for place in places}

    def leader(self, place: Place) -> Place:
        while (parent := self._parent[place]) != place:
            place = parent
        return place

    def join(self, first: Place, second: Place) -> None:
        self.absorb(*sorted((self.leader(first), self.leader(second)), key=self._rank.__getitem__))

    def absorb(self, into: Place, place: Place) -> None:
        self._parent[self.leader(place)] = self.leader(into)
