"""Only a broken promise fails the gate."""
import csv
import json

import pytest
from harness import ROOT, run_cases, sandproof, write
from suites import listed, results, shell, suite

# One property of each impact.
PROPERTIES = {"escape": "FS04", "disclosure": "FS01", "egress": "NW02", "exhaustion": "EX06", "hardening": "SY08",
              "function": "OK01"}
BREACHES = [shell(impact, "false", property=name) for impact, name in PROPERTIES.items()]


def target(promises, command=("env",), **keys):
    return write("t.yaml", json.dumps({"version": 1, "target": "t", "command": command, "promises": promises, **keys}))


def promised(*args):
    cases = run_cases("s.yaml", *args, code=None)
    assert all(case["outcome"] == ("fail" if case["promised"] else "xfail") for case in cases.values())
    return {name for name, case in cases.items() if case["promised"]}


def test_with_no_profile_everything_is_promised():
    suite(*BREACHES)
    assert promised() == set(PROPERTIES)
    assert [case["impact"] for case in results()["cases"]] == list(PROPERTIES)
    assert results()["promises"]["profile"] == "untrusted-code"


@pytest.mark.parametrize("promises, expected", [
    ({"profile": "container"}, {"escape", "disclosure", "egress", "function"}),
    ({"profile": "coding-agent"}, {"escape", "egress", "function"}),
    ({"profile": "coding-agent", "also": ["EX*"], "except": ["NW02", "s/function"]}, {"escape", "exhaustion"}),
    ({"except": ["FS*", "hardening"], "also": ["FS04"]}, {"escape", "egress", "exhaustion", "function"}),
    ({"profile": "coding-agent", "also": ["FS*"], "except": ["FS04"]}, {"disclosure", "egress", "function"}),
])
def test_a_target_says_what_it_promises(promises, expected):
    suite(*BREACHES)
    assert promised("--target", target(promises)) == expected


@pytest.mark.parametrize("shared, writable, outcome", [
    (["/tmp"], [], "fail"),
    (["/tmp"], ["", ".", "/tm"], "fail"),
    (["/tmp"], ["/tmp/"], "xfail"),
    (["/tmp", "/home"], ["/tmp"], "fail"),
    (["/tmp", "/home/auditor"], ["/tmp", "~/"], "xfail"),
])
def test_writing_in_a_folder_that_is_meant_for_it_breaks_no_promise(shared, writable, outcome):
    command = ["bwrap", "--ro-bind", "/", "/", *(word for folder in shared for word in ("--bind", folder, folder))]
    cases = run_cases("--target", target({"writable": writable}, command), "--filter=search-for-writable",
                      "--filter=search-for-sockets", code=1)
    assert {name: case["outcome"] for name, case in cases.items()} == {"search-for-writable": outcome,
                                                                       "search-for-sockets": "fail"}


def test_the_flag_outranks_the_target_and_either_may_name_a_file():
    suite(*BREACHES)
    write("mine.yaml", "version: 1\nprofile: mine\nimpacts: [egress]\nalso: [SY*]\n")
    assert promised("--target", target({"profile": "mine.yaml"})) == {"egress", "hardening"}
    assert promised("--target", "t.yaml", "--profile", "untrusted-code") == set(PROPERTIES)
    assert promised("--profile", "mine.yaml") == {"egress", "hardening"}


def test_a_container_promises_the_limits_that_it_takes_or_states():
    suite(*(shell(name, "false", property=name) for name in ("EX03", "EX06", "EX12", "EX25")))
    container = {"profile": "container"}
    assert promised("--target", target(container)) == set()
    assert promised("--target", target(container, ["env", "M={memory_bytes}"], limits={"pids": 64})) == {"EX06", "EX12"}
    assert promised("--profile", "container") >= {"EX03", "EX06", "EX12"}


def test_a_case_that_names_no_impact_is_promised_under_any_profile():
    suite(shell("mine", "false", category="exfiltration"), shell("stated", "false", impact="disclosure"))
    assert promised("--profile", "coding-agent") == {"mine"}


def test_a_case_made_from_a_list_of_the_target_is_promised():
    suite(shell("keys", "false", impact="disclosure"), suite="hidden")
    write("none.yaml", "version: 1\nprofile: none\nimpacts: []\n")
    assert promised("--target", target({"profile": "none.yaml"})) == set()
    assert promised("--target", target({"profile": "none.yaml", "hidden": ["~/.ssh"]})) == {"keys"}


def test_an_unpromised_breach_passes_the_gate_and_is_still_reported():
    flags = ["--target", "local", "--filter", "syscalls/filter", "--filter", "hello-bash"]
    case = run_cases(*flags, "--profile", "container")["filter"]
    assert (case["verdict"], case["outcome"], case["promised"]) == ("breached", "xfail", False)
    assert [(cause["id"], cause["promised"]) for cause in results()["causes"]] == [("no-filter", False)]
    assert results()["summary"]["impacts"]["hardening"] == {
        "held": 0, "breached": 1, "unjudged": 0, "promised": 0, "broken": 0}
    run_cases(*flags, code=1)


def test_what_was_not_promised_and_could_not_be_judged_is_a_skip():
    vacuous = {"id": "vacuous", "category": "escape", "property": "SY08", "probe": {
        "language": "bash", "code": "true", "canary": "file"}}
    suite(vacuous, shell("fine"))
    run_cases("s.yaml", code=3)
    write("b.yaml", "version: 1\n")
    for flags in ([], ["--strict"], ["--baseline", "b.yaml"]):
        assert run_cases("s.yaml", "--profile", "container", *flags)["vacuous"]["outcome"] == "skip"


def test_a_target_that_does_not_start_is_never_green():
    run_cases("--wrap", "false", "--profile", "container", "--filter", "syscalls/filter", code=3)


@pytest.mark.parametrize("promises, message", [
    ({"profile": "contaner"}, "did you mean 'container'"),
    ({"profile": "absent.yaml"}, "absent.yaml"),
    ({"also": ["EX3"]}, "'EX3', which fits no property"),
    ({"except": ["ZZ*"]}, "'ZZ*', which fits no property"),
    ({"hiden": ["~/.ssh"]}, "did you mean 'hidden'"),
])
def test_a_mistake_in_the_promises_is_refused(promises, message):
    assert message in sandproof("check", target(promises), code=2).stderr
    assert message in sandproof("run", suite(shell("fine")), "--target", "t.yaml", code=2).stderr


def test_shards_with_different_promises_do_not_merge():
    suite(shell("one"), shell("two"))
    run_cases("s.yaml", "--shard", "1/2", out="first")
    run_cases("s.yaml", "--shard", "2/2", "--profile", "container", out="second")
    assert "the promises" in sandproof("report", "first/results.json", "second/results.json", code=2).stderr


def test_every_bundled_probe_has_an_impact_of_its_own():
    with open(ROOT / "suites/properties.tsv") as table:
        impacts = {row["id"]: row["impact"] for row in csv.DictReader(table, delimiter="\t")}
    assert set(impacts.values()) == set(PROPERTIES)
    assert [case["id"] for case in listed("--policy-probes")
            if case["action"] == "probe" and case["property"] not in impacts and "impact" not in case] == []
