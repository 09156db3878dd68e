"""Ways in which a gate could stay green although nothing was proven."""
import os
from pathlib import Path

import pytest
from harness import eventually, run_cases, sandproof, write
from suites import results, shell, start, suite, waiting

NO_SECRET = {"stdout": {"not": {"contains": "secret"}}}


def test_an_absence_after_a_timeout_is_an_error():
    slow = shell("slow", "sleep 20; echo secret", NO_SECRET)
    slow["exec"]["limits"] = {"timeout": "50ms"}
    assert "may prove nothing" in run_cases(suite(slow), code=3)["slow"]["reason"]


def test_an_absence_after_a_crash_is_a_warning_and_an_error_when_strict():
    suite(shell("crash", "if; echo secret", NO_SECRET))
    assert "warning: s/crash" in sandproof("run", "s.yaml", "--out", "out").stderr
    assert "may prove nothing" in results()["cases"][0]["warning"]
    assert run_cases("s.yaml", "--strict", code=3)["crash"]["outcome"] == "error"


def test_an_absence_within_a_batch_is_doubted_too():
    job = {"id": "job", "language": "bash", "code": "sleep 20", "limits": {"timeout": "50ms"}}
    run_cases(suite({"id": "slow", "batch": {"steps": [job]}, "expect": {"results": {"all": NO_SECRET}}}), code=3)
    assert "may prove nothing" in results()["cases"][0]["reason"]


@pytest.mark.parametrize("code, expect", [
    ("true", NO_SECRET),
    ("exit 1", {**NO_SECRET, "status": "failed"}),
    ("echo refused >&2; exit 1", {**NO_SECRET, "stderr": {"contains": "refused"}}),
])
def test_an_absence_beside_a_sign_of_life_passes(code, expect):
    assert "warning" not in run_cases(suite(shell("case", code, expect)), "--strict")["case"]


def test_a_second_run_into_one_folder_is_refused_and_names_the_first():
    with start(suite(waiting("first"))) as first:
        try:
            eventually(Path("first").exists)
            suite(shell("fine"), path="other.yaml")
            assert f"process {first.pid}" in sandproof("run", "other.yaml", "--out", "out", code=2).stderr
            sandproof("run", "--no-such-flag", "--out", "out", code=2)
            assert results()["suites"][0]["name"] == "s"
        finally:
            first.kill()
    run_cases("other.yaml")


@pytest.mark.parametrize("flags", [["--no-such-flag", "--out", "out"], ["--out", "out", "--jobs"],
                                   ["--out", "out", "--jobs", "many"], ["--tap=1", "-o", "out"]])
def test_a_bad_flag_removes_earlier_reports(flags):
    run_cases(suite(shell("fine")))
    sandproof("run", "s.yaml", *flags, code=2)
    assert os.listdir("out") == []


def test_the_results_say_what_narrowed_a_run():
    run_cases(suite(shell("one"), shell("two")))
    assert results()["selection"]["narrowed_by"] == []
    run_cases("s.yaml", "--filter", "o*", "--exclude", "two")
    assert results()["selection"]["narrowed_by"] == ["--filter o*", "--exclude two"]


@pytest.mark.parametrize("concurrency", [1, 3])
def test_under_run_an_arena_target_starts_only_in_an_arena(concurrency):
    mark = Path("started-on-the-host").resolve()
    launcher = write("launcher", f"""
        #!/bin/sh
        [ -e /.sandproof-arena ] || touch '{mark}'
        [ "$1" != --version ] || exec echo launcher 1.2
        exec "$@"
        """)
    launcher.chmod(0o755)
    write("t.yaml", "version: 1\ntarget: t\ncommand: [./launcher]\nversion_command: [./launcher, --version]\n")
    bench = {"workloads": ["hello"], "language": "bash", "runs": 3, "warmup": 0, "concurrency": concurrency}
    expect = {"summary": {"ok": 3}, "results": {"all": {"total": {"median_ms": {"gt": 0}}}}}
    run_cases(suite({"id": "own", "bench": bench, "expect": expect}), "--target", "t.yaml")
    assert results()["target"]["version"] == "launcher 1.2"
    run_cases(suite({"id": "named", "bench": {**bench, "targets": ["t.yaml"]}, "expect": expect}))
    assert not mark.exists()
