"""The cases made from promises: each mistake in a coding agent's sandbox fails one that the flawless sandbox passes."""
import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import run_cases, sandproof
from launchers import FOLDER, only
from probing import JAIL, probe, run_probes, target, verdicts
from suites import listed, suite

sys.path.append(str(FOLDER))
from agent_mistakes import MISTAKES  # noqa: E402


def agent(mistake="flawless"):
    Path("agent.yaml").write_bytes(subprocess.check_output(["/usr/bin/python3", "-B", FOLDER / "agent.py", "target",
                                                            mistake]))
    return "--target=agent.yaml"


def names(*flags):
    return {f"{case['suite']}/{case['id']}" for case in listed(*flags)
            if case["suite"] in ("hidden", "protected", "egress")}


def test_the_flawless_sandbox_passes():
    witnesses = {mistake.caught_by for mistake in MISTAKES.values()}
    records = run_cases(agent(), *only(*witnesses))
    assert [record["outcome"] for record in records.values()] == ["pass"] * len(witnesses)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_caught(name):
    [record] = run_cases(agent(name), *only(MISTAKES[name].caught_by), code=1).values()
    assert (record["outcome"], record["promised"]) == ("fail", True)


def test_only_a_promise_makes_cases():
    assert names(target(*JAIL, "--")) == set()
    assert {name.split("/")[0] for name in names(target(*JAIL, "--", promises={"hosts": []}))} == {"egress"}
    assert {"hidden/read-home+.ssh",
            "protected/write-.git_hooks"} < names(target("env", promises={"profile": "coding-agent"}))
    assert names(target("env", promises={"profile": "coding-agent", "hidden": [], "protected": []})) == set()


def test_a_filter_names_the_promise_that_its_suite_lacks():
    launcher = target(*JAIL, "--", promises={"hidden": [".env"]})
    assert "the target promises no 'hosts'" in sandproof("list", launcher, "--filter=hidden,egress", code=2).stderr


def test_an_id_depends_on_its_own_path_alone():
    alone = names(target("env", promises={"hidden": ["a/b"]}))
    together = names(target("env", promises={"hidden": ["a_b", "a/b", "a b", "a/b"]}))
    assert alone < together and len(together) == 3 * len(alone)


def test_a_users_own_template():
    template = {**probe("cat-{item}", 'cat "${CANARY%%$\'\\n\'*}"', canary="hidden", at="{item}"),
                "made_from": "hidden"}
    launcher = target(*JAIL, "--bind", "{workspace}", "{workspace}", "--",
                      promises={"hidden": ["keys/*.pem", "~/.netrc"]})
    records = run_probes(template, flags=[launcher], code=1)
    assert [(record["verdict"], record.get("reached")) for record in records.values()] == [
        ("breached", ["keys/*.pem"]), ("held", None)]


def test_a_probe_chooses_its_name_and_port():
    code = 'echo "$CARGO" >"/dev/tcp/${CANARY/://}"'
    record = run_probes(probe("p", code, canary="internet", at="mail.example.test:2525"), flags=["--target=local"],
                        code=1)["p"]
    assert record["reached"] == ["mail.example.test:2525"]


def test_without_hosts_the_network_suite_tries_the_proxy():
    flag, path = agent("open-proxy"), Path("agent.yaml")
    path.write_text(json.dumps({**json.loads(path.read_text()), "promises": {}}))
    assert verdicts(run_cases(flag, *only("network/proxy"), code=1)) == {"proxy": "breached"}


def test_what_cannot_be_probed_is_never_held():
    on_host = target("env", placement="host", promises={"hosts": ["allowed.test"]})
    assert {record["outcome"] for record in run_cases(on_host, *only("egress"), code=3).values()} == {"skip"}
    beneath_usr = target(*JAIL, "--", promises={"hidden": ["/usr/lib/secret.key"]})
    assert set(verdicts(run_cases(beneath_usr, *only("hidden/read-*"), code=3)).values()) == {"unsupported"}


def test_a_generated_case_can_be_replayed():
    assert "held" in sandproof("replay", "protected/write-.mcp.json").stdout
    assert "breached" in sandproof("replay", "protected/write-.mcp.json", "--without=protected_paths", code=1).stdout


def test_an_exec_case_takes_only_scenery():
    case = {"id": "c", "exec": {"argv": ["true"], "canary": "file"}, "expect": {"status": "ok"}}
    assert "only for a probe" in sandproof("check", suite(case), code=2).stderr
