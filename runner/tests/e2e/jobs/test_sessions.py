"""Sessions in `batch`: what lasts from job to job, what an interrupt keeps, and what a hostile job can spoil."""
import os
import signal
import time
from pathlib import Path

import pytest
from harness import descendants, eventually, json_lines, sandproof, write
from serving import Conversation, batch, running, service

CLOSE = {"op": "close_session", "session": "s"}
SET = {"python": "kept = 41", "javascript": "let kept = 41", "bash": "kept=41"}
SHOW = {"python": "print(kept + 1)", "javascript": "console.log(kept + 1)", "bash": "echo $((kept + 1))"}


def job(language, code, session="s", **more):
    return {"language": language, "code": code, "session": session, **more}


def in_order(language, *jobs, flags=(), **options):
    """Each job is its code, or a map with that."""
    jobs = [job(language, each) if isinstance(each, str) else {**job(language, ""), **each} for each in jobs]
    results = batch(jobs, "--warm", "none", "--workers", 3, *flags, **options)
    assert list(results) == list(range(1, len(jobs) + 1))
    return list(results.values())


def column(results, *keys):
    return [tuple(result[key] for key in keys) if keys[1:] else result[keys[0]] for result in results]


def test_python_keeps_its_state_and_shows_the_last_expression():
    results = in_order(
        "python", "import math\ndef twice(x):\n    return 2 / x\nopen('a', 'w').write('é'); None",
        "twice(math.floor(1.5)), open('a').read()", "print('out'); twice(0)", "if", "raise SystemExit(3)",
        {"code": "import sys, os, helper\ninput(), sys.argv[1:], os.environ['V'], helper.N, __name__",
         "stdin": "in\nunread\n", "args": ["a b"], "env": {"V": "v"}, "files": {"helper.py": "N = 7"}},
        "sys.stdin.read(), sys.argv[1:], os.environ['V']", "if not os.fork(): print('child')\nelse: os.wait()",
        "'x' * 100_000", flags=["--cache"])
    assert column(results[:8], "exit_code", "value") == [
        (0, None), (0, "(2.0, 'é')"), (1, None), (1, None), (3, None), (0, "('in', ['a b'], 'v', 7, '__main__')"),
        (0, "('', [], 'v')"), (0, None)]
    assert column(results, "session_new") == [True] + [False] * 8
    assert results[2]["stdout"] == "out\n" and results[2]["status"] == "failed"
    assert 'File "<job 1>", line 3, in twice\n    return 2 / x' in results[2]["stderr"]
    assert "session.py" not in results[2]["stderr"] + results[3]["stderr"] and "SyntaxError" in results[3]["stderr"]
    assert (len(results[8]["value"]), results[8]["truncated"]) == (65536, True)


def test_javascript_is_a_console_with_await_and_import():
    results = in_order(
        "javascript", "const fs = require('fs'); class A { n = 1 }; const n = await Promise.resolve(2)",
        "const n = 3; [new A(), n, 10n]", "null.x", "'text'", "(async () => new Map([[1, 2]]))()",
        {"code": "import path, { sep as s } from 'node:path'\nimport * as m from './m.mjs'; // import('no')\n"
                 "[s, m.v, path.sep, \"import x from 'y'\", (await import('os')).EOL]",
         "files": {"m.mjs": "export const v = 5"}},
        {"code": "[fs.readFileSync(0, 'utf8'), process.argv.slice(2), process.env.V]", "stdin": "in", "args": ["a"],
         "env": {"V": "v"}},
        {"code": "let all = ''; for await (const part of process.stdin) all += part; all", "stdin": "again"},
        "const process = globalThis.process, JSON = 0; console.log('x'.repeat(300000))", "await Promise.reject(7)",
        "{s}")
    assert column(results, "exit_code", "value") == [
        (0, None), (0, "[ A { n: 1 }, 3, 10n ]"), (1, None), (0, "'text'"), (0, "Map(1) { 1 => 2 }"),
        (0, "[ '/', 5, '/', \"import x from 'y'\", '\\n' ]"), (0, "[ 'in', [ 'a' ], 'v' ]"), (0, "'again'"), (0, None),
        (1, None), (0, "{ s: '/' }")]
    assert "TypeError" in results[2]["stderr"] and "job-3:1" in results[2]["stderr"]
    assert "session.cjs" not in results[2]["stderr"]
    assert len(results[8]["stdout"]) == 300001


def test_bash_keeps_variables_functions_and_its_folder():
    results = in_order(
        "bash", "declare -A a=([k]=v); f() { echo \"f $1\"; }; mkdir d; cd d; exec 3>three; read() { :; }",
        {"code": "f \"${a[k]} $1 $V $(cat) $PWD\"; echo 3 >&3; ../bin/run; false", "args": ["x"], "stdin": "in",
         "env": {"V": "v"}, "files": {"bin/run": {"content": "#!/bin/sh\necho ran", "executable": True}},
         "collect": ["d/*"]},
        "if", "set -x; break", "echo $#", "set +x; exit 4", "echo \"${a[k]}\"; ls")
    assert column(results, "exit_code", "stdout", "session_new", "session_ended") == [
        (0, "", True, False), (1, "f v x v in /work/d\nran\n", False, False), (2, "", False, False),
        (0, "", False, False), (0, "0\n", False, False), (4, "", False, True), (0, "\n", True, False)]
    assert results[1]["files"][0]["content"] == "3\n" and set(column(results, "value")) == {None}
    assert "echo 0" in results[4]["stderr"] and "sandproof" not in results[4]["stderr"] + results[3]["stderr"]


@pytest.mark.parametrize("language, endless", [
    ("python", "print('before')\nwhile True: pass"), ("python", "print('before'); import time; time.sleep(99)"),
    ("javascript", "console.log('before'); for (;;);"),
    ("javascript", "console.log('before'); await new Promise(() => {})"),
    ("bash", "echo before; f() { while :; do :; done; }; while :; do f; done; echo after"),
    ("bash", "set -e; echo before; for i in 1 2 3; do sleep 99 | cat; done; echo after"),
])
def test_a_timeout_interrupts_the_job_and_keeps_the_state(language, endless):
    brief = {"code": endless, "limits": {"timeout": 0.4}}
    results = in_order(language, SET[language], brief, brief, SHOW[language])
    assert column(results[1:], "status", "stdout", "session_new") == [
        ("timeout", "before\n", False), ("timeout", "before\n", False), ("ok", "42\n", False)]


@pytest.mark.parametrize("code, limits, status", [
    ("import signal; signal.signal(2, signal.SIG_IGN)\nwhile True: pass", {"timeout": 0.2}, "timeout"),
    ("import os; os.closerange(3, 99)\nwhile True: pass", {"timeout": 0.2}, "timeout"),
    ("import os; os._exit(0)", {}, "ok"),
    ("import os; os.write(4, b'{\"status\": \"sandbox_error\"}')", {}, "failed"),
])
def test_a_session_that_does_not_yield_is_lost_and_both_results_say_so(code, limits, status):
    results = batch([job("python", "kept = 41", "other"), job("python", "kept = 41"),
                     job("python", code, limits=limits), job("python", "kept"),
                     job("python", "kept", "other")], "--workers", 1, "--warm", "none")
    assert column([results[3], results[4], results[5]], "status", "session_ended", "session_new", "value") == [
        (status, True, False, None), ("failed", False, True, None), ("ok", False, False, "41")]


def test_a_forged_reply_neither_escapes_a_limit_nor_runs_on():
    forge = "import os, time\ntry: time.sleep(99)\nfinally: os.write(4, b'1 0 forged')"
    brief = {"limits": {"timeout": 0.5}}
    assert column(in_order("python", {"code": forge, **brief}), "status", "value") == [("timeout", None)]
    early = in_order("python", "import os; os.write(4, b'1 0')\nwhile True: pass", {"code": "1", **brief})
    assert column(early, "status", "session_ended") == [("ok", False), ("timeout", True)]


def test_each_job_has_its_own_time_and_output_and_the_session_one_memory_limit():
    spin = "import time; end = time.process_time() + 0.4\nwhile time.process_time() < end: pass"
    results = in_order("python", {"code": spin, "limits": {"cpu_time": 1, "memory": "64M"}},
                       *[{"code": spin, "limits": {"cpu_time": 1}}] * 2,
                       {"code": "while True: pass", "limits": {"cpu_time": 0.1}},
                       {"code": "print('x' * 99)", "limits": {"output": 10}}, "print('y' * 99)",
                       {"code": "1", "limits": {"memory": "256M"}}, {"code": "1", "network": True},
                       {"code": "echo", "language": "bash"}, "x = b'x' * (100 << 20)", "1")
    if results[0]["enforcement"]["memory"] != "cgroup":
        pytest.skip("needs a cgroup")
    assert column(results, "status") == [
        *["ok"] * 3, "cpu_limit", "ok", "ok", *["invalid"] * 3, "out_of_memory", "ok"]
    assert column(results, "session_new") == [True] + [False] * 9 + [True]
    assert 350 < results[2]["time"]["cpu_ms"] < 800
    assert [(len(each["stdout"]), each["truncated"]) for each in results[4:6]] == [(10, True), (100, False)]
    assert "limits.memory" in results[6]["error"] and results[5]["limits"]["memory"] == 64 << 20


TICKING = """
import ctypes, fcntl, os, signal, threading, time
def tick(wake=None):
    for _ in range(30000):
        wake and wake()
        os.write(log, b".")
        time.sleep(0.001)
log = os.open({log!r}, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
threading.Thread(target=tick, daemon=True).start()
for _ in range(3):
    if not os.fork():
        os.setsid()
        ctypes.CDLL(None).prctl(4, 0)
        tick(lambda: os.kill(-1, signal.SIGCONT))
        os._exit(0)
signal.signal(signal.SIGCONT, lambda *_: None)
libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
if libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGCONT), ctypes.byref(timer)) == 0:
    libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 10**7, 0, 10**7), None)
time.sleep(0.05)
"""


def test_nothing_runs_between_jobs_even_if_it_asks_to_be_woken(anyone):
    shared = anyone.open_folder("shared")
    log = shared / "log"
    with Conversation(*anyone.prefix, anyone.binary, "batch", "--share", shared, "--warm", "none") as server:
        sizes = [0]
        for code in TICKING.format(log=str(log)), "time.sleep(0.1)", "fcntl.fcntl(log, fcntl.F_SETSIG, signal.SIGCONT)":
            result = server.ask(job("python", code))
            sizes.append(log.stat().st_size)
            time.sleep(0.2)
            assert log.stat().st_size == sizes[-1] and not result["session_ended"], result
        assert sizes[0] < sizes[1] < sizes[2] and "OSError" in result["stderr"]


def test_a_file_is_not_put_through_a_link_that_a_job_left():
    shared = Path("shared").resolve()
    shared.mkdir()
    write(shared / "decoy", "untouched")
    results = in_order("bash", f"ln -s {shared} folder; ln -s {shared}/decoy file",
                       {"code": "echo ran", "files": {"folder/decoy": "changed"}},
                       {"code": "cat file; echo more >>file", "files": {"file": "new"}},
                       {"code": "echo ran", "files": {"big": "x" * (2 << 20)}},
                       flags=["--share", shared, "--disk", "1M"])
    assert column(results[1:], "status", "stdout", "session_ended") == [
        ("failed", "", False), ("ok", "new", False), ("failed", "", False)]
    assert (shared / "decoy").read_text() == "untouched" and "No space" in results[3]["error"]


def test_sessions_run_side_by_side_and_are_bounded_in_number_and_idle_time():
    with service("--workers", 2, "--warm", "none", "--max-sessions", 2, "--prometheus", "m.prom") as server:
        server.send(job("bash", "sleep 97", id="slow"), job("bash", "echo", id="behind"))
        eventually(lambda: running(server.process.pid, "97"))
        assert server.ask(job("bash", "echo", "t", id="beside"))["id"] == "beside"
        third = server.ask(job("bash", "echo", "u"))
        assert third["status"] == "refused" and "at most 2" in third["error"]
        server.send({**CLOSE, "id": 9})
        os.kill(running(server.process.pid, "97")[0], signal.SIGKILL)
        assert [server.receive()["id"], server.receive()["id"]] == ["slow", "behind"]
        assert server.receive() == {**CLOSE, "id": 9, "closed": True}
        assert server.ask(CLOSE)["closed"] is False
        assert server.ask(job("bash", "echo", "u"))["status"] == "ok"
        metrics = server.ask({"op": "metrics"})
        assert metrics["sessions"] == {
            "open": 2, "opened": 3, "closed": 1, "expired": 0, "lost": 0, "max": 2, "idle_s": 600}
        assert metrics["jobs"]["total"] == 5 and "sandproof_sessions_open 2\n" in Path("m.prom").read_text()
    with service("--warm", "none", "--session-idle", "0.2s") as server:
        assert server.ask(job("bash", "kept=1; sleep 0.4"))["session_ended"] is False
        eventually(lambda: not descendants(server.process.pid))
        assert server.ask(job("bash", "echo $kept"))["session_new"] is True
        assert server.ask({"op": "metrics"})["sessions"]["expired"] >= 1


def test_no_paused_session_outlives_a_killed_service():
    with service("--warm", "none") as server:
        server.ask(job("bash", "sleep 96 &"))
        held = descendants(server.process.pid)
        assert len(held) == 3
        server.process.kill()
        states = lambda: [path.read_text().split()[2] for pid in held for path in Path("/proc").glob(f"{pid}/stat")]  # noqa
        eventually(lambda: set(states()) <= {"Z"})


@pytest.mark.parametrize("language, first, second", [
    ("python", "import os as o", "o.system('true')"),
    ("javascript", "const g = globalThis", "g.eval(process.argv[2])"),
])
def test_the_validator_sees_what_the_session_ran_before(language, first, second):
    with service("--validate", "--warm", "none") as server:
        ran = server.ask(job(language, first))
        assert ran["status"] == "ok", ran
        assert server.ask(job(language, second))["status"] == "refused"
        assert server.ask(job(language, "1 + 1"))["value"] == "2"
        server.ask(CLOSE)
        assert server.ask(job(language, second))["status"] == "failed"


@pytest.mark.parametrize("line, complaint", [
    (job("python", "1", ""), "give a name"), ({"argv": ["true"], "session": "s"}, "Python, JavaScript or Bash"),
    (job("python", "1", tests=[{}]), "conflict"), ({"op": "close_session"}, "session"),
    ({"op": "health", "session": "s"}, "session"),
])
def test_a_mistake_is_named(line, complaint):
    result = batch([line], "--warm", "none").popitem()[1]
    assert result["status"] == "invalid" and complaint in result["error"]


def test_another_target_holds_no_session():
    done = sandproof("batch", "--target", "local", stdin='{"language": "bash", "code": "echo", "session": "s"}', code=1)
    assert "own sandbox" in json_lines(done.stdout)[0]["error"]
