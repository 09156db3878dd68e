"""A run whose workers, output or own process are taken away neither lies nor loses what it had."""
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, eventually, run_cases, sandproof, write
from suites import ON_HOST, children, is_running, results, shell, start, suite, waiting


def payload_of(name):
    eventually(Path(name).exists)
    return int(Path(name).read_text())


def worker_of(run):
    [worker] = [pid for pid in children(run.pid) if Path(f"/proc/{pid}/cmdline").read_text().endswith("worker\0")]
    return worker


def test_a_crashed_worker_costs_one_case():
    suite(shell("before"), waiting("victim"), shell("after"))
    with start("s.yaml", "--jobs", "1") as run:
        payload = payload_of("victim")
        os.kill(worker_of(run), signal.SIGKILL)
        assert run.wait(60) == 3
    assert [case["outcome"] for case in results()["cases"]] == ["pass", "error", "pass"]
    assert "signal 9" in results()["cases"][1]["reason"]
    eventually(lambda: not is_running(payload))


def test_a_hung_worker_costs_one_case():
    suite(waiting("victim"), shell("after"))
    with start("s.yaml", "--jobs", "1", "--case-timeout", "2s") as run:
        payload = payload_of("victim")
        os.kill(worker_of(run), signal.SIGSTOP)
        assert run.wait(60) == 3
    assert [case["outcome"] for case in results()["cases"]] == ["error", "pass"]
    assert "did not end within 2 s" in results()["cases"][0]["reason"] and not is_running(payload)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_keeps_finished_results_and_leaves_no_process(how):
    run_cases(suite(shell("earlier")))
    suite(shell("done"), waiting("busy"), shell("never"))
    with start("s.yaml", "--jobs", "1", "--write-baseline", "b.yaml") as run:
        others = [payload_of("busy"), worker_of(run)]
        assert not Path("out/junit.xml").exists()
        if how == signal.SIGKILL:
            eventually(lambda: results()["cases"])
        run.send_signal(how)
        assert run.wait(60) == (-how if how == signal.SIGKILL else 3)
    eventually(lambda: not any(map(is_running, others)))
    assert [(case["id"], case["outcome"]) for case in results()["cases"]] == [("done", "pass")]
    assert (results()["complete"], results()["summary"]["verdict"]) == (False, "inconclusive")
    assert how == signal.SIGKILL or "<error" in Path("out/junit.xml").read_text()
    assert not Path("b.yaml").exists()


def test_a_run_that_cannot_begin_leaves_no_earlier_green_report():
    run_cases(suite(shell("a")))
    write("out/notes.txt", "mine")
    write("s.yaml", "version: [")
    sandproof("run", "s.yaml", "--out", "out", code=2)
    assert os.listdir("out") == ["notes.txt"]


@pytest.mark.parametrize("out", ["s.yaml", "s.yaml/below", "/proc/self", ""])
def test_an_unwritable_out_is_refused_before_any_case_runs(out):
    suite(shell("a", f"touch '{Path('ran').resolve()}'"))
    assert out in sandproof("run", "s.yaml", *ON_HOST, "--out", out, code=2).stderr
    assert not Path("ran").exists()


def test_a_full_disk_is_an_error():
    """The disk is a small tmpfs in a mount namespace of the test's own."""
    suite(shell("a", "printf '%900000s' x"))
    Path("out").mkdir()
    script = 'mount -t tmpfs -o size=512k tmpfs out || exit 77; "$0" run s.yaml --out out "$@"; ' \
             'code=$?; cp -r out left; exit $code'
    done = subprocess.run(["unshare", "-Urm", "sh", "-c", script, BINARY, *ON_HOST], capture_output=True, text=True)
    if not Path("left").exists():
        pytest.skip("cannot mount a tmpfs here")
    assert done.returncode == 2 and "No space left on device" in done.stderr
    assert os.listdir("left") == ["results.json"] and results("left")["complete"] is False


def test_a_file_size_limit_is_an_error_too():
    suite(shell("a"))
    done = sandproof("run", "s.yaml", code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert "File too large" in done.stderr


def test_a_closed_pipe_is_an_error_and_the_reports_are_still_written():
    suite(shell("a"))
    reader, writer = os.pipe()
    os.close(reader)
    with start("s.yaml", stdout=writer) as run:
        os.close(writer)
        assert "Broken pipe" in run.stderr.read()
    assert run.returncode == 2 and results()["complete"] and Path("out/junit.xml").exists()
