"""How sandproof takes and leaves a cgroup v2 group. It needs systemd and root: ci/qemu runs it in its guest."""
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually, json_lines

SCOPE = ["systemd-run", "--quiet", "--scope", "-p", "Delegate=yes"]
TESTER = ["env", "XDG_RUNTIME_DIR=/run/user/1000", "setpriv", "--reuid=1000", "--regid=1000", "--clear-groups"]
TRUE = [BINARY, "exec", "--json", "--", "true"]


def output(*command, feed=""):
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, text=True, check=True, cwd="/").stdout


def mechanisms(result):
    return [result["enforcement"][limit] for limit in ("memory", "pids", "cpus")]


@pytest.fixture
def group():
    """The folder of a delegated scope that is kept alive from a side group, and holds no process itself."""
    keep = 'cd "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)"; mkdir side; echo 0 >side/cgroup.procs; pwd; exec cat'
    with subprocess.Popen([*SCOPE, "sh", "-ec", keep], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        yield Path(keeper.stdout.readline().decode().strip())


def within(folder):
    return ["sh", "-ec", 'echo 0 >"$0/cgroup.procs"; exec "$@"', folder]


def children(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_dir())


@pytest.mark.parametrize("user, cause", [([], "other processes"), (TESTER, "delegated")], ids=["root", "user"])
def test_the_command_that_doctor_gives_is_the_fix(user, cause):
    cgroup = json.loads(output(*user, BINARY, "doctor", "--json"))["features"]["cgroup"]
    assert not cgroup["present"] and cause in cgroup["detail"]
    assert mechanisms(json.loads(output(*user, *TRUE))) == ["rlimit", "rlimit", "none"]
    fix = shlex.split(re.search(r"'(systemd-run .*) sandproof \.\.\.'", cgroup["fix"])[1])
    assert mechanisms(json.loads(output(*user, *fix, *TRUE))) == ["cgroup"] * 3


@pytest.mark.parametrize("command", [
    ["exec", "--json", "--validate", "--lang=bash", "-c", "true"],
    ["exec", "--json", "--target=pool", "--lang=bash", "-c", "true"],
    ["batch"],
], ids=["validated", "warm", "batch"])
def test_a_command_with_helpers_of_its_own_still_gets_the_cgroup(command):
    [result] = json_lines(output(*SCOPE, BINARY, *command, feed='{"id": "a", "language": "bash", "code": "true"}\n'))
    assert mechanisms(result) == ["cgroup"] * 3


def test_the_group_is_left_as_it_was_found(group):
    for _ in range(2):
        assert mechanisms(json.loads(output(*within(group), *TRUE))) == ["cgroup"] * 3
        assert children(group) == ["side"] and not (group / "cgroup.subtree_control").read_text().strip()


def test_a_stranger_in_the_group_is_never_moved(group):
    with subprocess.Popen([*within(group), "cat"], stdin=subprocess.PIPE) as stranger:
        eventually((group / "cgroup.procs").read_text)
        assert mechanisms(json.loads(output(*within(group), *TRUE))) == ["rlimit", "rlimit", "none"]
        assert (group / "cgroup.procs").read_text() == f"{stranger.pid}\n" and children(group) == ["side"]


def waiting_sandbox(folder):
    run = subprocess.Popen([*within(folder), BINARY, "exec", "--", "sh", "-c", "echo; cat"], stdin=subprocess.PIPE,
                           stdout=subprocess.PIPE)
    assert run.stdout.readline()
    return run


def test_a_shell_in_the_supervisors_leaf_serves_many_runs_and_they_sweep(group):
    leaf = group / "sandproof-supervisor"
    leaf.mkdir()
    with waiting_sandbox(leaf) as killed:
        killed.kill()
    [stale] = set(children(group)) - {"side", leaf.name}
    eventually(lambda: not (group / stale / "cgroup.procs").read_text())
    assert mechanisms(json.loads(output(*within(leaf), *TRUE))) == ["cgroup"] * 3
    assert children(group) == [leaf.name, "side"]


def test_the_first_runner_to_leave_does_not_lift_the_limits_of_another(group):
    with waiting_sandbox(group) as first, waiting_sandbox(group / "sandproof-supervisor"):
        first.stdin.close()
        assert first.wait() == 0
        [limit] = group.glob("sandproof-[0-9a-f]*/memory.max")
        assert limit.read_text() == f"{256 << 20}\n"


def test_the_callers_own_limit_still_applies(group):
    (group / "memory.max").write_text("48M")
    done = subprocess.run([*within(group), BINARY, "exec", "--json", "--lang=python", "-c", "b'x' * (96 << 20)"],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env={"PATH": os.defpath})
    assert json.loads(done.stdout)["status"] == "out_of_memory"
