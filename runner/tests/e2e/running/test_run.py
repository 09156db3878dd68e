"""Selecting, scheduling and judging cases, and the exit code that comes of it."""
import json
import os
import pty
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, run_cases, sandproof
from suites import ON_HOST, ids, results, shell, start, suite


def test_a_failure_shows_expected_beside_actual_and_a_command_that_reruns_it():
    suite(shell("good"), shell("odd, [name]*", "echo 41", {"stdout": {"contains": "42"}, "exit_code": 1},
                               tags=["policy"]), path="my suites/s.yaml")
    output = sandproof("run", "my suites", "--policy-probes", "--out", "out", code=1).stdout
    record = results()["cases"][1]
    assert record["mismatches"] == [{"path": "stdout", "expected": {"contains": "42"}, "actual": "41\n"},
                                    {"path": "exit_code", "expected": 1, "actual": 0}]
    assert "2 of 2" in output.splitlines()[-1] and "\x1b" not in output
    [rerun] = [line.split("rerun:")[1] for line in output.splitlines() if "rerun:" in line]
    assert list(run_cases(*shlex.split(rerun)[2:], code=1)) == ["odd, [name]*"]


def test_results_name_the_run():
    suite(shell("a"))
    printed = sandproof("run", "s.yaml", "--json", "--label", "commit=a=b", "--label", "who=").stdout
    assert json.loads(printed) == results("reports/latest")
    stored = json.loads(printed)
    assert (stored["version"], stored["complete"], stored["summary"]["exit_code"]) == (1, True, 0)
    assert stored["labels"] == {"commit": "a=b", "who": ""}
    assert stored["suites"][0]["sha256"] == subprocess.getoutput("sha256sum s.yaml").split()[0]
    assert stored["cases"][0]["definition"]["component"] == "sandbox"
    assert stored["catalogues"]["rules"] and "FS03" in [row["id"] for row in stored["catalogues"]["properties"]]


@pytest.fixture
def assorted():
    suite(shell("a1", tags=["fast"]), shell("a2", category="escape"), shell("p", tags=["policy"]),
          shell("ours", targets=["native"]), path="all/one.yaml")
    suite(shell("a1", category="integration"), shell("b", tags=["fast", "net"]), path="all/two.yaml")


@pytest.mark.parametrize("flags, chosen", [
    ("", "a1 a2 ours a1 b"),
    ("--category escape,Integration", "a2 a1"),
    ("--filter a*", "a1 a2 a1"),
    ("--filter one/a? --exclude */a2", "a1"),
    ("--filter two --filter a2", "a2 a1 b"),
    ("--tag fast --exclude b", "a1"),
    ("--tag policy --tag net", "p b"),
    ("--policy-probes --filter one", "a1 a2 p ours"),
    ("--target local --filter one", "a1 a2"),
])
def test_selection(assorted, flags, chosen):
    assert ids("all", *flags.split()) == chosen.split()


@pytest.mark.parametrize("flags, cause", [
    ("--category escpae", "did you mean 'escape'"),
    ("--category performance", "no case is selected"),
    ("--filter one/a1 --filter one/orus", "did you mean 'one/ours'"),
    ("--filter=", "cannot be empty"),
    ("--tag fats", "did you mean 'fast'"),
    ("--filter p", "--policy-probes"),
    ("--filter ours --target local", "do not apply"),
    ("--shard 0/2", "I from 1"),
    ("--shard 3/2", "I from 1"),
    ("--shard 9/9", "is empty"),
    ("--jobs 0", "whole number"),
    ("--label x", "KEY=VALUE"),
    ("--fail-on hihg", "did you mean 'high'"),
    ("--without nothing-of-the-kind", "nothing-of-the-kind"),
])
def test_bad_usage_and_an_empty_selection_exit_2(assorted, flags, cause):
    assert cause in sandproof("run", "all", *flags.split(), code=2).stderr


def test_shards_are_even_and_stable_and_merge_into_the_whole():
    suite(*(shell(f"c{i}", f"exit {int(i == 3)}") for i in range(5)), path="a.yaml")
    suite(*(shell(f"d{i}") for i in range(5)), path="b.yaml")
    shards = [ids("a.yaml", "b.yaml", "--shard", f"{i}/3") for i in (1, 2, 3)]
    assert sorted(map(len, shards)) == [3, 3, 4]
    assert sorted(sum(shards, [])) == ids("a.yaml", "b.yaml")
    assert sorted(ids("b.yaml", "a.yaml", "--shard", "2/3")) == shards[1]
    for i in (1, 2, 3):
        run_cases("a.yaml", "b.yaml", "--shard", f"{i}/3", out=f"s{i}", code=int("c3" in shards[i - 1]))
    sandproof("report", *(f"s{i}/results.json" for i in (3, 1, 2)), "--out", "merged", code=1)
    run_cases("a.yaml", "b.yaml", code=1)
    assert results("merged")["summary"] == results()["summary"]
    assert [case["id"] for case in results("merged")["cases"]] == ids("a.yaml", "b.yaml")


def test_cases_run_together_unless_they_time_something():
    here = Path.cwd()
    os.mkfifo("meeting")
    solo = f"cd '{here}'; mkdir busy-$$; sleep 0.1; ls -d busy-* | wc -l; rmdir busy-$$"
    meet = f"cd '{here}'; mkdir busy-$$; %s; sleep 0.2; rmdir busy-$$"
    suite(shell("alone", solo, {"stdout": "1\n"}, alone=True), shell("writes", meet % "echo >meeting"),
          shell("timed", solo, {"stdout": "1\n"}, category="performance"), shell("reads", meet % "read <meeting"))
    assert list(run_cases("s.yaml", *ON_HOST, "--jobs", 4)) == ["alone", "writes", "timed", "reads"]


def test_fail_fast_stops_at_the_gate_and_marks_the_run_incomplete():
    suite(shell("minor", "false", severity="low"), shell("major", "false"), shell("never"))
    assert list(run_cases("s.yaml", "--fail-fast", "--fail-on", "high", "--jobs", 1, code=1)) == ["minor", "major"]
    assert results()["complete"] is False


def test_fail_on_sets_the_gate():
    suite(shell("medium", "false", severity="medium"), shell("unrated", "false"))
    run_cases("s.yaml", "--filter", "medium", "--fail-on", "HIGH")
    run_cases("s.yaml", "--filter", "medium", "--fail-on", "medium", code=1)
    run_cases("s.yaml", "--filter", "unrated", "--fail-on", "critical", code=1)


def test_repeat_fails_a_case_that_fails_once():
    count = Path("count").resolve()
    suite(shell("flaky", f"echo >>'{count}'; [ $(wc -l <'{count}') != 3 ]"), shell("steady"))
    cases = run_cases("s.yaml", *ON_HOST, "--repeat", 5, code=1)
    assert [(case["outcome"], case["repetitions"]) for case in cases.values()] == [("fail", 3), ("pass", 5)]


def test_an_absence_in_output_that_was_cut_off_proves_nothing():
    cut = shell("cut", "printf '%2000s' ''; echo secret", {"stdout": {"not": {"contains": "secret"}}})
    cut["exec"]["limits"] = {"output": "1K"}
    assert "cut off" in run_cases(suite(cut), code=3)["cut"]["reason"]


def test_long_output_is_judged_whole_and_stored_clipped():
    suite(shell("long", "printf '%3000000s' end", {"stdout": {"matches": "end$", "length": 3000000}}))
    record = run_cases("s.yaml")["long"]
    assert record["clipped"] and len(record["result"]["stdout"]) == 1 << 20


def test_a_pattern_that_costs_too_much_is_an_error_even_under_not():
    suite(shell("slow", "printf 'a%.0s' {1..60}; echo b", {"stdout": {"not": {"matches": "^(a|aa)+$"}}}))
    assert "limit of cost" in run_cases("s.yaml", code=3)["slow"]["reason"]


def test_a_target_that_does_not_start_is_one_message_and_never_green():
    suite(*(shell(f"c{i}", "false", {"status": {"not": "ok"}}) for i in range(5)))
    done = sandproof("run", "s.yaml", "--out", "out", "--wrap", "sh -c 'echo no-$((6*7)) >&2; exit 1'", code=3)
    assert (done.stdout + done.stderr).count("no-42") == 1
    assert "no-42" in results()["target"]["error"] and results()["summary"]["error"] == 5


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_live_progress(no_color):
    os.mkfifo("gate")
    gate = os.open("gate", os.O_RDWR)  # which never waits for a reader
    suite(shell("first"), shell("second", f"read <'{Path('gate').resolve()}'"))
    near, far = pty.openpty()
    with start("s.yaml", "--jobs", "1", stdout=far, env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color}) as run:
        seen = b""
        while b"s/second" not in seen:
            seen += os.read(near, 4096)
        os.write(gate, b"\n")
        while b"2 of 2" not in seen:
            seen += os.read(near, 4096)
    for descriptor in near, far, gate:
        os.close(descriptor)
    assert run.returncode == 0 and b"\r" in seen.replace(b"\r\n", b"")
    assert (b"\x1b[0m" in seen) == (not no_color)


def test_a_worker_cannot_be_started_by_hand():
    assert "not by hand" in subprocess.run([BINARY, "worker"], capture_output=True, text=True).stderr
