"""What passes between the distiller and its child process, as one line of JSON each."""

from msgspec import Struct

MAX_OUTPUT_TOKENS = 4000


class Question(Struct, kw_only=True):
    model: str
    instructions: str
    document: str
    structured: bool  # it asks for an `Answer`, and not for plain text
    timeout: float  # seconds
    api_key: str
    claude_path: str


class Completed(Struct, tag=True):
    """The model ran, and that is paid for, whatever it said."""

    text: str
    input_tokens: int
    output_tokens: int
    flaw: str = ""  # why the text is of no use, where the back end can tell


class Rejected(Struct, tag=True):
    """This one request will never be accepted."""

    reason: str


class Unavailable(Struct, tag=True):
    """It may well work later."""

    reason: str
    retry_after: float = 0
    throttled: bool = False  # so the request itself is not to blame
    may_be_paid: bool = False  # the model may have run, but its count of tokens never came


class Blocked(Struct, tag=True):
    """Nothing will work until the user does something."""

    reason: str  # the cause and the cure; always in the same words, so that it is told once


Result = Completed | Rejected | Unavailable | Blocked

_BILLING = ("credit balance", "billing", "usage limit", "spend limit")


def refusal(status: int, message: str, model: str, cure: str, retry_after: float = 0) -> Result:
    """What an HTTP error means. The `cure` is for credentials that don't work."""
    if status in (408, 409, 429) or status >= 500:
        return Unavailable(f"the model's API answered {status}", retry_after, status == 429)
    if status in (401, 403):
        return Blocked(f"the model's API refused the credentials ({status}). {cure}")
    if status == 404:
        return Blocked(f"the model's API knows no model {model}. Set MODEL to one that it does.")
    if status == 402 or any(words in message.lower() for words in _BILLING):
        return Blocked("the account is out of credit or over its limit. Top it up, or wait.")
    if status == 413 or "too long" in message:
        return Rejected(f"the model's API rejected a turn ({status}): {message}")
    # It may concern the whole account. The turn is to blame only if others get through.
    return Unavailable(f"the model's API answered {status}: {message}")
