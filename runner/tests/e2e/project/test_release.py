"""The two promises: what was written against a release keeps working, and what it stored still opens whole.

fixtures/formats/1/ holds what the first release offered and wrote. Add to the product freely; never edit those files.
"""
import json
import shutil
from pathlib import Path

import interface
import pytest
from harness import json_lines, sandproof
from interface import KEPT, printed

RELEASED = json.loads((KEPT / "interface.json").read_text())


@pytest.mark.parametrize("part", ["flags", "names"])
def test_no_command_flag_or_name_is_gone(part):
    now = getattr(interface, part)()
    assert [kind for kind in RELEASED[part] if kind not in now] == []
    assert [(kind, name) for kind, names in RELEASED[part].items() for name in names if name not in now[kind]] == []


@pytest.mark.parametrize("group", RELEASED["fields"])
def test_no_exit_code_or_json_field_has_changed(group):
    """A figure may be null on one machine and not on another, and then so is all beneath it."""
    now = interface.fields(interface.OUTPUTS[group]())
    null = tuple(path + step for path, types in now.items() if not types for step in ".[")
    then = {path: set(types.split()) for path, types in RELEASED["fields"][group].items()}
    assert [path for path in then if path not in now and not path.startswith(null)] == []
    assert {path: now[path] for path, types in then.items() if types and now.get(path, types) - types} == {}


def holds(now, then):
    """Whether `now` is `then`, but for added fields."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


def kept(name):
    return json.loads((KEPT / name).read_text())


def test_a_suite_target_and_baseline_give_the_same_run():
    flags = ["--target", "target.yaml", "suite.yaml", "--baseline", "baseline.yaml", "--out", Path("out").resolve()]
    [now] = printed("run", *flags, cwd=KEPT)
    same = ("definition", "outcome", "baseline", "verdict")
    then = [{key: case[key] for key in same if key in case} for case in kept("results.json")["cases"]]
    assert holds(now["cases"], then)


@pytest.mark.parametrize("name", ["results.json", "audit.json"])
def test_results_open_whole(name):
    then = kept(name)
    sandproof("report", KEPT / name, "--out", "again", code=then["summary"]["exit_code"])
    assert holds(json.loads(Path("again/results.json").read_text()), then)


def test_a_stored_case_replays():
    flags = ["--from", KEPT / "results.json", "--target", "native"]
    [record] = printed("replay", "formats/probe", *flags, code=1)  # its `expect` wants a breach
    assert record["verdict"] == "held"


def test_mutation_and_bench_results_enter_a_report():
    sandproof("report", KEPT / "results.json", "--mutation", KEPT / "mutation.json", "--bench", KEPT / "bench.json",
              "--out", "out")
    page = Path("out/report.md").read_text().replace("\\", "")
    assert "host_name" in page and "| count " in page


def test_workloads_compare_with_their_history():
    shutil.copy(KEPT / "history.jsonl", ".")
    [now] = printed("bench", KEPT / "workloads.yaml", "--runs", 3, "--history", "history.jsonl",
                    "--compare", KEPT / "bench.json", "--tolerance", 10000)
    assert now["comparison"][0]["verdict"] in ("same", "improved")
    assert now["trend"][0]["medians_ms"][0] == kept("history.jsonl")["results"][0]["total"]["median_ms"]
    assert Path("history.jsonl").read_text().startswith((KEPT / "history.jsonl").read_text())


def test_a_policy_means_the_same():
    code = "import billing, os\nbilling.charge()\n"
    [result] = printed("validate", "--policy", KEPT / "policy.yaml", "--lang", "python", "-c", code, code=1)
    risks = {(found["rule"], found["risk"]) for found in result["findings"]}
    assert risks >= {("network", "high"), ("forbidden-import", "high")}


def test_settings_jobs_and_an_audit_log_serve_as_before():
    for name, place in ("config.yml", "config.yml"), ("dotenv", ".env"), ("audit.jsonl", "audit.jsonl"):
        shutil.copy(KEPT / name, place)
    assert sandproof("exec", "--", "printenv", "KEPT_WORD").stdout == "two\twords\n"
    results = json_lines(sandproof("batch", "--audit-log", "audit.jsonl", KEPT / "jobs.jsonl").stdout)
    assert {result["id"]: result["stdout"] for result in results} == {"all": "one two three four\n", 2: "a command\n"}
    [old, *new] = json_lines(Path("audit.jsonl").read_text())
    assert old == kept("audit.jsonl") and [line.keys() >= old.keys() for line in new] == [True, True]
