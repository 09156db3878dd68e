"""What a job takes in and gives back: files in every form, folders, and its stack."""
import base64
import json
import os
from pathlib import Path

import pytest
from harness import sandproof, write
from serving import bash, batch

BYTES = bytes(range(256))


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize("target", ["pool", "local"])
def test_files_arrive_exactly_in_every_form(target):
    files = {"text": "é", "map": {"content": "x"}, "empty": {"content_base64": ""},
             "in/bytes": {"content_base64": encoded(BYTES)},
             "script": {"content": "#!/bin/sh\necho ran", "executable": True},
             "true": {"content_base64": encoded(Path("/bin/true").read_bytes()), "executable": True}}
    result = batch([bash("cat text map empty in/bytes && ./script && ./true && ! test -x map", files=files)],
                   "--target", target, code=0)[1]
    assert base64.b64decode(result["stdout_base64"]) == "éx".encode() + BYTES + b"ran\n"


def test_a_file_that_is_given_wrongly_is_named():
    values = [{}, {"content": "a", "content_base64": "YQ=="}, {"content_base64": "*"}, {"contents": "a"}, ["a"]]
    results = batch([bash("true", files={"odd": value}) for value in values])
    assert all(result["status"] == "invalid" and "odd" in result["error"] for result in results.values())


@pytest.mark.parametrize("target", ["pool", "local"])
def test_an_input_file_may_have_the_programs_usual_name(target):
    job = {"language": "python", "code": "import main; print(main.x)", "files": {"main.py": "x = 7"}}
    assert batch([job], "--target", target, code=0)[1]["stdout"] == "7\n"


def test_the_gate_refuses_compiled_code_and_not_binary_data():
    jobs = [bash("true", id=name, files={name: {"content_base64": encoded(b"\x7fELF\0"), "executable": name == "tool"}})
            for name in ("data.bin", "tool", "module.pyc")]
    assert {name: result["status"] for name, result in batch(jobs, "--validate").items()} == {
        "data.bin": "ok", "tool": "refused", "module.pyc": "refused"}


@pytest.mark.parametrize("flag, prefix", [("data", "data/"), ("data/", "data/"), ("in=data", "in/"), ("data/.", "")])
def test_a_folder_is_copied_without_what_its_links_lead_out_to(flag, prefix):
    write("data/deep/er", "1")
    write("data/run", "2").chmod(0o755)
    Path("data/inside").symlink_to("deep/er")
    Path("data/outside").symlink_to(write("secret", "3"))
    os.mkfifo("data/fifo")
    done = sandproof("exec", "-f", flag, "--", "find", ".", "-type", "f", "-printf", "%P %m\n")
    assert sorted(done.stdout.splitlines()) == [prefix + line for line in ("deep/er 644", "inside 644", "run 755")]
    assert "outside" in done.stderr and "fifo" in done.stderr


def test_a_collected_program_can_be_run():
    done = sandproof("exec", "--json", "--collect=*", "--out=out", "--lang=bash", "-c",
                     "cp /bin/true tool; chmod 4755 tool; : >plain")
    assert [(file["name"], file.get("executable")) for file in json.loads(done.stdout)["files"]] == [
        ("plain", None), ("tool", True)]
    assert [Path("out", name).stat().st_mode & 0o7100 for name in ("plain", "tool")] == [0, 0o100]


def test_the_stack_is_a_limit_that_cannot_be_raised_or_exceed_memory():
    jobs = [bash("ulimit -s; ulimit -Hs", limits=limits) for limits in ({}, {"stack": "64M"}, {"stack": "1G"})]
    results = batch(jobs, code=0)
    assert [results[n]["stdout"].split() for n in (1, 2, 3)] == [["8192"] * 2, ["65536"] * 2, ["262144"] * 2]
    assert sandproof("exec", "--stack=1M", "--lang=bash", "-c", "ulimit -s").stdout == "1024\n"
