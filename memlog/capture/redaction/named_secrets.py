"""Finding secrets by the name that they are given, in code, settings, flags and prose."""

import re
from collections.abc import Iterator
from functools import cache

from memlog.capture.redaction.markers import Span
from memlog.capture.redaction.secret_values import (
    JUDGED,
    Promise,
    is_code,
    keeps_promise,
    looks_secret,
    promise_of,
)

_KEYWORDS = (
    "pass",
    "pw",
    "psw",
    "psk",
    "secret",
    "tok",
    "tkn",
    "key",
    "auth",
    "cred",
    "_pat",
    "_sk",
)
_QUOTE = r"""\\{0,7}["'`]"""
_GAP = r"[ \t]{0,40}+"
_AFTER_KEYWORD = rf"""
    (?P<name>[\w-]{{0,30}}+)
    (?: (?P<pair>(?:{_QUOTE})?,?(?:\s|\\n|\+){{1,60}}+(?:{_QUOTE})?value(?:{_QUOTE})?{_GAP}[:=]
                | {_QUOTE},{_QUOTE}value{_QUOTE}:)
      | (?P<block>:\ [|>][+-]?(?:\r?\n|\\n)\+?(?=[ \t]))
      | (?:{_QUOTE}\]?|\*\*)?{_GAP}(?::\ ?(?:&?str|string)\ (?==))?
        (?P<sign>:=|=>|=(?![=~])|:(?!:))(?:\*\*\ )?
      | (?P<prose>(?:\ (?:for|of|on)(?:\ [\w.@-]{{1,40}}){{1,4}}?)?
                  \ (?:is|was|to)(?:\ now|\ set\ to)?:?\ )
      | (?P<tag>>)(?=[^<\n]{{1,200}}</)
      | (?P<space>\ )(?={_QUOTE}|[^\s-]) )
    {_GAP}(?:[bru]?(?P<quote>"{{3}}|{_QUOTE}))?(?=\S)
"""
_NAME_BACKWARDS = r"(?:(?![nrt]\\)[\w-])*"  # the `n` of an escaped line break is no part of it
_PROPERTY = r"(?<![\w-])-[DP]([\w.-]*)\Z"  # as Java and Gradle take them, which is as a flag
_BARE_END = r"""[\s"'`]|\\+[nrt"']|</|&&|[,;&](?=[\w ]{1,30}=)|[,;.)}\]]{1,4}(?=[\s"'`]|\\n|$)"""
_LINE_START = r"(?:^|\n|\\n)[ \t+-]*\Z"
_LINE_END = rf"{_GAP}(?:[\r\n#]|\\[nr]|$)"


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    for keyword in _KEYWORDS:
        position = lowered.find(keyword)
        while position >= 0 and (found := _naming(keyword).search(lowered, position)):
            position = found.end("name")
            if secret := _secret_after(found, text):
                yield secret
                position = secret.end


def _secret_after(found: re.Match[str], text: str) -> Span | None:
    before = text[max(found.start() - 60, 0) : found.start()]
    prefix = next(_compiled(_NAME_BACKWARDS).finditer(before[::-1]))[0][::-1]
    name = prefix + text[found.start() : found.end("name")]
    if setting := _compiled(_PROPERTY).search(before):
        prefix, name = setting[0], f"--{setting[1]}{name.removeprefix(prefix)}"
    before = before.removesuffix(prefix)
    if found["prose"] and name.lower() == "key":
        name = "ANY_KEY"  # "the Stripe key is …"
    promise = promise_of(name)
    if not promise or (name == "PASS" and found["sign"] == ":"):  # a test runner's verdict
        return None

    start, quote = found.end(), found["quote"]
    ending = _compiled(rf"(?<!\\){re.escape(quote)}|\n" if quote else _BARE_END)
    end = ending.search(text, start, start + JUDGED)
    value = text[start : end.start() if end else start + JUDGED]
    abridged = len(value) < 12 and text.startswith("...", start + len(value))  # `sk-...`
    if abridged or not _is_secret(found, before, name, promise, value):
        return None
    if not end or end.end() == start + JUDGED:
        end = ending.search(text, start)
    return Span(start, end.start() if end else len(text), promise.kind)


def _is_secret(found: re.Match[str], before: str, name: str, promise: Promise, value: str) -> bool:
    is_flag = name.startswith("--") and found["sign"] != ":"
    if found["prose"] or (found["space"] and not is_flag):
        if found["space"] and not promise.sure:
            return False
        return looks_secret(value) and (promise.kind == "password" or len(value) >= 12)
    if found["block"]:  # YAML's, with the value on the next line
        return looks_secret(value)
    if found["quote"]:
        # In `input("Password:")` the quote closes a string.
        return value[:1] not in ",;)]}" and keeps_promise(promise, value)
    if (name.isupper() or is_flag) and _is_tight(found) and not re.search(r"[(\[]|env\.", value):
        return keeps_promise(promise, value)  # as in a shell, where `a.b` is no code
    if is_code(value) or value[:1] in "{[(|>":
        return False
    if looks_secret(value):
        return keeps_promise(promise, value)
    if found["space"]:
        return promise.kind == "password" and len(value) >= 6 and keeps_promise(promise, value)
    is_data = found["pair"] or found["tag"] or is_flag or _is_setting(found, before, value)
    return bool(is_data) and keeps_promise(promise, value)


def _is_setting(found: re.Match[str], before: str, value: str) -> bool:
    """Whether a plain word without quotes is data, as in dotenv and YAML, or names a variable."""
    if _is_tight(found) and before.endswith(("?", "&", ";")):
        return True
    return bool(
        (_is_tight(found) or found["sign"] == ":")
        and re.fullmatch(r"[a-z-]+|\d+", value)
        and re.search(_LINE_START, before)
        and _compiled(_LINE_END).match(found.string, found.end() + len(value))
    )


def _is_tight(found: re.Match[str]) -> bool:
    return found["sign"] == "=" and " " not in found[0]


_compiled = cache(re.compile)


@cache
def _naming(keyword: str) -> re.Pattern[str]:
    """One pattern for each keyword, since `re` is quick only when it starts with a literal."""
    return re.compile(keyword + _AFTER_KEYWORD, re.VERBOSE)
