"""The GitLab pipelines on a shell runner, whose user is not root."""
import os
import subprocess
import tarfile

import pytest
import yaml
from harness import ROOT, write
from sandboxing import STRANGER


@pytest.mark.parametrize("path, job", [("docs/examples/gitlab.yml", ".sandproof"),
                                       ("fixtures/starter/gitlab.yml", "sandproof")])
def test_an_ordinary_user_can_install_the_archive(user, path, job):
    write("release/bin/sandproof", "#!/bin/sh\necho from the archive\n").chmod(0o755)
    with tarfile.open(user.folder / "release.tar.gz", "w:gz") as archive:
        archive.add("release")
    script = "\n".join([*yaml.safe_load((ROOT / path).read_text())[job]["before_script"], "sandproof"])
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=user.folder, capture_output=True, text=True,
                          env={"PATH": "/usr/bin:/bin", "SANDPROOF_ARCHIVE": f"file://{user.folder}/release.tar.gz"},
                          user=STRANGER if os.geteuid() == 0 else None)
    assert (done.stdout, done.stderr) == ("from the archive\n", "")
