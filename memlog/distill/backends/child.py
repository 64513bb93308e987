"""The process in which a model is called, so that the worker never loads the SDK.

It ends when its stdin does, which is also when its parent dies, even in the middle of a call.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue

import msgspec

from memlog.distill.backends.protocol import Question, Result, Unavailable
from memlog.home import Home
from memlog.loopback import child_environment


class Child:
    """The parent's end. It is ready to ask once this returns."""

    def __init__(self, home: Home, compressor: str) -> None:
        self.compressor = compressor
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, compressor],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=home.path,
            env=child_environment(str(home.path), compressor),
        )
        assert self._process.stdin and self._process.stdout
        self._questions, self._results = self._process.stdin, self._process.stdout
        self._results.readline()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, question: Question) -> Result:
        try:
            self._questions.write(msgspec.json.encode(question) + b"\n")
            self._questions.flush()
            result: Result = msgspec.json.decode(self._results.readline(), type=Result)
        except (OSError, msgspec.DecodeError):
            return Unavailable("the process that calls the model has died", may_be_paid=True)
        return result

    def close(self) -> None:
        with suppress(OSError):
            self._questions.close()
        self._process.wait()
        self._results.close()


def _serve(compressor: str) -> None:
    questions: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                questions.put(line)
        os.kill(os.getpid(), signal.SIGTERM)

    def send(line: bytes) -> None:
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinding ends Claude Code too
    threading.Thread(target=listen, daemon=True).start()
    ask = import_module(f"{__package__}.{compressor}").ask
    send(b"ready")
    while True:
        question = msgspec.json.decode(questions.get(), type=Question)
        try:
            result = ask(question)
        except Exception as error:  # by its name alone, since its text may quote the key
            reason = f"calling the model failed with {type(error).__name__}"
            result = Unavailable(reason, may_be_paid=True)
        send(msgspec.json.encode(result))


if __name__ == "__main__":
    _serve(sys.argv[1])
