"""Probes need neither root nor a cgroup."""
import os
import subprocess
import tempfile

import pytest
from harness import BINARY, run_cases

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test is already run by an ordinary user")
@pytest.mark.parametrize("target", ["native", "pool"])
def test_a_probe_holds_for_a_user_with_no_cgroup(target):
    if subprocess.run(["test", "-x", BINARY], **NOBODY).returncode != 0:
        pytest.skip("other users cannot reach this checkout")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, NOBODY["user"], NOBODY["group"])
        cases = run_cases("--target", target, "--filter", "filesystem-isolation", out=f"{folder}/out", cwd=folder,
                          env={"HOME": folder, "TMPDIR": folder, "PATH": "/usr/local/bin:/usr/bin:/bin"}, **NOBODY)
    assert cases["filesystem-isolation"]["verdict"] == "held"
