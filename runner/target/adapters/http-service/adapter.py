"""An adapter for a service that takes a program in one POST and answers with what it printed. See docs/adapters.md."""
import json
import sys
import urllib.request
from typing import Any

Message = dict[str, Any]

options: Message = {}
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def hello(request: Message) -> Message:
    options.update(request["options"])
    return {"version": 1}


def create(request: Message) -> Message:
    """The service makes a sandbox for each POST, so there is nothing to make here, or to destroy."""
    return {"id": request["labels"]["sandproof-run"]}


def run(job: Message) -> Message:
    """This service happens to use the protocol's own names. For another, translate in both directions here."""
    post = urllib.request.Request(options["url"], json.dumps(job).encode(), {"Content-Type": "application/json"})
    with direct.open(post, timeout=job["limits"]["timeout"] + 10) as response:
        reply: Message = json.load(response)
    return reply


for line in sys.stdin:
    request = json.loads(line)
    operation = {"hello": hello, "create": create, "run": run}.get(request["op"])
    try:
        print(json.dumps(operation(request) if operation else {}), flush=True)
    except (OSError, ValueError) as error:
        print(json.dumps({"error": f"{options.get('url')}: {error}"}), flush=True)
