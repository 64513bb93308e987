"""An edit in words: what it defined, removed or changed, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from memlog.events import Edit, Place
from memlog.markdown import sentences
from memlog.patterns import regex
from memlog.session.calls.paths import fit_title, relative
from memlog.session.calls.reading import (
    LIST_LENGTH,
    RESULT,
    TITLE_LENGTH,
    Reading,
    was_cut,
    worded,
)
from memlog.session.calls.wording import listed
from memlog.source_code import Definition, defined_on, definitions, is_markdown
from memlog.text import counted, one_line

_COMMENT = regex(r"\s*(?://+|#+ |/\*+|\* |\*/|-- |\"\"\"|<!--)\s*(.*)")
_IMPORT = regex(
    r"\s*(?:import\b|from \S+ import |use \S+;|#include|(?:\w+ )?\"[\w./-]+\"$|\)$"
    r"|const \w+ = require\()"
)
_SMALL_EDIT = 15  # lines
_TEST = regex(r"test_|Test[A-Z_]")


class _Change(NamedTuple):
    title: str
    type: str
    narrative: str
    facts: list[str]
    explained: bool


def read_edits(edits: Sequence[Edit], place: Place | None) -> Reading:
    paths = [relative(edit.path, place) for edit in edits]
    changes = [_change(edit, path) for edit, path in zip(edits[:8], paths, strict=False)]
    main = next((change for change in changes if change.type == "feature"), changes[0])
    title, facts = main.title, main.facts
    if len(edits) > 1:
        title = f"{one_line(title, 78)}, and {counted(len(edits) - 1, 'other file')}"
        facts = [change.title for change in changes]
    concepts = ("what-changed", "why-it-exists") if main.explained else ("what-changed",)
    wording = worded(
        title, main.narrative, facts, type=main.type, concepts=concepts, modified=paths
    )
    return Reading(wording, RESULT)


def _change(edit: Edit, path: str) -> _Change:
    file = path or "a file"
    if edit.change == "deleted":
        return _Change(f"Deleted {file}", "change", "", [], explained=False)
    added, removed, scopes = _sides(edit.diff)
    after = _defined(added, path)
    before = _defined(removed, path)
    new = [each for name, each in after.items() if name not in before]
    gone = [each for name, each in before.items() if name not in after]
    touched = list(dict.fromkeys([*(name for name in after if name in before), *scopes]))
    prose = is_markdown(path)
    comment = "" if prose else _explanation(added, removed, _names(new))
    space = TITLE_LENGTH - min(len(file), 34) - 22
    if edit.change == "created" or _is_rewrite(edit.diff, added, removed):
        title = f"{'Created' if edit.change == 'created' else 'Wrote'} {file}"
        title += f" ({listed(_names(new), space)})" if new else ""
    elif new and gone:
        is_rename = len(new) == len(gone) and len(added) == len(removed) <= 4 * len(new)
        wording = "Renamed {} to {} in {}" if is_rename else "Replaced {} with {} in {}"
        title = wording.format(listed(_names(gone), 20), listed(_names(new), 20), file)
    elif new:
        title = f"Added {_named(new, space)} to {file}"
    elif gone:
        title = f"Removed {_named(gone, space)} from {file}"
    else:
        title = _modification([] if prose else added + removed, touched, file, space)
    kind = "change" if prose else "refactor" if gone else "feature" if new else "change"
    title = fit_title(title, file)
    groups = {"Adds": _names(new), "Removes": _names(gone), "Changes": touched if removed else []}
    extent = "" if was_cut(edit.diff) else f"+{len(added)} −{len(removed)} lines"
    facts = [*_unsaid(groups, title), extent]
    narrative = comment or ("" if new or gone else _difference(added, removed))
    return _Change(title, kind, narrative, facts, explained=bool(comment))


def _sides(diff: str) -> tuple[list[str], list[str], list[str]]:
    """The added lines, the removed lines, and the definitions that they are in."""
    added, removed, scopes = [], [], []
    scope = ""
    for line in diff.split("\n"):
        mark = line[:1]
        if mark == "+":
            added.append(line[1:])
        elif mark == "-":
            removed.append(line[1:])
        else:
            if mark == "@":
                scope = line.rpartition("@@")[2]
            elif line[1:2].isalpha():
                scope = line[1:]  # context that starts at the margin opens something new
            continue
        if scope:
            scopes.append(defined_on(scope))
            scope = ""
    return added, removed, list(filter(None, scopes))


def _defined(lines: list[str], path: str) -> dict[str, Definition]:
    found = definitions("\n".join(lines), path) if lines else []
    return {each.name: each for each in sorted(found, key=lambda each: each.nested)}


def _unsaid(groups: dict[str, list[str]], title: str) -> list[str]:
    """The names that did not fit into the title."""
    return [
        f"{verb} {listed(unsaid, LIST_LENGTH)}"
        for verb, names in groups.items()
        if (unsaid := [name for name in names if name not in title])
    ]


def _is_rewrite(diff: str, added: list[str], removed: list[str]) -> bool:
    """Whether this is a file's whole text, with nothing known of what it replaced."""
    return not removed and len(added) > 40 and diff.startswith("@@\n+") and "\n " not in diff


def _names(found: list[Definition]) -> list[str]:
    return [each.name for each in found]


def _named(found: list[Definition], room: int) -> str:
    if len(found) > 1:
        return listed(_names(found), room)
    kind, name, _ = found[0]
    return f"{'test' if kind == 'function' and _TEST.match(name) else kind} {name}"


def _modification(lines: list[str], touched: list[str], file: str, room: int) -> str:
    where = f"{listed(touched, room)} in {file}" if touched else file
    if any(line.strip() for line in lines):
        if all(_IMPORT.match(line) for line in lines if line.strip()):
            return f"Changed the imports of {file}"
        if all(_COMMENT.match(line) for line in lines if line.strip()):
            return f"Changed comments in {where}"
    return f"Changed {where}"


def _explanation(added: list[str], removed: list[str], names: list[str]) -> str:
    """The first new comment, unless it is only one remark among many in a large edit."""
    old = set(removed)
    words: list[str] = []
    start = 0
    for number, line in enumerate(added[:60]):
        if (comment := _COMMENT.match(line)) and line not in old:
            words += comment[1].removesuffix('"""').removesuffix("*/").split()
        elif len(words) >= 4:
            break
        else:
            words, start = [], number + 1
    if len(words) < 4 or not words[0][0].isalpha():
        return ""
    text = " ".join(words)
    leads = words[0] in names or (start <= 3 and bool(names))
    if not (leads or len(added) <= _SMALL_EDIT):
        return ""
    return one_line(text if len(text) <= 130 else sentences(text)[0], 130)


def _difference(added: list[str], removed: list[str]) -> str:
    before = dict.fromkeys(line.strip() for line in removed)
    after = dict.fromkeys(line.strip() for line in added)
    old = next((line for line in before if len(line) > 3 and line not in after), "")
    new = next((line for line in after if len(line) > 3 and line not in before), "")
    if new.rstrip(",;") == old.rstrip(",;"):  # only continued, on the line that follows
        old, new = "", next((line for line in after if line != new and line not in before), new)
    if not (old and new):
        return f"{'Added' if new else 'Removed'}: {one_line(new or old, 100)}" if new or old else ""
    same = next((at for at, letter in enumerate(old) if letter != new[at : at + 1]), len(old))
    start = old.rfind(" ", 0, same - 15) + 1 if same > 40 else 0
    lead = "…" if start else ""
    return f"{lead}{one_line(old[start:], 70)} → {lead}{one_line(new[start:], 80)}"
