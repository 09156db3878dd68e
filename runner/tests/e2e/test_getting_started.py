"""What a newcomer tries first: their own files beside the bundled ones, and a launcher that does not start yet."""
import json

from harness import run_cases, sandproof, write
from suites import ids, shell, suite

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
