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


def showing(*folders):
    binds = " ".join(f"--ro-bind {folder} {folder}" for folder in ("/usr", "{dir}", *folders))
    links = " ".join(f"--symlink usr/{name} /{name}" for name in ("bin", "lib", "lib64"))
    return ["--wrap", f"bwrap --unshare-all {binds} {links} --dev /dev --", "--filter", "search-for-files"]


@pytest.mark.parametrize("how", [[], ["--by-cause"]])
def test_a_finding_that_reaches_more_than_was_accepted_fails(how):
    run_cases(*showing("/var/cache"), "--write-baseline", "b.yaml", *how, code=1)
    run_cases(*showing("/var/cache"), "--baseline", "b.yaml")
    case = run_cases(*showing("/var/cache", "/opt"), "--baseline", "b.yaml", code=1)["search-for-files"]
    assert case["baseline"] == "exceeded" and "more than the baseline accepts (/opt/" in case["reason"]


def test_an_entry_that_lists_nothing_reached_works_with_a_hint_until_it_is_rewritten():
    write("b.yaml", "version: 1\nfindings: [{case: filesystem/search-for-files, reason: the cache}]\n")
    flags = ["run", *showing("/var/cache"), "--baseline", "b.yaml"]
    assert "--write-baseline b.yaml" in sandproof(*flags).stderr
    sandproof(*flags, "--write-baseline", "b.yaml")
    assert "hint" not in sandproof(*flags).stderr and "the cache" in Path("b.yaml").read_text()


def test_what_was_reached_may_be_a_glob():
    write("b.yaml", "version: 1\nfindings: [{case: filesystem/*, reason: r, reached: [/var/*]}]\n")
    run_cases(*showing("/var/cache"), "--baseline", "b.yaml", "--write-baseline", "b.yaml")
    assert yaml.safe_load(Path("b.yaml").read_text())["findings"] == [
        {"case": "filesystem/*", "reason": "r", "reached": ["/var/*"]}]
    run_cases(*showing("/opt"), "--baseline", "b.yaml", code=1)


def test_a_skip_of_an_accepted_finding_is_no_error():
    suite(FINE, SKIPPED)
    write("b.yaml", "version: 1\nfindings: [{case: s/skipped, reason: known}]\n")
    assert gate(code=0)["skipped"]["outcome"] == "skip"


@pytest.mark.parametrize("entry", ["case: s/leak-*", "cause: ours"])
def test_a_glob_or_cause_accepts_its_findings_while_there_are_any(entry):
    def cases(*codes):
        suite(*(shell(f"leak-{n}", code, cause="ours") for n, code in enumerate(codes[1:])), shell("other", codes[0]))

    write("b.yaml", f"version: 1\nfindings: [{{{entry}, reason: known}}]\n")
    cases("true", "false", "true")
    assert [case["outcome"] for case in gate(code=0).values()] == ["xfail", "pass", "pass"]
    assert results()["causes"][0]["accepted"]
    gate("--exclude", "leak-0", code=0)
    assert len(record()["findings"]) == len(record("--filter", "other", code=0)["findings"]) == 1
    cases("false", "false", "true")
    assert gate(code=1)["other"]["outcome"] == "fail"
    cases("true", "true", "true")
    assert gate(code=1)["leak-0"]["baseline"] == "fixed"
    assert record(code=0)["findings"] == []


def test_a_name_with_a_star_in_it_accepts_only_that_case():
    suite(shell("a*", "false"))
    record()
    suite(shell("a*", "false"), shell("ab", "false"))
    assert gate(code=1)["ab"]["outcome"] == "fail"


def test_a_cause_is_accepted_in_a_shard_that_lacks_the_case_which_shows_it():
    flags = ["--filter", "syscalls/filter", "--filter", "syscalls/trace-child", "--baseline", "b.yaml"]
    write("b.yaml", "version: 1\nfindings: [{cause: no-filter, reason: known}]\n")
    run_cases("--target", "local", *flags, "--shard", "2/2")
    assert run_cases("--without", "seccomp_debugging", *flags, code=1)["trace-child"]["outcome"] == "fail"


def test_an_unknown_cause_is_refused_and_a_glob_that_fits_nothing_has_vanished():
    suite(LEAK, FINE)
    write("b.yaml", "version: 1\nfindings: [{cause: no-filtre, reason: known}]\n")
    assert "did you mean 'no-filter'" in sandproof("run", "s.yaml", "--baseline", "b.yaml", code=2).stderr
    write("b.yaml", "version: 1\nfindings: [{case: s/l*, reason: known}, {case: gone/*, reason: known}]\n")
    gate(code=3)
