#!/usr/bin/python3
"""The time of an audit for each of its cases, against one start of Python under bubblewrap."""
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from suites import BINARY, BUBBLEWRAP

STARTS = 50


def seconds(command: list[str]) -> float:
    started = time.monotonic()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def time_peer() -> list[float]:
    return [seconds([*BUBBLEWRAP.split(), "/usr/bin/python3", "-IS", "-c", "pass"]) for _ in range(STARTS)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        before = time_peer()
        audit = seconds([BINARY, "run", "--category", "escape,exhaustion,exfiltration", "--out", folder])
        start = statistics.median(before + time_peer())
        cases = len(json.loads(Path(folder, "results.json").read_text())["cases"])
    print("| cases | s | ms a case | one start, ms | ratio | goal |\n|--:|--:|--:|--:|--:|---|")
    each = audit / cases
    print(f"| {cases} | {audit:.1f} | {1e3 * each:.1f} | {1e3 * start:.1f} | {each / start:.2f} | 2.0 |")


if __name__ == "__main__":
    main()
