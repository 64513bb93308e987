"""Which places are one project. A pure function of the places seen, and of what users said."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import astuple, replace

from memlog.events import Event, Place, ProjectRenamed, ProjectsMerged

_AGENT_WORKTREE = re.compile(r"/\.claude/worktrees/.*")
_USUAL_HOME = re.compile(r"/root|/home/[^/]+|(?:[A-Za-z]:)?/Users/[^/]+")


class Project(Struct, frozen=True):
    id: str
    name: str
    path: str
    aliases: tuple[str, ...]  # the names of all its folders
    place: Place  # one that stands for it in events


def group(first_seen: Mapping[Place, int], edits: Sequence[Event]) -> dict[Place, Project]:
    """`edits` are the merges and renames, in order; their places must be among those seen."""
    homes = {
        p.root for p in first_seen if p.is_home or (p.git_dir and _USUAL_HOME.fullmatch(p.root))
    }
    meant = {place: _apart_from_dotfiles(place, homes) for place in first_seen}
    times = {meant[place]: at for place, at in sorted(first_seen.items(), key=lambda p: -p[1])}
    # The first of a project's places names it: a repository before a folder before a bare name.
    places = sorted(times, key=lambda p: (not p.git_dir, not p.path, times[p], astuple(p)))
    sets = _DisjointSets(places)
    for link in (_same_copy, _same_repository, _inside_repository, _same_folder):
        for first, second in link(places):
            sets.join(first, second)
    for first, second in list(_same_name(places, sets)):
        sets.join(first, second)

    names: dict[Place, str] = {}
    for edit in edits:
        if edit.place and isinstance(edit.body, ProjectsMerged):
            sets.absorb(meant[edit.body.into], meant[edit.place])
        elif edit.place and isinstance(edit.body, ProjectRenamed):
            names[sets.leader(meant[edit.place])] = edit.body.name

    members = defaultdict(list)
    for place in places:
        members[sets.leader(place)].append(place)
    projects: dict[Place, Project] = {}
    taken: set[str] = set()
    for lead, all_ in members.items():
        projects[lead] = _project(lead, _free_id(lead, taken), names.get(lead), all_)
    return {place: projects[sets.leader(meant[place])] for place in first_seen}


def in_doubt(projects: Iterable[Project]) -> list[list[Project]]:
    """Those that share a root commit, and yet may be no more than copies of one template."""
    alike = defaultdict(list)
    for project in projects:
        alike[project.place.commit].append(project)
    return [kin for commit, kin in alike.items() if commit and len(kin) > 1]


def _apart_from_dotfiles(place: Place, homes: set[str]) -> Place:
    if not (place.git_dir and place.root in homes):
        return place
    is_below = _portable(place.path) != _portable(place.root) and not place.is_home
    return Place(path=place.path) if is_below else replace(place, is_home=True)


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


def _same_copy(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    """The folder alone doesn't tell, since it can be emptied and used for another repository."""
    first: dict[Hashable, Place] = {}
    for place in places:
        if place.commit:
            yield first.setdefault((place.commit, place.git_dir), place), place
        if place.git_dir and (other := first.setdefault(place.git_dir, place)).root != place.root:
            yield other, place  # a worktree, perhaps of a branch with a history of its own


def _same_repository(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    """Copies of one template share their root commit, and at first their remote too.

    So a working copy goes by the remote that it had last, and in doubt it stays apart.
    """
    latest = {
        (p.commit, p.git_dir): p for p in sorted(places, key=lambda p: bool(_published_as(p)))
    }
    first: dict[Hashable, Place] = {}
    histories = defaultdict(list)
    for place in places:
        if not place.commit or _published_as(place) == _published_as(
            latest[place.commit, place.git_dir]
        ):
            if _published_as(place) or (place.remote and not place.commit):
                yield first.setdefault(place.remote, place), place
            if place.commit:
                histories[place.commit].append(place)
    for copies in histories.values():
        published = {_published_as(place): place for place in copies if _published_as(place)}
        yield from ((published[name], p) for p in copies if (name := _published_as(p)))
        yield from _forks(copies, published)
        yield from _unpublished(copies)


def _forks(copies: list[Place], published: dict[str, Place]) -> Iterator[tuple[Place, Place]]:
    """A fork keeps its upstream's name. Several with one upstream may be customers' copies."""
    forks: dict[str, dict[str, Place]] = defaultdict(dict)
    for place in copies:
        name, upstream = _published_as(place), _on_host(place.upstream)
        if upstream in published and _last_part(name) == _last_part(upstream) and name != upstream:
            forks[upstream][name] = place
    for upstream, found in forks.items():
        if len(found) == 1:
            yield published[upstream], next(iter(found.values()))


def _unpublished(copies: list[Place]) -> Iterator[tuple[Place, Place]]:
    """Each joins the one that it was cloned from or is named after, or else the others."""
    by_name: dict[str, dict[str, Place]] = defaultdict(dict)
    for place in copies:
        if name := _published_as(place):
            for alias in (_last_part(name), name_of(place), str(folder_of(place))):
                by_name[alias][name] = place
    first = None
    for place in copies:
        if not _published_as(place):
            kin = by_name[place.remote] or by_name[name_of(place)]
            if len(kin) == 1:
                yield next(iter(kin.values())), place
            else:
                yield (first := first or place), place


def _published_as(place: Place) -> str:
    return _on_host(place.remote)


def _on_host(remote: str) -> str:
    """A repository's owner and name, whatever the host is called. A folder says nothing."""
    return remote.partition("/")[2].lower() if re.match(r"\w[\w.-]+/", remote) else ""


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]


def _inside_repository(places: list[Place]) -> Iterator[tuple[Place, Place]]:
    """Folders that were gone when they were seen, or had no commit or no repository yet."""
    roots: dict[PurePosixPath, Place] = {}
    for place in sorted(places, key=lambda place: not (place.commit or place.remote)):
        if place.git_dir and not place.is_home:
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
        if place.path and (place.is_home or not place.git_dir):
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
