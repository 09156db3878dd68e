"""Loads that the tests run small, and ci/faults in full."""
import json
import random
import subprocess
import time

from harness import json_lines
from sandboxing import leases

PROBE = {"category": "escape", "probe": {"language": "bash", "code": 'cat "$CANARY"', "canary": "file"}}
BUSY = "setsid sleep 60 & echo data >/tmp/file"
COMMANDS = {
    "exec": ["exec", "--lang=bash", "-c", BUSY],
    "batch": ["batch", "--workers=4", "jobs.jsonl"],
    "run": ["run", "--jobs=2", "s.yaml"],
}


def echo_case(word):
    code = f"{BUSY}; echo {word} >mine; cat *"
    return {"exec": {"language": "bash", "code": code}, "expect": {"stdout": f"{word}\n"}}


def suite(cases):
    return json.dumps({"version": 1, "suite": "s", "category": "unit",
                       "cases": [{"id": f"c{number}", **case} for number, case in enumerate(cases)]})


def kill_at_random(caller, pen, orphans, command, times):
    """The moments are spread over one whole run. Returns how many of the kills came before its end."""
    caller.write("s.yaml", suite([echo_case("a"), PROBE, PROBE, echo_case("b")]))
    caller.write("jobs.jsonl", "".join(json.dumps({"id": str(number), **echo_case(number)["exec"]}) + "\n"
                                       for number in range(8)))
    moments, span, struck = random.Random(command), None, 0
    for _ in range(times + 1):
        began = time.monotonic()
        with caller.start(*COMMANDS[command], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=None) as run:
            if span:
                time.sleep(moments.uniform(0, span))
                run.kill()
        assert run.returncode in (0, -9)
        if run.returncode == 0:
            span = time.monotonic() - began
        struck += run.returncode != 0
        orphans.await_none()
    caller.run(*COMMANDS[command])
    left = [*pen.groups(), *leases(caller.folder), *caller.folder.rglob("*.part")]
    assert not left, left
    return struck


def run_at_once(caller, count):
    """Each writes a file of the same name, and reads it back only once all are running."""
    script = 'echo "$0" >mine; echo; read -r; cat *; exit $(($0 % 100))'
    runs = [caller.start("exec", "--timeout=300", "--", "bash", "-c", script, number) for number in range(count)]
    started = [run.stdout.readline() for run in runs]
    for number, run in enumerate(runs):
        assert (started[number], *run.communicate(), run.returncode) == (b"\n", b"%d\n" % number, b"", number % 100)


def run_in_one_batch(caller, count):
    """The same, under one supervisor: each job waits until all have signed in, in a folder that they share."""
    hall = caller.open_folder("hall")
    code = f'echo $1 >mine; : >{hall}/$1; until all=({hall}/*); ((${{#all[@]}} == {count})); do sleep 1; done; cat *'
    jobs = (json.dumps({"id": str(n), "language": "bash", "code": code, "args": [str(n)]}) for n in range(count))
    done = caller.run("batch", f"--workers={count}", "--target=native", "--timeout=200", "--share", hall,
                      stdin="\n".join(jobs).encode())
    assert {result["id"]: result["stdout"] for result in json_lines(done.stdout.decode())} == \
        {str(number): f"{number}\n" for number in range(count)}


def run_runners(caller, runners, cases):
    for number in range(runners):
        echoes = [echo_case(f"{number}.{case}") for case in range(cases)]
        caller.write(f"{number}.yaml", suite(echoes + [PROBE] * cases))
    runs = [caller.start("run", f"{number}.yaml", "--json", f"--out=out-{number}") for number in range(runners)]
    for run in runs:
        out, err = run.communicate()
        assert [case["outcome"] for case in json.loads(out)["cases"]] == ["pass"] * 2 * cases, err
    assert not leases(caller.folder)
