"""Helpers for the commands that stay open: batch, mcp and the scripted model."""
import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from harness import BINARY, ROOT, descendants, json_lines, sandproof, write

CLIENTS = ROOT / "fixtures/clients"
STATELESS = "2026-07-28"
NO_MODEL = {name: "" for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL", "OPENAI_ORG_ID")}


class Conversation:
    """A process that is spoken to in JSON Lines."""

    def __init__(self, *argv, env=None):
        self.process = subprocess.Popen(list(map(str, argv)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        env={**os.environ, **NO_MODEL, **(env or {})})
        self.lines = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        for line in self.process.stdout:
            self.lines.put(json.loads(line))
        self.lines.put(None)

    def send(self, *messages):
        for message in messages:
            print(message if isinstance(message, str) else json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self):
        return self.lines.get(timeout=120)

    def ask(self, message):
        self.send(message)
        return self.receive()

    def rest(self):
        """Closes the input and returns the remaining lines."""
        self.process.stdin.close()
        return list(iter(self.receive, None))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(60)


class Agent(Conversation):
    """`mcp`, through the official client."""

    def __init__(self, *flags, **options):
        super().__init__("node", CLIENTS / "use_tools.js", BINARY, "mcp", *flags, **options)
        self.listing = self.receive()

    def begin(self, tag, arguments, name="execute"):
        self.send({"tag": tag, "name": name, "arguments": arguments})

    def call(self, arguments, name="execute"):
        self.begin("call", arguments, name)
        answer = self.receive()
        assert "result" in answer, answer
        result = answer["result"]
        if "structuredContent" in result and not result["content"][1:]:
            assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return {"text": result["content"][0]["text"], "is_error": result["isError"], "pictures": result["content"][1:],
                **result.get("structuredContent", {})}


def service(*flags, **options):
    return Conversation(BINARY, "batch", *flags, **options)


def batch(jobs, *flags, code=None, **options):
    """Runs the jobs and returns their results by id."""
    text = "".join(json.dumps(job) + "\n" for job in jobs)
    results = json_lines(sandproof("batch", *flags, stdin=text, code=code, **options).stdout)
    assert len(results) == len(jobs)
    return {result["id"]: result for result in results}


def bash(code, **more):
    return {"language": "bash", "code": code, **more}


@contextmanager
def scripted_model(*replies):
    """Yields the model, whose `env` points a command at it, and whose `requests` are there afterwards."""
    with Conversation(BINARY, "serve", write("script.json", json.dumps({"replies": replies}))) as model:
        address = model.receive()
        model.url, model.key = address["url"], address["key"]
        model.env = {**NO_MODEL, "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": model.key}
        yield model
        model.process.stdin.close()
        model.requests = model.receive()


def running(pid, word):
    """The processes beneath `pid` that have this word as an argument."""
    found = []
    for child in descendants(pid):
        try:
            found += [child] * (word.encode() in Path(f"/proc/{child}/cmdline").read_bytes().split(b"\0"))
        except OSError:
            pass
    return found
