"""`mcp`, through the official client and on the bare wire."""
import json
import signal
from pathlib import Path

from harness import BINARY, eventually, json_lines, sandproof, write
from serving import NO_MODEL, STATELESS, Agent, Conversation, bash, running, scripted_model


def test_every_kind_of_result_fits_the_output_schema(either_client):
    write("config.yml", "env_vars: {pass_to_sandbox: [OPENAI_API_KEY]}")
    replies = [{"json": {"code": "x = 1\nprint(x)", "tests": f"assert x == {n}"}} for n in (1, 2)]
    with scripted_model(*replies, {"content": "eval(input())"}) as model, \
            Agent("--timeout", "10s", "--retries", 0, "--audit-log", "log", env=model.env) as agent:
        assert [tool["name"] for tool in agent.listing["tools"]] == ["execute", "validate", "close_session"]
        assert "10 s" in agent.listing["tools"][0]["description"].replace("10s", "10 s")

        ran = agent.call(bash("cat a >b; printf '\\377' | tee c; echo $1$X$OPENAI_API_KEY >&2", files={"a": "é"},
                              collect=["[bc]"], args=["1"], env={"X": "2"}, limits={"timeout": "1h"}))
        assert (ran["stdout"], ran["stderr"], ran["limits"]["timeout"]) == ("\ufffd", "12\n", 10)
        assert [(file["content"], file.get("content_base64")) for file in ran["files"]] == [("é", None), (None, "/w==")]
        assert agent.call(bash("sleep 20", limits={"timeout": 0.1}))["status"] == "timeout"
        assert agent.call({"language": "python", "code": "eval(input())"})["validation"]["risk"] == "high"
        assert agent.call({"language": "python", "code": "if"}, "validate")["syntax"]["valid"] is False
        assert "args: item 1: must be of type string" in agent.call(bash("", args=[1]))["text"]

        outcomes = [agent.call({"task": "x", "tests": tests}) for tests in (True, True, False, False)]
        assert [(each["status"], each["task"]["status"], each["is_error"]) for each in outcomes] == [
            ("ok", "ok", False), ("failed", "failed", True), ("refused", "blocked", True),
            ("failed", "model_error", True)]
        assert agent.rest() == []
    assert {(line["source"], line["decision"]) for line in json_lines(Path("log").read_text())} == {
        ("mcp", "allowed"), ("mcp", "blocked")}


def test_a_task_chooses_among_the_languages_on_offer():
    replies = [{"json": {"language": "javascript", "code": "console.log(1)"}},
               {"json": {"language": "bash", "code": "echo 2"}}]
    with scripted_model(*replies) as model, Agent(env={**model.env, "SANDPROOF_NODE": "/no/such/node"}) as agent:
        assert agent.call({"task": "x"}).get("stdout") == "2\n"
    assert "Write in python, unless the task calls for another of: bash." in json.dumps(model.requests)
    assert "the reply is in javascript, which is not offered here" in json.dumps(model.requests)
    with Agent("--languages=c", env=model.env) as agent:
        assert "the validator reads none of c" in agent.call({"task": "x"})["text"]


def test_calls_run_side_by_side_and_one_can_be_cancelled(either_client):
    with Agent("--workers", 2, "--warm", "none") as agent:
        agent.begin("slow", bash("sleep 94"))
        eventually(lambda: running(agent.listing["pid"], "94"))
        assert agent.call(bash("echo meanwhile"))["stdout"] == "meanwhile\n"
        agent.send({"cancel": "slow"})
        assert "abort" in agent.receive()["thrown"].lower()
        eventually(lambda: not running(agent.listing["pid"], "94"))
        assert agent.call(bash("echo after"))["stdout"] == "after\n"
        assert agent.rest() == [], "the client complains of an answer to a cancelled call"


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def exchange(messages, *flags):
    text = "".join((message if isinstance(message, str) else json.dumps(message)) + "\n" for message in messages)
    return json_lines(sandproof("mcp", "--warm", "none", *flags, stdin=text, env=NO_MODEL).stdout)


def test_long_output_keeps_its_ends_and_large_files_stay_out():
    code = "print('first' + 'é' * 500000 + 'last')\nopen('big', 'w').write('x' * 5000)"
    arguments = {"language": "python", "code": code, "collect": ["big"]}
    [answer] = exchange([request(1, "tools/call", name="execute", arguments=arguments)], "--max-text", "1K")
    result = answer["result"]["structuredContent"]
    assert result["stdout"].startswith("firsté") and result["stdout"].endswith("élast\n") and result["truncated"]
    assert "bytes left out" in result["stdout"] and "\ufffd" not in result["stdout"]
    assert len(result["stdout"].encode()) < 1100 and result["files_truncated"]


def test_a_call_cannot_gain_the_network_or_lift_the_limit_on_processor_time():
    arguments = {"language": "python", "code": "import socket\nprint(socket.if_nameindex())", "network": True,
                 "limits": {"cpu_time": 0}}
    [answer] = exchange([request(1, "tools/call", name="execute", arguments=arguments)], "--cpu-time", "5",
                        "--audit-log", "log")
    logged = json.loads(Path("log").read_text())
    assert (logged["network"], logged["limits"]["cpu_time"]) == (False, 5)
    assert len(answer["result"]["structuredContent"]["notes"]) == 2


def test_protocol_mistakes_are_answered_and_survived():
    answers = exchange(["{", "[]", {"jsonrpc": "2.0", "id": 1}, request(2, "resources/list"), request(3, "tools/call"),
                        request(4, "tools/call", name="execute", arguments=[]),
                        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}},
                        request("old", "initialize", protocolVersion="2024-11-05"),
                        request("new", "initialize", protocolVersion="2999-01-01")])
    assert [(answer["id"], answer["error"]["code"]) for answer in answers[:6]] == [
        (None, -32700), (None, -32600), (1, -32600), (2, -32601), (3, -32602), (4, -32602)]
    assert [answer["result"]["protocolVersion"] for answer in answers[6:]] == ["2024-11-05", "2025-11-25"]


def meta(version=STATELESS, **changes):
    fields = {"protocolVersion": version, "clientCapabilities": {}, **changes}
    return {f"io.modelcontextprotocol/{name}": value for name, value in fields.items()}


def test_each_request_may_name_its_revision():
    found, listed, plain, future, incomplete, bare = exchange([
        request(1, "server/discover", _meta=meta()), request(2, "tools/list", _meta=meta()), request(3, "tools/list"),
        request(4, "tools/call", name="execute", arguments=bash("true"), _meta=meta("2999-01-01")),
        request(5, "tools/list", _meta=meta(clientCapabilities=None)), request(6, "server/discover")])
    versions = found["result"]["supportedVersions"]
    assert versions[:2] == [STATELESS, "2025-11-25"] and found["result"]["capabilities"] == {"tools": {}}
    for result in found["result"], listed["result"]:
        assert (result["resultType"], result["ttlMs"], result["cacheScope"]) == ("complete", 0, "private")
        assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "sandproof"
    assert plain["result"] == {"tools": listed["result"]["tools"]}
    assert future["error"]["data"] == {"supported": versions, "requested": "2999-01-01"}
    assert [each["error"]["code"] for each in (future, incomplete, bare)] == [-32022, -32602, -32602]


def test_a_batch_gets_one_answer_in_the_revisions_that_have_batches():
    def cancel(number):
        return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": number}}

    calls = [request(n, "tools/call", name="execute", arguments=bash(code))
             for n, code in enumerate(["echo a", "sleep 93", "echo c"])]
    _, too_long, answers = exchange([
        request("i", "initialize", protocolVersion="2025-03-26"), [cancel(9)], [request(3, "ping")] * 257,
        [*calls, request(3, "ping"), 7, request(4, "initialize"), cancel(9)], cancel(1)], "--timeout", "100")
    by_id = {answer["id"]: answer for answer in answers}
    assert by_id.keys() == {0, 2, 3, None, 4} and by_id[3]["result"] == {}
    assert [by_id[n]["result"]["structuredContent"]["stdout"] for n in (0, 2)] == ["a\n", "c\n"]
    _, refused = exchange([request("i", "initialize", protocolVersion="2025-06-18"), [request(3, "ping")]])
    assert {each["error"]["code"] for each in (too_long, by_id[None], by_id[4], refused)} == {-32600}


def test_sigterm_ends_the_calls():
    with Conversation(BINARY, "mcp", "--warm", "none", "--timeout", "300") as server:
        server.send(request(1, "tools/call", name="execute", arguments=bash("sleep 295")))
        [sleeper] = eventually(lambda: running(server.process.pid, "295"))
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0 and not Path(f"/proc/{sleeper}").exists()
