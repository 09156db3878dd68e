"""`exec` and `batch` under another launcher: its own interpreters, its own failures, and sandboxes that outlive it.

slow_containers.py tries the same on Docker and podman themselves.
"""
import json
import os
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually, json_lines, run_cases, sandproof, write
from probing import JAIL, script, target

PYTHON = os.path.realpath("/usr/bin/python3")
IMAGE = [*JAIL, "--clearenv", "--tmpfs", "/usr/bin", "--tmpfs", "/usr/local", "--ro-bind", "/bin/sh", "/usr/bin/sh"]


def result(*args, **options):
    return json.loads(sandproof("exec", "--json", *args, code=None, **options).stdout)


def test_the_interpreter_is_the_sandboxs_own():
    flag = target(*IMAGE, "--ro-bind", PYTHON, "/usr/local/bin/python3", "--")
    code = "import sys; print(sys.executable, sys.argv[1:], input())"
    done = sandproof("exec", flag, "--lang=python", "--env=A=1", "-c", code, "--", "a b", stdin="in\n")
    assert (done.stdout, done.stderr) == ("/usr/local/bin/python3 ['a b'] in\n", "")
    job = json.dumps({"language": "python", "code": code, "stdin": "in"})
    assert json_lines(sandproof("batch", flag, stdin=job).stdout)[0]["stdout"] == "/usr/local/bin/python3 [] in\n"


def test_a_missing_interpreter_is_the_sandboxs_fault():
    seen = result(target(*IMAGE, "--"), "--lang=python", "-c", "pass")
    assert seen["status"] == "sandbox_error" and "no python" in seen["error"]


def test_a_sandbox_needs_no_shell():
    flag = target("bwrap", "--ro-bind", "/usr", "/usr", "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64",
                  "/lib64", "--ro-bind", "{dir}", "{dir}", "--")
    done = sandproof("exec", flag, "--lang=python", "-c", "print(input())", stdin="in\n",
                     env={"SANDPROOF_PYTHON": PYTHON})
    assert (done.stdout, done.stderr) == ("in\n", "")


def test_a_launchers_failure_is_not_the_programs():
    seen = result(script("echo no daemon >&2; exit 125"), "--lang=bash", "-c", ":")
    assert (seen["status"], seen["exit_code"]) == ("sandbox_error", None)
    assert "code 125" in seen["error"] and seen["error"].endswith("no daemon")
    seen = result(script('"$@"'), "--lang=bash", "-c", "echo no daemon >&2; exit 125")
    assert (seen["status"], seen["exit_code"], seen["stderr"]) == ("failed", 125, "no daemon\n")


@pytest.mark.parametrize("launcher, printed", [('echo banner; "$@"', "banner\nin\n"), ('echo "$("$@")"', "in\n"),
                                               ('head -c 99999 /dev/zero >&2; sleep 0.1; "$@"', "in\n")])
def test_output_comes_whole(launcher, printed):
    assert sandproof("exec", script(launcher), "--lang=bash", "-c", "cat", stdin="in\n").stdout == printed
    seen = result(script(launcher), "--output=2", "--lang=bash", "-c", "cat", stdin="in\n")
    assert (seen["stdout"], seen["truncated"]) == (printed[:2], True)


def stopped():
    log = Path("stopped")
    return log.read_text().split() if log.exists() else []


def stoppable(**keys):
    here = Path.cwd()
    return target("/bin/sh", "-c", f'echo "$0" >{here}/started; exec "$@"', "{name}", "{argv}",
                  stop=["/bin/sh", "-c", f'echo "$0" >>{here}/stopped', "{name}"], **keys)


def test_stop_runs_unless_the_launcher_succeeded():
    sandproof("exec", stoppable(), "--", "true")
    assert stopped() == []
    sandproof("exec", stoppable(), "--timeout=1s", "--", "sleep", "20", code=124)
    assert stopped() == Path("started").read_text().split()


def test_stop_runs_when_we_are_killed():
    with subprocess.Popen([BINARY, "exec", stoppable(), "--", "sh", "-c", "echo up; exec sleep 20"],
                          stdout=subprocess.PIPE) as running:
        assert running.stdout.readline() == b"up\n"
        running.kill()
    assert eventually(stopped) == Path("started").read_text().split()


def test_stop_runs_after_a_probe_on_the_host():
    run_cases(stoppable(placement="host"), "--filter=filesystem-isolation", code=1)
    assert stopped()[-1] == Path("started").read_text().strip()


@pytest.mark.parametrize("words, removal", [
    ("docker -H there run --rm image", "-H there rm --force NAME"),
    ("env A=1 docker container run image", "container kill NAME"),
    ("docker run --rm --name=mine image", "ps --all --quiet --filter label=sandproof.run=NAME|rm --force found"),
    ("docker compose run service", None),
    ("docker exec box run", None),
])
def test_an_engine_is_told_to_end_its_container(words, removal):
    write("bin/docker", f'#!/bin/sh\necho "$*" >>{Path.cwd()}/calls\necho found\nexit 1\n').chmod(0o755)
    sandproof("exec", "--wrap", words, "--", "true", code=125 if removal else 1,
              env={"PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}"})
    run, *rest = Path("calls").read_text().splitlines()
    name = run[run.find("sandproof-"):].split()[0]
    assert "|".join(rest) == (removal or "").replace("NAME", name)
