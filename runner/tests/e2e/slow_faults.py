"""The loads of test_exec_faults.py at full size, and every system call of a start failing in turn: see ci/faults."""
import collections
import json
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest
import stress
from harness import descendants, eventually
from sandboxing import need_pen

# What a program can see of its confinement, and that is the same in every run.
SELF_PORTRAIT = """
    grep -E '^(Uid|Gid|Groups|Cap|NoNewPrivs|Seccomp|Sig(Blk|Ign)|NSsid|Cpus_allowed)' /proc/self/status
    cat /proc/self/limits /proc/self/cgroup /proc/self/net/route /etc/passwd
    cut -d' ' -f5,6 /proc/self/mountinfo
    ls / /proc/self/fd; env; uname -n; cut -d: -f1 /proc/self/net/dev"""


@pytest.mark.parametrize("command, times", [("exec", 400), ("batch", 200), ("run", 400)])
def test_a_thousand_kills_leave_nothing(me, pen, orphans, command, times):
    pen.hold(me)
    struck = 0
    while struck < times:
        struck += stress.kill_at_random(me, pen, orphans, command, times - struck)


def test_kills_leave_nothing_of_an_ordinary_user(user, pen, orphans):
    for command in ("exec", "batch"):
        assert stress.kill_at_random(user, pen, orphans, command, 100) > 0


@pytest.mark.parametrize("load", [stress.run_at_once, stress.run_in_one_batch])
def test_two_hundred_sandboxes_at_once(anyone, pen, orphans, load):
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    load(pen.hold(anyone), 200)
    assert not pen.groups() and not orphans.living()


def test_eight_runners_at_once(me, pen, orphans):
    stress.run_runners(pen.hold(me), runners=8, cases=25)
    assert not pen.groups() and not orphans.living()


# Those that make, limit and confine. strace counts in each process apart, so one round may fail several.
SET_UP_CALLS = """
    clone clone3 unshare setns ioctl socket socketpair pipe2 pidfd_open sethostname setdomainname mkdirat flock write
    sendmsg mount open_tree mount_setattr move_mount fsopen fsconfig fsmount fchdir mkdir mknodat symlink symlinkat
    pivot_root umount2 chdir setgroups setresuid setresgid setsid keyctl close_range prctl capset seccomp signalfd4
    landlock_add_rule landlock_restrict_self vfork sched_getaffinity sched_setaffinity""".split()


def test_whichever_call_fails_the_program_runs_fully_confined_or_not_at_all(anyone, pen, orphans):
    shared = anyone.open_folder("shared")
    portrait, log = shared / "portrait", anyone.folder / "log"

    def attempt(*options):
        portrait.unlink(missing_ok=True)
        done = anyone.run("exec", "--json", "--share", shared, "--", "sh", "-c", f"exec >{portrait}; {SELF_PORTRAIT}",
                          under=["strace", "-f", "-b", "execve", "-qq", "-o", log, *options], code=None)
        orphans.await_none()
        return done, portrait.read_text() if portrait.exists() else None

    pen.hold(anyone)
    _, confined = attempt()
    assert "NoNewPrivs:\t1" in confined
    made = collections.Counter(re.findall(r"^(\d+) +(\w+)\(", log.read_text(), re.MULTILINE))
    refused = 0
    for call in SET_UP_CALLS:
        for nth in range(1, max((count for (_, name), count in made.items() if name == call), default=0) + 1):
            done, seen = attempt(f"--inject={call}:error=EIO:when={nth}")
            cut_off = call == "sendmsg" and done.returncode == 125  # begun, but ended when init could not say so
            assert seen in (None, confined) or cut_off and confined.startswith(seen), (call, nth)
            assert seen or done.returncode == 125, (call, nth, done)
            assert not done.stdout or (json.loads(done.stdout)["status"] == "ok") == (done.returncode == 0), (call, nth)
            assert not pen.groups(), (call, nth)
            refused += seen is None
    assert refused > 100


# Says that it runs, waits to be told, and then takes too much memory, as a file, so that it stays small itself.
GREEDY_ON_CUE = """
    touch "$0/running"
    for _ in $(seq 2000); do test -e "$0/go" && exec head -c 96M /dev/zero >big; sleep 0.01; done"""


def offer_to_oom_killer(pid, cue):
    Path(f"/proc/{pid}/oom_score_adj").write_text("1000")
    cue.touch()


@pytest.mark.parametrize("strike, status, error", [
    (offer_to_oom_killer, "out_of_memory", None),
    (lambda pid, _: os.kill(pid, signal.SIGKILL), "sandbox_error", "the sandbox's init was killed from outside"),
], ids=["at-the-memory-limit", "from-outside"])
def test_a_program_that_outruns_the_report_of_its_start_has_still_run(me, pen, orphans, strike, status, error):
    """Init is held where it has started the program and not yet said so, and dies there."""
    need_pen(pen)
    shared = me.open_folder("shared")
    hold_init = ["strace", "-f", "-b", "execve", "-qq", "-o", "/dev/null", "--inject=vfork:delay_exit=5s"]
    with pen.hold(me).start("exec", "--json", "--memory=32M", "--disk=128M", "--require=cgroup", "--share", shared,
                            "--", "sh", "-c", GREEDY_ON_CUE, shared, under=hold_init) as tracer:
        eventually((shared / "running").exists)
        _supervisor, init, *_ = descendants(tracer.pid)
        strike(init, shared / "go")
        result = json.loads(tracer.communicate(timeout=60)[0])
    assert (result["status"], result["error"]) == (status, error)
    assert result["enforcement"]["memory"] == "cgroup" and result["peak_memory_bytes"] > 0
    assert not pen.groups()


def test_a_program_whose_start_cannot_be_reported_does_not_run_unwatched(user, orphans):
    """The second record that init sends is that report, and the clock is not watched until it has come.

    The supervisor sends records too, so it is stopped after its first, while init gets a tracer of its own.
    """
    shared = user.open_folder("shared")
    log = shared / "log"
    stop_supervisor = ["strace", "-qq", "-o", log, "--inject=sendmsg:signal=STOP:when=1"]
    with user.start("exec", "--json", "--timeout=1s", "--share", shared, "--",
                    "sh", "-c", f"sleep 10; touch {shared}/late", under=stop_supervisor) as tracer:
        eventually(lambda: log.exists() and "stopped by SIGSTOP" in log.read_text())
        supervisor, init = descendants(tracer.pid)
        lose_report = ["strace", "-o", "/dev/null", "--inject=sendmsg:error=ENOBUFS:when=2", f"--attach={init}"]
        with subprocess.Popen(lose_report, stderr=subprocess.PIPE, text=True) as second:
            greeting = second.stderr.readline()
            os.kill(supervisor, signal.SIGCONT)
            result = json.loads(tracer.communicate(timeout=60)[0])
    assert "attached" in greeting
    assert tracer.returncode == 125
    assert result["error"] == "the sandbox's init was killed from outside", "init must end after the set-up, not in it"
    assert not (shared / "late").exists()
