"""Nothing that a job names runs on the host, or makes the sandbox show more of the host than an installation."""
import json
import os
import shutil

import pytest
from harness import json_lines


def plant(caller, name):
    """A script that leaves a mark if it runs on the host, and then answers as a shim would."""
    mark = caller.folder / "mark"
    return caller.write(name, f"#!/bin/sh\ntouch {mark} 2>/dev/null\necho /usr/bin/true", 0o755), mark


@pytest.mark.parametrize("name", ["python", "python3.12", "node", "bash"])
def test_a_script_with_an_interpreters_name_runs_only_inside(anyone, name):
    script, mark = plant(anyone, f"download/.venv/bin/{name}")
    for command in (f"./download/.venv/bin/{name}", script):
        assert anyone.exec("--", command)["stdout"] == "/usr/bin/true\n"
        job = json.dumps({"argv": [str(command)]}).encode()
        assert json_lines(anyone.run("batch", stdin=job).stdout.decode())[0]["stdout"] == "/usr/bin/true\n"
    assert not mark.exists()


@pytest.mark.parametrize("name", ["python", "python3.99"])
def test_a_script_that_a_job_names_on_the_path_is_not_asked(me, name):
    script, mark = plant(me, f"download/bin/{name}")
    me.exec("--", name, "-c", "pass", env={"PATH": f"{script.parent}:{os.defpath}"})
    assert not mark.exists()


def test_an_exec_case_runs_its_script_only_inside(me):
    script, mark = plant(me, "download/bin/python")
    case = {"id": "one", "exec": {"argv": [str(script)]}, "expect": {"stdout": "/usr/bin/true\n"}}
    me.write("suite.yaml", json.dumps({"version": 1, "suite": "own", "category": "unit", "cases": [case]}))
    me.run("run", "suite.yaml")
    assert not mark.exists()


@pytest.mark.parametrize("name", ["shared/bin/python", "shared/link/python"])
def test_a_shim_that_a_sandbox_could_have_planted_is_not_asked(me, name):
    _, mark = plant(me, "shared/bin/python")
    (me.folder / "shared/link").symlink_to(plant(me, "tools/python")[0].parent)
    me.python("pass", "--share=shared", env={"SANDPROOF_PYTHON": name})
    assert not mark.exists()
    me.python("pass", env={"SANDPROOF_PYTHON": name})
    assert mark.exists()


def test_a_script_in_a_virtual_environment_is_no_shim(me):
    script, mark = plant(me, "download/bin/python")
    me.write("download/pyvenv.cfg", "")
    me.python("pass", env={"SANDPROOF_PYTHON": str(script)})
    assert not mark.exists()


@pytest.mark.parametrize("part,leads_to", [("lib", "../../private"), ("lib64", ".."), ("lib", "."),
                                           ("pyvenv.cfg", "../../private/key"), ("share", "../../private")])
def test_a_link_in_an_installation_shows_nothing_beyond_it(anyone, part, leads_to):
    for name in ("private/key", "private/zoneinfo/key", "download/key", "download/tool/key"):
        anyone.write(name, "secret")
    prefix = anyone.folder / "download/tool"
    (prefix / "bin").mkdir()
    shutil.copy(shutil.which("bash"), prefix / "bin/bash")
    (prefix / part).symlink_to(leads_to)
    result = anyone.exec("--", prefix / "bin/bash", "-c", f"find -L {anyone.folder} -type f")
    assert result["stdout"] == f"{prefix}/bin/bash\n"


def test_a_shim_is_not_asked_from_a_shared_folder(me):
    shim = me.write("tools/python3", f"#!/bin/sh\npwd >>{me.folder}/asked\necho /usr/bin/python3\n", 0o755)
    project = me.open_folder("project")
    for flags in [], [f"--share={project}"]:
        me.python("pass", *flags, env={"SANDPROOF_PYTHON": str(shim)}, under=["env", "-C", project])
    assert (me.folder / "asked").read_text().split() == [str(project), "/"]
