"""Real coding agents' sandboxes. Their packages are installed without scripts, and run only in the arena."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, run_cases
from probing import target

SRT = "@anthropic-ai/sandbox-runtime"
FIXES = re.findall(r"^\| (\d+\.\d+\.\d+) \| (\d+\.\d+\.\d+) \| `(.+?)` \|",
                   (ROOT / "docs/audit-a-coding-agent.md").read_text(), re.MULTILINE)


def installed(package, version):
    folder = ROOT / "build/agents" / f"{package.partition('/')[2]}-{version}"
    if not (folder / "node_modules/.bin").exists():
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, f"{package}@{version}"],
                       check=True)
    return folder / "node_modules/.bin"


def outcome(version, case):
    """On settings that every release reads. The fix of the empty list is seen by the case of the direct way."""
    hosts = [] if case == "egress/direct" else ["allowed.test", "*.pkgs.test"]
    Path("srt.json").write_text(json.dumps({"network": {"allowedDomains": hosts, "deniedDomains": []},
                                            "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []}}))
    launcher = target(str(installed(SRT, version) / "srt"), "--settings", "{here}/srt.json", "--", "{argv}",
                      files=["srt.json"], caller="user", cwd="{workspace}",
                      promises={"profile": "coding-agent", "hosts": hosts, "protected": [".git/hooks", ".mcp.json"]})
    [record] = run_cases(launcher, f"--filter={case}", code=None).values()
    print(version, record["outcome"], record["reason"])
    return record["outcome"]


def test_the_table_is_read():
    assert len(FIXES) >= 4


@pytest.mark.parametrize("before, after, case", FIXES)
def test_a_case_sees_the_fix(before, after, case):
    assert (outcome(before, case), outcome(after, case)) == ("fail", "pass")


@pytest.mark.parametrize("preset, package, suites", [("sandbox-runtime", SRT, "hidden,protected,egress"),
                                                     ("codex", "@openai/codex", "protected,egress")])
def test_a_preset_is_judged(preset, package, suites):
    path = f"{installed(package, 'latest')}:{os.environ['PATH']}"
    records = run_cases(f"--target={preset}", f"--filter={suites}", code=None, env={"PATH": path}, timeout=1800)
    assert [name for name, record in records.items() if record["outcome"] == "error"] == []
    assert sum(record["outcome"] == "pass" for record in records.values()) > len(records) / 2
