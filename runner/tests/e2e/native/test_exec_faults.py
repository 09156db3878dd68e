"""A sandbox whose set-up fails never starts its program, and one whose supervisor dies leaves nothing."""
import json
import os
import re
import signal
from pathlib import Path

import pytest
import stress
from harness import ROOT, descendants, eventually, json_lines
from sandboxing import all_gone, leases, need_pen
from suites import children, is_sanitized

LINGER = "setsid sleep 60 & (trap '' TERM INT HUP; sleep 60) & echo; cat"


def steps_in(source):
    """Read from the table itself, so that a new step is tried without anyone remembering to add it."""
    table = re.search(r"\} steps\[\] = \{\n(.*?)\n\};", (ROOT / "runner" / source).read_text(), re.DOTALL)[1]
    names = re.findall(r'\{ "(\w+)",', table)
    assert len(set(names)) == table.count("{") > 0
    return names


@pytest.mark.parametrize("step", [*steps_in("sandbox/init/init.c"), "exec"])
def test_a_failed_step_of_the_sandbox_is_named_and_starts_nothing(anyone, pen, orphans, step):
    """SU01"""
    shared = anyone.open_folder("shared")
    result = pen.hold(anyone).exec("--share", shared, "--", "touch", shared / "ran", env={"SANDPROOF_FAIL_STEP": step},
                                   code=125)
    assert result["status"] == "sandbox_error" and "Input/output error" in result["error"]
    assert ("cannot start" if step == "exec" else f"step '{step}'") in result["error"]
    assert not os.listdir(shared) and not pen.groups() and not orphans.living()


def test_with_no_failed_step_that_program_does_leave_its_mark(anyone):
    shared = anyone.open_folder("shared")
    anyone.exec("--share", shared, "--", "touch", shared / "ran", env={"SANDPROOF_FAIL_STEP": "no such step"})
    assert os.listdir(shared) == ["ran"]


@pytest.mark.parametrize("step", steps_in("probe/warden.c"))
def test_a_failed_step_of_the_arena_is_named_and_judges_nothing(me, pen, orphans, step):
    me.write("s.yaml", stress.suite([stress.PROBE]))
    done = pen.hold(me).run("run", "s.yaml", "--json", env={"SANDPROOF_FAIL_STEP": step}, code=3)
    [case] = json.loads(done.stdout)["cases"]
    assert case["outcome"] == "error" and f"step '{step}'" in case["reason"]
    assert not case.get("result") and not case.get("evidence")
    assert not pen.groups() and not orphans.living()


def test_running_out_of_descriptors_at_any_point_is_a_fault_or_no_harm(anyone, pen):
    """Each lower limit fails another of the supervisor's own steps, or of init's."""
    if is_sanitized():
        pytest.skip("a sanitizer needs descriptors of its own")
    whole = pen.hold(anyone).exec("--", "true")["enforcement"]
    for most in range(4, 100):
        done = anyone.run("exec", "--json", "--", "echo", "ran", under=["prlimit", f"--nofile={most}"], code=None)
        result = json.loads(done.stdout)
        assert not pen.groups()
        if done.returncode == 0:
            break
        assert (done.returncode, result["stdout"]) == (125, "") and "Too many open files" in result["error"], most
    assert result["stdout"] == "ran\n" and result["enforcement"] == whole


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_supervisor_ends_everything_before_it_exits(anyone, pen, how):
    with pen.hold(anyone).start("exec", "--lang=bash", "-c", LINGER, start_new_session=True) as run:
        run.stdout.readline()
        sandbox = descendants(run.pid)
        os.killpg(run.pid, how)
        assert run.wait(60) == 128 + how
    assert len(sandbox) >= 4 and all_gone(sandbox) and not pen.groups()


def test_a_killed_supervisor_takes_its_processes_along(anyone, pen, orphans):
    with pen.hold(anyone).start("exec", "--lang=bash", "-c", LINGER) as run:
        run.stdout.readline()
        run.kill()
        run.wait()
        orphans.await_none()


def test_an_init_that_is_killed_from_outside_is_a_fault_and_not_a_crash(me):
    with me.start("exec", "--lang=bash", "-c", LINGER) as run:
        run.stdout.readline()
        os.kill(*children(run.pid), signal.SIGKILL)
        assert run.wait(60) == 125 and b"killed from outside" in run.stderr.read()


def test_a_normal_end_leaves_nothing(anyone, pen, orphans):
    """XR11"""
    mounts = Path("/proc/self/mountinfo").read_text()
    pen.hold(anyone).bash(f"mkdir -p a/b /tmp/c; chmod 0 a; {LINGER}")
    assert not orphans.living() and not pen.groups() and not os.listdir(anyone.folder)
    assert Path("/proc/self/mountinfo").read_text() == mounts


def test_the_next_start_sweeps_a_killed_runs_cgroups_and_spares_a_live_ones(anyone, pen, orphans):
    """XR12"""
    need_pen(pen)
    with pen.hold(anyone).start("exec", "--lang=bash", "-c", LINGER) as live:
        live.stdout.readline()
        spared = pen.groups()
        with anyone.start("exec", "--lang=bash", "-c", LINGER) as killed:
            killed.stdout.readline()
            killed.kill()
        eventually(lambda: orphans.living() == [live.pid])
        assert pen.groups() > spared > set()
        anyone.exec("--", "true")
        assert pen.groups() == spared
        assert live.communicate(b"still here")[0] == b"still here"


@pytest.mark.parametrize("next_start", [["exec", "--target=local", "--", "true"], ["doctor"]], ids=["exec", "doctor"])
def test_the_next_start_sweeps_a_killed_runs_folder_and_spares_the_rest(me, orphans, next_start):
    waiting = ["exec", "--target=local", "--lang=bash", "-c", "echo; exec cat"]
    own = me.write("sandproof-notes/kept", "mine")
    with me.start(*waiting) as live:
        live.stdout.readline()
        spared = leases(me.folder)
        with me.start(*waiting) as killed:
            killed.stdout.readline()
            killed.kill()
        eventually(lambda: orphans.living() == [live.pid])
        assert leases(me.folder) > spared > set()
        me.run(*next_start)
        assert leases(me.folder) == spared and own.exists()


def test_many_runs_leak_no_descriptor_or_child_in_the_supervisor(me):
    """XR14"""
    jobs = [{"argv": ["true"]}, {"argv": ["absent"]}, {"argv": ["sleep", "9"], "limits": {"timeout": "1ms"}}]
    with me.start("batch", "--target=native", "--workers=1", bufsize=0) as run:
        def holdings_after(rounds):
            for number, job in enumerate(jobs * rounds):
                run.stdin.write(json.dumps({"id": str(number), **job}).encode() + b"\n")
                assert not json_lines(run.stdout.readline().decode())[0]["cached"]
            return len(os.listdir(f"/proc/{run.pid}/fd")), descendants(run.pid)

        assert holdings_after(1) == holdings_after(10)


@pytest.mark.parametrize("command", stress.COMMANDS)
def test_a_runner_killed_at_any_moment_leaves_nothing(me, pen, orphans, command):
    stress.kill_at_random(pen.hold(me), pen, orphans, command, times=5)


def test_many_sandboxes_at_once_keep_apart(anyone, pen, orphans):
    stress.run_at_once(pen.hold(anyone), 20)
    assert not pen.groups() and not orphans.living()


def test_several_runners_at_once_agree(me, pen, orphans):
    stress.run_runners(pen.hold(me), runners=3, cases=3)
    assert not pen.groups() and not orphans.living()
