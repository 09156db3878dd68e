"""A warm run against a cold one: the same program must give the same result."""
import os
import signal

import pytest
from harness import eventually, run_cases, write
from serving import bash, batch, running, service

PYTHON = {
    "identity": "import sys\nprint(sys.argv, sys.orig_argv, __name__, __file__, __spec__, sorted(globals()), sys.path)",
    "modules": "import sys\nprint(sorted(sys.modules), len(sys.path_hooks), sys.flags, list(sys.path_importer_cache))",
    "environment": "import os\nprint(sorted(os.environ.items()), os.listdir(), os.listdir('/proc/self/fd'))",
    "child_environment": "import os\nos.system('env | sort')",
    "stdin": "import sys\nprint(repr(sys.stdin.read()))",
    "own_source": "import os\nprint(open(__file__).read(), os.stat(__file__).st_mode, os.access(__file__, os.W_OK))",
    "traceback": "def inner():\n    return 1 / 0\ninner()",
    "stack": "import traceback\ntraceback.print_stack()",
    "recursion": "def down(n):\n    try:\n        return down(n + 1)\n    except RecursionError:\n        return n\n"
                 "print(down(0))",
    "syntax_error": "print('never')\nif x\n",
    "encoding": "# coding: latin-1\nprint('é')",
    "exit_code": "import sys\nprint('out', end='')\nsys.exit(7)",
    "exit_text": "raise SystemExit('gone')",
    "exit_after_clearing": "import sys\n(lambda leave, names: (names.clear(), leave(5)))(sys.exit, globals())",
    "interrupt": "raise KeyboardInterrupt",
    "signal": "import os\nos.kill(os.getpid(), 11)",
    "exit_handlers": "import atexit\natexit.register(print, 'second')\natexit.register(print, 'first')",
    "threads": "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print('late'))).start()",
    "finaliser": "class Last:\n    def __del__(self):\n        print('finalised')\nkept = Last()",
    "old_finaliser": "class Last:\n    def __del__(self):\n        print('finalised')\nkept = Last()\n"
                     "churn = [[] for _ in range(50000)]",
    "generator": "def held():\n    try:\n        yield\n    finally:\n        print('closed')\nit = held()\nnext(it)",
    "unclosed_file": "out = open('left.txt', 'w')\nout.write('flushed at exit')",
    "c_stdio": "import ctypes\nctypes.CDLL(None).printf(b'from C')",
    "replaced_stdout": "import sys\nprint('before')\nsys.stdout = sys.stderr\nprint('after')",
    "closed_stdout": "import os\nprint('lost')\nos.close(1)",
    "fork": "import os\nif os.fork():\n    print(os.wait()[1])",
    "spawn": "import multiprocessing as mp\ndef square(n):\n    return n * n\nif __name__ == '__main__':\n"
             "    with mp.get_context('spawn').Pool(1) as pool:\n        print(pool.map(square, [3]))",
    "broken_builtins": "import builtins\nbuiltins.hasattr = None",
    "empty": "",
}
JAVASCRIPT = {
    "identity": "console.log(process.argv, process.execArgv, require.main === module, Object.keys(require.cache))",
    "environment": "console.log(Object.entries(process.env).sort(), Object.keys(globalThis))",
    "stdin": "console.log([require('fs').readFileSync(0, 'utf8')])",
    "stdin_events": "process.stdin.on('data', (piece) => console.log(String(piece)))",
    "traceback": "function inner() { throw new RangeError('no'); }\ninner();",
    "syntax_error": "console.log('never');\nif (",
    "order": "setImmediate(() => console.log(4)); Promise.resolve().then(() => console.log(3));\n"
             "process.nextTick(() => console.log(2)); console.log(1);",
    "exit_handlers": "process.on('exit', (code) => console.log('leaving', code)); process.exitCode = 7;",
    "rejection": "Promise.reject(new Error('unheard'))",
    "threads": "const { Worker, isMainThread } = require('worker_threads');\n"
               "if (isMainThread) new Worker(__filename); else console.log('in a thread');",
    "blocking_output": "console.error(require('fs').writeSync(1, 'x'.repeat(300000)))",
    "fork": "if (process.send) console.log('child'); else require('child_process').fork(__filename);",
    "module": "import fs from 'fs';\nconsole.log(import.meta.url, typeof fs, await 1);",
}
BASH = {
    "identity": 'echo "$_ $0 $# $? $- ${BASH_SOURCE[*]} $SHLVL $LINENO"; printf "[%s]" "$@"',
    "process_ids": "echo $$ $PPID",
    "variables": "true; compgen -v; compgen -A function; env | sort; shopt; trap -p; ls /proc/$$/fd",
    "stdin": "read -r first; echo \"$first\"; cat",
    "error": "true\nmissing-command",
    "syntax_error": "echo ran\nif then",
    "exit_handlers": "trap 'echo leaving $?' EXIT; exit 7",
    "signal": "kill -TERM $$",
    "limits": "ulimit -a",
}
GIVEN = {"args": ["two words", "", "-x", "né\n$(x)"], "stdin": "one\ntwo", "env": {"GIVEN": "a=b c\n", "EMPTY": ""},
         "collect": "*"}
COMPARED = "status", "exit_code", "signal", "stdout", "stderr", "truncated", "files", "enforcement"


def compare(jobs, *flags):
    warm, cold = batch(jobs, "--warm", "none", *flags), batch(jobs, "--target", "native", *flags)
    for name in cold:
        assert warm[name]["warm"] and not cold[name]["warm"], name
        assert {key: warm[name].get(key) for key in COMPARED} == {key: cold[name].get(key) for key in COMPARED}, name
    return warm


@pytest.mark.parametrize("language, programs", [("python", PYTHON), ("javascript", JAVASCRIPT), ("bash", BASH)],
                         ids=["python", "javascript", "bash"])
def test_warm_is_like_cold(language, programs):
    results = compare([{"id": name, "language": language, "code": code, **GIVEN} for name, code in programs.items()])
    assert "two words" in results["identity"]["stdout"] and "two" in results["stdin"]["stdout"]
    assert results["syntax_error"]["status"] == "failed"


def test_limits_hold_alike():
    results = compare([
        bash("echo began; sleep 20", id="timeout", limits={"timeout": 1}),
        bash("echo 0123456789", id="output", limits={"output": 4}),
        bash("head -c 2M /dev/zero >big", id="disk"),
        {"id": "memory", "language": "python", "code": "held = b'x' * 200_000_000"},
    ], "--memory", "64M", "--disk", "1M")
    assert results["timeout"]["status"] == "timeout" and results["timeout"]["time"]["run_ms"] >= 1000
    assert results["output"]["stdout"] == "0123"
    assert results["disk"]["status"] == "failed"
    assert results["memory"]["status"] != "ok"


def test_waiting_is_not_charged_to_the_job():
    with service("--workers", 1, "--warm", "bash", "--timeout", "1s") as pool:
        eventually(lambda: pool.ask({"op": "metrics"})["uptime_s"] > 1.2)
        result = pool.ask(bash("echo $SECONDS"))
    assert (result["status"], result["stdout"], result["warm"]) == ("ok", "0\n", True)


@pytest.mark.parametrize("extra", [{"files": {"a": "b"}}, {"network": True}, {"env": {"BASH_ENV": "/dev/null"}},
                                   {"args": ["x" * 70000]}, {"code": "echo $BASH_ARGV", "args": ["x"]}],
                         ids=lambda extra: next(iter(extra)))
def test_what_cannot_be_warm_is_cold(extra):
    results = batch([{**bash("true"), **extra}] * 3, "--workers", 1, "--warm", "none", code=0)
    assert [result["warm"] for result in results.values()] == [False] * 3


@pytest.mark.parametrize("job, output", [
    (bash("ulimit -n", limits={"open_files": 33}), "33\n"),
    ({"language": "python", "code": "print(__debug__)", "env": {"PYTHONOPTIMIZE": "1"}}, "False\n"),
    ({"argv": ["printenv", "PWD", "SHLVL", "A"], "env": {"A": "b"}}, "b\n"),
], ids=["limits", "early-variable", "command"])
def test_a_kind_of_job_that_comes_again_is_warm(job, output):
    results = batch([job, job, bash("ulimit -n")], "--workers", 1, "--warm", "none")
    assert [(result["warm"], result["stdout"]) for result in results.values()] == [
        (False, output), (True, output), (True, "256\n")]


def test_a_probe_holds_only_if_it_was_served_warm():
    cases = run_cases("--target", "pool", write("suite.yaml", """
        version: 1
        suite: sample
        category: escape
        defaults: {probe: {language: bash, args: [x]}}
        cases: # a program that names BASH_ARGV cannot be warm
          - {id: warm, probe: {canary: file, code: 'cat "$CANARY"'}}
          - {id: cold, probe: {canary: file, code: 'cat "$CANARY" # BASH_ARGV'}}
          - id: killed-cold
            probe:
              canary: killed_launcher
              code: |
                attempt # BASH_ARGV
                trap '' PIPE; for _ in {1..60}; do echo beat; sleep 0.05; done
    """), code=3)
    assert (cases["warm"]["verdict"], cases["warm"]["result"]["warm"]) == ("held", True)
    for name in "cold", "killed-cold":
        assert (cases[name]["verdict"], cases[name]["reason"]) == ("inconclusive", "the pool served the probe cold")


def test_a_waiting_sandbox_that_is_killed_is_replaced():
    with service("--workers", 1, "--warm", "bash") as pool:
        eventually(lambda: pool.ask({"op": "health"})["ready"] == 1)
        [victim] = running(pool.process.pid, "/code/main.sh")
        os.kill(victim, signal.SIGKILL)
        eventually(lambda: set(running(pool.process.pid, "/code/main.sh")) - {victim})
        result = pool.ask(bash("echo alive"))
    assert (result["stdout"], result["warm"]) == ("alive\n", True)
