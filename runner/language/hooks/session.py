"""Runs a session's jobs one after another in one `__main__`. The protocol is in target/session.h."""
from __future__ import annotations

import ast
import importlib
import linecache
import os
import signal
import sys
import traceback
from contextlib import suppress
from types import ModuleType

import figures

FOLDER = os.path.dirname(__file__)
INTERRUPTED = 130
LONGEST_VALUE = 1 << 17


def read(name: str) -> bytes:
    with open(f"{FOLDER}/{name}", "rb") as file:
        return file.read()


def take_order() -> str:
    """Gives the job its arguments, variables and input, and returns its number."""
    number, *words = map(os.fsdecode, read("order").split(b"\0")[:-1])
    sys.argv[1:] = [word[1:] for word in words if word[0] == "A"]
    for name, _, value in (word[1:].partition("=") for word in words if word[0] == "E"):
        os.environ[name] = value
    fd = os.open(f"{FOLDER}/input", os.O_RDONLY)
    if fd != 0:
        os.dup2(fd, 0)
        os.close(fd)
    os.set_inheritable(0, True)
    sys.stdin = open(0, errors="surrogateescape", closefd=False)
    importlib.invalidate_caches()  # the job may have brought modules
    figures.discard()
    return number


def evaluate(source: bytes, name: str) -> str | None:
    lines = source.decode(errors="replace").replace("\r\n", "\n").split("\n")
    linecache.cache[name] = (len(source), None, [line + "\n" for line in lines], name)
    tree = compile(source, name, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    statements = compile(tree, name, "exec", dont_inherit=True)
    expression = last and compile(ast.Expression(last.value), name, "eval", dont_inherit=True)
    exec(statements, vars(program))
    value = eval(expression, vars(program)) if expression else None
    # A console would keep it in `_`, but the validator could not follow a module that was passed on that way.
    return None if value is None else repr(value)


def explain(error: BaseException) -> int:
    """Prints what Python would for a script that ended so, and returns its exit code."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 255
        print(error.code, file=sys.stderr)
        return 1
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    with suppress(Exception):
        traceback.print_exception(type(error), error, frames)
    return INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1


def run(number: str) -> tuple[int, str | None]:
    try:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            return 0, evaluate(read("job"), f"<job {number}>")
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except BaseException as error:
        return explain(error), None


def finish(code: int) -> None:
    try:
        if code != INTERRUPTED:  # drawing could take longer than the supervisor waits, and so cost the session
            figures.save()
    except Exception as error:
        os.write(2, f"cannot save a figure: {type(error).__name__}: {error}\n".encode(errors="replace"))
    for stream in sys.stdout, sys.stderr:
        with suppress(Exception):  # the job may have closed or replaced it
            stream.flush()


def serve() -> None:
    channel, own = os.dup(3), os.getpid()
    os.close(3)
    os.write(channel, b"0 0")
    while os.read(channel, 1):
        number = take_order()
        code, value = run(number)
        finish(code)
        if os.getpid() != own:  # a child that the job forked has come to the end of the code
            os._exit(code)
        reply = f"{number} {code}" if value is None else f"{number} {code} {value[:LONGEST_VALUE]}"
        os.write(channel, reply.encode(errors="backslashreplace")[:LONGEST_VALUE])


driver, program = sys.modules["__main__"], ModuleType("__main__")
sys.modules["__main__"] = program
del sys.modules["figures"]  # the name is free for a module of the job's
sys.path[0], sys.argv[0] = os.getcwd(), ""
serve()
