"""Scripted model APIs on 127.0.0.1: OpenAI's Responses for Codex, and Google's for Gemini."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Step(NamedTuple):
    """One answer of the model. Without a tool, it ends the turn."""

    text: str = ""
    tool: str = ""
    arguments: dict | str = ""  # text is for Codex's free-form tools
    namespace: str = ""


class Model:
    """Answers with `steps` in order, and keeps the body of each request that got one."""

    def __init__(self, steps):
        self.steps, self.requests = list(steps), []

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        model = self.server.model
        stream = next((make for path, make in _STREAMS.items() if path in self.path), None)
        if not (stream and model.steps):
            self.send_error(400, "not in the script")  # which the clients don't retry
            return
        model.requests.append(json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(model.steps.pop(0)):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _responses(step):
    response = {"id": _new_id("resp")}
    yield {"type": "response.created", "response": response}
    for item in _items(step):
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def _items(step):
    if step.text:
        content = [{"type": "output_text", "text": step.text}]
        yield {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
    if step.tool:
        call = {"name": step.tool, "call_id": _new_id("call"), "namespace": step.namespace or None}
        if isinstance(step.arguments, str):
            yield call | {"type": "custom_tool_call", "input": step.arguments}
        else:
            yield call | {"type": "function_call", "arguments": json.dumps(step.arguments)}


def _generated_content(step):
    parts = [{"text": step.text}] if step.text else []
    if step.tool:
        parts.append({"functionCall": {"name": step.tool, "args": step.arguments}})
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "totalTokenCount": 110},
    }


def _new_id(kind):
    return f"{kind}_{uuid.uuid4().hex}"


_STREAMS = {"/responses": _responses, ":streamGenerateContent": _generated_content}
