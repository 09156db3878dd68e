"""What goes into `exec` and what comes out, as root and as an ordinary user."""
import base64
import os
import re
import shutil
import signal
import socket
import subprocess

import pytest
from harness import descendants, eventually
from sandboxing import all_gone, need_pen

HELLO = {".py": "print(6 * 7)", ".js": "console.log(6 * 7)", ".sh": "echo $((6 * 7))"}
SHEBANGS = {".py": "/usr/bin/env python3", ".js": "/usr/bin/env -S node --no-warnings", ".sh": "/bin/bash -e"}


def ending(result):
    return result["status"], result["exit_code"], result["signal"]


@pytest.mark.parametrize("extension", HELLO)
def test_the_language_comes_from_the_extension_the_shebang_or_the_flag(anyone, extension):
    code = HELLO[extension]
    for args in ([anyone.write(f"é b{extension}", code)], [anyone.write("bare", f"#!{SHEBANGS[extension]}\n{code}")],
                 ["--lang", extension[1:], "-c", code]):
        assert anyone.run("exec", *args).stdout == b"42\n"


def test_the_program_may_come_on_stdin_or_be_a_module(me):
    assert me.run("exec", "--lang=python", "-", stdin=b"print(42)").stdout == b"42\n"
    assert me.run("exec", me.write("m.mjs", "import os from 'os'; console.log(await os.hostname())")).stdout == \
        b"sandbox\n"


def test_arguments_variables_files_and_input_arrive_as_they_are(anyone):
    words = ["", "a b", "$(id)", "'\"; *", "--json", "\n"]
    script = anyone.write("show.py", "import os, sys; print(sys.argv[1:], os.environ['A'], os.environ['PASSED'], "
                                     "open('in.txt').read(), open('deep/er.txt').read(), sys.stdin.read())")
    result = anyone.exec(script, "-e", "A=x=$y", "-e", "PASSED", "-f", anyone.write("in.txt", "one"), "-f",
                         f"deep/er.txt={anyone.write('other', 'two')}", "--", *words, env={"PASSED": "on"}, stdin=b"in")
    assert result["stdout"] == f"{words} x=$y on one two in\n"


def test_an_input_file_can_be_the_command(anyone):
    tool = anyone.write("tool", '#!/bin/sh\necho "$1"', 0o755)
    assert anyone.run("exec", "-f", tool, "--", "./tool", "ran").stdout == b"ran\n"
    assert anyone.run("exec", "--", tool, "in place").stdout == b"in place\n"


@pytest.mark.parametrize("args, said", [
    ([], "nothing to run"),
    (["-c", "x"], "needs --lang"),
    (["--lang=pyhton", "-c", "x"], "did you mean 'python'"),
    (["--lang=bash", "--", "true"], "not with a command"),
    (["absent.py"], "absent.py"),
    (["/etc/passwd"], "cannot tell the language"),
    (["--memory=lots", "--", "true"], "not a size"),
    (["--timeout=301", "--", "true"], "SANDPROOF_MAX_TIMEOUT"),
    (["--pids=0", "--", "true"], "pids must be"),
    (["-e", "1X=y", "--", "true"], "not a name"),
    (["-f", "../out=/etc/passwd", "--", "true"], "inside the work directory"),
    (["--read-only=/", "--", "true"], "whole root"),
    (["--require=cgruop", "--", "true"], "did you mean 'cgroup'"),
    (["--without=seccomp", "--", "true"], "--without"),
])
def test_bad_usage_is_named(me, args, said):
    done = me.run("exec", *args, code=2)
    assert said in done.stderr and not done.stdout


def test_no_defence_can_be_switched_off_outside_an_arena(me):
    assert "only inside an arena" in me.run("launch", "--without=seccomp", "--job=none", code=2).stderr


@pytest.mark.parametrize("script, flags, code, expected", [
    ("true", [], 0, ("ok", 0, None)),
    ("exit 137", [], 137, ("failed", 137, None)),
    ("kill -KILL $$", [], 137, ("failed", None, 9)),
    ("kill -SEGV $$", [], 139, ("failed", None, 11)),
    ("exit 124", [], 124, ("failed", 124, None)),
    ("exit 125", [], 125, ("failed", 125, None)),
    ("no-such-command", [], 127, ("failed", 127, None)),
    ("trap '' TERM; exec <&- >&- 2>&-; sleep 60", ["--timeout=100ms"], 124, ("timeout", None, 9)),
], ids=["ok", "exit-137", "killed", "crash", "exit-124", "exit-125", "exit-127", "timeout"])
def test_each_ending_is_told_apart(anyone, script, flags, code, expected):
    result = anyone.bash(script, *flags, code=code)
    assert ending(result) == expected and result["error"] is None


def test_a_cpu_limit_is_not_a_timeout(anyone):
    done = anyone.run("exec", "--cpu-time=100ms", "--lang=bash", "-c", "while :; do :; done", code=None)
    assert done.returncode in (128 + signal.SIGKILL, 128 + signal.SIGXCPU) and "processor time" in done.stderr


def test_a_program_that_cannot_start_is_a_fault_and_not_exit_127(anyone):
    broken = anyone.write("broken", "#!/no/such/interpreter\n", 0o755)
    for command in ("no-such-program", broken):
        result = anyone.exec("--", command, code=125)
        assert ending(result) == ("sandbox_error", None, None) and str(command) in result["error"]
        assert result["time"]["run_ms"] is None and result["peak_memory_bytes"] is None


def test_with_a_cgroup_running_out_of_memory_is_named_even_in_a_child(anyone, pen):
    need_pen(pen)
    greedy = "python3 -c 'b\"x\" * (96 << 20)'"
    result = pen.hold(anyone).bash(f"exec {greedy}", "--memory=32M", "--require=cgroup", code=137)
    assert ending(result) == ("out_of_memory", None, 9) and 24 << 20 < result["peak_memory_bytes"] <= 33 << 20
    assert [result["enforcement"][limit] for limit in ("memory", "pids", "cpus", "cpu_time")] == ["cgroup"] * 4
    assert ending(anyone.bash(f"{greedy}; true", "--memory=32M", code=137)) == ("out_of_memory", 0, None)


def test_without_a_cgroup_rlimits_stand_in_and_say_so(user):
    result = user.python("b'x' * (96 << 20)", "--memory=32M", code=None)
    if result["enforcement"]["memory"] == "cgroup":
        pytest.skip("needs a user with no delegated cgroup")
    assert ending(result) == ("failed", 1, None) and "MemoryError" in result["stderr"]
    assert [result["enforcement"][limit] for limit in ("memory", "pids", "cpus")] == ["rlimit", "rlimit", "none"]
    refused = user.bash("echo ran", "--require=cgroup", code=125)
    assert "doctor" in refused["error"] and not refused["stdout"]


def test_the_limits_on_counts_are_exact(anyone):
    result = anyone.python("""if True:
        import os, signal
        def count(take):
            for taken in range(100):
                try:
                    take()
                except OSError:
                    return taken
        print(count(lambda: os.fork() or signal.pause()) + 1, count(lambda: os.dup(0)) + 3)
        """, "--pids=5", "--open-files=20")
    assert result["stdout"] == "5 20\n"


def test_the_disk_limit_is_on_the_sum_of_the_folders(anyone):
    script = "for file in a /tmp/b /dev/shm/c; do head -c 400K /dev/zero >$file && echo $file; done"
    result = anyone.bash(script, "--disk=1M", code=1)
    assert result["stdout"] == "a\n/tmp/b\n" and result["disk_bytes"] == 1 << 20


def test_the_program_is_confined(anyone):
    kinds = ["cgroup", "ipc", "mnt", "net", "pid", "user", "uts"]
    result = anyone.bash(f"cat /proc/self/status /proc/self/uid_map; cd /proc/self/ns; readlink {' '.join(kinds)}")
    status = dict(re.findall(r"^(\w+):\s*(.*)", result["stdout"], re.MULTILINE))
    assert {status[f"Cap{kind}"] for kind in ("Inh", "Prm", "Eff", "Bnd", "Amb")} == {"0" * 16}
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert all(status[kind] != os.readlink(f"/proc/self/ns/{kind}").partition(":")[2] for kind in kinds)
    [outside] = map(int, re.findall(r"^ +1000 +(\d+) +1$", result["stdout"], re.MULTILINE))
    assert outside == anyone.uid if anyone.uid else outside > 0


def test_the_program_inherits_nothing(anyone):
    def spoil():
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        os.umask(0o777)

    with open(os.devnull) as spare:
        options = {"env": {"SECRET": "x"}, "pass_fds": [spare.fileno()], "preexec_fn": spoil}
        names = {line.partition("=")[0] for line in anyone.exec("--", "env", **options)["stdout"].splitlines()}
        assert names - {"JAVA_TOOL_OPTIONS"} == {"HOME", "LANG", "LSAN_OPTIONS", "PATH", "USER"}
        assert anyone.exec("--", "ls", "/proc/self/fd", **options)["stdout"].split() == ["0", "1", "2", "3"]
        shown = anyone.exec("--", "grep", "-E", "Umask|Sig(Blk|Ign)", "/proc/self/status", **options)["stdout"]
    assert shown.split()[1::2] == ["0022", "0" * 16, "0" * 16]


def test_the_network_is_shared_only_when_asked(anyone):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"echo hello >/dev/tcp/localhost/{listener.getsockname()[1]}"
        assert "Connection refused" in anyone.bash(script, code=1)["stderr"]
        anyone.bash(script, "--network")
        with listener.accept()[0] as connection:
            assert connection.recv(9) == b"hello\n"


def test_granted_folders_are_read_only_or_shared(anyone):
    shown, shared = anyone.open_folder("shown"), anyone.open_folder("shared")
    anyone.write("shown/in", "data")
    anyone.write("beside", "secret")
    result = anyone.bash(f"cd {anyone.folder}; ls; cp shown/in shared/out; touch shown/new", "--read-only=shown",
                         "--share=shared", code=1)
    assert result["stdout"] == "shared\nshown\n" and "Read-only file system" in result["stderr"]
    assert os.listdir(shown) == ["in"] and (shared / "out").read_text() == "data"


def test_a_virtual_environment_brings_its_packages(anyone):
    venv = anyone.folder / "my venv"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", venv], check=True, umask=0o022)
    anyone.write(next(venv.glob("lib/*/site-packages")) / "only_here.py", "ANSWER = 42")
    anyone.write(venv / "notes", "private")
    script = "import only_here, os, sys; print(only_here.ANSWER, sys.prefix, os.path.exists(sys.prefix + '/notes'))"
    for env in ({"PATH": f"{venv}/bin:{os.defpath}"}, {"SANDPROOF_PYTHON": f"{venv}/bin/python"}):
        assert anyone.python(script, env=env)["stdout"] == f"42 {venv} False\n"
        assert anyone.exec("--", f"{venv}/bin/python", "-c", "import only_here")["status"] == "ok"


@pytest.fixture
def installation(anyone):
    """Laid out as conda and nvm do: a real interpreter in bin/, reached through a link, with its files in lib/."""
    prefix = anyone.folder / "versions/v1"
    anyone.write(prefix / "lib/part", "beside")
    (prefix / "bin").mkdir()
    shutil.copy(shutil.which("bash"), prefix / "bin/bash5")
    (prefix / "bin/bash").symlink_to("bash5")
    (anyone.folder / "current").symlink_to(prefix)
    return prefix


def test_an_installation_outside_usr_is_shown_with_its_libraries(anyone, installation):
    env = {"PATH": f"{anyone.folder}/current/bin:{os.defpath}"}
    for name in ("share/zoneinfo/UTC", "share/history", "ssl/cert.pem", "ssl/key.pem"):
        anyone.write(installation / name, "")
    result = anyone.bash('echo "$BASH"; cd "${BASH%/*}/.."; cat lib/part; echo "" share/* ssl/*', env=env)
    assert result["stdout"] == f"{installation}/bin/bash\nbeside share/zoneinfo ssl/cert.pem\n"


def test_a_version_managers_shim_is_asked_for_the_real_interpreter(anyone, installation):
    shim = anyone.write("shims/bash", f'#!/bin/sh\nexec {installation}/bin/bash "$@"', 0o755)
    assert anyone.bash('echo "$BASH"', env={"SANDPROOF_BASH": str(shim)})["stdout"] == f"{installation}/bin/bash\n"


def test_a_home_is_not_taken_for_an_installation(anyone, installation):
    env = {"SANDPROOF_BASH": f"{installation}/bin/bash", "HOME": str(installation)}
    assert anyone.bash(f"ls {installation}", env=env)["stdout"] == "bin\n"


def test_a_missing_interpreter_names_its_variable(me):
    assert "SANDPROOF_NODE" in me.exec("--lang=js", "-c", "1", env={"SANDPROOF_NODE": "/absent"}, code=125)["error"]


def test_output_streams_as_it_comes_and_input_is_passed_on(anyone):
    script = 'while read -r word; do echo "<$word>"; echo "$word" >&2; done'
    with anyone.start("exec", "--lang=bash", "-c", script, bufsize=0) as run:
        for word in (b"one", b"two"):
            run.stdin.write(word + b"\n")
            assert (run.stdout.readline(), run.stderr.readline()) == (b"<" + word + b">\n", word + b"\n")
    assert run.returncode == 0


def test_every_byte_survives_a_pipeline_and_a_result(anyone):
    """SU10"""
    data = bytes(range(256))
    assert anyone.run("exec", "--", "cat", stdin=data * 4096).stdout == data * 4096
    result = anyone.exec("--", "tee", "/dev/stderr", stdin=data)
    assert base64.b64decode(result["stdout_base64"]) == base64.b64decode(result["stderr_base64"]) == data
    assert result["stdout"] == data[:128].decode() + "\ufffd" * 128


def test_unread_input_and_full_pipes_do_not_deadlock(me):
    """SU08"""
    result = me.bash("yes | head -c 1M >&2; yes | head -c 1M; head -c 1M | wc -c", stdin=b"x" * (4 << 20))
    assert len(result["stderr"]) == 1 << 20 and result["stdout"].endswith("y\n1048576\n")


def test_output_beyond_the_limit_is_dropped_and_said_to_be(me):
    done = me.run("exec", "--output=1K", "--", "head", "-c1M", "/dev/zero")
    assert len(done.stdout) == 1024 and "beyond 1 KiB was dropped" in done.stderr


def test_a_reader_that_leaves_ends_the_program_as_in_any_pipeline(me):
    with me.start("exec", "--", "yes") as run:
        assert run.stdout.read(2) == b"y\n"
        run.stdout.close()
    assert run.returncode == 128 + signal.SIGPIPE


def test_a_reader_that_leaves_ends_a_program_that_is_past_its_output_limit_too(me):
    with me.start("exec", "--output=2", "--", "yes") as run:
        assert run.stdout.read(2) == b"y\n"
        run.stdout.close()
    assert run.returncode == 128 + signal.SIGPIPE


def test_a_reader_that_stalls_does_not_stall_the_deadline(me):
    with me.start("exec", "--timeout=500ms", "--lang=bash", "-c", "echo >&2; yes") as run:
        run.stderr.readline()
        sandbox = descendants(run.pid)
        eventually(lambda: all_gone(sandbox))
        run.stdout.read()
    assert run.returncode == 124


def test_output_that_cannot_be_written_is_a_fault(me):
    with open("/dev/full", "wb") as full:
        assert "No space left" in me.run("exec", "--", "echo", "lost", stdout=full, code=125).stderr


def test_closed_standard_streams_do_no_harm(me):
    me.run("exec", "--", "sh", "-c", "cat; exit 7", under=["sh", "-c", '"$@" <&- >&- 2>&-', "sh"], code=7)


def test_the_result_has_every_field_and_its_times_add_up(anyone):
    result = anyone.exec("--", "sleep", "0.05")
    time = result["time"]
    assert {"status", "exit_code", "signal", "stdout", "stderr", "truncated", "enforcement"} < set(result)
    assert time["run_ms"] >= 50 and min(time["create_ms"], time["cleanup_ms"], result["peak_memory_bytes"]) > 0
    assert time["total_ms"] == pytest.approx(time["create_ms"] + time["run_ms"] + time["cleanup_ms"], abs=0.01)
    assert 0 <= time["cpu_ms"] < time["run_ms"]
