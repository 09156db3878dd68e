#!/usr/bin/python3
"""A suite of trivial `exec` cases against bats under bubblewrap, and ten times the cases against that suite."""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SANDPROOF", str(ROOT / "build/sandproof"))
BUBBLEWRAP = ("bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL --ro-bind /usr /usr "
              "--symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev "
              "--tmpfs /tmp")
CASES_IN_A_BATS_FILE = 25


@dataclass
class Sample:
    seconds: float
    peak_mib: float  # of the largest process


def measure(command: list[str], folder: Path) -> Sample:
    """GNU time reads the peak, since a child of this program would start with this program's own."""
    with open(folder / "log", "wb") as log:
        started = time.monotonic()
        subprocess.run(["time", "-f", "%M", "-o", folder / "peak", *command], stdin=subprocess.DEVNULL, stdout=log,
                       check=True)
        return Sample(time.monotonic() - started, int((folder / "peak").read_text()) / 1024)


def run_ours(folder: Path, count: int, jobs: int) -> Sample:
    cases = (f'  - {{id: c{i}, exec: {{argv: [echo, {i}]}}, expect: {{status: ok, stdout: "{i}\\n"}}}}\n'
             for i in range(count))
    (folder / "suite.yaml").write_text("version: 1\nsuite: trivial\ncategory: unit\ncases:\n" + "".join(cases))
    sample = measure([BINARY, "run", f"{folder}/suite.yaml", "--out", f"{folder}/out", "--jobs", str(jobs)], folder)
    if json.loads((folder / "out/results.json").read_text())["summary"]["pass"] != count:
        sys.exit("sandproof did not pass every case")
    return sample


def run_bats(folder: Path, count: int) -> Sample:
    """In small files, since bats reads a test's whole file again for each test."""
    cases = [f'@test c{i} {{\n  run {BUBBLEWRAP} echo {i}\n  [ "$status" = 0 ]\n  [ "$output" = {i} ]\n}}\n'
             for i in range(count)]
    for first in range(0, count, CASES_IN_A_BATS_FILE):
        (folder / f"{first}.bats").write_text("".join(cases[first:first + CASES_IN_A_BATS_FILE]))
    sample = measure(["bats", "--tap", str(folder)], folder)
    if (folder / "log").read_text().count("\nok ") != count:
        sys.exit("bats did not pass every case")
    return sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    if missing := [tool for tool in ("bats", "bwrap", "time") if not shutil.which(tool)]:
        sys.exit(f"this benchmark needs {', '.join(missing)}")

    count, cores = options.cases, len(os.sched_getaffinity(0))
    rounds = []
    with tempfile.TemporaryDirectory() as name:
        for _ in range(options.rounds):
            folder = Path(name)
            rounds.append([run_bats(folder, count), run_ours(folder, count, 1), run_ours(folder, count, cores),
                           run_ours(folder, 10 * count, cores)])
    bats, serial, parallel, large = (Sample(statistics.median(sample.seconds for sample in column),
                                            max(sample.peak_mib for sample in column)) for column in zip(*rounds))

    print(f"Medians of {options.rounds} interleaved rounds; sandproof's times include writing every report.\n")
    print("| work | seconds | peak MiB | ratio | goal |\n|---|---|---|---|---|")
    for work, sample, ratio, goal in [
        (f"{count} cases, bats under bubblewrap, 1 job", bats, "", ""),
        (f"{count} cases, 1 job", serial, f"{bats.seconds / serial.seconds:.1f} times as fast as bats", "5 or more"),
        (f"{count} cases, {cores} jobs", parallel, f"{bats.seconds / parallel.seconds:.1f} times as fast", "5 or more"),
        (f"{10 * count} cases, {cores} jobs", large, f"{large.seconds / parallel.seconds:.1f} times as long as {count}",
         "11 at most"),
    ]:
        print(f"| {work} | {sample.seconds:.2f} | {sample.peak_mib:.0f} | {ratio} | {goal} |")


if __name__ == "__main__":
    main()
