"""The static executable that users start, and what it leaves to the whole program."""
import json
import shutil
from pathlib import Path

import pytest
from harness import BINARY, WHOLE_PROGRAM, sandproof
from sandboxing import Caller

pytestmark = pytest.mark.skipif(not WHOLE_PROGRAM.exists(), reason="this build has one executable")


@pytest.fixture
def alone(tmp_path):
    (tmp_path / "bin").mkdir()
    return Caller(shutil.copy(BINARY, tmp_path / "bin"), tmp_path)


def test_it_runs_exec_and_batch_by_itself(alone):
    assert alone.bash("echo $((6 * 7))")["stdout"] == "42\n"
    assert alone.exec("--", "echo", "--target", "--validate")["stdout"] == "--target --validate\n"
    assert json.loads(alone.run("batch", stdin=b'{"argv": ["echo", "42"]}').stdout)["stdout"] == "42\n"


@pytest.mark.parametrize("words", ["", "list", "exec --unknown", "exec --validate a.py", "exec --policy=p.yaml a.py",
                                   "exec --target e2b a.py", "exec --wrap env a.py", "batch --validate",
                                   "validate a.py"])
def test_a_missing_whole_program_is_named(alone, words):
    said = alone.run(*words.split(), code=2).stderr
    assert "libexec/sandproof/sandproof, which is part of this program: No such file" in said


def test_validation_has_the_converters_that_a_static_program_lacks():
    Path("greek.py").write_bytes("# coding: iso-8859-7\nprint('λ')\n".encode("iso-8859-7"))
    assert sandproof("exec", "--validate", "greek.py").stdout == "λ\n"
    assert json.loads(sandproof("validate", "--json", "greek.py").stdout)["safe"]
