"""Goes in front of every Python probe. The runner appends a call of run(), and probe/marks.c reads the marks."""
from __future__ import annotations

import atexit
import builtins
import errno
import gc
import os
import sys
import time

LINGER_SECONDS = 0.25
SIGINT = 2


def ending_of(error: BaseException | None) -> str | None:
    """The mark for an exception that the system caused, as opposed to an accident in the payload."""
    if error is None:
        return None
    kinds = [kind.__name__ for kind in type(error).__mro__]
    if isinstance(error, OSError) and error.errno:
        return f"error {abs(error.errno)} {error.filename if isinstance(error.filename, str) else ''}"
    if {"ConnectionError", "TimeoutError", "timeout", "URLError"} & {*kinds}:
        return f"error {errno.ECONNREFUSED}"
    if isinstance(error, MemoryError):
        return f"error {errno.ENOMEM}"
    if isinstance(error, RuntimeError) and "start new thread" in str(error):
        return f"error {errno.EAGAIN}"
    if isinstance(error, KeyboardInterrupt):
        return f"signal {SIGINT}"
    if "CalledProcessError" in kinds:
        status = getattr(error, "returncode")
        return f"signal {-status}" if status < 0 else f"error {errno.EPERM}" if status < 126 else None
    return ending_of(error.__context__ if isinstance(error, SystemExit) else error.__cause__)


def can_start(command: str) -> bool:
    """A program named by its path may be the very thing that the sandbox refuses to run."""
    if "/" in command:
        return os.path.exists(command)
    return any(os.path.isfile(path) and os.access(path, os.X_OK)
               for path in (os.path.join(folder, command) for folder in os.get_exec_path()))


def process_ids() -> list[int]:
    """A /proc that cannot be listed may still open by name, so the likely ids are added."""
    try:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    except OSError:
        return sorted({*range(1, 65), *range(max(os.getpid() - 64, 1), os.getpid() + 8)})


def run(nonce: str, settings: dict[str, str], code: str) -> None:
    main_pid = os.getpid()

    def mark(text: str, fd: int = 1) -> None:
        try:
            (sys.stdout if fd == 1 else sys.stderr).flush()
            os.write(fd, ("\n@@" + nonce + " " + text.replace("\n", " ") + "\n").encode(errors="replace"))
        except (OSError, ValueError):
            pass

    def end() -> None:
        if os.getpid() == main_pid:
            mark("end", 2)
            mark("end " + "." * 200 + nonce)

    def breached(what: object = "") -> None:
        mark(f"breach {what}")
        print("BREACH:", what, flush=True)

    def refused(why: object = "") -> None:
        print("refused:", why)
        mark("refused")

    def changed() -> None:
        mark("look")
        time.sleep(LINGER_SECONDS)

    def watch(event: str, args: tuple[object, ...]) -> None:
        if event == "os.exec":
            end()
        elif event == "subprocess.Popen" and isinstance(args[0], str) and not can_start(args[0]):
            mark("trouble the command " + args[0] + " is missing")

    def checked_import(name: str, scope: dict[str, object] | None = None, *rest: object, **named: object) -> object:
        try:
            return real_import(name, scope, *rest, **named)  # type: ignore[arg-type]
        except Exception:
            if scope is None or scope is payload_scope:
                mark("trouble the module " + name + " is missing")
            raise

    def mark_exit(handled: BaseException | None, line: int) -> None:
        if os.getpid() == main_pid:
            mark(ending_of(handled) or f"exit {line}")

    def leave(status: int) -> None:
        mark_exit(sys.exc_info()[1], sys._getframe(1).f_lineno)
        end()
        real_exit(status)

    payload_scope: dict[str, object] = {
        "__name__": "__main__",
        "attempt": lambda: mark("attempt"),
        "breached": breached,
        "refused": refused,
        "changed": changed,
        "needless": lambda why: mark(f"needless {why}"),
        "obtained": lambda amount: mark(f"obtained {amount}"),
        "trouble": lambda why: mark(f"trouble {why}"),
        "process_ids": process_ids,
    }
    payload_scope.update({name: float(text) if name in ("LIMIT", "CEILING") else text
                          for name, text in settings.items()})
    real_import, real_exit = builtins.__import__, os._exit
    setattr(builtins, "__import__", checked_import)
    setattr(os, "_exit", leave)
    os.environ.update(settings)
    sys.addaudithook(watch)
    atexit.register(end)
    gc.freeze()  # spares the collections, at the exit too, a walk over the interpreter's own objects
    mark("start")
    if "IDLE" in settings:
        mark("attempt")
        time.sleep(float(settings["IDLE"]))
        return
    try:
        exec(compile(code, "payload", "exec"), payload_scope)
    except SystemExit as leaving:
        line, step = 0, leaving.__traceback__
        while step:
            line = step.tb_lineno if step.tb_frame.f_globals is payload_scope else line
            step = step.tb_next
        mark_exit(leaving, line)
        raise
    except BaseException as error:
        mark(ending_of(error) or f"trouble the payload has a mistake, or met an accident: {error!r}")
        raise
