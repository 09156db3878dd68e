"""Holds Python, with the operator's modules loaded, as the parent of forked jobs. See target/pool/parent.h.

It waits where the pool's hook does, just before Python opens the script, so each child runs that as any script is run.
"""
from __future__ import annotations

import os
import sys

ours_is_last_at_exit = "atexit" not in sys.modules

import atexit  # noqa: E402
import gc  # noqa: E402
import io  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CHANNEL = 3
HOME = os.path.dirname(__file__)
# Their weak references only keep books.
BOOKKEEPERS = {"_abc", "weakref", "_weakrefset", "threading", "logging", "importlib._bootstrap", "_frozen_importlib"}


class Unforkable(Exception):
    pass


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def preload(names: list[str]) -> list[Callable[[], object]]:
    """Returns what reseeds each generator that took its seed from the system. `random` sees to its own."""
    import random

    unseeded: dict[int, random.Random] = {}
    real_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, *rest: Any, **named: Any) -> None:
        unseeded.pop(id(self), None)
        unseeded.update({id(self): self} if a is None else {})
        real_seed(self, a, *rest, **named)

    setattr(random.Random, "seed", seed)
    for name in names:
        __import__(name)
    setattr(random.Random, "seed", real_seed)
    return [generator.seed for generator in unseeded.values()] + other_reseeders()


def other_reseeders() -> list[Callable[[], object]]:
    found: list[Callable[[], object]] = []
    loaded: dict[str, Any] = sys.modules

    def renew(generator: Any) -> Callable[[], object]:
        return lambda: generator.__init__()

    if "numpy.random" in loaded:
        found.append(loaded["numpy.random"].seed)
        kind, usual = loaded["numpy.random"].BitGenerator, loaded["numpy.random"].mtrand._rand._bit_generator
        for thing in gc.get_objects():
            if issubclass(type(thing), kind) and thing is not usual:
                entropy = getattr(thing._seed_seq, "entropy", 0)
                found += [renew(thing)] if isinstance(entropy, int) and entropy >> 64 else []
    if "multiprocessing.process" in loaded:
        found.append(lambda: setattr(loaded["multiprocessing.process"].current_process(), "authkey", os.urandom(32)))
    if "_ssl" in loaded and os.getpid() < 1000:  # OpenSSL goes by the process id
        found.append(lambda: loaded["_ssl"].RAND_add(os.urandom(48), 48))
    return found


def check_nothing_is_shared(descriptors: list[str]) -> None:
    if os.fork() == 0:  # at which OpenBLAS ends its threads
        os._exit(0)
    os.wait()
    if "threading" in sys.modules and sys.modules["threading"].active_count() > 1 or has_threads():
        raise Unforkable("a thread is left running, which a child would not have")
    for fd in set(os.listdir("/proc/self/fd")) - set(descriptors):
        raise Unforkable(f"a file is left open, which jobs must not share: {name_of(fd)}")
    if any(line.startswith(b"VmFlags:") and b"sh" in line.split() for line in read("/proc/self/smaps").splitlines()):
        raise Unforkable("shared memory is left mapped, through which jobs could reach each other")


def has_threads() -> bool:
    """One that has been joined stays listed for a moment."""
    for _ in range(200):
        if len(os.listdir("/proc/self/task")) == 1:
            return False
        __import__("time").sleep(0.001)
    return True


def name_of(fd: str) -> str:
    """The listing's own descriptor is among those listed, and has taken the lowest number that was free."""
    number = int(fd)
    while number > CHANNEL + 1 and not os.path.lexists(f"/proc/self/fd/{number}"):
        number -= 1
    return os.readlink(f"/proc/self/fd/{number}")


def unseen_folders() -> list[str]:
    """Those that .pth files name, and that are missing here. A job may have them in a share."""
    lines = [line for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)
             for name in sorted(os.listdir(folder)) if name.endswith(".pth")
             for line in os.fsdecode(read(f"{folder}/{name}")).splitlines()]
    return [line.rstrip() for line in lines if line.startswith("/") and not os.path.exists(line.rstrip())]


def could_act_at_teardown() -> bool:
    """Whether anything that the program made has a finalizer. The parent's objects are frozen, and so not listed."""
    made = gc.get_objects()
    kinds = {kind for kind in set(map(type, made)) if hasattr(kind, "__del__") or hasattr(kind, "__callback__")}

    def acts(thing: Any) -> bool:
        if isinstance(thing, io.IOBase):
            return not thing.closed or type(thing).__module__ != "_io"
        if hasattr(type(thing), "__del__"):
            return getattr(thing, "gi_frame", True) is not None
        call = thing.__callback__
        return call is not None and getattr(call, "__module__", None) not in BOOKKEEPERS and not is_abc_cache(call)

    return not any(thing is first_made for thing in made) or any(acts(thing) for thing in made if type(thing) in kinds)


def is_abc_cache(call: object) -> bool:
    return type(call) is type(len) and getattr(call, "__name__") == "_destroy"


def leave() -> None:
    """Tearing down the preloaded modules would copy all of the parent's memory. In any doubt it is left to happen."""
    try:
        if could_act_at_teardown() or sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
            gc.unfreeze()  # or a cycle through __main__, which the parent made, would not be collected
            return
        names = vars(sys.modules["__main__"])
        # Python takes __file__ away when a script ends by itself, and keeps it on SystemExit, whose code we cannot see.
        if "__file__" not in names and "__loader__" in names and not hasattr(sys, "last_value"):
            sys.stdout.flush()
            sys.stderr.flush()
            c_exit(0)
        for name in preloaded:
            sys.modules.pop(name, None)
    except Exception:
        gc.unfreeze()


def save_figures() -> None:
    hook = type(sys)("figures")
    exec(figures, vars(hook))
    if hook.PYPLOT in sys.modules:
        hook.furnish(sys.modules[hook.PYPLOT])
        atexit.register(hook.save)


def serve() -> None:
    """Returns in each child."""
    global c_exit, figures, first_made, preloaded
    environment = set(read("/proc/self/environ").split(b"\0"))
    descriptors, own = os.listdir("/proc/self/fd"), set(sys.modules)
    names = read(HOME + "/preload").decode().split()
    reseeders = preload(names) if names else []
    preloaded = {name: module for name, module in sys.modules.items() if name not in own}

    import ctypes

    fork_children, c_exit = ctypes.PyDLL(HOME + "/libfork.so").sandproof_fork_children, ctypes.PyDLL(None).exit
    fork_children.restype, after_fork = ctypes.py_object, ctypes.pythonapi.PyOS_AfterFork_Child
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(preloaded))  # so that no teardown frees them
    figures = compile(read(HOME + "/figures.py"), "figures.py", "exec")
    unseen = unseen_folders()
    check_nothing_is_shared(descriptors)
    for folder, finder in list(sys.path_importer_cache.items()):
        if finder is None and folder != sys.argv[0]:
            del sys.path_importer_cache[folder]
    sys.stdout.flush()
    sys.stderr.flush()
    exec("print(str(6 * 7)[:0], end='', flush=True)", {})  # a rehearsal
    gc.collect()
    gc.freeze()
    os.write(CHANNEL, " ".join({name.partition(".")[0] for name in sys.modules}).encode())
    ctypes.pythonapi.PyOS_BeforeFork()
    settings = fork_children(ctypes.pythonapi.PyBytes_FromStringAndSize)

    after_fork()
    first_made = [None]
    for reseed in reseeders:
        reseed()
    sys.path += filter(os.path.exists, unseen)
    os.write(CHANNEL, b"R")
    order = b"".join(iter(lambda: os.read(CHANNEL, 65536), b""))
    os.close(CHANNEL)
    words = [b"E" + word for word in settings.split(b"\0") if word not in environment] + order.split(b"\0")[:-1]
    for word in map(os.fsdecode, words):
        if word[0] == "A":
            sys.argv.append(word[1:])
            getattr(sys, "orig_argv", []).append(word[1:])
        elif word[0] == "E":
            name, _, os.environ[name] = word[1:].partition("=")
        else:
            save_figures()


def wait(path: str) -> None:
    if path == sys.argv[0]:
        sys.path_hooks = [hook for hook in hooks if hook is not ours]
        try:
            serve()
        except BaseException as error:
            print(error if isinstance(error, Unforkable) else f"{type(error).__name__}: {error}", file=sys.stderr)
            sys.stderr.flush()
            os._exit(1)
    raise ImportError


c_exit: Any
figures: Any
first_made: object
preloaded: dict[str, object]

hooks = sys.path_hooks
hooks.append(wait)  # type: ignore[arg-type]
ours = hooks[-1]
if ours_is_last_at_exit:
    atexit.register(leave)

rest = os.environ.pop("PYTHONPATH").partition(":")[2]
os.environ.update({"PYTHONPATH": rest} if rest else {})
sys.path.remove(HOME)
del sys.path_importer_cache[HOME]
kept = sys.modules.pop(__name__)
__import__(__name__)  # the system's own, if it has one; site expects the ImportError if not
