#!/usr/bin/python3
"""A cold `exec`, with every defence on, against the same program under bubblewrap, which has no filter or cgroup."""
import argparse
import contextlib
import ctypes
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

from suites import BINARY, BUBBLEWRAP

PYTHON = "/usr/bin/python3"
ONE_LINER = "print(6 * 7)"
PR_SET_CHILD_SUBREAPER = 36
IDLE_SECONDS = 0.1  # long enough for the kernel to finish its deferred work, and for some of its fast paths to lapse


def stopwatch(command: list[str]) -> float:
    """Milliseconds from the start of the command until it has been reaped."""
    with open(os.devnull, "r+b") as nothing:
        streams = [(os.POSIX_SPAWN_DUP2, nothing.fileno(), fd) for fd in (0, 1)]
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        started = time.perf_counter()
        status = os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=streams), 0)[1]
        elapsed = time.perf_counter() - started
    if status != 0:
        sys.exit(f"this failed: {' '.join(command)}")
    return 1e3 * elapsed


def medians(commands: list[list[str]], runs: int, gap: float) -> list[float]:
    """The commands take turns, in an order that flips each round, since a run pays for some of the last one's end."""
    samples: list[list[float]] = [[] for _ in commands]
    turns = list(zip(commands, samples))
    for _ in range(runs):
        turns.reverse()
        for command, times in turns:
            time.sleep(gap)
            times.append(stopwatch(command))
    return [statistics.median(times) for times in samples]


def peak_mib(command: list[str]) -> float:
    """Of the largest process. GNU time reads it, since a child of this program would start with this program's own.

    bubblewrap does not wait for its init, so that is adopted and reaped here, with the figure of what it ran.
    """
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    done = subprocess.run(["time", "-f", "%M", *command], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    peaks = [int(done.stderr.split()[-1])]
    with contextlib.suppress(ChildProcessError):
        while True:
            peaks.append(os.wait3(0)[2].ru_maxrss)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
    return max(peaks) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=600, help="of each command back to back; a quarter as many idle")
    runs = parser.parse_args().runs
    bwrap = shutil.which("bwrap")
    if not bwrap or not shutil.which("time"):
        sys.exit("this benchmark needs bubblewrap and time")
    peer = [bwrap, *BUBBLEWRAP.split()[1:]]
    pairs = [
        ("`true`", 0.80, [BINARY, "exec", "--", "true"], [*peer, "true"]),
        ("Python one-liner", 1.00, [BINARY, "exec", "--lang", "python", "-c", ONE_LINER],
         [*peer, PYTHON, "-c", ONE_LINER]),
    ]
    enforcement = json.loads(subprocess.check_output([BINARY, "exec", "--json", "--", "true"],
                                                     stdin=subprocess.DEVNULL))["enforcement"]
    print(f"Medians of {runs} interleaved runs back to back, and of {runs // 4} after {IDLE_SECONDS:g} s of idling.")
    print(f"In force: {', '.join(sorted(set(enforcement.values()) - {'none'}))}.\n")
    print("| program | pace | exec, ms | bubblewrap, ms | ratio | goal | exec, peak MiB | bubblewrap, peak MiB |")
    print("|---|---|---:|---:|---:|---|---:|---:|")
    for name, goal, *commands in pairs:
        peaks = " | ".join(f"{peak_mib(command):.1f}" for command in commands)
        for pace, count, gap in [("back to back", runs, 0.0), ("after idling", runs // 4, IDLE_SECONDS)]:
            ours, theirs = medians(commands, count, gap)
            ratio = f"{ours / theirs:.2f} | {goal:.2f} at most"
            print(f"| {name} | {pace} | {ours:.2f} | {theirs:.2f} | {ratio} | {peaks} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.chdir(empty)  # where no config.yml changes what `exec` does
        main()
