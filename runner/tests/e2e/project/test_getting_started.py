"""What a newcomer tries first: their own files beside the bundled ones, and a launcher that does not start yet."""
import json

import pytest
from harness import run_cases, sandproof, write
from suites import ids, results, shell, suite

TARGET = "version: 1\ntarget: mine\ncommand: [env, '{argv}']\n"


def test_bundled_adds_the_bundled_suites_to_those_named():
    suite(shell("mine"))
    assert ids("s.yaml") == ["mine"]
    assert ids("s.yaml", "--bundled") == [*ids(), "mine"]


def test_check_takes_target_files_and_baselines():
    suite(shell("mine"), path="all/s.yaml")
    write("all/target.yaml", TARGET)
    write("all/baseline.yaml", "version: 1\nfindings: [{case: s/mine, reason: known}]\n")
    assert sandproof("check", "all/target.yaml").stdout == "No mistakes in 1 target file.\n"
    counts = json.loads(sandproof("check", "all", "--json").stdout)
    assert [counts[key] for key in ("valid", "suites", "targets", "baselines")] == [True, 1, 1, 1]
    write("all/target.yaml", TARGET + "plaecment: host\n")
    write("all/baseline.yaml", "version: 1\nfindings: [{case: s/mine}]\n")
    mistakes = sandproof("check", "all", code=2).stderr
    assert "target.yaml:4:1" in mistakes and "baseline.yaml:2:12" in mistakes


def test_a_target_file_given_as_a_suite_gets_advice():
    assert "name it with --target" in sandproof("run", write("target.yaml", TARGET), code=2).stderr


def test_replay_takes_the_folder_of_a_run():
    run_cases(suite(shell("mine", "echo replayed")))
    assert "replayed" in sandproof("replay", "s/mine", "--from", "out").stdout


def why_it_did_not_start(**keys):
    write("t.yaml", json.dumps({"version": 1, "target": "mine", **keys}))
    run_cases(suite(shell("mine")), "--target", "t.yaml", code=3)
    return results()["problems"][0]


def test_both_ends_of_a_long_complaint_are_shown():
    problem = why_it_did_not_start(command=["sh", "-c", "echo FIRST >&2; seq 5000 >&2; echo LAST >&2; exit 7"])
    assert "code 7" in problem and "FIRST" in problem and problem.endswith("LAST") and "hint" not in problem


@pytest.mark.parametrize("name, spelling", [("jail.conf", "{here}/jail.conf"), ("my jail.conf", "{here}/my jail.conf"),
                                            ("jail.conf", "jail.conf")])
def test_a_file_that_the_arena_lacks_gets_a_hint(name, spelling):
    path = write(name, "")
    command = ["sh", "-c", 'cat "$0" && exec "$@"', spelling]
    assert f"the arena lacks {path}, which this machine has; add it to 'needs' or 'files'" in why_it_did_not_start(
        command=command)


def test_a_file_that_the_arena_has_gets_no_hint():
    path = write("jail.conf", "")
    assert "hint" not in why_it_did_not_start(command=["sh", "-c", f"echo bad: {path} /usr /no/such >&2"],
                                              files=["jail.conf"])
