"""A scripted model, and sessions for it to distil."""

import json
from collections import deque

from memlog.capture.ingest import ingest
from memlog.distill import background
from memlog.projections import updating
from tests.rig.mock_api import call, say
from tests.scripts import Script


def note(call_id, title, type="change", **fields):
    blank = {"narrative": "", "facts": [], "concepts": []}
    return blank | {"call": call_id, "title": title, "type": type} | fields


def answer(*notes, reversed=(), finished=(), **summary):
    lists = {name: [] for name in ("investigated", "learned", "completed", "next_steps")}
    return {
        "notes": notes,
        "summary": lists | {"request": "As the model put it"} | summary,
        "reversed": reversed,
        "finished": finished,
    }


def work(script, topic="sitemap"):
    """A turn that is worth a call. Its edit is `c2`."""
    return script.prompt(f"Add a {topic}").edit(f"{topic}.py").reply(f"Added the {topic}.")


class Model:
    """Gives its `replies` (answers, the rig's replies, or functions), then plain answers."""

    def __init__(self, box):
        self.box = box
        self.replies = deque()

    def answer(self, request):
        reply = self.replies.popleft() if self.replies else answer()
        reply = reply(request) if callable(reply) else reply
        if not isinstance(reply, dict):
            return reply
        return call("StructuredOutput", reply) if request.tool_names else say(json.dumps(reply))

    @property
    def requests(self):
        return self.api.model_requests

    @property
    def documents(self):
        return [json.loads(request.body["messages"][0]["content"]) for request in self.requests]

    def session(self):
        return Script(self.box.project)

    def hooked(self, script):
        """Fire the script's new hooks. The worker's lock is taken, so that they start none."""
        home = self.box.home.create()
        with home.lock("worker"):
            for payload in script.payloads:
                if payload["hook_event_name"] != "SessionStart":
                    self.box.hook(payload)
        script.payloads.clear()
        ingest(home)
        return script

    def wake(self):
        """What the worker does after a change. Returns the seconds until it would look again."""
        updating.update(self.box.home, ["tables"])
        delay = background.run(self.box.home)
        updating.update(self.box.home, ["tables"])
        return delay

    def live(self, script):
        self.hooked(script)
        return self.wake()
