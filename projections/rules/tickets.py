"""The keys of an issue tracker, such as PAY-212."""

from memlog.projections.rules.patterns import regex
from memlog.text import vocabulary

_KEY = regex(
    r"(?<![A-Za-z\d.])(?<![A-Z\d]-)([A-Z][A-Z\d]{1,9})-([1-9]\d{0,5})(?![A-Za-z\d]|[.-]\d)"
)
# Trackers suggest branch names in lower case, which must then look the part more closely.
_IN_BRANCH = regex(r"(?:^|/)([a-z]{2,6})-([1-9]\d{1,5})(?=$|[-_][a-z])")
_STANDARDS = vocabulary(
    "UTF UCS ISO IEC IEEE RFC PEP CVE CWE SHA MD AES RSA DES CRC HMAC ECDSA ED TLS SSL HTTP IPV"
    " GPT BSD GPL LGPL AGPL MPL CC ECMA ES WCAG FIPS NIST SOC COVID UTC GMT ERC EIP BIP JDK JSR"
    " JEP ARM X86 WIN CP KOI8 LATIN BASE SECP RS ADR TOP RTX GTX ESP STM X11 USB DDR"
)
_ORDINARY = vocabulary(
    "FIX BUG BUGFIX HOTFIX FEAT ISSUE ISSUES TICKET TASK PR PULL MR GH PHASE STEP PART PLAN WAVE"
    " PATCH SPRINT WEEK DAY ROUND TRY TEST TMP TEMP WIP REV REVERT NODE JAVA REACT NEXT PYTHON GO"
    " VUE PHP RUBY RAILS PG DOTNET UBUNTU IOS ADD USE BUMP MAIN DEV SPIKE ERROR HANDLE"
)


def tickets_in(text: str) -> list[str]:
    return _keys(_KEY.findall(text), _STANDARDS | vocabulary("PHASE STEP PR"))


def tickets_of_branch(branch: str) -> list[str]:
    found = [(key.upper(), number) for key, number in _IN_BRANCH.findall(branch)]
    return [*tickets_in(branch), *_keys(found, _STANDARDS | _ORDINARY)]


def _keys(found: list[tuple[str, str]], excluded: frozenset[str]) -> list[str]:
    return [f"{key}-{number}" for key, number in found if key not in excluded]
