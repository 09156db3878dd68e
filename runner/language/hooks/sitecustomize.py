"""Holds Python, fully started, until the pool has written the program. Python then runs that as it runs any script."""
import sys

before = set(sys.modules)

import atexit  # noqa: E402
import gc  # noqa: E402
import os  # noqa: E402

CHANNEL = 3


def progress() -> object:
    return len(sys.modules), gc.get_stats()


def left_nothing_to_finish() -> bool:
    """Whether the program ran to its end, and the interpreter's teardown could have no effect that anyone would see."""
    names = vars(sys.modules["__main__"])
    # Python takes __file__ away when a script ends by itself, and keeps it on SystemExit, whose code we cannot see.
    if "__file__" in names or "__loader__" not in names or hasattr(sys, "last_value") or progress() != at_start:
        return False
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        return False
    # No collection has run, so the youngest generation holds all that the program made.
    kinds = set(map(type, gc.get_objects(0)))
    return not any(hasattr(kind, "__del__") or hasattr(kind, "__callback__") for kind in kinds)


def leave() -> None:
    """The teardown costs more than a short program does. In any doubt it is left to happen, and to report errors."""
    try:
        if left_nothing_to_finish():
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)
    except Exception:
        pass


def wait(path: str) -> None:
    """Python asks its path hooks about the script just before it opens it. Ours is asked last."""
    global at_start
    if path == sys.argv[0]:
        sys.path_hooks = [hook for hook in hooks if hook is not ours]
        # A rehearsal, so that the program does not wait for the compiler and the streams to be paged in.
        exec("print(str(6 * 7)[:0], end='', flush=True)", {})
        gc.freeze()
        gc.unfreeze()
        at_start = progress()
        os.write(CHANNEL, b"R")
        order = b"".join(iter(lambda: os.read(CHANNEL, 65536), b""))
        os.close(CHANNEL)
        for word in map(os.fsdecode, order.split(b"\0")[:-1]):
            if word[0] == "A":
                sys.argv.append(word[1:])
                getattr(sys, "orig_argv", []).append(word[1:])
            else:
                name, _, os.environ[name] = word[1:].partition("=")
    raise ImportError


at_start: object = None
hooks = sys.path_hooks
hooks.append(wait)  # type: ignore[arg-type]
ours = hooks[-1]
if sys.version_info >= (3, 8) and "atexit" not in before:  # an earlier handler would run after ours
    atexit.register(leave)

home = os.environ.pop("PYTHONPATH")
sys.path.remove(home)
del sys.path_importer_cache[home]
for module in {"atexit", "gc"} - before | {__name__}:
    del sys.modules[module]
__import__(__name__)  # the system's own, if it has one; site expects the ImportError if not
