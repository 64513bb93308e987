"""A shell command in words."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memlog.events import Place, ToolCalled, Wording
from memlog.patterns import regex
from memlog.session.calls import git, looks, pull_requests
from memlog.session.calls.checks import kind_of, read_checks
from memlog.session.calls.effects import files_written_by, installed_by
from memlog.session.calls.failures import DIAGNOSTIC, error_in, last_line, signature
from memlog.session.calls.paths import is_scratch, relative, shown, without_root
from memlog.session.calls.reading import (
    HOUSEKEEPING,
    LOOK,
    MILESTONE,
    RESULT,
    Commit,
    PullRequest,
    Reading,
    worded,
)
from memlog.session.calls.wording import listed
from memlog.shell import Command, commands_in
from memlog.text import one_line, printable, vocabulary

_CHORES = vocabulary(
    "cd pwd echo printf sleep export set unset source . true false : clear exit mkdir touch chmod"
    " kill pkill wait [ [[ test read local rm cp mv ln"
)
_LOOKS = (looks.READERS | looks.SEARCHERS | looks.LISTERS) | vocabulary(
    "wc which type command file stat du df ps lsof diff cmp jq yq awk cut sort uniq tr xxd od"
    " hexdump strings date whoami uname printenv basename dirname realpath readlink man tee"
)
_GIT = ("git", "gh")
_GIT_CHORES = frozenset({"git add", "git fetch", "git stash"})
_NOISE = regex(r"\AExit code \d+\n?|\n?Shell cwd was reset to [^\n]*")
_PREAMBLE = regex(r"(?:\s*#[^\n]*\n)*\s*(?:cd \S+ && )?")
_CRASHES = ("Traceback (most recent call last)", "\npanic: ", "command not found")


class Run(NamedTuple):
    """A script that has run, with its output made plain."""

    commands: tuple[Command, ...]
    shown: str  # the script in one short line
    description: str
    output: str
    place: Place | None
    succeeded: bool


def read_command(call: ToolCalled, script: str, description: str, place: Place | None) -> Reading:
    run = _run(call, script, description, place)
    here = [each for each in run.commands if not is_scratch(f"{relative(each.folder, place)}/")]
    commits = git.commits_made(here, script, run.output, exited_well=run.succeeded)
    handled = pull_requests.handled_by(run.commands, script, run.output, exited_well=run.succeeded)
    reading = _worded(run, commits, handled)._replace(commits=commits, pull_requests=handled)
    merged = git.branch_merged(run.commands, run.output) if run.succeeded else ""
    return reading._replace(merged=merged)


def _worded(run: Run, commits: Sequence[Commit], handled: Sequence[PullRequest]) -> Reading:
    actions = list(filter(acts, run.commands))
    in_git = [each for each in actions if each.program in _GIT]
    checks = [each for each in actions if kind_of(each)]
    plain = [each for each in actions if not (each.program in _GIT or each.piped or kind_of(each))]

    if commits:
        pushed = run.succeeded and "git push" in map(_name, in_git)
        made = git.of_commits(commits, run.output, handled, pushed=pushed)
        verified = sorted(set(map(kind_of, checks))) or list(map(_name, plain[:1]))
        # A pipe loses a check's exit status, and the commit is then made all the same.
        passed = not checks or read_checks(run.commands, "", run.output, exited_well=True).passed
        return Reading(made, MILESTONE, " && ".join(verified) if run.succeeded and passed else "")
    modified = files_written_by(run.commands, run.place) if run.succeeded else ()
    if checks and not (plain and _only_prepare(checks, run)):
        ran = f"Command: {run.shown}"
        reading = read_checks(run.commands, ran, run.output, exited_well=run.succeeded)
        return reading._replace(wording=replace(reading.wording, files_modified=modified))
    if handled:
        return Reading(pull_requests.wording_of(handled[-1], run.description), RESULT)
    if in_git and run.succeeded and (done := git.read_action(in_git, run.output, run.description)):
        return done
    check = _name((plain or actions)[0]) if actions else ""
    if not run.succeeded or (actions and _crashed(run.output)):
        return _failure(run, check)
    if modified:
        return _file_change(run, modified)._replace(check=check if plain else "")
    if not actions and (look := next(filter(_only_looks, run.commands), None)):
        return _look(look, run)
    if plain and (installed := installed_by(plain[0])):
        wording = worded(f"Installed {installed}", f"Command: {run.shown}", type="change")
        return Reading(wording, RESULT, check)
    is_chore = all(_name(each) in _GIT_CHORES for each in actions)
    return Reading(_described(run, [_gist(run.output)]), HOUSEKEEPING if is_chore else LOOK, check)


def acts(command: Command) -> bool:
    """Whether it is more than a chore or a look around."""
    return command.program not in _CHORES and not _only_looks(command)


def _run(call: ToolCalled, script: str, description: str, place: Place | None) -> Run:
    output = call.output
    if "\x1b" in output or "\r" in output:
        output = printable(output)
    if output.startswith("Exit code") or "Shell cwd" in output:
        output = _NOISE.sub("", output)
    output = without_root(output, place)
    commands = commands_in(script)
    # grep exits with 1 when it finds nothing, which is an answer and no failure.
    ends_in_search = bool(commands) and commands[-1].program in looks.SEARCHERS
    succeeded = call.outcome == "ok" or (ends_in_search and not output.strip())
    shown_script = (
        without_root(script[:400], place).replace(" 2>&1", "").replace(" 2>/dev/null", "")
    )
    preamble = _PREAMBLE.match(shown_script)
    line = one_line(shown_script[preamble.end() if preamble else 0 :], 100)
    return Run(commands, line, description, output, place, succeeded)


def _only_prepare(checks: Sequence[Command], run: Run) -> bool:
    """As in `go build && ./app --flag`, where the second command is the point."""
    is_build = all(kind_of(each) in ("build", "format") for each in checks)
    return is_build and not DIAGNOSTIC.search("\n" + run.output)


def _crashed(output: str) -> bool:
    """Though the exit status may have been lost in a pipe."""
    return any(mark in output for mark in _CRASHES) and bool(error_in(output))


def _described(run: Run, facts: Sequence[str], read: Sequence[str] = ()) -> Wording:
    if run.description:
        return worded(run.description, f"Command: {run.shown}", facts, read=read)
    return worded(f"Ran {run.shown or 'a command'}", "", facts, read=read)


def _only_looks(command: Command) -> bool:
    if command.program in _GIT:
        return git.only_looks(command)
    return command.program in _LOOKS or command.arguments[-1:] in (("--help",), ("--version",))


def _name(command: Command) -> str:
    """What stays the same when a command is tried again."""
    if command.program == "git":
        return f"git {git.subcommand(command)[0]}"
    words = [command.program.replace("python3", "python"), *command.operands[:3]]
    return one_line(" ".join(words).replace("&&", "&"), 120)


def _file_change(run: Run, paths: Sequence[str]) -> Reading:
    programs = {each.program for each in run.commands}
    verb = "Removed" if "rm" in programs else "Moved" if "mv" in programs else "Changed"
    title = run.description or f"{verb} {listed(list(map(shown, paths)), 80)}"
    ran = f"Command: {run.shown}"
    wording = worded(title, ran, type="change", concepts=("what-changed",), modified=paths)
    return Reading(wording, RESULT)


def _failure(run: Run, check: str) -> Reading:
    """Without a check it was only a look around, such as `ls` of a folder that isn't there."""
    stated = error_in(run.output)
    error = stated or last_line(run.output)
    is_brief = len(run.shown) <= 40 or not run.description
    subject = one_line(run.shown, 48) if is_brief else f"“{one_line(run.description, 46)}”"
    title = f"{subject} failed" + (f": {error}" if error else "")
    facts = [error, "" if run.shown in title else f"Command: {run.shown}"]
    if not check:
        return Reading(worded(title, run.description, facts), passed=False)
    wording = worded(title, run.description, facts, concepts=("gotcha",))
    return Reading(wording, RESULT, check, passed=False, error=signature(stated))


def _look(main: Command, run: Run) -> Reading:
    readers = [each for each in run.commands if each.program in looks.READERS]
    named = (path for each in readers for path in looks.files_read_by(each, run.place))
    paths = list(dict.fromkeys(named))
    if main.program in looks.READERS and paths:
        return looks.read_files(paths, run.output, run.description)
    if main.program in (*looks.SEARCHERS, "find", "fd") or main.text.startswith("git grep"):
        return looks.read_search(*looks.search_by(main, run.place), run.output, run.place)
    if main.program in looks.LISTERS:
        folder = looks.search_by(main, run.place)[1]
        return looks.read_listing(folder, run.output, run.description)
    changed, facts = git.diff_facts(run.output)
    return Reading(_described(run, facts or [_gist(run.output)], paths + changed))


def _gist(output: str) -> str:
    """Short output says it all. Of long output, one line would only mislead."""
    output = output.strip()
    return (
        one_line(" · ".join(filter(str.strip, output.splitlines())), 120)
        if len(output) <= 300
        else ""
    )
