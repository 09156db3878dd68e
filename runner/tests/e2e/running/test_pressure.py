"""Commands under pressure from outside: a stalled reader, an early signal, a full disk, a huge input or output."""
import array
import fcntl
import json
import os
import resource
import signal
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import BINARY, eventually, json_lines, run_cases, sandproof, write
from serving import bash
from suites import HEAD, ON_HOST, is_sanitized, results, shell, start, suite

QUICK = ("--workers", "1", "--warm", "none")
LOUD = bash("printf '%300000s' x")
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "execute", "arguments": LOUD}}


@contextmanager
def stalled(*args, feed=None):
    """Yields a command once it has begun to write to a tiny pipe that nobody reads."""
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    waiting = array.array("i", [0])
    with subprocess.Popen([BINARY, *map(str, args)], stdin=subprocess.PIPE, stdout=writer, text=True) as process:
        try:
            print(json.dumps(feed), file=process.stdin, flush=True)
            eventually(lambda: fcntl.ioctl(reader, termios.FIONREAD, waiting) == 0 and waiting[0])
            yield process
        finally:
            process.kill()
            os.close(reader)
            os.close(writer)


@pytest.mark.parametrize("args, feed", [(("batch", *QUICK, "--grace", "0"), LOUD), (("mcp",), CALL)])
def test_sigterm_ends_a_service_whose_output_is_not_read(args, feed):
    with stalled(*args, feed=feed) as service:
        service.terminate()
        assert service.wait(30) == 2


def test_sigterm_ends_a_run_whose_output_is_not_read_and_its_reports_are_written():
    suite(*[shell(f"{'long' * 20}{n}", "false") for n in range(60)])
    with stalled("run", "s.yaml", *ON_HOST, "--out", "out") as run:
        run.terminate()
        assert run.wait(30) == 3
    assert results()["complete"] is False and Path("out/junit.xml").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_before_the_first_case_still_ends_in_reports(how):
    suite(shell("a"))
    os.mkfifo("baseline.yaml")
    with start("s.yaml", "--baseline", "baseline.yaml") as run:
        with open("baseline.yaml", "w") as baseline:
            run.send_signal(how)
            baseline.write("version: 1\nfindings: []\n")
        assert run.wait(60) == 3, run.stderr.read()
    assert results()["complete"] is False and "<error" in Path("out/junit.xml").read_text()


def test_an_audit_log_holds_only_whole_lines_after_a_write_that_was_cut_short():
    def audited(**options):
        return sandproof("batch", *QUICK, "--audit-log", "log", stdin=json.dumps(bash("true")), **options)

    padding = json.dumps({"earlier": "x" * (1 << 20)}) + "\n"
    Path("log").write_text(padding)
    cap = len(padding) + 20
    said = audited(code=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (cap, cap))).stderr
    assert "File too large" in said and Path("log").read_text() == padding

    Path("log").write_text('{"left by a machine that lost power')
    audited()
    assert json.loads(Path("log").read_text().splitlines()[1])["exit_code"] == 0


def test_a_line_of_too_many_values_is_refused_in_little_memory_and_the_next_job_runs():
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, resource.RLIM_INFINITY))

    text = "[" + "[]," * 20_000_000 + "[]]\n" + json.dumps(bash("echo next"))
    done = sandproof("batch", *QUICK, stdin=text, code=1, preexec_fn=None if is_sanitized() else cap)
    refused, after = json_lines(done.stdout)
    assert refused["status"] == "invalid" and "limit of 250000 values" in refused["error"]
    assert after["stdout"] == "next\n"


@pytest.mark.parametrize("size, code", [(8 << 20, 0), ((8 << 20) + 1, 2)])
def test_inline_code_has_the_limit_of_a_payload(size, code):
    write("s.yaml", HEAD + "cases: [{id: a, expect: {status: ok}, exec: {language: bash, code: " + "x" * size + "}}]")
    assert ("over the limit of 8 MiB" in sandproof("check", "s.yaml", code=code).stderr) == bool(code)


def test_a_run_of_loud_cases_keeps_the_start_of_every_output_in_bounded_room():
    loud = "printf start; head -c 1000000 /dev/zero | tr '\\0' '\\n'"
    suite(*[shell(f"n{n}", loud) for n in range(10)], shell("quiet", "printf '%9000s'"))
    records = run_cases("s.yaml", "--jobs", "1")
    assert len(records["n0"]["result"]["stdout"]) == 1000005 and "clipped" not in records["n0"]
    assert records["n9"]["clipped"] and records["n9"]["result"]["stdout"].startswith("start" + "\n" * 9000)
    assert len(records["quiet"]["result"]["stdout"]) == 9000


@pytest.mark.parametrize("target", ["native", "pool", "local"])
def test_a_budget_of_processor_time_counts_work_and_not_waiting(target):
    def budgeted(name, code):
        return {"id": name, "exec": {"language": "python", "code": f"import time\n{code}"},
                "expect": {"status": "ok", "processor_ms": {"lt": "400ms"}}}

    suite(budgeted("waits", "time.sleep(0.5)"), budgeted("works", "while time.process_time() < 0.5: pass"))
    records = run_cases("s.yaml", "--target", target, code=1)
    assert (records["waits"]["outcome"], records["works"]["reason"][:13]) == ("pass", "processor_ms:")


def test_under_a_low_limit_on_descriptors_probes_run_and_those_of_high_ones_skip_by_name():
    records = run_cases("--filter", "descriptors/search", "--filter", "descriptors/inherited-file",
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (512, 512)))
    assert records["inherited-file"]["verdict"] == "held"
    assert records["search"]["reason"] == "needs many_descriptors: this host allows 512, and the decoy is number 517"
