"""Reports of real runs: the commands that they print, and those of the pipeline examples."""
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from lxml import etree

from harness import BINARY, ROOT, sandproof, write
from report_samples import load

SUITE = """
    version: 1
    suite: sample
    category: integration
    defaults: {expect: {status: ok}}
    cases:
      - {id: a, exec: {language: bash, code: 'true'}}
      - {id: b, exec: {language: bash, code: 'true'}}
      - {id: c, exec: {language: bash, code: 'true'}}
      - {id: bytes, exec: {language: bash, code: 'printf "$(printf "\\\\\\\\%o" {0..255})"; exit 1'}}
"""


def shell(script, **variables):
    """Runs a script in which `sandproof run` means the sample suite."""
    write("bin/sandproof", f"""
        #!/bin/sh
        if [ "$1" = run ]; then set -- "$@" "my suite.yaml"; fi
        exec "{BINARY}" "$@"
    """).chmod(0o755)
    write("bin/sudo", '#!/bin/sh\nwhile [ "$1" != sandproof ]; do shift; done\nexec "$@"\n').chmod(0o755)
    path = f"{Path('bin').resolve()}:{os.environ['PATH']}"
    return subprocess.run(["bash", "-c", script], env={**os.environ, "PATH": path, **variables}, capture_output=True)


def test_a_real_run_regenerates_and_its_rerun_command_works():
    write("my suite.yaml", SUITE)
    for name in "results.json", "report.html", "results.tap":
        write(f"first/{name}.123.part", "the draft of a run that was killed")
    printed = sandproof("run", "my suite.yaml", "--target", "local", "--out", "first", code=1).stdout
    sandproof("report", "first", "--out", "second", code=1)
    for path in Path("first").iterdir():
        assert path.read_bytes() == Path("second", path.name).read_bytes(), path.name
    assert load("first/results.json")["cases"][3]["result"]["stdout_base64"].startswith("AAECAwQF")
    assert "\\x00\\x01\\x02" in etree.parse("first/junit.xml").findtext(".//system-out")

    assert shell(re.search(r"rerun: +(.*)", printed)[1] + " --out third").returncode == 1
    rerun = load("third/results.json")
    assert ([case["id"] for case in rerun["cases"]], rerun["target"]["name"]) == (["bytes"], "local")


def scripts(value):
    """The strings of a pipeline that run or merge shards."""
    if isinstance(value, str):
        return [value.replace("$$", "$")] if re.search("sandproof (run|report)", value) else []
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [script for item in inner for script in scripts(item)]


@pytest.mark.parametrize("example, variables", [
    ("github", lambda n: {"SHARD": str(n + 1), "SHARDS": "4", "GITHUB_SHA": "abc"}),
    ("gitlab", lambda n: {"CI_NODE_INDEX": str(n + 1), "CI_NODE_TOTAL": "4", "CI_COMMIT_SHA": "abc"}),
    ("kubernetes", lambda n: {"JOB_COMPLETION_INDEX": str(n)}),
])
def test_each_pipeline_example_gates_on_all_its_shards(example, variables):
    write("my suite.yaml", SUITE)
    shard, gate = scripts(list(yaml.safe_load_all((ROOT / f"docs/examples/{example}.yml").read_text())))
    for number in range(4):
        assert shell(gate).returncode == 2
        shell(shard, **variables(number))
    assert shell(gate).returncode == 1
    assert [case["outcome"] for case in load("report/results.json")["cases"]] == ["pass", "pass", "pass", "fail"]
