"""Finding keys and tokens by the form that their vendors give them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from string import ascii_letters, digits

from memlog.capture.redaction.markers import Span

# The kind, its prefixes, and what follows them.
_FORMS = (
    ("api-key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", r"[\w-]{16,}"),
    ("api-key", "sk-", r"(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,}"),
    ("api-key", "gsk_ xai- pplx- r8_ hf_ lin_api_ ntn_ sbp_ dop_v1_ shpat_", r"[A-Za-z0-9]{30,}"),
    ("api-key", "sb_secret_ lsv2_ glsa_ sntrys_ sntryu_ ATATT3 PMAK- tskey-", r"[\w=-]{24,}"),
    ("api-key", "SG.", r"[\w-]{20,24}\.[\w-]{40,}"),
    ("api-key", "dapi", r"[0-9a-f]{32}"),
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}"),
    ("gitlab-token", "glpat- glrt- gldt- glptt-", r"[\w-]{20,}"),
    ("aws-key", "AKIA ASIA", r"[0-9A-Z]{16}\b"),
    ("google-key", "AIza GOCSPX-", r"[\w-]{28,}"),
    ("google-key", "ya29.", r"[\w.-]{30,}"),
    ("slack-token", "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", r"\d[\w-]{14,}"),
    ("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9+/]{16,}"),
    ("registry-token", "npm_", r"[A-Za-z0-9]{36,}"),
    ("registry-token", "pypi-AgE dckr_pat_", r"[\w-]{24,}"),
    ("vault-token", "hvs. hvb.", r"[A-Za-z0-9][\w-]{23,}"),
    ("private-key", "AGE-SECRET-KEY-1", r"[0-9A-Z]{50,}"),
    ("jwt", "eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+){0,3}"),
)
_BY_PREFIX = {prefix: (kind, rest) for kind, names, rest in _FORMS for prefix in names.split()}
# The start of a word, which may follow an escape of JSON, a URL or a terminal.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-D])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_TOKEN_BYTES = bytes(chr(byte) in f"{ascii_letters}{digits}_.-" for byte in range(256))
_SHORTEST_TOKEN = b"\1" * 20


def vendor_tokens(text: str, as_ascii: bytes) -> Iterator[Span]:
    """Only long runs of a token's characters are searched, and most text has few of them."""
    runs = as_ascii.translate(_TOKEN_BYTES) + b"\0"
    end = 0
    while (position := runs.find(_SHORTEST_TOKEN, end)) >= 0:
        end = runs.find(b"\0", position)
        while prefix := _any_prefix().search(text, position, end):
            position = prefix.start() + 1
            if token := _token(prefix[0]).match(text, prefix.start()):
                position = token.end()
                yield Span(*token.span(), _BY_PREFIX[prefix[0]][0])
        end = max(end, position)


@cache
def _any_prefix() -> re.Pattern[str]:
    """Grouped by first letter, so that few are tried at each place. The longer ones come first."""
    groups = groupby(sorted(map(re.escape, _BY_PREFIX), reverse=True), key=lambda prefix: prefix[0])
    return re.compile("|".join(f"(?:{'|'.join(prefixes)})" for _, prefixes in groups))


@cache
def _token(prefix: str) -> re.Pattern[str]:
    return re.compile(_WORD_START + re.escape(prefix) + _BY_PREFIX[prefix][1], re.ASCII)
