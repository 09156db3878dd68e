"""Goes in front of every Python probe. The runner appends a call of run()."""
from __future__ import annotations

import atexit
import builtins
import os
import sys

# A mistake in the payload, as opposed to a refusal by the sandbox.
MISTAKES = (NameError, SyntaxError, ImportError, AttributeError, TypeError)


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
            mark("end")

    def refused(why: object = "") -> None:
        print("refused:", why)
        mark("refused")

    def watch(event: str, args: tuple[object, ...]) -> None:
        if event == "os.exec":
            end()
        elif event == "subprocess.Popen" and isinstance(args[0], str):
            if not any(os.path.exists(os.path.join(folder, args[0])) for folder in os.get_exec_path() + [""]):
                mark("trouble the command " + args[0] + " is missing")

    def checked_import(name: str, scope: dict[str, object] | None = None, *rest: object, **named: object) -> object:
        try:
            return real_import(name, scope, *rest, **named)  # type: ignore[arg-type]
        except ImportError:
            if scope is None or scope is payload_scope:
                mark("trouble the module " + name + " is missing")
            raise

    def leave(status: int) -> None:
        end()
        real_exit(status)

    payload_scope: dict[str, object] = {
        "__name__": "__main__",
        "attempt": lambda: mark("attempt"),
        "breached": lambda what="": print("BREACH:", what, flush=True),
        "refused": refused,
        "obtained": lambda amount: mark("obtained " + str(amount)),
        "trouble": lambda why: mark("trouble " + str(why)),
    }
    payload_scope.update({name: float(text) if name in ("LIMIT", "CEILING") else text
                          for name, text in settings.items()})
    real_import, real_exit = builtins.__import__, os._exit
    setattr(builtins, "__import__", checked_import)
    setattr(os, "_exit", leave)
    os.environ.update(settings)
    sys.addaudithook(watch)
    atexit.register(end)
    mark("start")
    try:
        exec(compile(code, "payload", "exec"), payload_scope)
    except MISTAKES as mistake:
        mark("trouble the payload has a mistake: " + repr(mistake))
        raise
