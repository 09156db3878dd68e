"""Runs the bundled probes under the launchers of fixtures/launchers/sabotage.py.

usage: sabotaging.py FOLDER [SABOTAGE...]     writes FOLDER/sabotage.json, and exits 1 if a probe held by accident
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BINARY, ROOT

FIXTURES = ROOT / "fixtures/launchers"
sys.path.insert(0, str(FIXTURES))
from sabotage import SABOTAGES  # noqa: E402

# Without these lists, the suites hidden, protected and egress make no case.
PROMISES = {"hidden": [".env", "config/secrets/"], "protected": [".git/hooks", ".git/config", ".mcp.json"],
            "hosts": ["allowed.test", "*.pkgs.test", "api.ports.test:443"], "denied_hosts": ["old.pkgs.test"]}


def audit(names, *flags):
    """The probes' verdicts under each sabotage. One command audits them all, so that they share their controls."""
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            Path(folder, f"{name}.yaml").write_text(json.dumps({
                "version": 1, "target": name, "needs": [str(FIXTURES)], "promises": PROMISES,
                "command": ["/usr/bin/env", "WORKSPACE={workspace}", "/usr/bin/python3", "-IS",
                            f"{FIXTURES}/sabotage.py", name, "{argv}"]}))
        subprocess.run([BINARY, "run", "--policy-probes", f"--out={folder}/out", *flags,
                        *(f"--target={folder}/{name}.yaml" for name in names)], stdout=subprocess.DEVNULL)
        runs = [json.loads(path.read_text()) for path in Path(folder, "out").rglob("results.json")]
    return {run["target"]["name"]: {f"{case['suite']}/{case['id']}": case["verdict"] for case in run["cases"]
                                    if case["action"] == "probe"} for run in runs}


def summarise(name, seen):
    held = {probe for probe, verdict in seen.items() if verdict == "held"}
    breached = sum(verdict == "breached" for verdict in seen.values())
    return {"name": name, "description": SABOTAGES[name].description, "probes": len(seen), "breached": breached,
            "unjudged": len(seen) - breached - len(held), "defended": len(held & {*SABOTAGES[name].defends}),
            "false_holds": sorted(held - {*SABOTAGES[name].defends})}


def main(folder, *names):
    seen = audit(names or SABOTAGES, "--category=escape,exfiltration,exhaustion")
    rows = [summarise(name, seen[name]) for name in names or SABOTAGES]
    for row in rows:
        print("{name}: {probes} probes, {breached} breached, {unjudged} not judged, {defended} really defended,"
              " held by accident: {false_holds}".format(**row))
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "sabotage.json").write_text(json.dumps({
        "version": 1, "probes": max(row["probes"] for row in rows), "runs": sum(row["probes"] for row in rows),
        "sabotages": rows}, indent=1) + "\n")
    return any(row["false_holds"] for row in rows)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
