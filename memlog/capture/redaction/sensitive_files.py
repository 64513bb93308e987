"""Files that hold nothing but secrets, and the commands and output that show them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from memlog import shell
from memlog.capture.redaction.markers import marker
from memlog.text import without_colours

WITHHELD = marker("file")

_SENSITIVE = r"""(?xi) / (?:
      \.env(?:[.*_-][^/]*)? | [^/]*(?<!process)(?<!meta)\.env | \.envrc | \.dev\.vars
    | id_(?:rsa|dsa|ecdsa|ed25519)[\w*-]* | [^/]*\.(?:pem|p12|pfx|ppk|jks|keystore|tfvars|tfstate)
    | (?:[^/]*[_-])?(?:server|client|private|tls|ssl|ca|master|\*)\.key
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|vault-token|s3cfg)
    | \.?credentials(?:\.(?:json|ya?ml|toml|ini|csv|xml|txt))? | \.?secrets\.(?:json|ya?ml|toml)
    | (?:client_secret|service[_-]account|[^/]*[_-]credentials)[^/]*\.json
    | \.kube/config | kubeconfig | \.docker/config\.json | gh/hosts\.yml
) $"""
_HARMLESS = r"(?i)[._-](?:example|sample|template|dist|tpl|defaults?|schema|md|[jt]s|py)(?:\.env)?$"
_LONGEST_NAME = 120

_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack", "select-string", "findstr"}
_PRINTERS = _SEARCHERS | {
    *("cat", "tac", "bat", "head", "tail", "less", "more", "nl", "type", "get-content", "gc"),
    *("sed", "awk", "cut", "sort", "uniq", "tr", "paste", "jq", "yq", "diff", "show", "blame"),
    *("base64", "xxd", "od", "hexdump", "strings", "openssl", "<"),
}
_WRITERS = {"tee", "set-content", "add-content", "out-file"}
_PIECE = re.compile(r"""<<+|[<>]|[^\s|;&<>"'`()=]+""")
_WORDLESS = r"""(?<=\s)(?:=|'[=()|;& ]*'|"[=()|;& ]*")(?=\s)"""  # as in `grep = .env`
_FOUND_LINE = r"(?m)^((?:[A-Za-z]:)?[^:\n]{1,300}?)(:\d+:|-\d+-|:)[^\n]+"
_UNDER_HEADING = r"(?m)^([^:\n]{1,300})(?:\n\d+[:-][^\n]*)+"
_GIT_SECTION = r"(?m)^(?=diff --git )"


def is_sensitive(path: str) -> bool:
    return _is_sensitive("/" + path[-_LONGEST_NAME:].replace("\\", "/"))


@lru_cache(maxsize=4096)
def _is_sensitive(name: str) -> bool:
    return bool(re.search(_SENSITIVE, name)) and not re.search(_HARMLESS, name)


def prints_sensitive(commands: list[list[str]]) -> bool:
    printed = [word for words in commands for word in _printed(words)]
    if any(word.startswith("$") for word in printed):  # any name in the script may end up there
        printed = [word for words in commands for word in words]
    return any(map(is_sensitive, printed))


def sensitive_written(commands: list[list[str]]) -> list[str]:
    """The sensitive files that they write, perhaps with text that they spell out."""
    written = (word for words in commands for word in _written(words))
    return list(dict.fromkeys(filter(is_sensitive, written)))


def without_found_lines(output: str) -> str:
    """A search's output, where a line of a sensitive file keeps only its path and number."""
    output = re.sub(
        _UNDER_HEADING,
        lambda found: f"{found[1]}\n{WITHHELD}" if is_sensitive(found[1]) else found[0],
        without_colours(output),
    )
    return re.sub(
        _FOUND_LINE,
        lambda line: line[1] + line[2] + WITHHELD if is_sensitive(line[1]) else line[0],
        output,
    )


def without_git_sections(output: str) -> str:
    """Git's output, where the diff of a sensitive file keeps only its first line."""
    if "diff --git " not in output:
        return output
    sections = []
    for section in re.split(_GIT_SECTION, without_colours(output)):
        title, _, diff = section.partition("\n")
        withheld = diff and title.startswith("diff --git ") and is_sensitive(title)
        sections.append(f"{title}\n{WITHHELD}\n" if withheld else section)
    return "".join(sections)


def is_search(command: str) -> bool:
    return any(searcher in command.lower() for searcher in ("grep", "rg ", "ag ", "ack "))


def words_by_command(script: str) -> Iterator[list[str]]:
    """The words of each command, in pieces, since quotes and substitutions may hold a command.

    So may a heredoc, which is why each line is read as a script of its own.
    """
    for line in re.sub(_WORDLESS, "_", script.replace("\\\n", " ")).split("\n"):
        words: list[str] = []
        is_nested = '\\"' in line  # so an operator may be inside quotes that the tokens don't show
        for token in shell.tokens(line):
            if token.lastgroup != "operator":
                words += _PIECE.findall(token[0])
            elif token[0] not in "()" and not is_nested:
                yield words
                words = []
        yield words


def _printed(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        program = word.rpartition("/")[2].lower()
        if program in _PRINTERS and "-exec" in words[:index]:
            return words  # among them the names that `find` looks for
        if program in _PRINTERS and "xargs" in words[:index]:
            return ["$@"]
        if program in _PRINTERS:
            operands = [word for word in words[index + 1 :] if not word.startswith("-")]
            paths = [operand.rpartition(":")[2] for operand in operands]  # git's `HEAD:.env`
            has_pattern = any(re.match(r"-[ef]\S|--(?:regexp|file)=", word) for word in words)
            return paths[1:] if program in _SEARCHERS and not has_pattern else paths
    return []


def _written(words: list[str]) -> list[str]:
    in_place = {"sed", "perl"} & set(words) and any(re.match(r"-\w?i|--in-place", w) for w in words)
    if in_place or any(word.lower() in _WRITERS for word in words):
        return words
    return [target for operator, target in pairwise(words) if operator == ">"]
