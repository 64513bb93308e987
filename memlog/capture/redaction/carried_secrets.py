"""Finding secrets by the URL, header or command around them."""

import re
from collections.abc import Iterator
from functools import cache

from memlog.capture.redaction.markers import Span
from memlog.capture.redaction.secret_values import is_placeholder, looks_secret

_QUOTE = r"""(?:\\{0,7}["'`])"""
_WORD = r"""[^\s"'`\\]"""
_HEADER = rf"{_QUOTE}?\]?[ \t]{{0,9}}(?:=>|[:=]|(?<=[\"']),)[ \t]{{0,9}}{_QUOTE}?"
_ARGUMENT = rf"""{_QUOTE}?((?<=')[^'\n]{{1,200}}|(?<=")[^"\\\n]{{1,200}}|{_WORD}{{1,200}})"""
_OPTIONS = r"\b(?:[^\n|;]|(?<=\\)\n){0,400}?\s"
_USER = rf"(?:-[a-z]{{0,4}}u ?|--user[ =]){_QUOTE}?[\w.@$-]{{0,99}}"
_COOKIES = r"""[\w.-]{1,80}=(?:[^\r\n"'`\\]{4,}|"[^\r\n"]{4,4096}")"""
_DEFAULT = rf"\({_QUOTE}\w{{0,60}}(?:password|secret|token|_key){_QUOTE}, ?{_QUOTE}({_WORD}{{6,}})"
_SCHEME = r"(?:bearer|basic|token|bot|apikey|negotiate|ntlm) {1,9}"

# By a literal that they need: the kind, and a pattern for lower-case text. Its group is the secret.
_CARRIERS = {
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
    "gh secret": (("secret", rf"gh secret set{_OPTIONS}(?:-b|--body)[ =]{_ARGUMENT}"),),
    "getenv(": (("token", rf"getenv{_DEFAULT}"),),
    "environ.get(": (("token", rf"environ\.get{_DEFAULT}"),),
    "redis-cli": (("password", rf"redis-cli{_OPTIONS}-a {_ARGUMENT}"),),
}


def carried_secrets(text: str, lowered: str) -> Iterator[Span]:
    for literal, rules in _CARRIERS.items():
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
