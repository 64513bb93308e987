"""A shell command as a note."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from memlog.events import Place
from memlog.projections.rules import git, looks
from memlog.projections.rules.checks import kind_of, read_checks
from memlog.projections.rules.failures import error_in, signature, stated_error
from memlog.projections.rules.paths import relative, shown, without_root
from memlog.projections.rules.prose import past_tense
from memlog.projections.rules.reading import HOUSEKEEPING, LOOK, RESULT, Reading, listed, note
from memlog.projections.rules.shell import Command, commands_in
from memlog.text import one_line, printable

_CHORES = frozenset(
    "cd pwd echo printf sleep export set unset source . true false : clear exit mkdir touch chmod"
    " kill pkill wait [ [[ test read local".split()
)
_LOOKS = (looks.READERS | looks.SEARCHERS | looks.LISTERS).union(
    "wc which type command file stat du df ps lsof diff cmp jq yq awk cut sort uniq tr xxd od"
    " hexdump strings date whoami uname printenv basename dirname realpath readlink man tee".split()
)
_GIT_CHORES = frozenset({"add", "fetch", "stash"})
_INSTALLERS = frozenset(
    "pip pip3 uv poetry npm pnpm yarn bun cargo go gem bundle brew apt apt-get composer".split()
)
_INSTALLS = frozenset({"install", "i", "add", "get", "sync", "ci", "require"})
_NOISE = re.compile(r"\AExit code \d+\n?|\n?Shell cwd was reset to [^\n]*")
_CRASHES = ("Traceback (most recent call last)", "\npanic: ", "command not found")


def read_command(
    script: str, description: str, output: str, size: int, place: Place | None, *, exited_well: bool
) -> Reading:
    if "\x1b" in output or "\r" in output:
        output = printable(output)
    if output.startswith("Exit code") or "Shell cwd" in output:
        output = _NOISE.sub("", output)
    output = without_root(output, place)
    commands = commands_in(script)
    deeds = [each for each in commands if not _only_looks(each) and each.program not in _CHORES]
    in_git = [each for each in deeds if each.program in ("git", "gh")]
    checks = [each for each in deeds if kind_of(each)]
    plain = [each for each in deeds if each not in in_git[:50] and not each.piped]
    modified = [path for each in commands for path in _modified(each, place)] if exited_well else []

    if in_git and (commit := git.read_commit(in_git, script, output, exited_well=exited_well)):
        verified = sorted({kind_of(each) for each in checks}) or [_name(each) for each in plain[:1]]
        return commit._replace(check=" && ".join(verified) if exited_well else "")
    if checks:
        reading = read_checks(checks, output, exited_well=exited_well)
        written = tuple(dict.fromkeys(modified))
        return reading._replace(note=replace(reading.note, files_modified=written))
    if exited_well and (done := git.read_deed(in_git, output, description)):
        return done

    main = (plain or deeds or [each for each in commands if _only_looks(each)] or [None])[0]
    ran = one_line(without_root(main.text if main else script, place), 100)
    check = _name(main) if main and deeds and not modified else ""
    crashed = bool(deeds) and any(mark in output for mark in _CRASHES) and stated_error(output)
    found_nothing = main and not deeds and not error_in(output[:500]) if not exited_well else False
    if (not exited_well and not found_nothing) or crashed:
        return _failure(description, ran, output, check)
    if modified:
        return _file_change(description, ran, commands, modified)
    if main and not deeds:
        return _look(main, commands, description, ran, output, size, place)
    if main and (installed := _installed(main)):
        summary = note(f"Installed {installed}", f"Command: {ran}", type="change")
        return Reading(summary, RESULT, check)
    is_chore = all(each in in_git and git.subcommand(each)[0] in _GIT_CHORES for each in deeds[:50])
    title = past_tense(description) or f"Ran {ran}"
    summary = note(title, _gist(output), [f"Command: {ran}" if description else ""])
    return Reading(summary, HOUSEKEEPING if is_chore else LOOK, check)


def _only_looks(command: Command) -> bool:
    if command.program in ("git", "gh"):
        return git.only_looks(command)
    return command.program in _LOOKS or command.arguments[-1:] in (("--help",), ("--version",))


def _name(command: Command) -> str:
    """What stays the same when a command is tried again."""
    if command.program == "git":
        return f"git {git.subcommand(command)[0]}"
    words = [command.program.replace("python3", "python"), *command.operands[:3]]
    return one_line(" ".join(words).replace("&&", "&"), 120)


def _modified(command: Command, place: Place | None) -> list[str]:
    program, operands = command.program, command.operands
    if program == "git":
        program, operands = git.subcommand(command)
    names = [command.writes] if command.writes else []
    if program in ("rm", "mv", "tee"):
        names += operands
    elif program == "cp":
        names += operands[-1:]
    elif program in ("sed", "perl") and any(map(_is_in_place, command.arguments)):
        names += [word for word in operands if word][1:]
    paths = [relative(name, place, command.folder) for name in names if not set(name) & set("*${")]
    return [path for path in paths if not path.startswith(("/tmp/", "/dev/", "/private/tmp/"))]


def _is_in_place(argument: str) -> bool:
    return argument.startswith(("-i", "-pi", "-Ei", "--in-place"))


def _file_change(
    description: str, ran: str, commands: Sequence[Command], paths: list[str]
) -> Reading:
    programs = {each.program for each in commands}
    verb = "Removed" if "rm" in programs else "Moved" if "mv" in programs else "Changed"
    deed = f"{verb} {listed([shown(path) for path in dict.fromkeys(paths)], 80)}"
    title = past_tense(description) or deed
    concepts = ("what-changed",)
    summary = note(title, f"Command: {ran}", type="change", concepts=concepts, modified=paths)
    return Reading(summary, RESULT)


def _failure(description: str, ran: str, output: str, check: str) -> Reading:
    error = error_in(output) or _gist(output)
    subject = ran if len(ran) <= 40 or not description else f"“{description}”"
    title = f"{one_line(subject, 48)} failed" + (f": {error}" if error else "")
    facts = [error, f"Command: {ran}" if ran not in title else ""]
    summary = note(title, description, facts, concepts=("gotcha",) if check else ())
    known_by = signature(error_in(output)) if check else ""
    return Reading(summary, RESULT if check else LOOK, check, passed=False, error=known_by)


def _look(
    main: Command,
    commands: Sequence[Command],
    description: str,
    ran: str,
    output: str,
    size: int,
    place: Place | None,
) -> Reading:
    readers = [each for each in commands if each.program in looks.READERS]
    paths = list(
        dict.fromkeys(path for each in readers for path in looks.files_read_by(each, place))
    )
    if main.program in looks.READERS and paths:
        return looks.read_files(paths, output, size, past_tense(description))
    greps = main.program in looks.SEARCHERS or main.text.startswith("git grep")
    if greps or main.program in ("find", "fd"):
        return looks.read_search(*looks.search_by(main, place), output, place)
    if main.program in looks.LISTERS:
        folder = looks.search_by(main, place)[1]
        names = [line.rpartition(" ")[2] for line in output.splitlines() if line[:6] != "total "]
        names = [name for name in names if name.strip(".")]
        title = f"Listed {'files' if folder == '.' else shown(folder)}"
        return Reading(note(past_tense(description) or title, listed(names, 100), read=paths))
    changed, facts = git.diff_facts(output, max(size // 36 - 110, 100))
    title = past_tense(description) or f"Ran {ran}"
    narrative = f"Command: {one_line(ran, 60)}" if description else ""
    return Reading(note(title, narrative, facts or [_gist(output)], read=paths + changed))


def _installed(command: Command) -> str:
    words = [word for word in command.operands if word not in ("pip", "tool")]
    if command.program not in _INSTALLERS or not words or words[0] not in _INSTALLS:
        return ""
    packages = [word for word in words[1:] if word[:1] != "." and word != command.option("-r")]
    return listed(packages, 70) or f"the dependencies with {command.program}"


def _gist(output: str) -> str:
    """Short output says it all. Of long output, one line would only mislead."""
    output = output.strip()
    return one_line(output.replace("\n", " · "), 120) if len(output) <= 300 else ""
