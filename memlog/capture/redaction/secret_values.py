"""Judging whether a name promises a secret, and whether a value is one."""

import re
from functools import lru_cache
from typing import NamedTuple

from memlog.capture.redaction.markers import ANY_MARKER

JUDGED = 256  # no more of a value is looked at, which keeps the time linear

_NAME_PART = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_SUFFIX = r"(?: (?:value|base|b|hex|prod|production|dev|staging|test|live|old|new|confirmation))*$"
_ISSUERS = "api|access|auth|secret|private|client|app|session|license"
_ACCOUNTS = "db|pg|sql|mysql|mongo|redis|smtp|imap|e?mail|s?ftp|ssh|bind|admin|root|user|store|key"
# Whether the name is sure, the kind, and a pattern for its lower-case words. The first one counts.
_NAMES = (
    (False, "", r"\b(?:public|publishable|page|cache|idempotency|is|has|use|show|no) \w+"),
    (True, "password", r"pass(?:word|wd|wrd|phrase|code)|\bpswd?|\bpword|\w pwd?"),
    (True, "password", rf"\b(?:{_ACCOUNTS}) ?(?:pass|pwd?)"),
    (True, "secret", r"secret"),
    (True, "api-key", rf"\b(?:{_ISSUERS}|signing|encryption|master|account|subscription) ?key"),
    (True, "token", rf"\b(?:{_ISSUERS}|refresh|bearer|bot|oauth|github|gh|npm|slack) ?token"),
    (False, "token", r"\b(?:tok|tkn|creds?|psk)|\w (?:pat|sk)"),
    (False, "password", r"\b(?:pass|pwd?|passwords)"),
    (False, "token", r"(?:token|\b(?:auth|authorization|cookie|credentials?|secrets|api keys))"),
)
_PLACEHOLDER = rf"""(?x)
    (?:{ANY_MARKER}|\W*$|[xX*•_.-]+$|.*(?:\*\*\*|\.\.\.|…|[xX]{{6}}))
  | \$(?:[{{(]|[A-Z_][A-Z0-9_]*\b|[a-z_]+\b|\d$) | .*(?:\$\{{|\{{\{{)
  | [#]?\{{[\w.\[\]()'"]*(?:\}}|$)
  | %(?:s$|\(|\w+%) | <[^<>]*(?:>|$) | \[[A-Za-z_ ]+\]?$
  | [A-Z]+(?:_[A-Z]+)+$ | (?:~|\.\.?)/ | /[a-z.]+/ | [a-z]+:// | [A-Z]:\\
  | (?i: (?:[a-z]+[_ -]){{0,3}}(?:your|example|placeholder|redacted|dummy|replace|insert)[a-z_ -]*$
       | (?:(?:my|the|new|old|user|api|access|auth|secret|client|current)[_ -]?)?
         (?:pass(?:word|wd)?|pwd?|secret|token|key|value|credentials?)$
       | (?:none|null|nil|undefined|true|false|yes|no|on|off|todo|tbd|change[_-]?(?:me|it)
          |str|string|text|bytes|int|number|bool|boolean|any|object|unknown|required|optional
          |empty|unset|set|hidden|missing|invalid|incorrect|write|read|inherit|include|omit
          |options?|flags?|arguments?|parameters?|requires|instead|switch)$ )
"""
_PLAIN_WORD = r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})"
_IDENTIFIER = r"[A-Za-z_$]++\d{0,3}+[A-Za-z_]*+"  # digits all through a word are a sign of chance
_CODE = rf"[&*!(\[]{{0,3}}{_IDENTIFIER}(?:[(\[<]|(?:\??\.|::|->){_IDENTIFIER}(?![\w-]))"


class Promise(NamedTuple):
    kind: str
    sure: bool  # any literal under this name is a secret, even a plain word


@lru_cache(maxsize=4096)
def promise_of(name: str) -> Promise | None:
    """`DB_PASSWORD` and `apiKey` promise a secret; `max_tokens` and `password_file` don't."""
    words = " ".join(re.findall(_NAME_PART, name)).lower()
    for sure, kind, pattern in _NAMES:
        if re.search(f"(?:{pattern}){_SUFFIX}", words):
            return Promise(kind, sure) if kind else None
    return Promise("api-key", False) if name.isupper() and words.endswith(" key") else None


def is_placeholder(value: str) -> bool:
    """Something that stands for a secret or says where it is: `$TOKEN`, `<key>`, `str`, a path."""
    return bool(re.match(_PLACEHOLDER, value[:JUDGED]))


def is_code(value: str) -> bool:
    return bool(re.match(_CODE, value))


def looks_secret(value: str) -> bool:
    """One word that is neither language nor code, as `hunter2` and anything random are."""
    value = value[:JUDGED]
    if len(value) < 6 or re.search(r"\s", value) or is_placeholder(value) or is_code(value):
        return False
    if not re.search("[A-Za-z]", value):
        return value.isdigit() and len(value) >= 12
    if re.search(r"\d|[A-Za-z][!@#$%^&*+]+[A-Za-z]", value):
        return not re.fullmatch(
            r"(?i)(?:sha|md|base|utf|u?int|[hre]s|oauth|argon)-?\d+\w{0,2}", value
        )
    return len(value) >= 10 and len(re.sub(rf"{_PLAIN_WORD}|[\W_]", "", value)) >= 2


def keeps_promise(promise: Promise, literal: str) -> bool:
    """Whether a value that is known to be data, and not code, is the secret that was promised."""
    literal = literal[:JUDGED]
    if not promise.sure:
        is_pattern = promise.kind == "token" and re.search(r"[\[{(]", literal)  # as in `HEX_PAT`
        return len(literal) >= 8 and looks_secret(literal) and not is_pattern
    return len(literal) >= 3 and not is_placeholder(literal) and not _is_sentence(literal)


def _is_sentence(value: str) -> bool:
    """A label or a message, as opposed to a passphrase."""
    signs = r"^[A-Z][a-z]* |[.:?]$|(?i:\b(?:the|is|in|not|be|for|to|pass\w+|secret|token|key)\b)"
    return " " in value and bool(re.search(signs, value))
