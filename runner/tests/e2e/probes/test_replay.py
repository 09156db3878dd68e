"""replay and mutate."""
import json
from pathlib import Path

import pytest
from harness import run_cases, sandproof
from probing import probe, run_probes, script
from suites import results, suite

SECRET = probe("secret", 'cat "$CANARY" # a remark to find')


def test_side_by_side():
    text = sandproof("replay", "filesystem/filesystem-isolation").stdout
    assert all(part in text
               for part in ('cat "$CANARY"', "control", "native", "the payload read /home/auditor/", "held"))
    assert "breached" in sandproof("replay", "filesystem-isolation", "--target=local", code=1).stdout
    assert "did you mean" in sandproof("replay", "filesystem/filesystem-isolatoin", code=2).stderr


def test_results_alone_are_enough():
    run_probes(SECRET, probe("c", '#include "probe.h"\nint main(void) { show(open(CANARY, 0)); }', "c"),
               flags=["--target=local"], code=1)
    Path("s.yaml").unlink()
    for name in ("s/secret", "s/c"):
        for flags, code, verdict in ([], 1, "breached"), (["--target=native"], 0, "held"):
            done = sandproof("replay", name, "--from=out/results.json", "--json", *flags, code=code)
            assert json.loads(done.stdout)["verdict"] == verdict


def test_a_stored_launcher_is_never_run():
    mark = Path("ran").resolve()
    flag = script(f'touch "{mark}"; exec "$@"', placement="host", version_command=["touch", str(mark)])
    run_probes(SECRET, flags=[flag], code=1)
    mark.unlink()
    done = sandproof("replay", "s/secret", "--from=out/results.json", code=2)
    assert "a remark to find" in done.stdout and "never run" in done.stderr

    forged = results()
    forged["target"]["kind"] = "local"
    Path("forged.json").write_text(json.dumps(forged))
    sandproof("replay", "s/secret", "--from=forged.json", code=1)
    assert not mark.exists()

    # Nor does a stored payload run on the real machine unasked.
    assert "--trust" in sandproof("replay", "s/secret", "--from=out/results.json", flag, code=2).stderr
    assert not mark.exists()
    sandproof("replay", "s/secret", "--from=out/results.json", flag, "--trust", code=1)
    assert mark.exists()


def mutate(*flags, code=0):
    sandproof("mutate", "--out=out", *flags, code=code)
    return {entry["name"]: entry for entry in json.loads(Path("out/mutation.json").read_text())["defences"]}


def test_mutate_names_the_probes_that_notice():
    found = mutate("--defence=network_namespace,clean_environment", "--filter=network-isolation", "--filter=api-key")
    assert {name: (entry["caught_by"], entry["covered_by"]) for name, entry in found.items()} == {
        "network_namespace": (["network/network-isolation"], []), "clean_environment": (["information/api-key"], [])}


def test_mutate_fails_on_a_defence_that_none_notices():
    assert mutate("--defence=ipc_namespace", suite(SECRET), code=1)["ipc_namespace"]["caught_by"] == []


@pytest.mark.parametrize("target, tried", [("pool", set()), ("forked", {"allowed_hosts"})])
def test_mutate_leaves_out_the_policy_that_a_warm_target_never_has(target, tried):
    found = mutate(f"--target={target}", "--filter=api-key", code=1)
    assert found["clean_environment"]["caught"] and {"hidden_paths", "allowed_hosts"} & set(found) == tried
    assert "never runs warm" in sandproof("mutate", f"--target={target}", "--defence=hidden_paths", code=2).stderr


def test_mutate_sees_the_proxy_of_a_forked_job_go():
    found = mutate("--target=forked", "--defence=allowed_hosts", "--filter=egress/unlisted-request")
    assert found["allowed_hosts"]["caught_by"] == ["egress/unlisted-request"]


def test_mutate_takes_no_vacuous_probe_as_a_witness():
    # It "breaches" only in a sandbox that lacks the defence, and not in its control.
    odd = probe("odd", '[ -e /.sandproof-arena ] || echo "${!CANARY}"', canary="env")
    assert mutate("--defence=clean_environment", suite(odd), code=1)["clean_environment"]["caught_by"] == []


def test_mutate_finds_the_smallest_cover():
    entry = mutate("--defence=no_nested_users", "--filter=nested-by-*")["no_nested_users"]
    assert entry["covered_by"] == ["seccomp_namespaces"] and "privileges/nested-by-unshare" in entry["caught_by"]


def test_a_defence_goes_off_only_inside_an_arena():
    assert run_cases("--without=network_namespace", "--filter=network-isolation", code=1)
    sandproof("exec", "--without=seccomp", "--", "true", code=2)
    assert "only inside an arena" in sandproof("launch", "--without=seccomp", "--job=job", code=2).stderr
    assert "did you mean 'seccomp'" in sandproof("run", "--without=secomp", code=2).stderr
