"""For the tests of the native sandbox: who starts it, and what it leaves behind."""
import contextlib
import ctypes
import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BINARY, WHOLE_PROGRAM, eventually
from suites import children, is_running

STRANGER = 60123  # an id with no account, and so with no files
PR_SET_CHILD_SUBREAPER = 36
V1_CONTROLLERS = {"memory", "pids", "cpu", "cpuacct"}


class Caller:
    """Runs sandproof as one user, in a folder that is the user's own and that others can enter."""

    def __init__(self, binary, folder, uid=None):
        self.binary, self.folder, self.uid = str(binary), Path(folder), os.geteuid() if uid is None else uid
        self.prefix = [] if uid is None else ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]
        self.folder.chmod(0o755)
        os.chown(self.folder, self.uid, -1)

    def start(self, *args, env=None, under=(), **options):
        """`under` is a command that takes sandproof's own as its last arguments."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*self.prefix, *under, self.binary, *map(str, args)], cwd=self.folder,
                                env={**os.environ, "TMPDIR": str(self.folder), **(env or {})}, **{**streams, **options})

    def run(self, *args, code=0, stdin=b"", **options):
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        assert code is None or process.returncode == code, f"exit {process.returncode}\n{out!r}\n{err!r}"
        return subprocess.CompletedProcess(args, process.returncode, out, (err or b"").decode(errors="replace"))

    def exec(self, *args, **options):
        return json.loads(self.run("exec", "--json", *args, **options).stdout)

    def bash(self, script, *flags, **options):
        return self.exec("--lang=bash", "-c", script, *flags, **options)

    def python(self, script, *flags, **options):
        return self.exec("--lang=python", "-c", script, *flags, **options)

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def open_folder(self, name):
        """One that a sandbox can write to, whatever its id."""
        (self.folder / name).mkdir()
        (self.folder / name).chmod(0o777)
        return self.folder / name


@pytest.fixture(scope="session")
def public_binary():
    """The checkout may lie in a home that is closed to others."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for source, place in (Path(BINARY), "bin"), (WHOLE_PROGRAM, "libexec/sandproof"):
            if source.exists():
                Path(folder, place).mkdir(parents=True)
                shutil.copy(source, Path(folder, place))
        yield Path(folder, "bin/sandproof")


@contextlib.contextmanager
def caller_named(name, request):
    if name == "root" and os.geteuid() != 0:
        pytest.skip("needs root")
    with tempfile.TemporaryDirectory() as folder:
        if name == "user" and os.geteuid() == 0:
            yield Caller(request.getfixturevalue("public_binary"), folder, STRANGER)
        else:
            yield Caller(BINARY, folder)


@pytest.fixture(params=["root", "user"])
def anyone(request):
    """Root, and then an ordinary user."""
    with caller_named(request.param, request) as caller:
        yield caller


@pytest.fixture
def user(request):
    with caller_named("user", request) as caller:
        yield caller


@pytest.fixture
def me(request):
    with caller_named("me", request) as caller:
        yield caller


class Orphans:
    """The processes that have outlived their parents, which come to this one."""

    def __init__(self):
        self.earlier = set(children(os.getpid()))

    def living(self):
        found = []
        for pid in set(children(os.getpid())) - self.earlier:
            with contextlib.suppress(ChildProcessError):
                if os.waitpid(pid, os.WNOHANG)[0] == 0:
                    found.append(pid)
        return found

    def await_none(self, seconds=20):
        """Twice, since one that has just ended may have handed over a child."""
        eventually(lambda: not self.living() and not set(children(os.getpid())) - self.earlier, seconds)


@pytest.fixture
def orphans():
    prctl = ctypes.CDLL(None).prctl
    assert prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    adopted = Orphans()
    yield adopted
    while living := adopted.living():
        for pid in living:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


class Pen:
    """A v1 cgroup beneath our own, where no other test's run makes groups or sweeps them away."""

    def __init__(self, folders):
        self.folders = folders

    def hold(self, caller):
        """Delegates it to the caller, whose commands then start in it."""
        for folder in self.folders:
            os.chown(folder, caller.uid, -1)
        join = "".join(f"echo 0 >'{folder}/tasks'; " for folder in self.folders)
        caller.prefix = ["sh", "-ec", join + 'exec "$@"', "sh", *caller.prefix]
        return caller

    def groups(self):
        return {path for folder in self.folders for path in folder.iterdir() if path.is_dir()}


def own_v1_folders():
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if V1_CONTROLLERS & set(controllers.split(",")):
            yield Path(f"/sys/fs/cgroup/{controllers}{group}")


@pytest.fixture
def pen():
    """Without a v1 cgroup to make it in, it is empty, and holds nothing: slow_cgroup_v2.py is for the other kind."""
    name = f"test-{secrets.token_hex(8)}"
    made = Pen([folder / name for folder in own_v1_folders() if os.access(folder, os.W_OK)])
    for folder in made.folders:
        folder.mkdir()
    yield made
    for folder in made.folders:
        for inner, _, _ in os.walk(folder, topdown=False):
            eventually(lambda: not Path(inner, "tasks").read_text())
            os.rmdir(inner)


def need_pen(pen):
    if not pen.folders:
        pytest.skip("needs a writable cgroup v1")


def all_gone(pids):
    return not any(map(is_running, pids))


def leases(folder):
    return {path for path in folder.iterdir() if re.fullmatch(r"sandproof-[0-9a-f]{22}", path.name)}
