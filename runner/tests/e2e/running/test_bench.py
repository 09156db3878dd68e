"""`bench` on this machine's targets. Nothing here asserts on speed, except against a planted sleep."""
import csv
import json
import signal
import statistics
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, ROOT, eventually, run_cases, sandproof, write

QUICK = ["--lang", "bash", "--runs", "3", "--warmup", "0"]
PHASES = ["create", "run", "cleanup", "total"]


def bench(*args, **options):
    return json.loads(sandproof("bench", "--json", *args, **options).stdout)


def launcher(name, script):
    """A target that runs this shell text, in which "$@" is the job."""
    target = {"version": 1, "target": name, "command": ["sh", "-c", script, "-", "{argv}"]}
    return write(f"{name}.yaml", json.dumps(target))


@pytest.mark.parametrize("language, count", [("python", 8), ("javascript", 8), ("bash", 7)])
def test_every_bundled_workload_gives_its_expected_output(language, count):
    report = bench("--lang", language, "--runs=1", "--warmup=0")
    assert report["summary"] == {"runs": count, "ok": count, "failures": 0, "retried": 0}


def test_three_targets_need_no_set_up_and_every_format_has_the_same_figures():
    done = sandproof("bench", "hello", "--target=native", "--target=local", "--target=bubblewrap", "--baseline=local",
                     "--lang=bash", "--runs=7", "--out=out")
    results = json.loads(Path("out/bench.json").read_text())["results"]
    rows = list(csv.DictReader(Path("out/bench.csv").read_text().splitlines()))
    assert [(row["target"], row["phase"]) for row in rows] == [(r["target"], p) for r in results for p in PHASES]
    for result, row in zip(results, rows[3::4]):
        total, samples = result["total"], result["total"]["samples_ms"]
        assert len(samples) == 7 and total["median_ms"] == statistics.median(samples) == float(row["median_ms"])
        assert total["p99_ms"] == max(samples)
        assert total["stddev_ms"] == pytest.approx(statistics.stdev(samples), abs=0.002)
        assert samples[0] == pytest.approx(sum(result[phase]["samples_ms"][0] for phase in PHASES[:3]), abs=0.003)
        assert total["ratio"] == pytest.approx(total["median_ms"] / results[1]["total"]["median_ms"], abs=0.002)
        assert total["ratio_low"] <= total["ratio"] <= total["ratio_high"]
        shown = f"{total['median_ms']:.{2 if total['median_ms'] < 100 else 0}f}"
        assert shown in done.stdout and shown in Path("out/bench.md").read_text()


def test_targets_take_turns_and_warm_up_runs_are_not_counted(tmp_path):
    targets = [f"--target={launcher(name, f'printf {name} >>{tmp_path}/order; exec $@')}" for name in "ab"]
    assert bench("hello", *targets, "--lang=bash", "--runs=4", "--warmup=1")["summary"]["runs"] == 8
    assert Path("order").read_text() == "ab" + "abbaabba"


def test_runs_overlap_at_the_chosen_concurrency(tmp_path):
    meet = f"touch {tmp_path}/here$$; until set -- {tmp_path}/here*; [ $# -ge 3 ]; do sleep 0.01; done"
    assert bench("--target=local", *QUICK, "--concurrency=3", "--timeout=20", "-c", meet)["summary"]["ok"] == 3
    assert bench("hello", *QUICK, "--concurrency=3")["summary"]["ok"] == 3


@pytest.mark.parametrize("script, said", [("echo Goodbye", "wrong output: Goodbye"), ('"$@"; exit 7', "exit code 7")])
def test_a_wrong_run_is_a_failure_and_has_no_time(script, said):
    good, bad = bench("hello", *QUICK, "--target=local", "--target", launcher("bad", script), code=1)["results"]
    assert (good["ok"], bad["ok"], bad["failures"], bad["total"]) == (3, 0, 3, None)
    assert said in bad["errors"][0]["message"] and bad["errors"][0]["count"] == 3


def test_a_users_program_must_repeat_its_output_unless_told_otherwise():
    write("job.sh", "echo id $(date +%s%N)")
    assert bench("job.sh", *QUICK, code=1)["summary"]["failures"] == 2
    assert bench("job.sh", *QUICK, "--expect", "id ")["summary"]["ok"] == 3
    assert bench("job.sh", *QUICK, "--any-output")["summary"]["ok"] == 3
    write("mine.yaml", "workloads: [{name: count, argv: [wc, -c], stdin: abc, expect: {stdout: {contains: '3'}}}]")
    assert bench("mine.yaml", *QUICK)["results"][0]["workload"] == "count"


def test_a_name_stays_text_in_every_format():
    write("mine.yaml", json.dumps({"workloads": [{"name": '=1,"2"|<b>\x1b[2J', "argv": ["true"]}]}))
    assert "\x1b" not in sandproof("bench", "mine.yaml", *QUICK, "--out=out").stdout
    assert list(csv.reader(open("out/bench.csv")))[1][0] == '\'=1,"2"|<b>\x1b[2J'
    assert "\\|&lt;b&gt;" in Path("out/bench.md").read_text()


def stored(report, samples):
    """The report as if its one result had taken these times."""
    report["results"][0]["total"].update(samples_ms=samples, median_ms=statistics.median(samples))
    return write("before.json", json.dumps(report, indent=2))


@pytest.mark.parametrize("before, verdict, code", [
    ([1e-3] * 9, "regressed", 1), ([1e7] * 9, "improved", 0), ([1e-3] * 5 + [1e7] * 4, "same", 0),
    ([1, 1], "unknown", 3)])
def test_compare_fails_only_beyond_noise(before, verdict, code):
    arguments = ["--lang=bash", "--runs=9", "--warmup=0", "-c", "sleep 0.01"]
    report = bench(*arguments, "--compare", stored(bench(*arguments), before), code=code)
    assert report["comparison"][0]["verdict"] == verdict


def test_a_changed_program_is_not_compared():
    before = stored(bench(*QUICK, "-c", "true"), [1e7] * 9)
    assert "could not be compared" in sandproof("bench", *QUICK, "-c", ":", "--compare", before, code=3).stderr


def test_a_history_of_the_first_release_is_extended_past_a_torn_line():
    kept = (ROOT / "fixtures/bench/history-v1.jsonl").read_text() + '{"version":1,"prod'
    write("history", kept)
    assert "Trend" in sandproof("bench", "hello", *QUICK, "--history=history").stdout
    done = sandproof("bench", "hello", *QUICK, "--history=history", "--compare=history", "--tolerance=99999%", "--json")
    report, lines = json.loads(done.stdout), Path("history").read_text().splitlines()
    assert "1 incomplete line" in done.stderr and Path("history").read_text().startswith(kept + "\n")
    medians = [json.loads(line)["results"][0]["total"]["median_ms"] for line in lines if line.endswith("}")]
    assert report["trend"][0]["medians_ms"] == medians and len(medians) == 4


@pytest.mark.parametrize("args, said", [
    (["helo"], "hello"), (["--runs=0"], "runs"), (["--baseline=e"], "baseline"), (["--format=xml"], "format"),
    (["--target=local", "--target=local"], "two targets"), (["--compare=absent"], "absent"),
    (["--history=notes.txt"], "notes.txt:1"), (["--compare=later.json"], "later release"), (["notes.txt"], "--lang"),
    (["--out=notes.txt"], "notes.txt"), (["--runs=2", "--concurrency=3"], "concurrency")])
def test_bad_input_is_refused_before_anything_runs(args, said):
    write("notes.txt", "mine\n")
    write("later.json", '{"version": 2}')
    done = sandproof("bench", *args, code=2)
    assert said in done.stderr and "run 1" not in done.stderr and Path("notes.txt").read_text() == "mine\n"


def test_an_interrupt_prints_what_was_measured_and_stays_out_of_the_history(tmp_path):
    script = f"[ -e {tmp_path}/first ] && touch {tmp_path}/second && sleep 25; touch {tmp_path}/first"
    process = subprocess.Popen([BINARY, "bench", "--target=local", *QUICK, "--json", "--history=history", "-c", script],
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    eventually(Path("second").exists)
    process.send_signal(signal.SIGINT)
    output, progress = process.communicate(timeout=20)
    report = json.loads(output)
    assert (process.returncode, report["complete"], report["summary"]["runs"]) == (130, False, 1)
    assert "run 1 of 3" in progress and not Path("history").exists()


def test_a_case_holds_a_benchmark_to_its_budget():
    write("suite.yaml", """
        version: 1
        suite: sample
        category: performance
        defaults: {bench: {workloads: [hello], language: bash, runs: 2, warmup: 0}}
        cases:
          - {id: roomy, bench: {}, expect: {results: {all: {target: native, total: {median_ms: {lt: 1000000}}}}}}
          - {id: tight, bench: {}, expect: {results: {all: {total: {median_ms: {lt: 0}}}}}}
          - {id: broken, bench: {targets: [local, %s]}, expect: {complete: true}}
    """ % launcher("bad", "true"))
    assert [case["outcome"] for case in run_cases("suite.yaml", code=1).values()] == ["pass", "fail", "fail"]
