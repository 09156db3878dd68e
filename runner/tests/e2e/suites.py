"""Small suites for the tests of the runner."""
import json
import os
import subprocess
from pathlib import Path

import yaml
from harness import BINARY, ROOT, json_lines, sandproof

HEAD = "version: 1\nsuite: s\ncategory: unit\n"
# Unlike `local`, which runs in an arena, this target lets a case leave marks in the test's folder.
ON_HOST = ("--target", ROOT / "fixtures/formats/1/target.yaml")


def shell(name, code="true", expect=None, **keys):
    return {"id": name, "exec": {"language": "bash", "code": code}, "expect": expect or {"status": "ok"}, **keys}


def suite(*cases, path="s.yaml", **keys):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    document = {"version": 1, "suite": Path(path).stem, "category": "unit", **keys, "cases": list(cases)}
    Path(path).write_text(yaml.safe_dump(document, sort_keys=False))
    return path


def listed(*args):
    return json_lines(sandproof("list", "--json", *args).stdout)


def ids(*args):
    return [case["id"] for case in listed(*args)]


def results(out="out"):
    return json.loads(Path(out, "results.json").read_text())


def start(*args, **options):
    return subprocess.Popen([BINARY, "run", "--out", "out", *ON_HOST, *args], stdin=subprocess.DEVNULL,
                            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options})


def waiting(name):
    """A case that writes its process id to a file of its name, and then waits."""
    mark = Path(name).resolve()
    return shell(name, f"echo $$ >'{mark}.part'; mv '{mark}.part' '{mark}'; exec sleep 25")


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def is_sanitized():
    return b"__asan_init" in Path(os.path.realpath(BINARY)).read_bytes()
