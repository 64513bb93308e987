"""Asking git which commits were made in a checkout, and which branches are over."""

from typing import NamedTuple

from memlog import clock
from memlog.places import git
from memlog.session.settling import TRUNKS

_COMMITS = 200


class Made(NamedTuple):
    hash: str
    at: int
    subject: str
    files: frozenset[str]


class Fate(NamedTuple):
    merged: bool  # or else deleted
    tip: str = ""


def commits_since(root: str, branch: str, since: int) -> list[Made]:
    """Those on a branch that the user wrote, and so not those that were pulled."""
    author = [f"--author=<{address}>" for address in git(root, "config", "user.email")]
    options = "--no-merges", "--fixed-strings", "--name-only", "--format=%x00%H %at %s"
    since_then = f"--since=@{since // clock.SECOND}", f"--max-count={_COMMITS}"
    tip = f"refs/heads/{branch}" if branch else "HEAD"
    listing = "\n".join(
        git(root, "-c", "core.quotePath=false", "log", *options, *author, *since_then, tip, "--")
    )
    made = []
    for entry in listing.split("\0")[1:]:
        head, *files = entry.split("\n")
        hash_, seconds, subject = (*head.split(" ", 2), "")[:3]
        made.append(
            Made(hash_, int(seconds) * clock.SECOND, subject, frozenset(filter(None, files)))
        )
    return made[::-1]


class Refs:
    def __init__(self, root: str) -> None:
        self._root = root
        fields = "--format=%(refname) %(objectname) %(upstream:track)"
        listed = [
            line.split(" ", 2)
            for line in git(root, "for-each-ref", fields, "refs/heads", "refs/remotes")
        ]
        self._tips = {name: tip for name, tip, _ in listed}
        self._unpublished = {name for name, _, track in listed if track == "[gone]"}
        trunks = (
            f"refs/{where}/{name}"
            for where in ("heads", "remotes/origin")
            for name in (*TRUNKS, "HEAD")
        )
        self._trunks = {self._tips[name] for name in trunks if name in self._tips}

    def tip(self, branch: str) -> str:
        return self._tips.get(f"refs/heads/{branch}") or self._tips.get(
            f"refs/remotes/origin/{branch}", ""
        )

    def fate(self, branch: str, commits: list[str]) -> Fate | None:
        """None while it goes on. `commits` are the hashes known to have been made on it."""
        if branch in TRUNKS or not self._trunks:
            return None
        if not (tip := self.tip(branch)):
            return Fate(merged=any(self._is_merged(hash_) for hash_ in commits[-1:]))
        if self._has_commits(branch, tip) and self._is_merged(tip):
            return Fate(True, tip)
        return Fate(False, tip) if f"refs/heads/{branch}" in self._unpublished else None

    def _has_commits(self, branch: str, tip: str) -> bool:
        """A branch that was only just made is a part of the trunk too."""
        history = git(self._root, "reflog", "--format=%gs", f"refs/heads/{branch}", "--")
        is_ahead = git(self._root, "rev-list", "-1", tip, "--not", *self._trunks, "--")
        return bool(is_ahead) or any(entry.startswith("commit") for entry in history)

    def _is_merged(self, tip: str) -> bool:
        """A squash or a rebase leaves other commits with the same changes."""
        for trunk in self._trunks:
            if not (bases := git(self._root, "merge-base", trunk, tip)):
                continue
            if not any(line.startswith("+") for line in git(self._root, "cherry", trunk, tip)):
                return True
            files = git(self._root, "diff", "--name-only", bases[0], tip, "--")[:20]
            landed = self._patches(
                "log",
                f"--max-count={_COMMITS}",
                "--full-diff",
                f"{bases[0]}..{trunk}",
                "--",
                *files,
            )
            if landed & self._patches("diff", bases[0], tip, "--"):
                return True
        return False

    def _patches(self, verb: str, *arguments: str) -> set[str]:
        options = "--patch", "--unified=0", "--no-ext-diff", "--no-textconv", "--no-color"
        patch = "\n".join((*git(self._root, verb, *options, *arguments), ""))
        return {line.split()[0] for line in git(self._root, "patch-id", "--stable", given=patch)}
