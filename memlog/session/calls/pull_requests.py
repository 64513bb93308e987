"""What `gh pr` and `glab mr` did to a pull request."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from memlog.events import Wording
from memlog.patterns import regex
from memlog.session.calls.descriptions import without_trailers, written_for
from memlog.session.calls.reading import PullRequest, worded
from memlog.shell import Command

_ACTIONS: dict[str, Literal["opened", "edited", "merged", "closed"]] = {
    "create": "opened",
    "edit": "edited",
    "update": "edited",
    "merge": "merged",
    "close": "closed",
}
_NOUNS = {"gh": "pr", "glab": "mr"}
_COMMAND = regex(rf"\b(?:gh pr|glab mr) (?:{'|'.join(_ACTIONS)})\b")
_TOOL = regex(r"(create|merge)_(?:pull|merge)_request")
_FLAGS = ("--squash", "--merge", "--rebase", "--admin", "--delete-branch", "-s", "-r", "-d")
_URL = regex(r"https?://[^\s\]]{1,300}?/(?:pull|merge_requests)/(\d{1,9})")
_NUMBER = regex(r"(?:^|pull request \S{0,100}[#!])(\d{1,9})\b(?![-/])")
_DELETED_BRANCH = regex(r"Deleted (?:local |remote )?branch (\S+)")
_REFUSED = regex(
    r"not mergeable|already exists|GraphQL: |HTTP [45]\d\d|create failed|no pull requests found"
    r"|automatically merged|merge queue|command not found|unknown flag"
)


def handled_by(
    commands: Sequence[Command], script: str, output: str, *, exited_well: bool
) -> tuple[PullRequest, ...]:
    """A new one's address shows that it was opened, even if a later command failed."""
    handled = []
    for nth, command in enumerate(filter(_handles_one, commands)):
        if not {"--auto", "--disable-auto", "--dry-run", "--help"}.isdisjoint(command.arguments):
            continue
        request = _read(command, nth, script, output)
        confirmed = bool(request.url) if request.action == "opened" else exited_well
        if confirmed and not _REFUSED.search(output):
            handled.append(request)
    return tuple(handled)


def handled_through(tool: str, given: Mapping[str, object], output: str) -> tuple[PullRequest, ...]:
    """By a forge's MCP server."""
    if not (named := _TOOL.fullmatch(tool)):
        return ()
    link = _URL.search(output) if named[1] == "create" else None
    number = link[1] if link else str(given.get("pullNumber") or given.get("pull_number"))
    if not (number.isascii() and number.isdigit()) or re.search(r'"merged": ?false', output):
        return ()
    title, body, head = (str(given.get(name) or "") for name in ("title", "body", "head"))
    url = link[0] if link else ""
    return (
        PullRequest(_ACTIONS[named[1]], int(number[:9]), title, url, without_trailers(body), head),
    )


def linked_in(text: str, remote: str) -> list[PullRequest]:
    """Those whose addresses it gives, unless they are known to be of another repository."""
    repository = f"/{remote.rpartition('/')[2]}/".lower() if remote else ""
    links = _URL.finditer(text) if "/pull/" in text or "/merge_requests/" in text else ()
    return [
        PullRequest("linked", int(link[1]), url=link[0])
        for link in links
        if repository in link[0].lower()
    ]


def headline(request: PullRequest) -> str:
    number = f" #{request.number}" if request.number else ""
    title = f": {request.title}" if request.title else ""
    return f"{request.action.capitalize()} PR{number}{title}"


def wording_of(request: PullRequest, description: str) -> Wording:
    title = headline(request)
    return worded(title, description, [request.url], type="change", concepts=("what-changed",))


def _handles_one(command: Command) -> bool:
    noun, verb, *_ = (*command.arguments, "", "")
    return _NOUNS.get(command.program) == noun and verb in _ACTIONS


def _read(command: Command, nth: int, script: str, output: str) -> PullRequest:
    _, verb, *rest = command.arguments
    target = next((word for word in rest if word not in _FLAGS), "")
    target = "" if target.startswith(("-", "$")) else target  # a number, an address or a branch
    link = _URL.search(target) or (None if verb == "merge" else _URL.search(output))
    number = _NUMBER.match(target) or link or _NUMBER.search(f" {output}")
    branch = command.option("--head", "-H", "--source-branch")
    if deleted := _DELETED_BRANCH.search(output):
        branch = deleted[1]
    elif target and not (_URL.match(target) or _NUMBER.match(target)):
        branch = target
    body = written_for(_COMMAND, nth, script, command.option("--body", "-b", "--description"))
    return PullRequest(
        action=_ACTIONS[verb],
        number=int(number[1]) if number else None,
        title=command.option("--title", "-t"),
        url=link[0] if link else "",
        body=without_trailers(body),
        branch=branch,
    )
