"""Eight sessions write through the real hook while memlog's processes are killed at random."""

import json
import random
import shlex
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from memlog.agents.entries import hook_command
from tests.sandbox import eventually
from tests.scripts import Script

SESSIONS = 8


class Storm:
    def __init__(self, box, calls, kills, seed=0):
        self.box, self.calls, self.kills = box, calls, kills
        self.killed = Counter()
        self._random = random.Random(seed)
        self._hooks = set()
        self._fired = threading.Semaphore(0)
        self._turnstile = threading.Semaphore(0)

    def run(self):
        """The keys of the calls that a hook handed over, and of those whose hook was killed."""
        with ThreadPoolExecutor(SESSIONS) as pool:
            sessions = [pool.submit(self._session) for _ in range(SESSIONS)]
            for _ in range(self.kills):  # each kill falls within its own share of the calls
                self._turnstile.release(self.calls // self.kills)
                self._kill_one()
                for _ in range(self.calls // self.kills - SESSIONS):
                    self._fired.acquire()
            self._turnstile.release(self.calls)
            outcomes = {key: code for session in sessions for key, code in session.result().items()}
        assert set(outcomes.values()) <= {0, -9}
        return ({key for key, code in outcomes.items() if code == wanted} for wanted in (0, -9))

    def _session(self):
        command = shlex.split(hook_command(self.box.home, "claude-code", "PostToolUse"))[
            :-3
        ]  # no shell
        outcomes, script = {}, Script(self.box.project)
        for number in range(self.calls // SESSIONS):
            payload = script.edit(f"module_{number}.py").payloads[-1]
            self._turnstile.acquire()
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=self.box.env) as hook:
                self._hooks.add(hook)
                hook.communicate(json.dumps(payload).encode())
                self._hooks.discard(hook)
            outcomes[f"claude-code:{payload['tool_use_id']}"] = hook.returncode
            self._fired.release()
        return outcomes

    def _kill_one(self):
        time.sleep(self._random.uniform(0.005, 0.25))
        victims = {"hook": next(iter(self._hooks.copy()), None)}
        for process in self.box.processes():
            with suppress(psutil.Error, IndexError):
                if (module := process.cmdline()[-1]).startswith("memlog.server."):
                    victims[module.rpartition(".")[2]] = process
        if kinds := sorted(kind for kind, victim in victims.items() if victim):
            with suppress(psutil.Error):
                victims[kind := self._random.choice(kinds)].kill()
                self.killed[kind] += 1


def weather(box, calls, kills):
    """Run a storm, check what it left, and return how many of each kind of process were killed."""
    box.use_model()
    box.start_worker()
    storm = Storm(box, calls, kills)
    handed_over, cut_off = storm.run()

    box.run("catch-up")
    stored = Counter(key for (key,) in box.sql("SELECT key FROM observations"))
    assert handed_over <= stored.keys() <= handed_over | cut_off
    assert set(stored.values()) == {1}
    box.run("replay", "--check")
    assert box.json("status")["set_aside"] == 0
    box.run("worker", "stop")
    eventually(lambda: not box.processes(), 30)
    return len(handed_over), storm.killed
