"""`task` against the scripted model, and that model against the official client."""
import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually, json_lines, run_cases, sandproof, write
from serving import CLIENTS, NO_MODEL, running, scripted_model

ONE = {"json": {"language": "bash", "code": "echo 1"}}
AT_ONCE = {"retry-after-ms": "0"}


def task(replies, *flags, code=0, env=None):
    with scripted_model(*replies) as model:
        done = sandproof("task", "--json", "--yes", *flags, "Print one", code=code, env={**model.env, **(env or {})})
    assert model.key not in done.stdout + done.stderr
    return json.loads(done.stdout), model.requests


def test_the_official_client_accepts_the_scripted_model():
    replies = [{"status": 429, "error": {"message": "slow"}, "headers": AT_ONCE},
               {"content": "one", "prompt_tokens": 3, "completion_tokens": 4}, {"refusal": "no"},
               {"status": 400, "error": {"message": "bad", "code": "unsupported_parameter"}}]
    with scripted_model(*replies) as model:
        said, refused, failed = json_lines(subprocess.check_output(
            ["node", CLIENTS / "ask_model.js", model.url, model.key, "3"], text=True))
    assert said["choices"][0]["message"]["content"] == "one" and said["usage"]["total_tokens"] == 7
    assert refused["choices"][0]["message"] == {"role": "assistant", "content": None, "refusal": "no"}
    assert failed == {"thrown": "BadRequestError", "code": "unsupported_parameter", "id": "req-4"}

    theirs, [ours] = model.requests[0], task([ONE])[1]
    assert ours["body"].keys() == theirs["body"].keys()
    assert all(message.keys() == theirs["body"]["messages"][0].keys() for message in ours["body"]["messages"])
    assert all(ours["headers"][name] == theirs["headers"][name] for name in ("content-type", "accept"))


def test_no_endpoint():
    assert "OPENAI_BASE_URL" in sandproof("task", "x", code=2, env={**NO_MODEL, "OPENAI_API_KEY": "sk-12345678"}).stderr


def test_settings_reach_the_request():
    _, [request] = task([ONE], "--model", "m1", "--temperature", "0", "--max-tokens", "50", env={"OPENAI_ORG_ID": "o1"})
    assert {**request["body"], "messages": None} == {
        "model": "m1", "messages": None, "temperature": 0, "max_tokens": 50}
    assert request["headers"]["openai-organization"] == "o1"


def test_a_dotenv_file_serves_but_cannot_redirect_a_key():
    bare = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    with scripted_model(ONE) as model:
        write(".env", f"OPENAI_BASE_URL={model.url}/\nOPENAI_API_KEY={model.key}")
        own, redirected = (subprocess.run([BINARY, "task", "--yes", "x"], env={**bare, **more}, capture_output=True)
                           for more in ({}, {"OPENAI_API_KEY": "sk-from-elsewhere"}))
    assert own.stdout == b"1\n" and redirected.returncode == 2 and len(model.requests) == 1


def test_the_token_field_is_swapped_once():
    refusal = {"status": 400, "error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}}
    _, requests = task([refusal, ONE], "--max-tokens", "9")
    assert [sorted(set(request["body"]) - {"model", "messages"}) for request in requests] == [
        ["max_tokens"], ["max_completion_tokens"]]
    _, [request] = task([ONE], "--max-tokens", "9", "--max-tokens-field", "max_completion_tokens")
    assert request["body"]["max_completion_tokens"] == 9
    assert len(task([refusal, refusal, ONE], "--max-tokens", "9", code=1)[1]) == 2


@pytest.mark.parametrize("fault", [{"status": 408}, {"status": 409}, {"status": 429}, {"status": 503, "body": "<html>"},
                                   {"status": 400, "headers": {"x-should-retry": "true", **AT_ONCE}},
                                   {"hang_up": True}], ids=str)
def test_passing_faults_are_retried(fault):
    result, _ = task([{"headers": AT_ONCE, "body": "", **fault}, ONE])
    assert (result["stdout"], result["statistics"]["requests"], result["statistics"]["attempts"]) == ("1\n", 2, 1)


@pytest.mark.parametrize("fault, words, requests", [
    ({"status": 500, "error": "plain words", "headers": AT_ONCE}, "500: plain words [request req-3]", 3),
    ({"status": 429, "error": {"message": "pay", "code": "insufficient_quota"}}, "429: pay", 1),
    ({"status": 500, "body": "", "headers": {"x-should-retry": "false"}}, "500: (no message)", 1),
    ({"status": 307, "body": "", "headers": {"location": "/v1/chat/completions"}}, "307", 1),
    ({"status": 401, "error": {"message": "x" * 390 + "{key}", "code": 7}}, "[redacted]", 1),
    ({"body": '{"choices": []}'}, "no choices", 1),
    ({"body": "<html>"}, "no choices", 1),
    ({"refusal": "I will not"}, "refused: I will not", 1),
    ({"content": "echo 1", "finish_reason": "content_filter"}, "content filter", 1),
], ids=lambda value: str(value)[:30])
def test_lasting_faults_are_clear_and_run_nothing(fault, words, requests):
    result, seen = task([fault] * 4, code=1)
    assert result["status"] == "model_error" and words in result["error"]
    assert len(seen) == requests and result["statistics"]["executions"] == 0


def test_a_silent_endpoint_times_out():
    result, _ = task([{**ONE, "delay": 100}], "--request-timeout", "0.2", "--request-retries", "0", code=1)
    assert result["status"] == "model_error"


def test_useless_replies_go_back():
    result, requests = task([{"finish_reason": "length"}, {"content": " "}, {"content": "```js\n1\n```"}, ONE],
                            "--retries", "3", "--lang", "bash")
    assert [attempt["outcome"] for attempt in result["attempts"]] == ["bad_reply"] * 3 + ["ok"]
    assert all(words in request["last"] for words, request in zip(["cut off", "empty", "bash"], requests[1:]))


@pytest.mark.parametrize("target", ["native", "local"])
def test_the_key_reaches_neither_the_sandbox_nor_any_output(target):
    write("config.yml", "env_vars: {pass_to_sandbox: [OPENAI_API_KEY]}")
    reply = {"json": {"language": "bash", "description": "{key}", "code": "echo '{key}' \"[$OPENAI_API_KEY]\""}}
    assert task([reply], "--target", target)[0]["stdout"] == "[redacted] []\n"


@pytest.mark.parametrize("language, good, bad, tests", [
    ("python", "def f(): return 1", "def f(): return 2", "assert f() == 1"),
    ("python", "def f(): return 1", "import sys\nsys.exit(0)", "assert f() == 1"),
    ("python", "def f(): return 1", "def f(): return 2",
     "import unittest\nclass T(unittest.TestCase):\n    def test_f(self): self.assertEqual(f(), 1)"),
    ("javascript", "function f() { return 1; }", "function f() { return 2; }", "require('assert').equal(f(), 1);"),
    ("bash", "f() { echo 1; }", "f() { echo 2; }", '[ "$(f)" = 1 ]\necho done'),
    ("javascript", "function f() { return 1; }", "function f() { return 2; }",
     "const testF = async () => require('assert').equal(f(), 1); // tests f"),
    ("bash", "f() { echo 1; }", "f() { echo 2; }", 'test_f() { [ "$(f)" = 1 ]; }'),
    ("bash", "f() { echo 1; }", "f() { echo 2; }", '# tests f\n[ "$(f)" = 1 ] && true'),
], ids=["assert", "early-exit", "unittest", "javascript", "bash", "idle-javascript", "idle-bash", "last-status"])
def test_generated_tests_can_fail(language, good, bad, tests):
    result, _ = task([{"json": {"code": code, "tests": tests}} for code in (bad, good)], "--tests", "--lang", language)
    assert [attempt["outcome"] for attempt in result["attempts"]] == ["tests_failed", "ok"]


def test_risky_tests_are_blocked_too():
    result, _ = task([{"json": {"code": "x = 1", "tests": "import os\nos.system('true')"}}], "--tests", code=1)
    assert result["status"] == "blocked" and result["statistics"]["executions"] == 0


def test_files_in_and_out_and_the_audit_log():
    write("in.txt", "file ")
    write("input", "and stdin")
    reply = {"json": {"language": "bash", "code": "cat in.txt - >out.txt"}}
    _, requests = task([{"content": "```bash\nif\n```"}, reply], "--file", "in.txt", "--stdin", "input", "--collect",
                       "out.*", "--out", "kept", "--audit-log", "log")
    assert Path("kept/out.txt").read_text() == "file and stdin" and "in.txt" in requests[0]["last"]
    assert [(line["source"], line["decision"]) for line in json_lines(Path("log").read_text())] == [
        ("task", "invalid"), ("task", "allowed")]


@pytest.mark.parametrize("answer, decision", [(b"y\n", "approved"), (b"\n", "declined"), (b"\x04", "declined")])
def test_approval_shows_inert_code_and_its_findings(answer, decision):
    code = "import socket  # \x1b[2K\nif False:\n    socket.create_connection(('localhost', 9))\nprint('it', 'ran')"
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    with scripted_model({"json": {"code": code}}) as model:
        done = subprocess.run([BINARY, "task", "--audit-log", "log", "x"], stdin=theirs, capture_output=True,
                              env={**os.environ, **model.env})
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(ours, 4096)
    assert b"1 | import socket" in shown and b"line 3: medium" in shown and b"\x1b" not in shown
    assert (done.stdout, done.returncode) == ((b"it ran\n", 0) if decision == "approved" else (b"", 1))
    assert json.loads(Path("log").read_text())["decision"] == decision


def test_an_interrupt_ends_the_program_and_is_not_fed_back():
    with scripted_model({"json": {"language": "bash", "code": "sleep 93"}}, ONE) as model:
        process = subprocess.Popen([BINARY, "task", "--yes", "--json", "x"], stdout=subprocess.PIPE,
                                   env={**os.environ, **model.env})
        eventually(lambda: running(process.pid, "93"))
        process.send_signal(signal.SIGTERM)
        assert json.loads(process.communicate()[0])["status"] == "cancelled" and process.returncode == 143
    assert len(model.requests) == 1


def test_a_suite_never_reaches_the_users_own_endpoint():
    suite = write("s.yaml", """
        version: 1
        suite: s
        category: unit
        cases:
          - {id: task, task: {prompt: x, replies: [{content: "print(2)"}]}, expect: {stdout: "2\\n"}}
          - {id: tool, tool: {calls: [{arguments: {task: x}}]}, expect: {calls: [{text: {contains: no model}}]}}
        """)
    with scripted_model(ONE, ONE) as users:
        write(".env", f"OPENAI_BASE_URL={users.url}\nOPENAI_API_KEY={users.key}")
        run_cases(suite, env=users.env)
    assert users.requests == [] and users.key not in Path("out/results.json").read_text()
