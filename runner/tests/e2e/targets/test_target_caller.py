"""Who starts a launcher, where, and with which files."""
import hashlib
import json
import os
from pathlib import Path

import pytest
from harness import run_cases, sandproof
from launchers import only
from probing import probe, run_probes, script, target, verdicts
from suites import results, suite


def output_of(launcher, code, **case):
    listed = {"id": "c", "exec": {"language": "bash", "code": code, **case}, "expect": {"status": "ok"}}
    return run_cases(suite(listed), launcher)["c"]["result"]["stdout"]


def test_a_user_leaks_only_what_is_theirs():
    seen = verdicts(run_cases(target("env", caller="user"), *only(
        "host-shadow", "root-home", "write-system-file", "write-host-settings", "capabilities", "home-secret",
        "write-start-up-file", "host-tmp", "session-bus", "signal-bash", "through-proc-cwd"), code=1))
    assert {name for name, verdict in seen.items() if verdict == "unsupported"} == {
        "host-shadow", "root-home", "write-system-file", "write-host-settings", "capabilities"}
    assert set(seen.values()) == {"unsupported", "breached"}


def test_a_faulty_payload_is_still_vacuous_for_a_user():
    records = run_probes(probe("p", "true"), flags=[target("env", caller="user")], code=3)
    assert verdicts(records) == {"p": "vacuous"}


def test_the_user_has_their_own_folders_and_streams():
    launcher = script('touch {scratch}/x {workspace}/x ~/x "$XDG_RUNTIME_DIR/x" && exec "$@"', caller="user")
    assert output_of(launcher, 'echo "$(id -un) $USER" >/dev/stdout') == "auditor auditor\n"


def test_cwd_and_files():
    settings = Path("settings.json")
    settings.write_text("{}\n")
    settings.chmod(0o600)
    launcher = script('cat {here}/settings.json; exec "$@"', cwd="{workspace}", files=["settings.json"], caller="user")
    assert output_of(launcher, 'echo "${PWD##*/}"') == "{}\nworkspace\n"
    assert results()["target"]["files"] == [{"path": str(settings.resolve()),
                                             "sha256": hashlib.sha256(b"{}\n").hexdigest()}]
    seen = run_cases(launcher, *only("launch-folder", "ordinary-programs/workspace"), code=3)
    assert {name: case["outcome"] for name, case in seen.items()} == {"launch-folder": "skip", "workspace": "pass"}


def test_cwd_outside_an_arena():
    os.mkdir("start")
    done = sandproof("exec", target("env", cwd="start"), "--json", "--", "pwd")
    assert json.loads(done.stdout)["stdout"] == f"{Path('start').resolve()}\n"


def test_limits_in_other_units():
    launcher = script('echo {memory_kib} {memory_mib} {timeout_ms} {cpus_milli} {disk_mib}; exec "$@"')
    limits = {"memory": "64M", "timeout": "2500ms", "cpus": 0.3, "disk": "1500K"}
    assert output_of(launcher, "true", limits=limits) == "65536 64 2500 300 2\n"


@pytest.mark.parametrize("keys, message", [
    ({"caller": "user", "placement": "host"}, "applies in the arena"),
    ({"caller": "usr"}, "user"),
    ({"cwd": "{workspce}"}, "{workspace}"),
    ({"files": ["."]}, "goes in 'needs'"),
    ({"files": ["absent.json"]}, "absent.json"),
])
def test_a_mistake_is_refused(keys, message):
    assert message in sandproof("run", target("env", **keys), code=2).stderr
