"""Git and GitHub commands that change something. The rest are looks around."""

import re
from collections.abc import Sequence

from memlog.projections.rules.prompts import type_of_change
from memlog.projections.rules.reading import MILESTONE, RESULT, Reading, note
from memlog.projections.rules.wording import listed
from memlog.shell import Command, heredoc
from memlog.source_code import defined_on
from memlog.text import counted, vocabulary

_LOOKS = vocabulary(
    "status diff log show blame grep ls-files ls-tree ls-remote cat-file rev-parse rev-list"
    " describe shortlog reflog merge-base show-ref for-each-ref check-ignore branch remote config"
    " diff-tree name-rev"
)
_GITHUB_LOOKS = frozenset({"view", "list", "diff", "status", "checks", "watch"})
_COMMITTED = re.compile(r"^\[([^\]\n]{1,200}) ([\da-f]{7,40})\] ([^\n]+)", re.MULTILINE)
_STATISTICS = re.compile(r"\n (\d+ files? changed[^\n]*)")
_TRAILER = re.compile(r"^(?:[\w-]+-[Bb]y: |🤖|Generated with).*", re.MULTILINE)
_PUSHED = re.compile(r" -> (\S+)")
_URL = re.compile(r"https://[^\s/]+/[^\s/]+/[^\s/]+/(?:pull|issues)/(\d+)")
_DIFFED = re.compile(r"\ndiff --git a/\S+ b/(\S+)")
_CHANGED_DEFINITION = re.compile(r"\n(?:[+-](?=[a-z])|@@ [^@\n]*@@ )([^\n]+)")
_GITHUB_VERBS = {"create": "Opened", "merge": "Merged", "close": "Closed", "edit": "Edited"}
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


def read_commit(
    commands: Sequence[Command], script: str, output: str, *, exited_well: bool
) -> Reading | None:
    """A commit that git confirmed stands even if a later command failed."""
    commit = next((each for each in commands if subcommand(each)[0] == "commit"), None)
    if commit is None or "--dry-run" in commit.arguments:
        return None
    message = commit.option("-m", "-am", "-qm", "-qam", "-sm", "--message")
    if not message or message.startswith("$("):
        message = heredoc(script[script.find("commit") :])
    subject, _, body = message.strip().partition("\n")
    made = _COMMITTED.findall(output)
    if not made and not (exited_well and subject and _is_silent(output)):
        return None
    subject = made[0][2] if made else subject
    facts = [f"Commit {commit_id} on {branch}" for branch, commit_id, _ in made[:1]]
    facts += _STATISTICS.findall(output)[:1]
    facts += [f"Also committed: {later}" for _, _, later in made[1:6]]
    if exited_well and any(subcommand(each)[0] == "push" for each in commands):
        facts.append("Pushed")
    why = _TRAILER.sub("", body).strip()
    kind = type_of_change(subject)
    concepts = ["what-changed"]
    concepts += ["why-it-exists"] if why else []
    concepts += ["problem-solution"] if kind == "bugfix" else []
    title = f"Committed: {subject}"
    facts += [subject]  # dropped unless the title had to be cut
    return Reading(note(title, why, facts, type=kind, concepts=tuple(concepts)), MILESTONE)


def read_action(commands: Sequence[Command], output: str, description: str) -> Reading | None:
    """The last thing worth a note that these commands did, given that they succeeded."""
    for command in reversed(commands):
        title = (_github if command.program == "gh" else _git)(command, output)
        if title:
            link = _URL.search(output) if command.program == "gh" else None
            facts = [link[0]] if link else _STATISTICS.findall(output)[:1]
            summary = note(title, description, facts, type="change", concepts=("what-changed",))
            return Reading(summary, RESULT)
    return None


def diff_facts(output: str, room: int) -> tuple[list[str], list[str]]:
    """The files in a diff, and the facts that say what changed in them."""
    files = list(dict.fromkeys(_DIFFED.findall("\n" + output)))
    if not files:
        return [], _STATISTICS.findall(output)[:1]
    lines = dict.fromkeys(_CHANGED_DEFINITION.findall(output))
    names = list(dict.fromkeys(filter(None, map(defined_on, lines))))
    short = list(dict.fromkeys(file.rpartition("/")[2] for file in files))
    facts = [f"{counted(len(files), 'file')}: {listed(short, room)}"]
    if names:
        facts.append(f"Touches {listed(names, room - len(facts[0]))}")
    return files, facts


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
    if noun not in ("pr", "issue", "release") or verb not in _GITHUB_VERBS:
        return ""
    link = _URL.search(output)
    number = link[1] if link else number
    title = f"{_GITHUB_VERBS[verb]} {'PR' if noun == 'pr' else noun}"
    title += f" #{number}" if number.isdigit() else ""
    subject = command.option("--title", "-t")
    return f"{title}: {subject}" if subject else title
