"""The loads of test_exec_faults.py at full size, and every system call of a start failing in turn: see ci/faults."""
import collections
import json
import re
import resource

import pytest
import stress

# What a program can see of its confinement, and that is the same in every run.
SELF_PORTRAIT = """
    grep -E '^(Uid|Gid|Groups|Cap|NoNewPrivs|Seccomp|Sig(Blk|Ign)|NSsid)' /proc/self/status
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
    landlock_add_rule landlock_restrict_self vfork""".split()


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
            assert seen in (None, confined), (call, nth)
            assert seen or done.returncode == 125, (call, nth, done)
            assert not done.stdout or (json.loads(done.stdout)["status"] == "ok") == (done.returncode == 0), (call, nth)
            assert not pen.groups(), (call, nth)
            refused += seen is None
    assert refused > 100
