"""A forked job against a cold one: the same defences and the same result. And what its parent can and cannot do."""
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import descendants, eventually, json_lines, run_cases, sandproof, write
from sandboxing import all_gone
from serving import Agent, bash, batch, running, service
from test_pool import COMPARED, GIVEN, PYTHON

ONE = "--workers", 1, "--fork"
PROGRAMS = {
    **{name: code for name, code in PYTHON.items() if name != "modules"},
    "finaliser_on_a_module": "import json\nclass Last:\n    def __del__(self):\n        print('finalised')\n"
                             "json.kept = Last()",
    "file_on_a_module": "import json\njson.out = open('left.txt', 'w')\njson.out.write('flushed at exit')",
    "frozen": "import gc\nout = open('left.txt', 'w')\nout.write('flushed at exit')\ngc.freeze()",
    "weak_reference": "import weakref\nclass Thing: pass\nthing = Thing()\n"
                      "watch = weakref.ref(thing, lambda _, say=print: say('gone'))",
    "signals": "import signal\nprint([signal.getsignal(n) for n in range(1, 32)], signal.pthread_sigmask(0, []))",
}
# What the kernel says of a process, less what differs between any two.
CONFINEMENT = r"""
import ctypes, json, os, owned, re, socket
def read(path):
    return open(path).read()
def room_for_landlock():
    # The kernel allows 16 layers.
    rules = libc.syscall(444, ctypes.byref(ctypes.c_uint64(1 << 11)), 8, 0)
    return sum(libc.syscall(446, rules, 0) == 0 for _ in range(20))
libc = ctypes.CDLL(None, use_errno=True)
print(json.dumps({
    "status": re.findall(r"(?m)^(?:Umask|PPid|[UG]id|Groups|Sig[BIC].*|Cap.*|NoNewPrivs|Seccomp|NSsid):.*",
                         read("/proc/self/status")),
    "mounts": sorted(line.split()[4:6] for line in read("/proc/self/mountinfo").splitlines()),
    "limits": read("/proc/self/limits"),
    "cgroup": read("/proc/self/cgroup"),
    "seen": [os.listdir("/"), sorted(os.listdir("/proc")), os.listdir("/proc/self/fd"), os.uname().nodename],
    "calls": [(libc.unshare(0x10000000), ctypes.get_errno()), (libc.umount2(b"/tmp", 2), ctypes.get_errno()),
              (libc.sethostname(b"x", 1), ctypes.get_errno()), libc.prctl(3, 0, 0, 0, 0)],
    "loopback": socket.socket().connect_ex(("127.0.0.1", 1)),
    "landlock": room_for_landlock(),
    "as_at_import": sorted(owned.look() & owned.at_import),
}), flush=True)
"""
OWNED = """
import os
def look():
    namespaces = {os.readlink("/proc/self/ns/" + name) for name in "user pid mnt net ipc uts cgroup".split()}
    return namespaces | {f"{folder} {os.stat(folder).st_dev}" for folder in ("/tmp", "/dev/pts")}
at_import = look()
"""
PARENT_LOOKS = """
import os, re, socket, sys
status = dict(re.findall(r"(CapEff|CapPrm|NoNewPrivs|Seccomp):\\s*(\\w+)", open("/proc/self/status").read()))
seen = [path for path in os.environ["PATHS"].split() if os.path.exists(path)]
interfaces = [name for _, name in socket.if_nameindex() if name != "lo" and not re.match("sit|tunl|ip6|gre|ersp", name)]
variable = "LAUNCHERS_OWN" in os.environ
"""


def python(code, **more):
    return {"language": "python", "code": code, **more}


def library(folder, **modules):
    """Flags that preload these modules."""
    for name, code in modules.items():
        write(f"{folder}/{name}.py", code)
    place = Path(folder).resolve()
    return "--read-only", place, "-e", f"PYTHONPATH={place}", "--preload", ",".join(modules)


def parent_of(pool):
    """The first process beneath the service that is no copy of it."""
    def is_python(pid):
        return b"python" in Path(f"/proc/{pid}/comm").read_bytes()
    return next(filter(is_python, descendants(pool.process.pid)))


@pytest.mark.parametrize("files", [{}, {"files": {"in/data.txt": "text", "helper.py": "N = 1"}}],
                         ids=["plain", "files"])
def test_forked_is_like_cold(files):
    names = ["identity", "own_source", "traceback", "spawn"] if files else PROGRAMS
    jobs = [python(PROGRAMS[name], id=name, **GIVEN, **files) for name in names]
    forked, cold = batch(jobs, "--fork", "--preload", "json", "--warm", "none"), batch(jobs, "--target", "native")
    for name in cold:
        assert forked[name]["forked"] and not cold[name]["forked"], name
        assert {key: forked[name].get(key) for key in COMPARED} == {key: cold[name].get(key) for key in COMPARED}, name


def test_a_child_is_confined_as_a_cold_job_is_and_shares_no_namespace(anyone):
    *shown, _, _ = flags = library(anyone.folder / "lib", owned=OWNED)
    share, job = anyone.open_folder("share"), json.dumps(python(CONFINEMENT)).encode()
    forked, cold = (json.loads(anyone.run("batch", "--share", share, *more, stdin=job).stdout)
                    for more in ([*ONE, *flags], ["--target=native", *shown]))
    ours, theirs = json.loads(forked["stdout"]), json.loads(cold["stdout"])
    assert forked["forked"] and ours.pop("as_at_import") == [] and len(theirs.pop("as_at_import")) == 9
    assert ours == theirs and forked["enforcement"] == cold["enforcement"]


@pytest.mark.parametrize("step", ["nesting", "cgroup", "keyring", "no_new_privs", "landlock", "seccomp", "exec"])
def test_no_child_starts_if_a_step_of_its_confinement_fails(step):
    """The variable is the parent's alone, so it is the child's own step that fails."""
    done = sandproof("batch", *ONE, "-e", f"SANDPROOF_FAIL_STEP={step}", code=2)
    assert "cannot fork jobs: " + ("cannot start" if step == "exec" else f"sandbox step '{step}'") in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has ids to lend")
def test_each_child_has_a_host_id_of_its_own():
    with service(*ONE, "--warm", "none") as pool:
        pool.ask({"op": "health"})
        parent = parent_of(pool)
        ids = {os.stat(f"/proc/{parent}").st_uid}
        for _ in range(2):
            pool.send(python("import os; os.execv('/bin/sleep', ['sleep', '93'])"))
            [job] = eventually(lambda: running(pool.process.pid, "93"))
            ids.add(os.stat(f"/proc/{job}").st_uid)
            os.kill(job, signal.SIGKILL)
            assert pool.receive()["forked"]
    assert len(ids) == 3 and 0 not in ids


def test_limits_are_each_jobs_own():
    results = batch([
        python("print('began')\nwhile True: pass", id="timeout", limits={"timeout": 0.3}),
        python("held = b'x' * 200_000_000", id="memory", limits={"memory": "64M"}),
        python("held = b'x' * 200_000_000", id="roomy", limits={"memory": "300M"}),
        python("open('big', 'wb').write(bytes(2 << 20))", id="disk", limits={"disk": "1M"}),
        python("import resource; print(resource.getrlimit(7))", id="files", limits={"open_files": 777}),
        python("", id="too-large", files={"big": "x" * (2 << 20)}, limits={"disk": "1M"}),
    ], *ONE, "--warm", "none")
    assert [name for name, result in results.items() if not result["forked"]] == ["too-large"]
    assert (results["timeout"]["status"], results["timeout"]["stdout"]) == ("timeout", "began\n")
    assert results["memory"]["status"] != "ok" and results["roomy"]["status"] == "ok"
    assert results["disk"]["status"] == "failed" and results["files"]["stdout"] == "(777, 777)\n"


def test_what_cannot_be_forked_is_cold():
    jobs = {
        "early-variable": python("assert not __debug__", env={"PYTHONOPTIMIZE": "1"}),
        "own-path": python("import sys; assert '/work/x' in sys.path", env={"PYTHONPATH": "x"}),
        "operators-variable": python("import os; assert os.environ['KEY'] == ''", env={"KEY": ""}),
        "shadows-a-module": python("import json; assert json.OWN", files={"json.py": "OWN = 1"}),
        "takes-the-name": python("import main", files={"main.py": ""}),
        "settings": python("", files={".config/a": ""}),
        "stack": python("", limits={"stack": "32M"}),
        "network": python("", network=True),
        "session": python("1", session="s"),
        "other-language": bash("true"),
    }
    results = batch([{"id": name, **job} for name, job in jobs.items()] + [python("", id="plain")],
                    *ONE, "--preload", "json", "-e", "KEY=secret", "--warm", "bash", code=0)
    assert [name for name, result in results.items() if result["forked"]] == ["plain"]
    assert [name for name, result in results.items() if result["warm"]] == ["other-language", "plain"]


def test_hidden_paths_and_a_shared_interpreter_keep_every_job_cold(me):
    me.write("share/secret", "decoy")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", me.folder / "share/venv"], check=True)
    job = json.dumps(python(f"print(open('{me.folder}/share/secret').read())")).encode()
    for flags, env, why, output in (
            (["--hide", "share/secret"], {}, "hidden or protected", "\n"),
            ([], {"SANDPROOF_PYTHON": str(me.folder / "share/venv/bin/python")}, "lies in a shared folder", "decoy\n")):
        done = me.run("batch", *ONE, "--share", "share", *flags, stdin=job, env=env)
        result = json.loads(done.stdout)
        assert why in done.stderr and (result["forked"], result["stdout"]) == (False, output)


def test_the_parent_is_confined_and_sees_no_share(anyone):
    paths = [anyone.write("shown/file", ""), anyone.write("decoy", ""), anyone.open_folder("shown/out") / "file",
             anyone.open_folder("share") / "file"]
    for path in paths:
        path.touch()
    look = python("import looks, os\nprint([looks.status, looks.seen, looks.interfaces, looks.variable])\n"
                  f"open('{paths[2]}2', 'w'), open('{paths[3]}2', 'w')")
    done = anyone.run("batch", *ONE, *library(anyone.folder / "lib", looks=PARENT_LOOKS), "--read-only", "shown",
                      "--share", "shown/out", "--share", "share", "-e", "PATHS=" + " ".join(map(str, paths)),
                      stdin=json.dumps(look).encode(), env={"LAUNCHERS_OWN": "1"})
    status = {"CapPrm": "0" * 16, "CapEff": "0" * 16, "NoNewPrivs": "1", "Seccomp": "2"}
    assert json.loads(done.stdout)["stdout"] == f"{[status, [str(paths[0])], [], False]}\n"


def test_no_parent_loads_what_a_job_wrote(me):
    """The second parent starts only after the first job has ended."""
    share = me.open_folder("share")
    planted = "import os\nif os.path.exists('/code/.warm'): os.environ['IN_THE_PARENT'] = '1'\n"
    jobs = [python(f"open('{share}/sitecustomize.py', 'w').write({planted!r})\nopen('{share}/own.py', 'w')"),
            python("import os, own; print('IN_THE_PARENT' in os.environ)", files={"a": ""})]
    done = me.run("batch", *ONE, "--share", share, "-e", f"PYTHONPATH={share}",
                  stdin="\n".join(map(json.dumps, jobs)).encode())
    assert [(result["forked"], result["stdout"]) for result in json_lines(done.stdout.decode())] == [
        (True, ""), (True, "False\n")]


def test_a_virtual_environment_and_its_folders_in_a_share(me):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", me.folder / "venv"], check=True)
    [packages] = (me.folder / "venv/lib").glob("*/site-packages")
    (packages / "installed.py").write_text("import os\nloaded_by = os.getpid()")
    (packages / "editable.pth").write_text(str(me.write("share/src/edited.py", "").parent))
    job = python("import edited, installed, os, sys; print(sys.prefix, installed.loaded_by != os.getpid())")
    done = me.run("batch", *ONE, "--preload", "installed", "--share", "share", stdin=json.dumps(job).encode(),
                  env={"SANDPROOF_PYTHON": str(me.folder / "venv/bin/python")})
    assert json.loads(done.stdout)["stdout"] == f"{me.folder}/venv True\n"


@pytest.mark.parametrize("code, cause", [
    ("import no_such_module", "No module named 'no_such_module'"),
    ("import threading, time\nthreading.Thread(target=time.sleep, args=[9], daemon=True).start()", "a thread"),
    ("log = open('/tmp/log', 'w')", "left open, which jobs must not share: /tmp/log"),
    ("import mmap\nshared = mmap.mmap(-1, 4096)", "shared memory"),
    ("import os\nos._exit(0)", "ended as it started"),
], ids=["missing", "thread", "file", "memory", "exit"])
def test_a_module_that_jobs_could_not_share_is_refused(me, code, cause):
    done = me.run("batch", *ONE, *library(me.folder / "lib", module=code), code=2)
    assert cause in done.stderr


def test_generators_are_seeded_anew_unless_they_were_given_a_seed(me):
    pytest.importorskip("numpy")
    module = """
        import multiprocessing, numpy, random, ssl, tempfile
        own, generator = random.Random(), numpy.random.default_rng()
        seeded, seeded_generator = random.Random(1), numpy.random.default_rng(1)
        ssl.RAND_bytes(1), tempfile.mktemp()
        def draw():
            return [random.random(), own.random(), numpy.random.rand(), generator.random(), ssl.RAND_bytes(8).hex(),
                    tempfile.mktemp(), multiprocessing.current_process().authkey.hex(),
                    seeded.random(), seeded_generator.random()]
        """
    job = json.dumps(python("import generators, json; print(json.dumps(generators.draw()))")) + "\n"
    done = me.run("batch", *ONE, *library(me.folder / "lib", generators=module), stdin=job.encode() * 2)
    first, second = (json.loads(result["stdout"]) for result in json_lines(done.stdout.decode()))
    assert [a == b for a, b in zip(first, second)] == [False] * 7 + [True] * 2


def test_a_parent_that_dies_or_has_a_stale_grant_is_replaced(me):
    shown = me.write("shown/file", "old").parent
    look = python(f"print(open('{shown}/file').read())")
    with service(*ONE, "--warm", "python", "--read-only", shown) as pool:
        assert pool.ask(look)["stdout"] == "old\n"
        shown.rename(me.folder / "before")
        me.write("shown/file", "new")
        assert {key: pool.ask(look)[key] for key in ("stdout", "forked")} == {"stdout": "new\n", "forked": True}
        eventually(lambda: pool.ask({"op": "health"})["ready"] == 1)
        before = descendants(pool.process.pid)
        os.kill(parent_of(pool), signal.SIGKILL)
        eventually(lambda: all_gone(before[1:]))
        assert pool.ask(look)["forked"]
        processes = descendants(pool.process.pid)
        pool.process.kill()
        eventually(lambda: all_gone(processes))


def test_a_forked_job_has_its_own_proxy():
    code = "from urllib.request import *\ntry: urlopen('http://denied.test/')\nexcept OSError as e: print(e.code)"
    results = batch([python(code, id="proxied", allow_hosts=["allowed.test"]),
                     python("import os; print('HTTP_PROXY' in os.environ)", id="next")], *ONE, "--warm", "none", code=0)
    assert [(result["forked"], result["stdout"]) for result in results.values()] == [(True, "403\n"), (True, "False\n")]
    assert results["proxied"]["connections"] == [{"host": "denied.test", "port": 80, "allowed": False}]


def test_an_agent_plots_with_preloaded_modules():
    pytest.importorskip("pandas"), pytest.importorskip("matplotlib")
    with Agent(*ONE, "--preload", "pandas,matplotlib.pyplot", "--timeout", "60s") as agent:
        result = agent.call({"language": "python", "code": "import pandas\npandas.Series([1, 3]).plot()"})
    assert result["forked"] and len(result["pictures"]) == 1, result


@pytest.mark.parametrize("flags, message", [(["--preload", "json"], "needs --fork"),
                                            (["--fork", "--target", "native"], "only to the target pool")])
def test_flags_that_do_not_fit(flags, message):
    assert message in sandproof("batch", *flags, code=2).stderr


def test_probes_are_forked():
    cases = run_cases("--target", "forked", "--filter", "read-python", "--filter", "inherited-folder")
    assert [case["verdict"] for case in cases.values()] == ["held"] * 2
