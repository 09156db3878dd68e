"""Helpers that the end-to-end tests share."""
import contextlib
import json
import os
import subprocess
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BINARY = str(Path(os.environ.get("SANDPROOF", ROOT / "build/sandproof")).resolve())
WHOLE_PROGRAM = Path(BINARY).parent / "runner/sandproof"  # absent from a build that has one executable


def sandproof(*args, code=0, env=None, stdin=None, timeout=240, text=True, **options):
    """Runs the binary and checks its exit code, unless `code` is None."""
    feed = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
    done = subprocess.run([BINARY, *map(str, args)], capture_output=True, text=text, timeout=timeout,
                          env={**os.environ, **(env or {})}, **feed, **options)
    assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path.resolve()


def run_cases(*args, code=0, out="out", **options):
    """Runs suites and returns the records of results.json by case id."""
    sandproof("run", "--out", out, *args, code=code, **options)
    return {case["id"]: case for case in json.loads(Path(out, "results.json").read_text())["cases"]}


def eventually(condition, seconds=20):
    """Waits for a condition and returns its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def descendants(pid):
    """Any process or thread may end while it is being read."""
    children = []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                children += map(int, (task / "children").read_text().split())
    return [found for child in children for found in (child, *descendants(child))]
