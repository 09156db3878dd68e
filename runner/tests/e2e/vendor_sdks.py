"""Each vendor's own SDK drives our stand-in, and our client sends what the SDK sends. ci/providers runs this."""
import json
import os
import re
import subprocess

import pytest

from stand_ins import FIXTURES, PROVIDERS, stand_in

# Headers that carry meaning for a service; the others describe the client or the transport.
HEADERS = {"authorization", "x-api-key", "x-access-token", "e2b-sandbox-id", "e2b-sandbox-port", "content-type",
           "connect-protocol-version", "keepalive-ping-interval"}


def drive(cloud):
    done = subprocess.run(["node", FIXTURES / "drive.mjs", cloud.name], env={**os.environ, **cloud.env}, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def members(value, path=""):
    """The path and value of each member that says something. Our second label has no counterpart."""
    if isinstance(value, dict):
        return {key: leaf for name in value for key, leaf in members(value[name], f"{path}.{name}").items()}
    if isinstance(value, list):
        value = [item for item in value if "sandproof-run" not in json.dumps(item)]
    return {} if value in (None, [], "") or "sandproof-run" in path else {path: value}


def essence(request):
    """What a request asks for, without the names that differ from run to run."""
    body, said = request.get("body", ""), request["json"]
    headers = {name: value.split("; boundary")[0] for name, value in request.get("headers", {}).items()
               if name in HEADERS and (body or name != "content-type")}
    if headers.get("content-type") == "application/connect+json":
        said = json.loads(body[5:])
    elif headers.get("content-type") == "multipart/form-data":
        said = {"parts": re.findall(r'form-data; name="(.*?)"', body)}
    text = json.dumps({"": members(said), "method": request.get("method"), "path": request["path"],
                       "headers": headers, "query": request.get("query")})
    for pattern, word in [(r"box[0-9a-f]{12}", "ID"), (r"/tmp/(hello|sandproof-\w+)\.sh( </dev/null)?", "SCRIPT"),
                          (r"[0-9a-f]{8}-[0-9a-f-]{27}", "UUID"), (r"if mkdir \S+ then (bash SCRIPT) >.*?; fi", r"\1")]:
        text = re.sub(pattern, word, text)
    found = json.loads(text)
    return {**found.pop(""), **found}


def by_step(cloud):
    """The first request of each kind. A list without a filter is Daytona's warm-up."""
    asked = [request for request in cloud.requests() if request.get("query") != {"limit": "1"}]
    return {request["step"]: essence(request) for request in reversed(asked)}


@pytest.mark.parametrize("name", PROVIDERS)
def test_the_vendors_sdk_completes_a_sandboxs_life(name):
    cloud = stand_in(name)
    others = [box["id"] for box in cloud.ask(seed=[{"sandproof": "1"}] * 4)["sandboxes"]]
    seen = drive(cloud)
    assert seen["output"].strip() == "42"
    assert sorted(seen["listed"]) == sorted([*others, seen["id"]])
    assert [box["id"] for box in cloud.sandboxes()] == others


@pytest.mark.parametrize("name", PROVIDERS)
def test_our_requests_are_the_sdks(name):
    cloud = stand_in(name)
    drive(cloud)
    theirs = by_step(cloud)
    cloud.ask(reset=True)
    cloud.exec(env={"DAYTONA_TARGET": "eu"})
    cloud.run("providers", "list")
    ours = by_step(cloud)
    assert {"create", "upload", "run", "list", "destroy"} <= theirs.keys() <= ours.keys()
    theirs["create"].pop(".labels.code-toolbox-language", None)  # Daytona's SDK adds it for its own codeRun
    assert {step: ours[step] for step in theirs} == theirs
