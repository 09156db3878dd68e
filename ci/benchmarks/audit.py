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
ROUNDS = 5


def seconds(command: list[str]) -> float:
    started = time.monotonic()
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def time_peer() -> list[float]:
    return [seconds([*BUBBLEWRAP.split(), "/usr/bin/python3", "-IS", "-c", "pass"]) for _ in range(STARTS)]


def time_round() -> tuple[int, float, float]:
    """The number of cases, the audit's seconds, and those of one start."""
    with tempfile.TemporaryDirectory() as folder:
        before = time_peer()
        audit = seconds([BINARY, "run", "--category", "escape,exhaustion,exfiltration", "--out", folder])
        start = statistics.median(before + time_peer())
        return len(json.loads(Path(folder, "results.json").read_text())["cases"]), audit, start


def main() -> None:
    rounds = sorted((audit / cases / start, cases, audit, start)
                    for cases, audit, start in (time_round() for _ in range(ROUNDS)))
    ratio, cases, audit, start = rounds[ROUNDS // 2]
    print(f"The middle one of {ROUNDS} rounds, whose ratios were {rounds[0][0]:.2f} to {rounds[-1][0]:.2f}.\n")
    print("| cases | s | ms a case | one start, ms | ratio | goal |\n|--:|--:|--:|--:|--:|---|")
    print(f"| {cases} | {audit:.1f} | {1e3 * audit / cases:.1f} | {1e3 * start:.1f} | {ratio:.2f} | 2.0 |")


if __name__ == "__main__":
    main()
