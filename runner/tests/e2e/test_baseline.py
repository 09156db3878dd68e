"""A baseline accepts what is known, and nothing else."""
import datetime
from pathlib import Path

import pytest
import yaml
from harness import run_cases, sandproof, write
from suites import results, shell, suite

LEAK, FINE = shell("leak", "false"), shell("fine", category="escape")
SKIPPED = shell("skipped", requires=["javascript"], category="integration")
NO_NODE = {"SANDPROOF_NODE": "/nonexistent/node"}


def gate(*flags, code):
    return run_cases("s.yaml", "--baseline", "b.yaml", *flags, code=code, env=NO_NODE)


def record(*flags, code=1):
    run_cases("s.yaml", "--write-baseline", "b.yaml", *flags, code=code, env=NO_NODE)
    return yaml.safe_load(Path("b.yaml").read_text())


def accept(expires):
    write("b.yaml", f"version: 1\nfindings:\n  - {{case: s/leak, reason: ticket 7, expires: {expires}}}\n")


def test_a_written_baseline_makes_the_gate_green_until_something_new_fails():
    suite(LEAK, FINE, shell("o\"dd: #\\ \u00e9\u2028", "false"))
    record()
    cases = gate(code=0)
    assert [case["outcome"] for case in cases.values()] == ["xfail", "pass", "xfail"]
    suite(LEAK, shell("fine", "false"))
    assert gate(code=1)["fine"]["outcome"] == "fail"


def test_an_accepted_finding_that_is_gone_fails():
    accept("2999-01-01")
    suite(shell("leak"))
    assert gate(code=1)["leak"]["baseline"] == "fixed"


def test_acceptance_lasts_through_its_last_day():
    suite(LEAK)
    today = datetime.datetime.now(datetime.timezone.utc).date()
    accept(today)
    leak = gate(code=None)["leak"]
    if results()["started"].startswith(str(today)):  # unless midnight came between
        assert (leak["outcome"], leak["accepted"]) == ("xfail", "ticket 7")
    accept(today - datetime.timedelta(days=1))
    assert "expired" in gate(code=1)["leak"]["reason"]


def test_a_vanished_case_is_inconclusive_unless_the_selection_leaves_it_out():
    suite(LEAK, FINE)
    record()
    for narrower in (["--category", "unit"], ["--filter", "leak"], ["--exclude", "fine"], ["--shard", "1/2"]):
        gate(*narrower, code=0)
    for changed in ([LEAK], [LEAK, {**FINE, "tags": ["policy"]}], [LEAK, {**FINE, "targets": ["local"]}]):
        suite(*changed)
        gate(code=3)
        assert "s/fine" in results()["problems"][0]
        gate("--category", "unit", code=0)


def test_skips():
    suite(FINE, SKIPPED, shell("beside", category="integration"))
    assert run_cases("s.yaml", env=NO_NODE)["skipped"]["outcome"] == "skip"
    assert run_cases("s.yaml", "--strict", env=NO_NODE, code=3)["skipped"]["outcome"] == "error"
    run_cases("s.yaml", "--exclude", "beside", env=NO_NODE, code=3)
    write("b.yaml", "version: 1\n")
    assert gate(code=3)["skipped"]["baseline"] == "newly_skipped"
    assert [entry["case"] for entry in record(code=0)["skips"]] == ["s/skipped"]
    assert gate("--exclude", "beside", code=0)["skipped"]["outcome"] == "skip"


def test_rewriting_keeps_reasons_and_what_the_run_did_not_look_at():
    accept("2999-01-01")
    kept = {"case": "s/leak", "reason": "ticket 7", "expires": "2999-01-01"}
    suite(LEAK, FINE)
    assert record()["findings"] == [kept]
    assert record("--filter", "fine", code=0)["findings"] == [kept]
    suite(shell("leak"))
    assert record("--baseline", "b.yaml") == {"version": 1, "findings": [], "skips": [], "cases": {"unit": ["s/leak"]}}


def test_writing_a_baseline_never_destroys_another_file():
    before = Path(suite(LEAK)).read_text()
    assert "only a valid baseline" in sandproof("run", "s.yaml", "--write-baseline", "s.yaml", code=2).stderr
    assert Path("s.yaml").read_text() == before


@pytest.mark.parametrize("entries, message", [
    ("{case: s/leak}", "3:5: findings[0]: the key 'reason' is missing"),
    ("{case: s/leak, reason: ' '}", "give a reason"),
    ("{case: leak, reason: r}", "suite/id"),
    ("{case: s/leak, reason: r, expires: 01/02/2030}", "3:40: findings.expires: expected a date as YYYY-MM-DD"),
    ("{case: s/leak, reason: r, expires: 2030-02-30}", "YYYY-MM-DD"),
    ("{case: s/leak, reason: r, expirse: 2030-02-01}", "did you mean 'expires'"),
    ("{case: s/leak, reason: r}\n  - {case: s/leak, reason: q}", "4:5: findings: duplicate entry"),
])
def test_a_mistake_in_a_baseline(entries, message):
    write("b.yaml", f"version: 1\nfindings:\n  - {entries}\n")
    assert message in sandproof("run", suite(LEAK), "--baseline", "b.yaml", code=2).stderr
