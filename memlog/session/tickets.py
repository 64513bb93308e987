"""The keys of an issue tracker, such as PAY-212. UTF-8 looks the same, so their place decides."""

from collections.abc import Collection, Iterable

from memlog.patterns import regex

_SHAPE = r"[A-Z][A-Z\d]{1,9}-[1-9]\d{0,5}(?![A-Za-z\d]|[.-]\d)"
_KEY = regex(rf"(?<![A-Za-z\d.])(?<![A-Z\d]-){_SHAPE}")
_SET_OFF = regex(rf"(?:^(?:\w+: )?|[\[(])({_SHAPE})")
_LEADS_BRANCH = regex(rf"(?:^|/)({_SHAPE})")
_MOST = 20


def keys_in(*texts: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key for text in texts for key in _KEY.findall(text)))[:_MOST]


def tickets_of(branch: str, subjects: Iterable[str], named: Collection[str]) -> tuple[str, ...]:
    """Those that the branch has or a subject sets off, and other `named` keys of their trackers."""
    used = [*keys_in(branch), *(key for subject in subjects for key in _SET_OFF.findall(subject))]
    used += [key for key in _LEADS_BRANCH.findall(branch.upper()) if key in named]
    trackers = {key.partition("-")[0] for key in used}
    return tuple(dict.fromkeys((*used, *(k for k in named if k.partition("-")[0] in trackers))))
