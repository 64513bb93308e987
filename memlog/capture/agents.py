"""The agents that memlog can read."""

from memlog.capture import claude_code
from memlog.capture.reader import Reader

_ALL: list[Reader] = [claude_code]
READERS = {reader.AGENT: reader for reader in _ALL}
