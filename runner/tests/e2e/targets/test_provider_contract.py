"""One contract for every kind of target: stdout, stderr, exit code, timeout, stdin and files mean the same on each."""
import base64
import json
import os
from pathlib import Path

import pytest

from harness import sandproof, write
from stand_ins import PROVIDERS, example_target, stand_in

LIVE = os.environ.get("SANDPROOF_TEST_LIVE")
AWKWARD = "it's \"quoted\" $(echo no) `no` \\ * é\n.\n-n"


@pytest.fixture(params=[LIVE] if LIVE else ["native", "local", "adapter", *PROVIDERS])
def execute(request):
    cloud = stand_in(request.param) if request.param in PROVIDERS and not LIVE else None
    target = example_target() if request.param == "adapter" else request.param

    def run(*args, code=0, plain=False, stdin=None):
        done = sandproof("exec", "--target", target, *([] if plain else ["--json"]), *args, code=code, stdin=stdin,
                         text=False, env=cloud and cloud.env)
        return done if plain else json.loads(done.stdout)

    run.target = request.param
    yield run
    assert not cloud or cloud.sandboxes() == []


def bash(script):
    return "--lang", "bash", "-c", script


def test_the_streams_stay_apart_and_the_exit_code_comes_through(execute):
    result = execute(*bash("printf out; printf 'err@@' >&2; printf more >/dev/stdout; exit 3"), code=3)
    assert (result["status"], result["exit_code"], result["signal"]) == ("failed", 3, None)
    assert (result["stdout"], result["stderr"], result["truncated"]) == ("outmore", "err@@", False)


def test_success_has_all_three_times(execute):
    result = execute("--lang", "python", "-c", "print(6 * 7)")
    assert (result["status"], result["exit_code"], result["stdout"], result["stderr"]) == ("ok", 0, "42\n", "")
    assert all(result["time"][phase] >= 0 for phase in ("create_ms", "run_ms", "cleanup_ms"))
    if execute.target not in ("native", "local"):
        assert result["peak_memory_bytes"] is result["time"]["cpu_ms"] is None
        assert result["enforcement"]["memory"] == "none"


def test_every_byte_survives_the_round_trip(execute):
    data = bytes(range(256)) * 1200
    done = execute(*bash("cat >copy; cat copy; cat copy >&2"), stdin=data, plain=True)
    assert done.stdout == data and done.stderr == data
    assert base64.b64decode(execute("--", "cat", stdin=b"\xff\0\r\n")["stdout_base64"]) == b"\xff\0\r\n"


def test_a_compiled_program_is_built_there_too(execute):
    source = "int puts(const char *);\nint main(int count, char **words) { return puts(words[1]) < 0; }"
    if execute.target == "adapter":
        assert "whole jobs" in execute("--lang=c", "-c", source, code=125)["error"]
        return
    assert execute("--lang=c", "-c", source, "--", AWKWARD)["stdout"] == AWKWARD + "\n"
    assert "main.c:1" in execute("--lang=c", "-c", "wrong", code=123)["compile"]["stderr"]


def test_no_input_is_an_empty_input_in_an_empty_folder(execute):
    assert execute(*bash("wc -c; ls -A"))["stdout"] == "0\n"


def test_files_arguments_and_variables_arrive_as_written(execute):
    Path("data").write_bytes(b"\0\xff.\n")
    write("tool", "#!/bin/sh\necho tool\n").chmod(0o755)
    write("helper.py", "WORD = 'imported'")
    write("job.py", """
        import json, os, subprocess, sys, helper
        print(json.dumps([helper.WORD, open("a b/it's", "rb").read().hex(), subprocess.getoutput("./tool"),
                          os.environ["VALUE"], sys.argv[1:]]))
    """)
    result = execute("--file", "a b/it's=data", "--file", "tool", "--file", "helper.py", "--env", f"VALUE={AWKWARD}",
                     "job.py", "--", AWKWARD, "")
    assert json.loads(result["stdout"]) == ["imported", "00ff2e0a", "tool", AWKWARD, [AWKWARD, ""]]


def test_a_timeout_keeps_what_was_printed(execute):
    result = execute("--timeout", "0.7", *bash("echo before; sleep 20"), code=124)
    assert (result["status"], result["exit_code"], result["stdout"]) == ("timeout", None, "before\n")


@pytest.mark.parametrize("script, code, exit_code, signal", [
    ("kill -TERM $$", 143, None, 15), ("exit 143", 143, 143, None), ("exit 124", 124, 124, None)])
def test_a_signal_and_a_timeout_are_not_confused_with_exit_codes(execute, script, code, exit_code, signal):
    result = execute(*bash(script), code=code)
    assert (result["status"], result["exit_code"], result["signal"]) == ("failed", exit_code, signal)
    assert result["stderr"] == ""


def test_output_is_cut_at_the_limit_and_the_program_goes_on(execute):
    result = execute("--output", "1000", *bash("head -c 300000 /dev/zero | tr '\\0' x && echo done >&2"))
    assert (result["stdout"], result["stderr"], result["truncated"]) == ("x" * 1000, "done\n", True)


def test_a_background_child_does_not_hold_the_result_back(execute):
    result = execute("--timeout", "15", *bash("sleep 20 & echo parent"))
    assert (result["status"], result["stdout"], result["truncated"]) == ("ok", "parent\n", False)


def test_a_missing_command_is_never_a_success(execute):
    result = execute("--", "no-such-command", code=None)
    assert result["status"] != "ok" and "no-such-command" in (result["error"] or result["stderr"])
