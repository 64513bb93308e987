"""Git and GitHub commands that change something. The rest are looks around."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from memlog.events import Wording
from memlog.patterns import regex
from memlog.session.calls import pull_requests
from memlog.session.calls.descriptions import without_trailers, written_for
from memlog.session.calls.reading import LIST_LENGTH, RESULT, Commit, PullRequest, Reading, worded
from memlog.session.calls.wording import listed
from memlog.shell import Command
from memlog.source_code import defined_on
from memlog.text import counted, vocabulary

_LOOKS = vocabulary(
    "status diff log show blame grep ls-files ls-tree ls-remote cat-file rev-parse rev-list"
    " describe shortlog reflog merge-base show-ref for-each-ref check-ignore branch remote config"
    " diff-tree name-rev"
)
_GITHUB_LOOKS = frozenset({"view", "list", "diff", "status", "checks", "watch"})
_COMMITTED = regex(r"^\[([^\]\n]{1,200}) ([\da-f]{7,40})\] ([^\n]+)", re.MULTILINE)
_STATISTICS = regex(r"\n (\d+ files? changed[^\n]*)")
_COMMIT_COMMAND = regex(r"\bgit (?:-[cC] \S+ )*commit\b")
_MESSAGE_OPTION = regex(r"-[a-z]{0,4}m|--message")
_PUSHED = regex(r" -> (\S+)")
_URL = regex(r"https://[^\s/]+/[^\s/]+/[^\s/]+/issues/(\d+)")
_DIFFED = regex(r"\ndiff --git a/\S+ b/(\S+)")
_CHANGED_DEFINITION = regex(r"\n(?:[+-](?=[a-z])|@@ [^@\n]*@@ )([^\n]+)")
_GITHUB_VERBS = {"create": "Opened", "close": "Closed", "edit": "Edited"}
_TYPES = {"fix": "bugfix", "feat": "feature", "add": "feature", "refactor": "refactor"}
_MERGES = {"merge": "Merged", "rebase": "Rebased onto", "cherry-pick": "Cherry-picked"}


def subcommand(command: Command) -> tuple[str, list[str]]:
    """Git's verb, and its operands."""
    words = command.arguments
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in ("-C", "-c") else 1
    verb, *operands = [word for word in words[at:] if not word.startswith("-")] or [""]
    return verb, operands


def only_looks(command: Command) -> bool:
    if command.program == "gh":
        if command.arguments[:1] == ("api",):
            return not command.option("-X", "--method", "-f", "-F")
        return not _GITHUB_LOOKS.isdisjoint(command.arguments[:2])
    verb, operands = subcommand(command)
    deletes = verb == "branch" and {"-d", "-D", "-m"}.intersection(command.arguments)
    return (verb in _LOOKS and not deletes) or operands[:1] in (["list"], ["show"])


def commits_made(
    commands: Sequence[Command], script: str, output: str, *, exited_well: bool
) -> tuple[Commit, ...]:
    """A commit that git confirmed stands even if a later command failed."""
    tried = [
        _as_written(each, script, nth)
        for nth, each in enumerate(filter(_commits, commands))
        if "--dry-run" not in each.arguments
    ]
    if not tried:
        return ()
    if confirmed := _COMMITTED.findall(output):
        written = {commit.subject: commit for commit in tried}
        return tuple(
            replace(
                written.get(subject.strip()) or Commit(subject.strip(), amends=tried[-1].amends),
                hash=hash_,
                branch=_branch_in(where),
            )
            for where, hash_, subject in confirmed
        )
    return tuple(each for each in tried if each.subject and exited_well and _is_silent(output))


def type_of_change(name: str) -> str:
    """By the prefix that convention puts on a commit's subject or a branch."""
    prefix = re.split(r"\W", name.lower(), maxsplit=1)[0]
    return prefix if prefix in _TYPES.values() else _TYPES.get(prefix, "change")


def of_commits(
    commits: Sequence[Commit], output: str, handled: Sequence[PullRequest], *, pushed: bool
) -> Wording:
    first, *later = commits
    where = f" on {first.branch}" if first.branch else ""
    facts = [f"Commit {first.hash}{where}" if first.hash else "", *_STATISTICS.findall(output)[:1]]
    facts += [f"Also committed: {commit.subject}" for commit in later]
    facts += ["Pushed" if pushed else "", *map(pull_requests.headline, handled)]
    facts += [first.subject]  # dropped unless the title had to be cut
    kind = type_of_change(first.subject)
    concepts = ["what-changed"]
    concepts += ["why-it-exists"] if first.body else []
    concepts += ["problem-solution"] if kind == "bugfix" else []
    title = f"Committed: {first.subject}"
    return worded(title, first.body, facts, type=kind, concepts=tuple(concepts))


def read_action(commands: Sequence[Command], output: str, description: str) -> Reading | None:
    """The last thing worth recording that these commands did, given that they succeeded."""
    for command in reversed(commands):
        title = (_github if command.program == "gh" else _git)(command, output)
        if title:
            link = _URL.search(output) if command.program == "gh" else None
            facts = [link[0]] if link else _STATISTICS.findall(output)[:1]
            wording = worded(title, description, facts, type="change", concepts=("what-changed",))
            return Reading(wording, RESULT)
    return None


def branch_merged(commands: Sequence[Command], output: str) -> str:
    """By commands that succeeded. Git deletes a branch with `-d` only once it is merged."""
    for command in commands:
        verb, operands = subcommand(command) if command.program == "git" else ("", [])
        merges = verb == "merge" and not re.search("CONFLICT|fatal:|error:|not something", output)
        deletes = verb == "branch" and "-d" in command.arguments and "error:" not in output
        if operands and (merges or deletes):
            name = _merged(command, operands).partition(" ")[0]
            return "" if name.startswith(("origin/", "upstream/")) else name  # that is a pull
    return ""


def diff_facts(output: str) -> tuple[list[str], list[str]]:
    """The files in a diff, and the facts that say what changed in them."""
    files = list(dict.fromkeys(_DIFFED.findall("\n" + output)))
    if not files:
        return [], _STATISTICS.findall(output)[:1]
    lines = dict.fromkeys(_CHANGED_DEFINITION.findall(output))
    names = list(dict.fromkeys(filter(None, map(defined_on, lines))))
    short = list(dict.fromkeys(file.rpartition("/")[2] for file in files))
    facts = [f"{counted(len(files), 'file')}: {listed(short, LIST_LENGTH)}"]
    if names:
        facts.append(f"Touches {listed(names, LIST_LENGTH)}")
    return files, facts


def _commits(command: Command) -> bool:
    return command.program == "git" and subcommand(command)[0] == "commit"


def _as_written(command: Command, script: str, nth: int) -> Commit:
    """Each `-m` gives a paragraph."""
    paragraphs = [
        value for name, value in pairwise(command.arguments) if _MESSAGE_OPTION.fullmatch(name)
    ]
    given = "\n\n".join(paragraphs) or command.option("--message")
    subject, _, body = written_for(_COMMIT_COMMAND, nth, script, given).partition("\n")
    return Commit(subject.strip(), without_trailers(body), amends="--amend" in command.arguments)


def _branch_in(where: str) -> str:
    """Git writes "main", "main (root-commit)" or "detached HEAD", in the user's language."""
    branch = where.partition(" (")[0]
    return "" if " " in branch else branch


def _is_silent(output: str) -> bool:
    return not re.search(
        r"nothing (?:added )?to commit|no changes added|error:|fatal:|Failed", output
    )


def _git(command: Command, output: str) -> str:
    verb, operands = subcommand(command)
    if verb == "push" and "[rejected]" not in output:
        pushed = _PUSHED.search(output)
        return f"Pushed {pushed[1] if pushed else ' '.join(operands[1:]) or 'the branch'}"
    if verb in ("checkout", "switch") and (branch := command.option("-b", "-c", "-B")):
        return f"Created branch {branch}"
    if verb in _MERGES and operands and "CONFLICT" not in output:
        return f"{_MERGES[verb]} {command.option('--onto') or _merged(command, operands)}"
    return ""


def _merged(command: Command, operands: list[str]) -> str:
    return " ".join(word for word in operands if word != command.option("-m", "-X", "-s"))


def _github(command: Command, output: str) -> str:
    noun, verb, number, *_ = (*command.arguments, "", "", "")
    if noun not in ("issue", "release") or verb not in _GITHUB_VERBS:
        return ""
    link = _URL.search(output)
    number = link[1] if link else number
    title = f"{_GITHUB_VERBS[verb]} {noun}"
    title += f" #{number}" if number.isdigit() else ""
    subject = command.option("--title", "-t")
    return f"{title}: {subject}" if subject else title
