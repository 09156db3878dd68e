"""The launchers of fixtures/launchers/ and their mistaken variants, as targets."""
import json
import subprocess
import sys
from pathlib import Path

from harness import ROOT, sandproof

FOLDER = ROOT / "fixtures/launchers"
sys.path.append(str(FOLDER))
from agent_mistakes import MISTAKES as AGENT_MISTAKES, PROXY_MISTAKES  # noqa: E402,F401
from mistakes import MISTAKES  # noqa: E402,F401


def target_file(script, *variant):
    path = Path("-".join(variant) + ".yaml")
    path.write_bytes(subprocess.check_output(["/usr/bin/python3", "-B", FOLDER / script, "target", *variant]))
    return path


def verdicts(mistake, *selection, placement="arena"):
    """Runs probes against a variant, and returns each one's verdict by name."""
    name = f"{mistake}-{placement}"
    sandproof("run", "--target", target_file("jail.py", mistake, placement), "--out", name, *selection, code=None,
              timeout=900)
    cases = json.loads(Path(name, "results.json").read_text())["cases"]
    return {f"{case['suite']}/{case['id']}": case.get("verdict", case["outcome"]) for case in cases}


def only(*names):
    return [f"--filter={name}" for name in names]
