#!/usr/bin/python3
"""The medians of `sandproof bench` against hyperfine's, for one Python program on native, local and bubblewrap."""
import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SANDPROOF", str(ROOT / "build/sandproof"))
TARGETS = ["native", "local", "bubblewrap"]
RUNS_A_ROUND = 10


def time_with_bench(program: Path) -> list[list[float]]:
    targets = [f"--target={target}" for target in TARGETS]
    text = subprocess.check_output([BINARY, "bench", *targets, f"--runs={RUNS_A_ROUND}", "--json", "--quiet", program])
    return [result["total"]["samples_ms"] for result in json.loads(text)["results"]]


def time_with_hyperfine(program: Path) -> list[list[float]]:
    """Whole `exec` commands; and last, one that starts sandproof and does nothing, which bench does not pay per run."""
    commands = [[BINARY, "exec", "--target", target, str(program)] for target in TARGETS] + [[BINARY, "--version"]]
    export = program.with_name("hyperfine.json")
    subprocess.run(["hyperfine", "-N", "--warmup=2", f"--runs={RUNS_A_ROUND}", f"--export-json={export}",
                    *map(shlex.join, commands)], check=True, capture_output=True)
    return [[1e3 * seconds for seconds in result["times"]] for result in json.loads(export.read_text())["results"]]


def medians(rounds: list[list[list[float]]]) -> list[float]:
    return [statistics.median(time for times in column for time in times) for column in zip(*rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help=f"of {RUNS_A_ROUND} runs with each stopwatch in turn")
    rounds = parser.parse_args().rounds
    if not shutil.which("hyperfine") or not shutil.which("bwrap"):
        sys.exit("this needs hyperfine and bubblewrap")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "hello.py")
        program.write_text("print('hello')\n")
        pairs = [(time_with_bench(program), time_with_hyperfine(program)) for _ in range(rounds)]
    *theirs, start_up = medians([pair[1] for pair in pairs])
    print(f"Medians of {rounds * RUNS_A_ROUND} runs, ms. hyperfine's are less sandproof's start-up, {start_up:.2f}.\n")
    print("| target | bench | hyperfine | ratio |\n|---|---:|---:|---:|")
    for target, ours, whole in zip(TARGETS, medians([pair[0] for pair in pairs]), theirs):
        print(f"| {target} | {ours:.2f} | {whole - start_up:.2f} | {ours / (whole - start_up):.2f} |")


if __name__ == "__main__":
    main()
