"""`batch`, beyond what the bundled suites show."""
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, ROOT, descendants, eventually, json_lines, sandproof, write
from serving import bash, batch, running, service

QUICK = "--workers", 2, "--warm", "bash"


def test_each_malformed_line_costs_only_itself():
    lines = [b"{", b"[1]", b'{"id": {}}', b'{"id": "a", "language": "bash", "cod": ""}', b'{"id": 2.5, "op": "helth"}',
             b'{"id": "b", "language": "bash", "code": 1}', b'{"id": "\xff"}', b"[" * 100000, b"\0",
             b'{"id": "c", "language": "bash", "code": "", "limits": {"timeout": "9h"}}',
             b'{"id": "d", "language": "bash", "code": "", "collect": "../x"}',
             b'{"language": "bash", "code": "echo fine"}']
    done = sandproof("batch", *QUICK, stdin=b"\n".join(lines), text=False, code=1)
    *invalid, last = json_lines(done.stdout.decode())
    assert [(result["line"], result["status"]) for result in invalid] == [(n, "invalid") for n in range(1, 12)]
    assert [result["id"] for result in invalid if result["id"]] == ["a", 2.5, "b", "c", "d"]
    assert "'code'" in invalid[3]["error"] and "'health'" in invalid[4]["error"]
    assert (last["id"], last["stdout"]) == (12, "fine\n")
    assert b"12 jobs, 1 ok, 11 invalid" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_people_save_them(encoding):
    line = json.dumps(bash("echo é😀"), ensure_ascii=False)
    Path("my jobs é.jsonl").write_bytes(f"{line}\r\n\r\n  \r\n{line}".encode(encoding))
    results = json_lines(sandproof("batch", *QUICK, "my jobs é.jsonl").stdout)
    assert sorted((result["id"], result["stdout"]) for result in results) == [(1, "é😀\n"), (4, "é😀\n")]


def test_what_is_not_json_lines_is_named():
    causes = {b"```json": "Markdown fence", b"// jobs": "no comments", b'{"code": "\xe9"}': "UTF-8", b"[{}]": "array",
              "{\u201cid\u201d: 1}".encode(): "column 2", b"[": "whole object", b'{"id": 1},': "no comma"}
    results = json_lines(sandproof("batch", *QUICK, stdin=b"\r".join(causes), text=False, code=1).stdout.decode())
    assert [result["line"] for result in results] == list(range(1, 8))
    assert [cause for cause, result in zip(causes.values(), results) if cause not in result["error"]] == []


def test_a_full_queue_stops_the_reading_and_sigterm_answers_all():
    with service("--workers", 1, "--queue", 2, "--warm", "none", "--grace", 0, "--metrics", "m.json") as pool:
        pool.send(*[bash("sleep 91", id=n) for n in range(3)])
        eventually(lambda: running(pool.process.pid, "91"))
        assert pool.ask({"op": "health"})["queued"] == 2
        pool.send("\n".join(map(json.dumps, [{"op": "health"}, bash("true", id=3), {"op": "health"}])))
        assert pool.receive()["status"] == "ok"
        processes = descendants(pool.process.pid)
        pool.process.send_signal(signal.SIGTERM)
        rest = list(iter(pool.receive, None))
        assert pool.process.wait() == 3
    assert [line["status"] for line in rest if "op" in line] == ["stopping"], "it was not read until there was room"
    assert sorted((line["id"], line["status"]) for line in rest if "op" not in line) == [
        (n, "cancelled") for n in range(4)]
    assert json.loads(Path("m.json").read_text())["jobs"]["total"] == 4
    assert not [pid for pid in processes if Path(f"/proc/{pid}").exists()]


def test_sigkill_leaves_no_sandbox_running():
    with service(*QUICK) as pool:
        pool.send(bash("sleep 92"))
        eventually(lambda: running(pool.process.pid, "92"))
        processes = descendants(pool.process.pid)
        pool.process.kill()

    def alive(pid):
        try:
            return Path(f"/proc/{pid}/cmdline").read_bytes()
        except OSError:
            return False
    eventually(lambda: not any(map(alive, processes)))


def test_jobs_overlap_no_more_than_there_are_workers():
    results = batch([bash("echo $EPOCHREALTIME; sleep 0.1; echo $EPOCHREALTIME")] * 9, "--workers", 3, "--warm", "bash")
    spans = [list(map(float, result["stdout"].split())) for result in results.values()]
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) <= 3


def test_a_closed_output_ends_the_service():
    process = subprocess.Popen([BINARY, "batch", "--workers", "2", "--warm", "none"], stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdout.close()
    print(json.dumps(bash("sleep 200", limits={"timeout": 300})), json.dumps(bash("true")), sep="\n",
          file=process.stdin, flush=True)
    assert process.wait(60) == 2 and "cannot write the results" in process.stderr.read()


def test_json_gives_the_closing_metrics():
    done = sandproof("batch", *QUICK, "--json", stdin=json.dumps(bash("true")))
    assert json.loads(done.stdout)["status"] == "ok" and json.loads(done.stderr)["jobs"]["succeeded"] == 1


def test_the_cache_is_off_unless_asked_for():
    jobs = [bash("head -c 16 /dev/urandom | od -x")] * 2
    assert len({result["stdout"] for result in batch(jobs, *QUICK).values()}) == 2
    assert len({result["stdout"] for result in batch(jobs, *QUICK, "--cache").values()}) == 1


def test_a_fault_is_not_cached_and_shows_in_health():
    with service(*QUICK, "--cache", env={"SANDPROOF_NODE": "/no/such/node"}) as pool:
        for _ in range(2):
            result = pool.ask({"language": "javascript", "code": ""})
            assert (result["status"], result["cached"]) == ("sandbox_error", False)
        health = pool.ask({"op": "health", "id": "h"})
        assert (health["id"], health["status"]) == ("h", "degraded") and "/no/such/node" in health["reason"]
        pool.ask(bash("true"))
        assert pool.ask({"op": "health"})["status"] == "ok"
        pool.rest()
        assert pool.process.wait() == 3


def test_descriptors_and_the_cache_stay_bounded():
    with service(*QUICK, "--cache", "--cache-entries", 10) as pool:
        def after(count):
            pool.send(*[bash(f"echo {count} {n}") for n in range(count)])
            assert all(pool.receive()["status"] == "ok" for _ in range(count))
            eventually(lambda: pool.ask({"op": "health"})["ready"] == 2)
            return pool.ask({"op": "metrics"})
        few, many = after(20), after(150)
    assert many["process"]["open_files"] == few["process"]["open_files"]
    assert many["cache"]["entries"] == 10 and many["jobs"]["total"] == 170


def test_prometheus_file_agrees_with_the_json_and_has_what_the_rules_use():
    with service(*QUICK, "--cache", "--prometheus", "m.prom") as pool:
        for code in "true", "true", "false":
            pool.ask(bash(code))
        metrics = pool.ask({"op": "metrics"})
        lines = [line.rsplit(" ", 1) for line in Path("m.prom").read_text().splitlines() if line[0] != "#"]
    samples = {name: float(value) for name, value in lines}
    assert samples['sandproof_jobs_total{status="ok"}'] == 2 and samples["sandproof_cache_hits_total"] == 1
    assert samples["sandproof_job_latency_seconds_sum"] == pytest.approx(metrics["latency_ms"]["sum"] / 1000)
    assert sum(samples[f'sandproof_worker_jobs_total{{worker="{n}"}}'] for n in (1, 2)) == 2
    used = set(re.findall(r"(?<![:\w])sandproof_\w+", (ROOT / "docs/examples/prometheus.yml").read_text()))
    assert used and used <= {name.split("{")[0] for name in samples}


def test_another_target():
    results = batch([bash("cat", stdin="in"), bash("true", collect="*")], "--target", "local", code=1)
    assert (results[1]["stdout"], results[1]["warm"], results[1]["enforcement"]["syscalls"]) == ("in", False, "none")
    assert results[2]["status"] == "invalid" and "collect" in results[2]["error"]


def test_listed_variables_are_passed_and_a_job_outranks_them():
    write("config.yml", "env_vars: {pass_to_sandbox: [PASSED]}")
    results = batch([bash("echo $PASSED $OTHER"), bash("echo $PASSED", env={"PASSED": "own"})], *QUICK,
                    env={"PASSED": "listed", "OTHER": "unlisted"})
    assert [(results[n]["stdout"], results[n]["warm"]) for n in (1, 2)] == [("listed\n", True), ("own\n", True)]


@pytest.mark.parametrize("flags, message", [
    (["--workers", "0"], "--workers"), (["--rate", "0"], "--rate"), (["--cache-ttl", "1s"], "needs --cache"),
    (["--warm", "pyton"], "python"), (["missing.jsonl"], "cannot open"), (["."], "cannot read"),
    (["--metrics", "no/m.json"], "cannot write"), (["--audit-log", "no/log"], "audit log"),
    (["--target", "native", "--warm", "bash"], "only to the target pool"),
])
def test_bad_usage(flags, message):
    assert message in sandproof("batch", "--workers", 1, *flags, code=2).stderr


@pytest.mark.parametrize("steps, message", [
    ("[{wait: nobody}]", "no earlier job"), ("[{wait: {pool: {bussy: 1}}}]", "busy"),
    ("[{op: health, sleep: 1}]", "step of its own"), ("[{id: a, code: x}]", "language"),
])
def test_mistakes_in_a_batch_case_are_found_before_it_runs(steps, message):
    suite = write("s.yaml", "{version: 1, suite: s, category: unit, cases: [{id: a, batch: {steps: %s}, "
                            "expect: {exit_code: 0}}]}" % steps)
    done = sandproof("check", suite, code=2)
    assert message in done.stdout + done.stderr


def holds(pid, text):
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            memory.seek(start % (1 << 63))
            if line.split()[1] == "rw-p" and end - start < 1 << 25 and text in memory.read(end - start):
                return True
    return False


def test_no_parser_is_a_copy_of_the_service_as_it_runs():
    """Such a copy would have the locks that other threads held, and now and then hang. It would hold jobs too."""
    def parsers():
        return [pid for pid in descendants(pool.process.pid)
                if os.listdir(f"/proc/{pid}/fd") == ["0"] and "Seccomp:\t2" in Path(f"/proc/{pid}/status").read_text()]

    with service("--workers", 1, "--validate", "--target", "native", "--cache") as pool:
        assert pool.ask({"argv": ["true"], "id": "-" * 100 + "decoy of an earlier job"})["status"] == "refused"
        for turn in range(2):
            eventually(lambda: pool.ask(bash(f"echo {turn}", id="-" * 100 + "decoy of this job"))["status"] == "ok")
            parser = max(parsers())
            assert holds(pool.process.pid, b"decoy of") and not holds(parser, b"decoy of")
            os.kill(parser, signal.SIGKILL)
