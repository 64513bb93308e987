"""Reading and searching files, by a tool or by a shell command."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memlog.events import Place
from memlog.patterns import regex
from memlog.session.calls.paths import file_name, fit_title, relative, shown
from memlog.session.calls.reading import (
    LIST_LENGTH,
    TITLE_LENGTH,
    Reading,
    was_cut,
    worded,
)
from memlog.session.calls.wording import fitting, listed
from memlog.shell import Command
from memlog.source_code import definitions, is_markdown
from memlog.text import counted, one_line, vocabulary

READERS = frozenset({"cat", "head", "tail", "sed", "nl", "bat", "less", "more", "Get-Content"})
SEARCHERS = frozenset({"grep", "egrep", "rg", "ag", "ack", "Select-String"})
LISTERS = frozenset({"ls", "find", "fd", "tree", "dir", "Get-ChildItem"})

_OPENING_COMMENT = regex(
    r"(?:#![^\n]*\n)?\s*(?:\"\"\"|/\*\*?|//[/!]?|#|--)[\s*]*(?!Copyright|SPDX|go:|-\*-)"
    r"([A-Z][^\n\"]{15,})"
)
_HIT = regex(r"\n((?:[A-Z]:)?[^\s:]{1,300}+)(?::|$)", re.MULTILINE)
_FILE = regex(r"[^*?$=]*(?:\.[A-Za-z]\w{0,9}|file)")
_CONTEXT_LINE = regex(r"\.\w+-\d*-?")
_NUMBERED = regex(r"\n(?:\S{1,300}?:)?\d+:[ \t]*([^\n]+)")
_NOTHING = ("No matches found", "No files found")
_SEARCH_OPTIONS = vocabulary(
    "-A -B -C -m -g -t -T -e -f --glob --type --include --exclude --max-count --context"
)


def read_files(paths: Sequence[str], content: str, part: str = "") -> Reading:
    """It names what the file defines, the public names first."""
    title = f"Read {listed([shown(path, 60) for path in paths], 70) or 'a file'}"
    path = paths[0] if paths else ""
    found = definitions(content, path)
    found.sort(key=lambda each: (each.name[:1] == "_", each.nested))
    names = list(dict.fromkeys([each.name for each in found]))
    facts = []
    if names:
        room = TITLE_LENGTH - len(title) - 4
        count = min(fitting(names, room), 4) if len(names[0]) < room else 0
        title += f" ({', '.join(names[:count])})" if count else ""
        if rest := names[count:]:
            verb = "Sections:" if is_markdown(path) else "Also defines" if count else "Defines"
            facts.append(f"{verb} {listed(rest, LIST_LENGTH)}")
    purpose = None if part or is_markdown(path) else _OPENING_COMMENT.match(content, 0, 400)
    if purpose:
        part = one_line(purpose[1], 80)
    elif not part and content and not was_cut(content):
        part = counted(content.count("\n") + 1, "line")
    concepts = ("how-it-works",) if names else ()
    return Reading(worded(title, part, facts, concepts=concepts, read=paths))


def read_search(pattern: str, where: str, output: str, place: Place | None) -> Reading:
    """`where` is relative to the project already."""
    scope = f" in {where}" if where not in ("", ".") else ""
    sought = one_line(pattern.replace("\\|", "|").replace("\\(", "(").replace("\\.", "."), 50)
    asked = f"Searched for {sought}" if sought else "Listed files"
    if not output.strip() or output.startswith(_NOTHING):
        return Reading(worded(f"{asked}: nothing found", f"Looked{scope}" if scope else ""))
    text = "\n" + output[:4000]
    files = [relative(hit, place) for hit in dict.fromkeys(_HIT.findall(text)) if _is_file(hit)]
    hits = _NUMBERED.search(text)
    first = f"First match: {one_line(hits[1], 90)}" if hits else ""
    if not files:
        first = first or one_line(output, 90)
        read = [where] if _is_file(where) else []
        return Reading(worded(fit_title(asked + scope, where), first, read=read))
    if len(files) == 1:
        title = fit_title(f"{asked}: {'found in' if sought else 'only'} {files[0]}", files[0])
        return Reading(worded(title, first, read=files))
    names = list(dict.fromkeys(map(file_name, files)))
    count = counted(len(files), "file") + (" or more" if len(output) > 4000 else "")
    title = f"{asked}: {count}" if sought else fit_title(asked + scope, where)
    return Reading(
        worded(title, f"Found {listed(names, 120)}", [first], read=files if hits else ())
    )


def read_listing(folder: str, output: str, description: str) -> Reading:
    lines = [line for line in output.splitlines() if not line.startswith("total ")]
    names = [file_name(line.rpartition(" ")[2].rstrip("/")) for line in lines]
    title = description or f"Listed {'files' if folder == '.' else shown(folder)}"
    return Reading(worded(title, listed([name for name in names if name.strip(".")], 100)))


def files_read_by(command: Command, place: Place | None) -> list[str]:
    operands = command.operands[command.program == "sed" :]
    names = [word for word in operands if not word.isdigit() and not set(word) & set("*$?+")]
    return [relative(name, place, command.folder) for name in names]


def search_by(command: Command, place: Place | None) -> tuple[str, str]:
    """What a searching or listing command sought, and where."""
    arguments = command.arguments
    operands = [
        word
        for before, word in zip(("", *arguments), arguments, strict=False)
        if not word.startswith("-") and before not in _SEARCH_OPTIONS
    ]
    if command.program in LISTERS or "--files" in arguments:
        pattern = command.option("-name", "-iname", "-path", "-g")
    else:
        operands = operands[command.program == "git" :]
        pattern = command.option("-e") or (operands.pop(0) if operands else "")
    return pattern, relative(operands[0] if operands else ".", place, command.folder)


@lru_cache(maxsize=4096)
def _is_file(text: str) -> bool:
    return bool(_FILE.fullmatch(text)) and not _CONTEXT_LINE.search(text) and not text[0].isdigit()
