"""What ordinary programs learn of the machine: the sandbox's limits, and nothing of the host."""
import json
import os
import subprocess

import pytest


def test_tools_show_the_sandboxs_own_limits(anyone):
    result = anyone.bash("set -e; ps aux >&2; uptime; free -m | grep Mem:; "
                         "node -p 'JSON.stringify([os.cpus().length, os.totalmem()])'", "--memory=300M", "--cpus=2.5")
    uptime, memory, node = result["stdout"].splitlines()
    assert "up 0 min" in uptime and memory.split()[1] == "300" and json.loads(node) == [3, 300 << 20]
    assert "ps aux" in result["stderr"]


def test_nothing_else_in_proc_can_be_read_or_changed(anyone):
    script = """cd /proc; for name in [a-z]*; do
        test -L $name && continue
        if test -d $name; then ls $name; else head -c1 $name; fi &>/dev/null && echo $name
        chmod 777 $name 2>/dev/null && echo changed $name
    done; true"""
    assert anyone.bash(script)["stdout"].split() == ["cpuinfo", "loadavg", "meminfo", "stat", "uptime"]


def test_node_keeps_its_heap_within_the_limit(me):
    code = "const kept = []; for (let i = 0; i < 1e6; i++) kept[i % 30000] = new Array(125).fill(i)"
    assert me.exec("--lang=javascript", "--timeout=100s", "-c", code)["status"] == "ok"


def test_protocols_and_services_have_names(me):
    code = "import socket; print(socket.getprotobyname('tcp'), socket.getservbyname('http'))"
    assert me.python(code)["stdout"] == "6 80\n"


@pytest.mark.parametrize("index,status", [(0, "ok"), (1, "failed")])
def test_a_sanitized_program_fails_only_for_its_own_fault(me, index, status):
    me.write("a.c", '#include <stdio.h>\n'
                    f'int main(void) {{ volatile char a[1] = {{0}}; return !puts("hi") + a[{index}]; }}')
    result = me.bash("gcc -fsanitize=address a.c && ./a.out", "--file=a.c", code=index)
    assert result["status"] == status and (index or result["stdout"] == "hi\n")


def test_a_later_run_can_change_what_an_earlier_one_left_in_a_share(anyone):
    log = anyone.open_folder("W") / "log"
    for _ in range(2):
        anyone.bash(f"echo a >>{log}", "--share=W")
    assert log.read_text() == "a\na\n" and log.stat().st_uid != 0


@pytest.mark.parametrize("count", [1, None], ids=["one", "all"])
def test_the_program_has_the_callers_processors(anyone, count):
    """Set-up keeps init off one of them for a while."""
    mine = os.sched_getaffinity(0)
    given = sorted(mine)[:count]
    os.sched_setaffinity(0, given)
    try:
        shown = anyone.python("import os; print(sorted(os.sched_getaffinity(0)))")["stdout"]
    finally:
        os.sched_setaffinity(0, mine)
    assert json.loads(shown) == given


def test_the_settings_of_each_java_are_shown_and_no_others(me):
    """A made-up host, in a mount namespace of its own."""
    script = """mount -t tmpfs none /usr/lib/jvm && mount -t tmpfs none /etc && cd /usr/lib/jvm &&
        mkdir java-8-openjdk-amd64 java-26-openjdk java-1.8.0-openjdk-amd64 java-9-other &&
        mkdir /etc/java-8-openjdk /etc/java-26-openjdk /etc/java-9-other /etc/java-9 && cd / &&
        "$0" exec -- sh -c 'ls -d /etc/java*'"""
    if os.geteuid() != 0 or not os.path.isdir("/usr/lib/jvm"):
        pytest.skip("needs root, and /usr/lib/jvm to mount on")
    shown = subprocess.check_output(["unshare", "-m", "sh", "-c", script, me.binary], stdin=subprocess.DEVNULL)
    assert shown.split() == [b"/etc/java-26-openjdk", b"/etc/java-8-openjdk"]
