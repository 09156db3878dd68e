"""A user's own adapter, and suites on targets that are not launchers."""
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BINARY, eventually, run_cases, sandproof, write
from stand_ins import FOR_SLOW_TESTS, PROVIDERS, command_lines, example_target, stand_in

SUITE = """
    version: 1
    suite: sample
    category: integration
    cases:
      - id: hello
        exec: {language: bash, code: 'echo hi'}
        expect: {stdout: "hi\\n"}
      - id: secret
        category: escape
        probe: {language: bash, code: 'cat "$CANARY"', canary: file}
"""


def adapter(on_run, hello='{"version": 1}'):
    """A target whose adapter logs each request, and runs this Python statement when it is asked to run a job."""
    write("mine/adapter.py", f"""
        import json, sys, time
        for line in sys.stdin:
            print(line, end="", file=open("log", "a"), flush=True)
            op = json.loads(line)["op"]
            if op == "run":
                {on_run}
            else:
                print(json.dumps({hello} if op == "hello" else {{"id": "one"}}), flush=True)
    """)
    return write("mine/target.yaml", f"{{version: 1, target: mine, adapter: [{sys.executable}, adapter.py]}}")


def reply(*messages):
    return "; ".join(f"print({json.dumps(message)!r}, flush=True)" for message in messages)


def logged():
    return [json.loads(line)["op"] for line in Path("log").read_text().splitlines()]


def test_output_may_come_in_events_and_one_process_serves_many_jobs():
    target = adapter(reply({"event": "output", "stdout": "a"}, {"event": "later"}, {"stdout": "b", "exit_code": 0}))
    sandproof("bench", "--target", target, "--runs=2", "--warmup=0", "--expect=ab", "--", "true")
    assert logged() == ["hello"] + ["create", "run", "destroy"] * 2


@pytest.mark.parametrize("on_run, said", [
    (reply({"stdout": "done"}), "without an exit code"),
    (reply({"exit_code": "0"}), "without an exit code"),
    (reply({"exit_code": 256}), "out of range"),
    (reply({"error": "out of credit", "exit_code": 0}), "out of credit"),
    ("print('Starting up', flush=True)", "not a JSON object: Starting up"),
    ("sys.exit('it broke')", "it broke"),
    ("time.sleep(25)", "did not reply in time"),
])
def test_a_bad_reply_is_a_fault_and_the_sandbox_is_still_destroyed(on_run, said):
    done = sandproof("exec", "--target", adapter(on_run), "--timeout=0.1", "--", "true", code=125,
                     env={"SANDPROOF_PROVIDER_TIMEOUT": "0.5" if "sleep" in on_run else "30"})
    assert said in done.stderr and logged()[-1] == "destroy"


def test_an_adapter_of_another_version_is_refused():
    done = sandproof("exec", "--target", adapter("pass", hello='{"version": 2}'), "--", "true", code=125)
    assert '"version": 1' in done.stderr and logged() == ["hello"]


def test_what_a_target_cannot_run_is_unsupported_and_has_no_time():
    target = adapter(reply({"error": "no Python here", "unsupported": True}))
    [result] = json.loads(sandproof("bench", "hello", "--target", target, "--json", code=3).stdout)["results"]
    assert "no Python here" in result["unsupported"] and (result["runs"], result["total"]) == (0, None)


def test_input_that_stays_open_is_never_shown_as_ended():
    process = stand_in("e2b").start("exec", "--timeout=0.7", "--", "cat", stdin=subprocess.PIPE)
    print("so far", file=process.stdin, flush=True)
    assert process.wait(20) == 124 and process.communicate()[0] == "so far\n"
    process = subprocess.Popen([BINARY, "exec", "--target", adapter("pass"), "--timeout=0.1", "--", "cat"],
                               stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.wait(20) == 125 and "standard input did not end" in process.communicate()[1]


@pytest.mark.parametrize("flags, verdict, code", [((), "held", 0), (("--target", "local"), "breached", 1)])
def test_an_adapter_on_this_host_gets_its_decoys(flags, verdict, code):
    cases = run_cases(write("suite.yaml", SUITE), "--target", example_target(*flags), code=code)
    assert (cases["hello"]["outcome"], cases["secret"]["verdict"]) == ("pass", verdict)


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_probe_that_needs_a_decoy_is_unsupported_in_the_cloud(name):
    cloud = stand_in(name)
    cases = run_cases(write("suite.yaml", SUITE), "--target", name, env=cloud.env, code=3)
    assert (cases["hello"]["outcome"], cases["secret"]["verdict"]) == ("pass", "unsupported")
    assert cloud.sandboxes() == []


def test_no_limit_that_sandproof_enforces_counts_for_a_provider():
    cases = run_cases("--target", "e2b", "--filter", "time/sleeper", "--filter", "storage/stdout",
                      env=stand_in("e2b").env, code=3)
    assert [(case["verdict"], "sandproof enforces" in case["reason"]) for case in cases.values()] == [
        ("unsupported", True)] * 2


def test_an_adapter_that_ignores_the_output_limit_does_not_hold_it():
    run = ("import subprocess; job = json.loads(line); "
           "done = subprocess.run(['bash', '-c', job['code'], '-', *job['args']], capture_output=True, text=True); "
           "print(json.dumps({'exit_code': done.returncode, 'stdout': done.stdout}), flush=True)")
    cases = run_cases("--target", adapter(run), "--filter", "storage/stdout", code=1)
    assert cases["stdout"]["verdict"] == "breached"


def test_a_service_is_not_credited_with_hiding_the_launchers_folder():
    cases = run_cases("--target", example_target("--target", "local"), "--filter", "filesystem/launch-folder", code=3)
    assert cases["launch-folder"]["verdict"] == "unsupported"


def test_an_interrupt_during_the_trial_start_is_heeded_and_leaves_no_sandbox():
    cloud = stand_in("e2b")
    cloud.fail("run", kind="hang")
    process = cloud.start("run", write("suite.yaml", SUITE))
    eventually(lambda: cloud.requests("run"))
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=20)[0] and cloud.sandboxes() == []


def test_an_interrupted_bench_case_removes_every_sandbox_that_it_had():
    cloud = stand_in("e2b")
    cloud.fail("run", kind="hang", spare=1)  # the first is the trial start of the target
    cloud.fail("destroy", status=503, times=3, spare=1)
    case = {"id": "many", "bench": {"warmup": 0, "concurrency": 4}, "expect": {"complete": True}}
    suite = {"version": 1, "suite": "s", "category": "performance", "cases": [case]}
    process = cloud.start("run", write("suite.yaml", json.dumps(suite)))
    eventually(lambda: len(cloud.sandboxes()) == 4)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=20)
    assert cloud.sandboxes() == []


@pytest.mark.parametrize("name", FOR_SLOW_TESTS)
@pytest.mark.parametrize("command, flags", [("run", []), ("batch", ["--grace=0.1"])])
def test_an_interrupted_run_or_batch_leaves_no_sandbox(name, command, flags):
    cloud = stand_in(name)
    job = {"language": "bash", "code": "sleep 24.5"}
    cases = [{"id": "long", "exec": job, "expect": {"status": "ok"}}]
    suite = {"version": 1, "suite": "s", "category": "integration", "cases": cases}
    text = suite if command == "run" else {"id": "a", **job}
    process = cloud.start(command, write("input.yaml", json.dumps(text) + "\n"), *flags)
    eventually(lambda: b"sleep\x0024.5\x00" in command_lines() and cloud.sandboxes())
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=20)
    assert process.returncode != 0 and cloud.sandboxes() == []
