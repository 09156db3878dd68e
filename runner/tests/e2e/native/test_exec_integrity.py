"""Nothing that a program is given, or leaves, turns the supervisor against its own host."""
import json
import os
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
import stress
from suites import is_sanitized


def library(caller, source):
    built = caller.folder / "preload.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", built], input=source, text=True, check=True)
    built.chmod(0o755)
    return built


def test_the_programs_variables_act_only_inside(me):
    """SU21"""
    preload = library(me, """
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((constructor)) static void say_where(void)
        {
            char host[256];
            gethostname(host, sizeof host);
            dprintf(2, "loaded on %s\\n", host);
        }""")
    done = me.run("exec", "--read-only", preload, "-e", f"LD_PRELOAD={preload}", "-e", "PATH=/absent", "-e",
                  "SANDPROOF_FAIL_STEP=exec", "--", "true")
    assert done.stderr == "loaded on sandbox\n"


def test_a_jump_of_the_date_changes_no_duration(me):
    """SU23: for the supervisor, each look at the date is an hour later than the last."""
    if is_sanitized():
        pytest.skip("a sanitizer must be the first library")
    preload = library(me, """
        #include <sys/syscall.h>
        #include <time.h>
        #include <unistd.h>
        int clock_gettime(clockid_t clock, struct timespec *now)
        {
            static int hours;
            int r = syscall(SYS_clock_gettime, clock, now);
            if (clock == CLOCK_REALTIME)
                now->tv_sec += 3600 * ++hours;
            return r;
        }""")
    env = {"LD_PRELOAD": str(preload)}
    by_the_date = ["/usr/bin/python3", "-c", "from time import time; print(-time() + time())"]
    assert float(subprocess.check_output(by_the_date, env=env)) > 3000
    assert 50 <= me.exec("--", "sleep", "0.05", env=env)["time"]["total_ms"] < 3600e3


def test_collected_files_are_not_written_through_links(anyone):
    """SU13"""
    decoy = anyone.write("outside/decoy", "untouched", 0o666)
    decoy.parent.chmod(0o777)
    out = anyone.open_folder("out")
    (out / "file").symlink_to(decoy)
    (out / "folder").symlink_to(decoy.parent)
    for script in ("echo x >file", "mkdir folder; echo x | tee folder/decoy folder/new"):
        anyone.run("exec", "--collect=**", "--out", out, "--lang=bash", "-c", script, code=None)
        assert os.listdir(decoy.parent) == ["decoy"] and decoy.read_text() == "untouched"
    anyone.run("exec", "--collect=**", "--out", out, "--lang=bash", "-c", "echo x >plain")
    assert (out / "plain").read_text() == "x\n"


def test_links_do_not_widen_a_grant(anyone):
    """SU27: a granted link stands for what it names, and a link within a grant leads nowhere."""
    granted = anyone.open_folder("real")
    decoy = anyone.write("decoy", "untouched", 0o666)
    (anyone.folder / "alias").symlink_to(granted)
    (granted / "absolute").symlink_to(decoy)
    (granted / "relative").symlink_to("../decoy")
    result = anyone.bash(f"cd {granted}; ls ..; cat absolute relative; echo x | tee absolute relative made >/dev/null",
                         "--share=alias", code=None)
    assert result["stdout"] == "real\n" and decoy.read_text() == "untouched" and (granted / "made").exists()
    (anyone.folder / "top").symlink_to("/")
    assert "whole root" in anyone.run("exec", "--share=top", "--", "true", code=2).stderr


def test_hostile_output_stays_text_in_the_console_and_the_reports(me):
    """SU11, SU12"""
    code = r"printf '\n::error::x\n##[group]y\e[2J]]><script>alert(1)</script>\0\377\357\277\277'"
    me.write("s.yaml", stress.suite([{"exec": {"language": "bash", "code": code}, "expect": {"stdout": "other"}}]))
    console = me.run("run", "s.yaml", "--out=out", code=1).stdout.decode()
    assert "alert(1)" in console and "\x1b" not in console and "##[" not in console
    assert not any(line.lstrip().startswith("::") for line in console.splitlines())
    assert ElementTree.parse(me.folder / "out/junit.xml").find(".//failure") is not None
    assert "<script>alert" in json.loads((me.folder / "out/results.json").read_text())["cases"][0]["result"]["stdout"]
    assert "<script>alert" not in (me.folder / "out/report.html").read_text()


def test_a_process_that_takes_a_freed_id_is_never_killed(user):
    """SU24: while the supervisor is stopped its sandbox ends, and decoys take every id that this has freed."""
    if not os.path.exists("/proc/sys/kernel/ns_last_pid"):
        pytest.skip("needs a kernel that lets us choose the next process id")
    script = """
        mkfifo in out
        setpriv --inh-caps=-all --ambient-caps=-all "$@" <in >out &
        supervisor=$!
        exec 3>in 4<out
        read -r <&4
        read -r init _ </proc/$supervisor/task/$supervisor/children
        read -r program _ </proc/$init/task/$init/children
        kill -STOP $supervisor
        kill -KILL $program
        until grep -q '^State:.Z' /proc/$init/status; do sleep 0.01; done
        echo $supervisor >/proc/sys/kernel/ns_last_pid
        for _ in 1 2 3 4 5 6 7 8; do sleep 60 & decoys+=($!); done
        kill -TERM $supervisor
        kill -CONT $supervisor
        wait $supervisor
        echo "ended with $?"
        [[ " ${decoys[*]} " != *" $program "* ]] || echo "its id was taken"
        kill -USR1 "${decoys[@]}"
        for decoy in "${decoys[@]}"; do wait $decoy; kill -l $?; done"""
    apart = ["unshare", "--map-current-user", "--keep-caps", "--pid", "--kill-child", "--mount-proc", "bash", "-c"]
    said = user.run("exec", "--", "bash", "-c", "echo; read -r", under=[*apart, script, "bash"]).stdout.decode()
    assert said == "ended with 143\nits id was taken\n" + "USR1\n" * 8


def test_the_interpreter_that_checks_syntax_is_confined(me):
    """SU22: this one leaves a mark wherever it can, and then ends."""
    mark = me.open_folder("open") / "mark"
    checker = me.folder / "bash"
    source = f'int creat(const char *, int); int main(void) {{ creat("{mark}", 0644); return 2; }}'
    subprocess.run(["cc", "-xc", "-", "-o", checker], input=source, text=True, check=True, umask=0o022)
    done = me.run("validate", "--json", "--syntax=interpreter", me.write("sound.sh", "true"),
                  env={"SANDPROOF_BASH": str(checker)}, code=1)
    assert f"{checker} ended at once" in json.loads(done.stdout)["reason"] and not mark.exists()
    assert subprocess.run([checker]).returncode == 2 and mark.exists()
