"""Which project a memory is meant for. Unlike elsewhere in memlog, it need not be known yet."""

import os
import re
import sqlite3
from typing import NamedTuple

from memlog.events import Place
from memlog.places import observe
from memlog.recall.records.projects import find_project, project_of


class Destination(NamedTuple):
    project_id: str
    place: Place | None


GLOBAL = Destination("", None)
_UNKNOWN = "?"  # no project has this id


def destination_of(db: sqlite3.Connection, project: str, folder: str = "") -> Destination:
    """`project` is a name, an id, or the path of a folder as seen from `folder`."""
    if not (project := project.strip()):
        return GLOBAL
    is_path = project in (".", "..") or bool(os.path.dirname(project))
    known = find_project(db, project, folder)
    if known and (not is_path or project in (known.name, known.path, *known.aliases)):
        return Destination(known.id, known.place)
    path = os.path.abspath(os.path.join(folder, os.path.expanduser(project)))
    is_anchored = os.path.isabs(project) or re.split(r"[/\\]", project)[0] in (".", "..", "~")
    if is_path and (is_anchored or os.path.isdir(path)):  # `acme/shop` may be a name
        place = observe(path)
        known = project_of(db, place)
        return Destination(known.id if known else _UNKNOWN, place)
    return Destination(_UNKNOWN, Place(name=project))
