#!/usr/bin/python3
"""The validator against ruff's S rules and bandit, in time and memory.

Needs Debian's bandit and time, and ruff on PATH or micromamba to fetch it from conda-forge.
"""
import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SANDPROOF", str(ROOT / "build/sandproof"))
ENVIRONMENT = {**os.environ, "SANDPROOF_PYTHON": sys.executable}
OURS = [BINARY, "validate", "--json"]
BANDIT = ["bandit", "--quiet", "--format", "json", "--recursive"]


def find_ruff() -> list[str]:
    ruff = shutil.which("ruff") or str(ROOT / "build/ruff/bin/ruff")
    if not os.path.exists(ruff) and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qyp", ROOT / "build/ruff", "-c", "conda-forge", "ruff"], check=True,
                       stdout=sys.stderr)
    if not os.path.exists(ruff) or not shutil.which("bandit") or not os.path.exists("/usr/bin/time"):
        sys.exit("this needs ruff, bandit and GNU time")
    return [ruff, "check", "--select", "S", "--no-cache"]


def seconds(command: list[str]) -> float:
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    status = os.waitpid(os.posix_spawnp(command[0], command, ENVIRONMENT, file_actions=quiet), 0)[1]
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    return time.perf_counter() - start


def peak_mib(command: list[str]) -> float:
    """Of sandproof or its parser. A child of ours would start with the size of this interpreter, hence GNU time."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=ENVIRONMENT, capture_output=True, check=False)
    return int(done.stderr.split()[-1]) / 1024


def race(work: str, ours: list[str], peer: list[str], rounds: int, most: float) -> None:
    times = [(seconds(ours), seconds(peer)) for _ in range(rounds)]
    mine, theirs = (statistics.median(column) for column in zip(*times))
    print(f"| {work} | {mine * 1e3:.1f} | {Path(peer[0]).name} | {theirs * 1e3:.1f} | {mine / theirs:.3f} | {most} | "
          f"{peak_mib(ours):.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the standard library")
    quick, ruff = parser.parse_args().quick, find_ruff()
    sample, library = str(ROOT / "fixtures/validator/fifty_lines.py"), str(Path(os.__file__).parent)
    print("| work | ours, ms | peer | its ms | ratio | at most | our peak without Python, MiB |")
    print("|---|---:|---|---:|---:|---:|---:|")
    race("50 lines, parser", [*OURS, "--syntax", "parser", sample], [*ruff, sample], 200, 0.5)
    race("50 lines, interpreter", [*OURS, "--syntax", "interpreter", sample], [*BANDIT, sample], 20, 0.125)
    if not quick:
        race("standard library, interpreter", [*OURS, "--syntax", "interpreter", "--lang", "python", library],
             [*BANDIT, library], 1, 0.125)


if __name__ == "__main__":
    main()
