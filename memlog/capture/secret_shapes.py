"""Finding secrets by their own form, or by the URL, header or command around them."""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_letters, digits

from memlog.capture.markers import Span
from memlog.capture.secret_values import is_placeholder, looks_secret

_VENDORS = {
    "api-key": (
        r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}",
        r"sk-(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,}",
        r"(?:gsk_|xai-|pplx-|r8_|hf_|lin_api_|ntn_|sbp_|dop_v1_|shp(?:at|ss|ca)_)[A-Za-z0-9]{30,}",
        r"SG\.[\w-]{20,24}\.[\w-]{40,}",
        r"dapi[0-9a-f]{32}",
        r"(?:sb_secret_|lsv2_(?:pt|sk)_|glsa_|sntry[su]_|ATATT3|PMAK-|tskey-[a-z]{3,6}-)[\w=-]{24,}",
    ),
    "github-token": (r"gh[pousr]_[A-Za-z0-9]{30,}", r"github_pat_\w{30,}"),
    "gitlab-token": (r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}",),
    "aws-key": (r"AKIA[0-9A-Z]{16}\b", r"ASIA[0-9A-Z]{16}\b"),
    "google-key": (r"AIza[\w-]{35,}", r"GOCSPX-[\w-]{24,}", r"ya29\.[\w.-]{30,}"),
    "slack-token": (r"x(?:ox[abeprs]|app)-\d[\w-]{14,}",),
    "stripe-key": (r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}", r"whsec_[A-Za-z0-9+/]{24,}"),
    "registry-token": (r"npm_[A-Za-z0-9]{36,}", r"pypi-AgE[\w-]{30,}", r"dckr_pat_[\w-]{24,}"),
    "vault-token": (r"hv[sb]\.[A-Za-z0-9][\w-]{23,}",),
    "private-key": (r"AGE-SECRET-KEY-1[0-9A-Z]{50,}",),
    "jwt": (r"eyJ(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]+){0,3}",),
}
# The start of a word, which may follow an escape of JSON, a URL or a terminal.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-D])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_TOKEN_BYTES = bytes(chr(byte) in f"{ascii_letters}{digits}_.+/=-" for byte in range(256))
_SHORTEST_TOKEN = b"\1" * 20

_QUOTE = r"""(?:\\{0,7}["'`])"""
_WORD = r"""[^\s"'`\\]"""
_HEADER = rf"{_QUOTE}?\]?[ \t]{{0,9}}(?:=>|[:=]|(?<=[\"']),)[ \t]{{0,9}}{_QUOTE}?"
_ARGUMENT = rf"""{_QUOTE}?((?<=')[^'\n]{{1,200}}|(?<=")[^"\\\n]{{1,200}}|{_WORD}{{1,200}})"""
_OPTIONS = r"\b(?:[^\n|;]|(?<=\\)\n){0,400}?\s"
_USER = rf"(?:-[a-z]{{0,4}}u ?|--user[ =]){_QUOTE}?[\w.@$-]{{0,99}}"
_COOKIES = r"""[\w.-]{1,80}=(?:[^\r\n"'`\\]{4,}|"[^\r\n"]{4,4096}")"""
_SCHEME = r"(?:bearer|basic|token|bot|apikey|negotiate|ntlm) {1,9}"

# By a literal that they need: the kind, and a pattern for lower-case text. Its group is the secret.
_SETTINGS = {
    "://": (
        ("password", r"""://[^\s/:"'\[]{0,100}+:(?!\d+[?#,])([^\s/"'`<>\\]{1,300})@[\w\[$<{]"""),
        ("token", r"://(\w{24,200})@\w"),
        ("webhook", r"://hooks\.slack\.com/[a-z]{1,12}/([\w/]{24,})"),
        ("webhook", r"://discord(?:app)?\.com/api/webhooks/\d{1,30}/([\w-]{24,})"),
        ("token", r"://api\.telegram\.org/bot(\d{6,12}:[\w-]{30,})"),
    ),
    "sig": (("token", r"sig(?<=[?&-]sig)(?:nature)?=([\w%+/=-]{24,})"),),
    "authorization": (
        ("authorization", rf"authorization{_HEADER}{_SCHEME}([\w.~+/=:|-]{{4,}})"),
        ("token", rf"authorization{_HEADER}([\w.~+/=-]{{16,}})"),
    ),
    "bearer ": (("token", r"bearer ([\w.~+/=-]{16,})"),),
    "cookie": (("cookie", rf"cookie(?<!\.cookie)(?:{_HEADER}| {_QUOTE})({_COOKIES})"),),
    "curl": (
        ("password", rf"curl{_OPTIONS}{_USER}:{_ARGUMENT}"),
        ("cookie", rf"curl{_OPTIONS}-b (?={_QUOTE}?[\w.-]{{1,80}}=){_ARGUMENT}"),
    ),
    " -p": (
        ("password", rf"mysql[a-z]{{0,5}}{_OPTIONS}-p(?!\d+\s){_ARGUMENT}"),
        ("password", rf"sshpass -p ?{_ARGUMENT}"),
        ("password", rf"docker login{_OPTIONS}-p {_ARGUMENT}"),
    ),
    "redis-cli": (("password", rf"redis-cli{_OPTIONS}-a {_ARGUMENT}"),),
}


def vendor_tokens(text: str, as_ascii: bytes) -> Iterator[Span]:
    """Only long runs of a token's characters are searched, and most text has few of them."""
    runs = as_ascii.translate(_TOKEN_BYTES) + b"\0"
    end = 0
    while (start := runs.find(_SHORTEST_TOKEN, end)) >= 0:
        end = runs.find(b"\0", start)
        for found in _vendor_pattern().finditer(text, start, end):
            yield Span(*found.span(), str(found.lastgroup).replace("_", "-"))


def secrets_in_settings(text: str, lowered: str) -> Iterator[Span]:
    for literal, rules in _SETTINGS.items():
        if literal in lowered:
            for kind, pattern in rules:
                for found in _compiled(pattern).finditer(lowered):
                    if _is_secret(kind, text[found.start(1) : found.end(1)]):
                        yield Span(*found.span(1), kind)


def _is_secret(kind: str, value: str) -> bool:
    match kind:
        case "token":
            return looks_secret(value)
        case "cookie":
            return not all(is_placeholder(pair.partition("=")[2]) for pair in value.split(";"))
        case _:
            return not is_placeholder(value)


_compiled = cache(re.compile)


@cache
def _vendor_pattern() -> re.Pattern[str]:
    kinds = (f"(?P<{kind.replace('-', '_')}>{'|'.join(forms)})" for kind, forms in _VENDORS.items())
    return re.compile(f"{_WORD_START}(?:{'|'.join(kinds)})", re.ASCII)
