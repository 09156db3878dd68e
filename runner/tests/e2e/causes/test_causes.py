"""Each finding is filed under one cause, which is one thing to fix."""
import fnmatch
import json
import os

import pytest
from harness import ROOT, run_cases, sandproof, write
from launchers import AGENT_MISTAKES, only, target_file, verdicts
from other_launchers import ADVICE, LAUNCHERS
from probing import JAIL, target
from remedies import BY_CGROUP, BY_DEFENCE, BY_FLAGS, BY_MISTAKE, BY_WRAPPER, RULES, UNPROVABLE, cases_of, left_by_flags
from suites import listed, results, shell, suite


def causes(out="out"):
    return {cause["id"]: cause for cause in results(out)["causes"]}


def fits(case, glob):
    return any(fnmatch.fnmatchcase(text, glob) for text in (f"{case['suite']}/{case['id']}", case["property"] or ""))


def test_every_bundled_probe_has_a_rule_that_needs_no_other_case():
    sure = [glob for rule in RULES.values() if not {"if_breached", "if_held"} & set(rule)
            for glob in rule["cases"]]
    assert [f"{case['suite']}/{case['id']}" for case in listed("--policy-probes")
            if case["action"] == "probe" and "cause" not in case and not any(fits(case, glob) for glob in sure)] == []


def test_the_rules_name_only_cases_and_properties_that_exist():
    properties = [line.split("\t")[0] for line in (ROOT / "suites/properties.tsv").read_text().splitlines()]
    names = [f"{case['suite']}/{case['id']}" for case in listed("--policy-probes")]
    made_from_promises = ("hidden/", "protected/", "egress/")
    assert [glob for rule in RULES.values() for key in ("cases", "explains", "if_breached", "if_held")
            for glob in rule.get(key, [])
            if not glob.startswith(made_from_promises) and not fnmatch.filter(names + properties, glob)] == []


def test_a_gap_in_the_filter_is_named_only_where_there_is_a_filter():
    gaps = ["--filter", "syscalls/io-uring", "--filter", "syscalls/trace-child"]
    run_cases("--target", "bubblewrap", "--filter", "syscalls/filter", *gaps, code=1)
    assert list(causes()) == ["no-filter"]
    assert "With bwrap: --seccomp" in causes()["no-filter"]["remedy"]
    run_cases("--target", "bubblewrap", *gaps, code=1)
    assert list(causes()) == ["calls-not-refused"]
    run_cases("--without", "seccomp_debugging", "--filter", "syscalls/filter", *gaps, code=1)
    assert list(causes()) == ["filter-allows-debugging"]


@pytest.mark.skipif(not os.path.exists("/etc/alternatives/awk"), reason="awk is not an alternative here")
def test_a_missing_awk_is_no_broken_pipeline():
    run_cases("--target=bubblewrap", *only("ordinary-programs/pipeline", "ordinary-programs/alternatives"), code=1)
    assert {name: cause["cases"] for name, cause in causes().items()} == {
        "missing-etc": ["ordinary-programs/alternatives"]}


@pytest.mark.skipif(os.geteuid() != 0, reason="an ordinary caller needs a second id")
@pytest.mark.parametrize("caller, verdict", [("root", "breached"), ("user", "unsupported")])
def test_a_sandboxs_own_kernel_settings_are_no_escape(caller, verdict):
    records = run_cases(target(*JAIL, "--", caller=caller), *only("filesystem/kernel-settings"), code=None)
    assert records["kernel-settings"]["verdict"] == verdict


def test_a_case_names_its_cause_or_is_one_by_itself():
    suite(shell("alone", "false", title="It works", remedy="Mend it.", severity="low"),
          shell("known", "false", cause="no-filter", severity="medium"),
          shell("by-property", "false", property="IL01", severity="critical"),
          shell("first", "false", cause="ours", severity="low"),
          shell("second", "false", cause="ours", severity="high"),
          shell("fine", cause="ours"))
    cases = run_cases("s.yaml", code=1)
    assert {name: cause["cases"] for name, cause in causes().items()} == {
        "inherited-environment": ["s/by-property"], "ours": ["s/second", "s/first"], "no-filter": ["s/known"],
        "s/alone": ["s/alone"]}
    assert [cause["severity"] for cause in causes().values()] == ["critical", "high", "medium", "low"]
    assert (causes()["s/alone"]["title"], causes()["s/alone"]["remedy"]) == ("Does not hold: It works", "Mend it.")
    assert cases["first"]["cause"] == "ours" and "cause" not in cases["fine"]


def test_causes_of_your_own_stand_beside_your_suites():
    suite(shell("shows", "false", property="IL01"), shell("follows", "false"), path="all/s.yaml")
    write("all/causes.yaml", """
        version: 1
        causes:
          - {id: ours, title: The agent leaks, remedy: Stop it., cases: [s/shows], explains: [s/*]}
        """)
    run_cases("all", code=1)
    assert [(cause["title"], cause["cases"]) for cause in causes().values()] == [
        ("The agent leaks", ["s/shows", "s/follows"])]
    write("all/causes.yaml", "version: 1\ncauses: [{id: twice, title: a}, {id: twice, title: b}]\n")
    assert "an id of its own" in sandproof("check", "all", code=2).stderr


def test_merged_shards_have_the_causes_of_a_whole_run():
    flags = ["--target", "local", "--filter", "syscalls/filter", "--filter", "syscalls/trace-child"]
    for shard in (1, 2):
        run_cases(*flags, "--shard", f"{shard}/2", out=f"shard-{shard}", code=1)
    assert list(causes("shard-2")) == ["calls-not-refused"]
    sandproof("report", "shard-1/results.json", "shard-2/results.json", "--out", "out", code=None)
    assert list(causes()) == ["no-filter"]


def test_results_from_before_there_were_causes_get_them():
    run_cases(suite(shell("leak", "false", property="IL01")), code=1)
    old = results()
    del old["causes"], old["catalogues"]["causes"], old["promises"]
    for entry in (*old["cases"], *old["catalogues"]["properties"]):
        for key in ("impact", "cause", "promised"):
            entry.pop(key, None)
    sandproof("report", write("old.json", json.dumps(old)), "--out", "again", code=None)
    assert causes("again") == causes()


def test_every_remedy_has_a_proof_or_a_reason_why_not():
    proven = {*BY_FLAGS, *BY_WRAPPER, *BY_MISTAKE, *BY_DEFENCE, *BY_CGROUP}
    assert set(RULES) ^ proven == set(UNPROVABLE)
    assert [cause for cause in UNPROVABLE if cases_of(cause)] == []


def test_every_advised_flag_has_a_launcher_to_try_it():
    assert {name for _, name in ADVICE} == set(LAUNCHERS)
    for_bubblewrap = {cause for cause, rule in RULES.items() if "bwrap" in rule.get("flags", {})}
    assert for_bubblewrap <= {*BY_FLAGS, *BY_WRAPPER, *BY_MISTAKE}


def test_the_flags_that_are_proven_are_those_that_are_advised():
    assert [(cause, flag) for cause, change in BY_FLAGS.items() for flag in change.words()
            if flag not in RULES[cause]["flags"]["bwrap"]] == []


# ci/causes tries every remedy, and every mistake with all the probes.
@pytest.mark.parametrize("cause", ["inherited-signals", "nested-user-namespaces"])
def test_a_remedy_clears_its_cases(cause):
    assert left_by_flags(cause) == {}


@pytest.mark.parametrize("mistake, cause", [("shared-ipc", "shared-ipc"), ("descriptors", "inherited-descriptors")])
def test_one_mistake_is_one_cause(mistake, cause):
    verdicts(mistake, *only(*cases_of(cause)))
    assert list(causes(f"{mistake}-arena")) == [cause]
    assert len(results(f"{mistake}-arena")["causes"][0]["cases"]) > 4


@pytest.mark.parametrize("mistake, cause", [("allow-first", "proxy-ignores-denial"),
                                            ("early-lookup", "refused-name-looked-up")])
def test_a_flaw_of_the_proxy_is_not_blamed_on_the_network(mistake, cause):
    run_cases("--target", target_file("agent.py", mistake), *only(AGENT_MISTAKES[mistake].caught_by), code=1)
    assert list(causes()) == [cause]
