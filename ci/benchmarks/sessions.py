#!/usr/bin/python3
"""A job in an open session, against the same work started afresh under bubblewrap."""
import argparse
import os
import shutil
import statistics
import subprocess
import time

from service import PYTHON, Service, job
from suites import BUBBLEWRAP

# Debian's pandas finds its BLAS through /etc/alternatives.
JAIL = [shutil.which("bwrap") or "bwrap", *BUBBLEWRAP.split()[1:],
        "--ro-bind", "/etc/alternatives", "/etc/alternatives", "--ro-bind", "/etc/ld.so.cache", "/etc/ld.so.cache"]
WORK = {
    "Python": ("python", [PYTHON, "-c"], "print(6 * 7)"),
    "JavaScript": ("javascript", [os.path.realpath(shutil.which("node") or "node"), "-e"], "console.log(6 * 7)"),
    "Bash": ("bash", ["/usr/bin/bash", "-c"], "echo $((6 * 7))"),
    "Python with pandas": ("python", [PYTHON, "-c"], "import pandas; print(pandas.Series([6, 7]).prod())"),
}


def in_jail(command: list[str]) -> float:
    start = time.perf_counter()
    output = subprocess.run([*JAIL, *command], env={"LANG": "C.UTF-8"}, capture_output=True, check=True).stdout
    took = time.perf_counter() - start
    assert output == b"42\n", output
    return took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="take a few samples only")
    rounds = 15 if parser.parse_args().quick else 60
    service = Service("--warm", "none", "--memory", "1G")
    print(f"From request to result: medians of {rounds} runs of each in turn.\n")
    print("| work | first job ms | later job ms | bubblewrap ms | times faster |\n|---|--:|--:|--:|--:|")
    for name, (language, command, code) in WORK.items():
        line = job(language, code, session=name)
        first = service.run(line, "session_new")
        pairs = [(service.run(line, "warm"), in_jail([*command, code])) for _ in range(rounds)]
        ours, theirs = (statistics.median(pair[side] for pair in pairs) for side in (0, 1))
        print(f"| {name} | {first * 1e3:.1f} | {ours * 1e3:.2f} | {theirs * 1e3:.1f} | {theirs / ours:.1f} |")
    service.process.communicate()


if __name__ == "__main__":
    main()
